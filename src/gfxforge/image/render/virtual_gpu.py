"""The context in which the virtual GPU is compiled."""

from gfxforge.base import paths
from gfxforge.image.render.context import Context
from gfxforge.image.render.templates import render_context


def virtual_gpu_sources() -> dict[str, bytes]:
    """What stages/virtual-gpu.j2 mounts."""
    return {f"virtual-gpu/{path.relative_to(paths.DATA)}": path.read_bytes() for path in paths.virtual_gpu_sources()}


def render_virtual_gpu(base_image: str) -> Context:
    return render_context("virtual-gpu.Dockerfile.j2", virtual_gpu_sources(), base_image=base_image)
