"""The chips behind the targets, from recipes/chips.yaml, and the numbers by which the kernel names a target."""

import re
from functools import cache
from pathlib import Path
from typing import Annotated

from gfxforge.base.yamlfile import read_document
from gfxforge.catalog.catalog import Catalog, recipe_files
from gfxforge.catalog.values import Format, Line, RecipeEntry, Regex, TargetName, Version, matching, version_of


class Chip(RecipeEntry):
    name: Line
    target: TargetName
    integrated: bool = False
    aliases: tuple[Line, ...] = ()
    graphics_ip: tuple[Version, ...] = ()
    pci_ids: tuple[Annotated[str, matching(r"[0-9a-f]{4}", "four lowercase hex digits")], ...] = ()
    # The first list describes a card whose model is not known; both are understood as names.
    sold_as: tuple[Line, ...] = ()
    also_sold_as: tuple[Line, ...] = ()
    # The model numbers of the Ryzen processors that hold it, in lowercase.
    ryzen: Regex | None = None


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
