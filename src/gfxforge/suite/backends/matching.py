"""Which of the host's cards an image is for."""

from collections.abc import Mapping, Sequence

from gfxforge.base.errors import BadInput
from gfxforge.catalog import Catalog
from gfxforge.catalog.chips import override_for, processor_of_override
from gfxforge.host import Gpu, Host, choose_gpus
from gfxforge.plan import Cell

OVERRIDE = "HSA_OVERRIDE_GFX_VERSION"


class NoMatchingCard(BadInput):
    pass


def matching_gpus(
    host: Host, catalog: Catalog, image: str, built_for: Cell | str, environment: Mapping[str, str]
) -> list[Gpu]:
    """The cards that an image is for, and those that an override in `environment` makes pose as them."""
    arch, card = (built_for.arch, built_for.runs_on) if isinstance(built_for, Cell) else (built_for, built_for)
    offered, override = choose_gpus(host, arch, "all"), environment.get(OVERRIDE)
    if override is not None and processor_of_override(override) != arch:
        raise BadInput(
            f"{OVERRIDE} is {override!r}, so no card would run as {arch}.",
            next_step=f"For {arch} it is {override_for(arch)}; a card that is {arch} needs none.",
        )
    # Code that is not known to suit it can hang the card.
    posing = override and card == arch
    gpus = [gpu for gpu in offered if gpu.arch == card or (posing and catalog.runs(gpu.arch, arch))]
    if not gpus:
        raise NoMatchingCard(
            f"{image} is for {card}, and no card here is that.",
            detail="; ".join(gpu.label for gpu in offered),
            next_step=_way_out(offered, card, catalog),
        )
    return [gpu for gpu in gpus if gpu.arch == card or not gpu.integrated] or gpus


def _way_out(gpus: Sequence[Gpu], arch: str, catalog: Catalog) -> str:
    if any(catalog.compatible_target(gpu.arch) == arch for gpu in gpus):
        return f"To run the card as {arch}, which AMD does not support, add --env {OVERRIDE}={override_for(arch)}."
    own = next((gpu for gpu in gpus if not gpu.integrated), gpus[0]).arch
    return f"Validate an image for {own}: `build --arch {own}` makes one."
