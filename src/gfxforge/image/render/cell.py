"""The Dockerfile of one cell.

A component may bring a directory of its name under dockerfiles/components/, which joins the context. `setup.sh` there
runs after Debian's packages of it are installed. `stages.j2` adds stages that start from the assembled image, and the
last of them, `files-NAME`, leaves in /out the files to add.
"""

import json
from dataclasses import replace

from gfxforge.base import paths
from gfxforge.catalog import Catalog
from gfxforge.catalog.model import Setting
from gfxforge.image.render.clang import clang_configurations
from gfxforge.image.render.context import Context, shipped_files
from gfxforge.image.render.description import labels_of, planned_manifest
from gfxforge.image.render.output_stages import OutputStage
from gfxforge.image.render.own_gpu import gpu_files
from gfxforge.image.render.own_stages import stage_files
from gfxforge.image.render.packages import core_packages, repacks_for, repacks_of, runtime_layer
from gfxforge.image.render.sdk import sdk_layer
from gfxforge.image.render.source import Supply, sources_of
from gfxforge.image.render.templates import render_context
from gfxforge.plan import Cell

COMPONENTS = paths.DOCKERFILES / "components"


def render_cell(
    cell: Cell,
    catalog: Catalog,
    base_image: str | None = None,
    *,
    tools_image: str | None = None,
    output_stage: OutputStage | None = None,
    fetched_at: str = "",
    supply: Supply | None = None,
) -> Context:
    """A new `fetched_at` makes BuildKit fetch a user's branch again. The Dockerfile compiles what `supply` lacks."""
    cell.require_changes()
    stack, sources = cell.stack, sources_of(cell, catalog, supply)
    files = {
        "cell.json": (json.dumps(planned_manifest(cell), indent=1) + "\n").encode(),
        **shipped_files(paths.PACKAGE / "binaries", "binaries"),
    }
    for part in cell.included:
        files |= gpu_files(part, cell, catalog)
        files |= shipped_files(COMPONENTS / part.name, f"components/{part.name}") | stage_files(part)
    for build in sources.builds:
        files |= build.files
    if any(build.recipe.moving and not build.supplied for build in sources.compiles):
        files["fetched-at"] = fetched_at.encode()
    repacks = repacks_of(cell, catalog)
    for repack in repacks:
        files |= repack.mends.files
    mended = [repack for repack in repacks if repack.mends and not repack.package.cut]
    setups = [part for part in cell.included if part.packaging and f"components/{part.name}/setup.sh" in files]
    # A set-up script needs its component, so it waits for one that is compiled or mended, but not for a plug-in.
    late = [
        part
        for part in setups
        if part in cell.from_recipes
        or any(each.mends and not each.package.mended for each in repacks_for(part, cell, catalog))
    ]
    core = core_packages(stack, catalog)
    context = render_context(
        f"systems/{stack.system}.j2",
        files,
        cell=cell,
        stack=stack,
        base_image=base_image or catalog.bases[stack.base].image,
        tools_image=tools_image or catalog.bases[stack.tools_base or stack.base].image,
        core=core,
        built_stages=[build.stage for build in sources.builds if build.part.replaced not in core],
        built_runtime_stages=[build.stage for build in sources.builds if build.part.replaced in core],
        repacks=[*repacks, *sources.repacks],
        sources=sources,
        clang=clang_configurations(stack, catalog),
        runtime=runtime_layer(cell, repacks),
        mended_stages=[repack.stage for repack in mended],
        target_stages=[repack.stage for repack in repacks if repack.package.cut],
        cut_packages=[repack.package.name for repack in repacks if repack.package.cut],
        setups=[part.name for part in setups if part not in late],
        late_setups=[part.name for part in late],
        made_in_image=[part.name for part in cell.included if (COMPONENTS / part.name / "stages.j2").exists()],
        components=catalog.components,
        sdk_layer=lambda: sdk_layer(stack, catalog),
        environment=_environment(cell, catalog),
        labels=labels_of(cell),
        output_stage=output_stage,
    )
    trees = {path: tree for build in sources.compiles for path, tree in build.trees.items()}
    parts = {build.part_path: build.supplied for build in sources.compiles if build.supplied}
    return replace(context, trees=trees, parts=parts)


def _environment(cell: Cell, catalog: Catalog) -> list[Setting]:
    """A library inside a wheel needs its settings too."""
    chosen: dict[str, Setting] = {}
    for name, component in catalog.components.items():
        for stack in cell.copies_of(name):
            for setting in component.environment:
                if setting.covers(cell.arch, stack) or setting.covers(cell.runs_on, stack):
                    chosen[setting.name] = setting
    if cell.override:
        reason = f"{cell.runs_on} runs the code of {cell.arch}, which AMD does not support"
        return [*chosen.values(), Setting(name="HSA_OVERRIDE_GFX_VERSION", value=cell.override, reason=reason)]
    return list(chosen.values())
