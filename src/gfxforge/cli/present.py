"""Where no target is named, tasks take the image's own, or this machine's cards."""

from dataclasses import replace
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from gfxforge.catalog import Catalog
    from gfxforge.engine import Image
    from gfxforge.host import Host
    from gfxforge.plan import Selection


def with_present_targets(
    selection: "Selection", catalog: "Catalog | None" = None, host: "Host | None" = None
) -> "Selection":
    if selection.names_targets:
        return selection
    from gfxforge.catalog import load_catalog
    from gfxforge.host import present_targets, read_host

    catalog = catalog or load_catalog(selection.recipes)
    return replace(selection, arch=present_targets(host or read_host(catalog), catalog))


def targets_for(image: "Image", catalog: "Catalog", host: "Host | None" = None) -> list[str]:
    from gfxforge.host import present_targets, read_host
    from gfxforge.suite.subject import cell_of

    cell = cell_of(image, catalog)
    return [cell.arch] if cell else list(present_targets(host or read_host(catalog), catalog))
