"""Turns a cell into a Dockerfile and its context. Touches no engine and no network."""

from gfxforge.render.cell import render_cell
from gfxforge.render.context import Context
from gfxforge.render.sdk import render_sdk

__all__ = ["Context", "render_cell", "render_sdk"]
