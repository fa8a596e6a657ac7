"""Settles a spelling that has no reading, one, or several."""

from collections.abc import Iterable

from gfxforge.base.errors import BadInput
from gfxforge.catalog.catalog import Catalog
from gfxforge.catalog.chips import chips_of
from gfxforge.catalog.values import version_of

ASK_DOCTOR = "`doctor` names the GPUs of a machine, and `targets` lists them all."


def only_reading(text: str, processors: Iterable[str], catalog: Catalog) -> str:
    readings = sorted(set(processors), key=version_of)
    if len(readings) > 1:
        raise ambiguous(text, readings, catalog)
    if readings[0] not in catalog.targets:
        meaning = "" if text.lower() == readings[0] else f", which {text!r} stands for"
        raise BadInput(
            f"gfxforge has no recipe for {readings[0]}{meaning}.",
            next_step="`targets` lists those that it has. A targets.yaml of your own, under --recipes, adds one.",
        )
    return readings[0]


def ambiguous(text: str, processors: Iterable[str], catalog: Catalog) -> BadInput:
    readings = sorted(set(processors), key=version_of)
    chips = [chip for chip in chips_of(catalog) if chip.target in readings]
    hint = "For an integrated GPU, the CPU's model decides. " if any(chip.integrated for chip in chips) else ""
    return BadInput(
        f"{text!r} is ambiguous: it may be {', '.join(readings[:-1])} or {readings[-1]}.",
        detail=described(readings, catalog),
        next_step=f"Name the target or the exact card. {hint}{ASK_DOCTOR}",
    )


def described(processors: Iterable[str], catalog: Catalog) -> str:
    def examples(processor: str) -> str:
        chips = [chip for chip in chips_of(catalog) if chip.target == processor]
        models = [name for chip in chips for name in chip.sold_as]
        return "; ".join(filter(None, (", ".join(chip.name for chip in chips), ", ".join(models[:4]))))

    return "\n".join(f"{processor}  {examples(processor)}".rstrip() for processor in processors)
