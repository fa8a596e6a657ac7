"""What can be built, as validated data: targets, stacks, components and known issues, read from recipes/."""

from gfxforge.catalog.catalog import Catalog
from gfxforge.catalog.load import load_catalog

__all__ = ["Catalog", "load_catalog"]
