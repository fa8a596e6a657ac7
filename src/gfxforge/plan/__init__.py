"""Turns selectors into cells: what goes into each image, how, and why not. Touches no engine and no network."""

from gfxforge.plan.cell import Cell
from gfxforge.plan.parts import InstallMethod, Part
from gfxforge.plan.selection import Plan, Selection, Unsupported, make_plan

__all__ = ["Cell", "InstallMethod", "Part", "Plan", "Selection", "Unsupported", "make_plan"]
