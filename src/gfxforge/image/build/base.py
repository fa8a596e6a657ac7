"""The image that a stack starts from: the official one if it can be had, else one that is made from a mirror."""

from gfxforge.base.errors import MachineLacks
from gfxforge.catalog.model import Base
from gfxforge.engine import Engine
from gfxforge.image.build.bootstrap import base_context
from gfxforge.image.build.mirror import host_mirror
from gfxforge.image.build.progress import Progress
from gfxforge.image.build.runner import run_context

# A base is a stable release, so it needs no snapshot, and the stack's packages still come from theirs.
DEBIANS_MIRROR = "http://deb.debian.org/debian"


def own_name(base: Base) -> str:
    return f"gfxforge-base:{base.name}"


def present_base(engine: Engine, base: Base) -> str | None:
    return next((name for name in (base.image, own_name(base)) if engine.image(name)), None)


def ensure_base(engine: Engine, base: Base, mirror: str | None, progress: Progress) -> str:
    if name := present_base(engine, base):
        return name
    with progress.step(f"Try to pull {base.image}"):
        obstacle = engine.try_pull(base.image)
    if obstacle is None:
        return base.image
    if not base.signing_keys:
        raise MachineLacks(
            f"{base.image} cannot be pulled.",
            detail=obstacle,
            next_step="Check the way to its registry, or `docker load` the image.",
        )
    mirror = mirror or host_mirror() or DEBIANS_MIRROR
    progress.note(f"{base.image} cannot be pulled, so a base is made from {mirror}.")
    with progress.step(f"Fetch Debian {base.suite} and check its signature"):
        context = base_context(base, mirror)
    arguments = {"MIRROR": mirror, "SUITE": base.suite, "INPUTS": context.digest(mirror)}
    engine.tag(run_context(engine, context, f"base-{base.name}", arguments, progress), own_name(base))
    return own_name(base)
