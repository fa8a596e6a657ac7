"""The only code that talks to Docker."""

from gfxforge.engine.containers import Container, Finished, Mount
from gfxforge.engine.engine import Engine
from gfxforge.engine.images import Image

__all__ = ["Container", "Engine", "Finished", "Image", "Mount"]
