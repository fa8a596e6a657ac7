"""A stack's compiler image."""

from collections.abc import Callable

from gfxforge.base import labels
from gfxforge.catalog import Catalog
from gfxforge.catalog.model import Stack
from gfxforge.engine import Engine
from gfxforge.image.build.builder import Builder
from gfxforge.image.build.progress import Progress
from gfxforge.image.render import render_sdk


def sdk_name(stack: Stack, *, hipcc: bool = True) -> str:
    return f"gfxforge-sdk:rocm{stack.rocm}-{stack.vendor}{'' if hipcc else '-host'}"


def build_sdk(builder: Builder, stack: Stack, *, hipcc: bool = True) -> str:
    """Without hipcc, the image compiles only host code, and is made in a fraction of the time."""
    hipcc = hipcc or stack.holds_compiler
    name = sdk_name(stack, hipcc=hipcc)
    with builder.turn(f"sdk-{stack.name}"):
        image, unchanged = builder.build(name, render_sdk(stack, builder.catalog, hipcc=hipcc), stack)
        if not unchanged:
            builder.engine.tag(image.id, name)
    return name


def ensure_sdk(
    engine: Engine, catalog: Catalog, stack: Stack, say: Callable[[str], None], *, hipcc: bool = True
) -> str:
    return build_sdk(builder_as_before(engine, catalog, stack, say), stack, hipcc=hipcc)


def builder_as_before(engine: Engine, catalog: Catalog, stack: Stack, say: Callable[[str], None]) -> Builder:
    """For tasks other than `build`. It builds as the stack's last `build` did, from the same mirror."""

    class Announcing(Progress):
        def started(self, title: str) -> None:
            if title.startswith("Install"):
                say(f"{title} of {stack.title}")

    present = engine.image(sdk_name(stack, hipcc=False)) or engine.image(sdk_name(stack))
    mirror = present.labels.get(labels.MIRROR) if present else None
    return Builder(engine, catalog, Announcing(), mirror or None)
