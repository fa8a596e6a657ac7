"""The Dockerfile of one cell.

A component may bring a directory of its name under dockerfiles/components/, which joins the context. `setup.sh` there
runs after its packages are installed. `stages.j2` adds stages that start from the assembled image, and the last of
them, `files-NAME`, leaves in /out the files to add.
"""

import json

from gfxforge import paths
from gfxforge.catalog import Catalog
from gfxforge.plan import Cell
from gfxforge.render.context import Context, shipped_files
from gfxforge.render.description import labels_of, planned_manifest
from gfxforge.render.packages import core_packages, packagings_of, repacks_of, runtime_layer
from gfxforge.render.templates import render_context

COMPONENTS = paths.DOCKERFILES / "components"


def render_cell(cell: Cell, catalog: Catalog, base_image: str | None = None) -> Context:
    files = {
        "cell.json": (json.dumps(planned_manifest(cell), indent=1) + "\n").encode(),
        **shipped_files(paths.PACKAGE / "binaries", "binaries"),
    }
    for part in cell.included:
        files |= shipped_files(COMPONENTS / part.name, f"components/{part.name}")
    repacks = repacks_of(cell)
    settings = (setting for part in cell.included for setting in part.component.environment)
    return render_context(
        "cell.Dockerfile.j2",
        files,
        cell=cell,
        stack=cell.stack,
        base_image=base_image or catalog.bases[cell.stack.base].image,
        core=core_packages(cell.stack, catalog),
        repacks=repacks,
        runtime=runtime_layer(cell, repacks),
        target_stages=[repack.stage for repack in repacks if repack.package.cut],
        setups=[name for name in packagings_of(cell) if f"components/{name}/setup.sh" in files],
        made_in_image=[part.name for part in cell.included if (COMPONENTS / part.name / "stages.j2").exists()],
        environment=[setting for setting in settings if setting.covers(cell.arch, cell.stack)],
        labels=labels_of(cell),
    )
