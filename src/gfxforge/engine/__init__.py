"""The only code that talks to Docker or Podman, and the only code that knows how they differ."""

from gfxforge.engine.containers import Container, Finished, Mount
from gfxforge.engine.engine import Engine
from gfxforge.engine.images import Image, ListedImage
from gfxforge.engine.kind import EngineKind

__all__ = ["Container", "Engine", "EngineKind", "Finished", "Image", "ListedImage", "Mount"]
