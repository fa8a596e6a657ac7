"""The chips behind the targets, from recipes/chips.yaml, and the numbers by which the kernel names a target."""

import re
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Annotated

from pydantic import Field

from gfxforge.base.yamlfile import read_document
from gfxforge.catalog.catalog import Catalog, recipe_files
from gfxforge.catalog.model import Target
from gfxforge.catalog.values import Format, Line, RecipeEntry, Regex, TargetName, Version, matching, version_of

PciId = Annotated[str, matching(r"[0-9a-f]{4}", "four lowercase hex digits")]
_Word = Annotated[int, Field(ge=0, lt=1 << 32)]
_Count = Annotated[int, Field(gt=0, le=64)]


class Reported(RecipeEntry):
    """What the driver says of one card. The runtime chooses its paths by it, so a virtual GPU says the same."""

    pci_id: PciId
    family: _Word
    address_config: Annotated[str, matching(r"0x[0-9a-f]{1,8}", "a number in hex, such as 0x444")]
    waves_per_simd: _Count
    revision: Annotated[int, Field(ge=0, lt=16)] = 0
    firmware: _Word
    sdma_firmware: _Word
    dies: _Count = 1
    shader_engines: _Count = 1
    arrays: _Count = 1
    l2_kib: _Word
    mhz: _Word
    svm: bool = True
    gws: bool = True
    xnack: bool = False


class Chip(RecipeEntry):
    name: Line
    target: TargetName
    integrated: bool = False
    aliases: tuple[Line, ...] = ()
    graphics_ip: tuple[Version, ...] = ()
    pci_ids: tuple[PciId, ...] = ()
    # The first list describes a card whose model is not known; both are understood as names.
    sold_as: tuple[Line, ...] = ()
    also_sold_as: tuple[Line, ...] = ()
    # The model numbers of the Ryzen processors that hold it, in lowercase.
    ryzen: Regex | None = None
    reported: Reported | None = None


class ChipsFile(RecipeEntry):
    format: Format
    chips: tuple[Chip, ...]


def chips_of(catalog: Catalog) -> tuple[Chip, ...]:
    return _read_chips(catalog.directories)


@cache
def _read_chips(directories: tuple[Path, ...]) -> tuple[Chip, ...]:
    files = (read_document(path).parse(ChipsFile) for path in recipe_files(directories, "chips"))
    return tuple({chip.name: chip for file in files for chip in file.chips}.values())


def chip_with_id(device_id: int | None, catalog: Catalog) -> Chip | None:
    return next((chip for chip in chips_of(catalog) if f"{device_id or 0:04x}" in chip.pci_ids), None)


def reported_by(target: Target, catalog: Catalog) -> Reported:
    """A target of which no card's facts are known gets those of the nearest, but for the PCI ID, which names a chip."""
    # A user's entry for a chip need not repeat them.
    chips = (*_read_chips(catalog.directories[:1]), *chips_of(catalog))
    known = {chip.target: chip.reported for chip in chips if chip.reported}
    if target.name in known:
        return known[target.name]
    own = (pci_id for chip in chips if chip.target == target.name for pci_id in chip.pci_ids)
    return known[nearest(target, known)].model_copy(update={"pci_id": next(own, "ffff")})


def nearest(target: Target, names: Iterable[str]) -> str:
    return min(names, key=lambda name: [abs(a - b) for a, b in zip(version_of(name), target.gfx_version, strict=True)])


def is_integrated(processor: str, catalog: Catalog) -> bool:
    return any(chip.integrated and chip.target == processor for chip in chips_of(catalog))


def processor_of(major: int, minor: int, stepping: int) -> str | None:
    return f"gfx{major}{minor:x}{stepping:x}" if 0 < major < 100 and minor < 16 and stepping < 16 else None


def processor_of_kfd(number: int) -> str | None:
    """From `gfx_target_version`, which has two decimal digits each for minor and stepping: 90010 is gfx90a."""
    return processor_of(number // 10000, number // 100 % 100, number % 100)


def override_for(processor: str) -> str:
    """The value of HSA_OVERRIDE_GFX_VERSION that stands for a target."""
    return ".".join(map(str, version_of(processor)))


def processor_of_override(value: str) -> str | None:
    match = re.fullmatch(r"(\d{1,3})\.(\d{1,3})\.(\d{1,3})", value, re.ASCII)
    return processor_of(*map(int, match.groups())) if match else None
