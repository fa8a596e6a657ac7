"""Parts with a real key and no real content, for tests of the store and the registry."""

import subprocess

from gfxforge.image.parts.store import PACKAGE, describe
from gfxforge.image.render.source import sources_of
from support import require_tool
from support.planning import plan_of, write_files


def stored_part(store, scratch, arch):
    """The part of `--arch ARCH`, for a target that compiles llama.cpp's backend."""
    plan = plan_of(arch=arch)
    (build,) = sources_of(plan.cells[0], plan.catalog).compiles
    control = (
        f"Package: part\nVersion: 0\nArchitecture: all\nMaintainer: tests\nDescription: x\nGfxforge-Key: {build.key}\n"
    )
    tree = write_files(scratch / arch, {"DEBIAN/control": control, "file": arch})
    with store.draft(build.key) as draft:
        command = [require_tool("dpkg-deb"), "-Znone", "--nocheck", "--build", tree, draft / PACKAGE]
        subprocess.run(command, check=True, capture_output=True)
        describe(draft, build.inputs, None)
        return store.add(draft, build.key, "The sample")
