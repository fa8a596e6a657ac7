"""Compiles the virtual GPU, once for all images, and keeps it."""

import contextlib
import tempfile
import threading
from dataclasses import replace
from functools import cache
from pathlib import Path

from gfxforge.base import paths
from gfxforge.base.errors import GfxforgeError
from gfxforge.base.files import locked
from gfxforge.catalog import Catalog
from gfxforge.catalog.model import Stack
from gfxforge.image.build.builder import Builder
from gfxforge.image.build.progress import Progress
from gfxforge.image.build.runner import run_context
from gfxforge.image.render.context import Context
from gfxforge.image.render.virtual_gpu import render_virtual_gpu, virtual_gpu_sources


def stack_for_virtual_gpu(catalog: Catalog) -> Stack:
    """It lends only its base, which fetches the compiler."""
    return catalog.stacks["trixie"]


@cache
def _name() -> str:
    return Context(virtual_gpu_sources()).digest()[:16]


def compiled_virtual_gpu() -> Path | None:
    """The library's directory, if it is there."""
    directory = paths.cache_dir("virtual-gpu") / _name()
    return directory if directory.exists() else None


def compile_virtual_gpu(builder: Builder) -> Path:
    home, stack = paths.cache_dir("virtual-gpu"), stack_for_virtual_gpu(builder.catalog)
    with locked(home):
        if not compiled_virtual_gpu():
            context = render_virtual_gpu(builder.catalog.bases[stack.base].image)
            with tempfile.TemporaryDirectory(dir=home) as scratch:
                made, arguments = Path(scratch, "out"), builder.arguments(context, stack)
                run_context(builder.engine, context, "virtual-gpu", arguments, builder.progress, output=made)
                # The image's user may be anyone.
                made.chmod(0o755)
                made.rename(home / _name())
    return home / _name()


def compile_virtual_gpu_meanwhile(builder: Builder) -> None:
    """A build leaves a core idle. Whoever needs the library waits for it, and meets any error again."""

    def compile_quietly() -> None:
        with contextlib.suppress(GfxforgeError):
            compile_virtual_gpu(replace(builder, progress=Progress()))

    if not compiled_virtual_gpu():
        # Here, where its steps are shown.
        builder.base_of(stack_for_virtual_gpu(builder.catalog))
        threading.Thread(target=compile_quietly, daemon=True).start()
