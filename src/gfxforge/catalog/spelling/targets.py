"""One word that stands for a target, or for a family of them, in any tool's notation."""

import re

from gfxforge.base.errors import BadInput
from gfxforge.binaries.targets import FEATURES, GENERIC_MEMBERS, PROCESSORS, TargetId
from gfxforge.catalog.catalog import Catalog
from gfxforge.catalog.chips import (
    chip_with_id,
    chips_of,
    is_integrated,
    override_for,
    processor_of,
    processor_of_kfd,
    processor_of_override,
)
from gfxforge.catalog.spelling.ambiguity import ASK_DOCTOR, ambiguous, described, only_reading

_TRIPLE = re.compile(r"^(?:hip(?:v4)?-)?amdgcn-amd-amdhsa--?")
_FEATURE = re.compile(r"[:_-](xnack|sram-?ecc)(?:[_-]?(on|off)(?![a-z])|([+-])(?![a-z]))?")
_WITH_FEATURES = re.compile(rf"(.+?)((?:{_FEATURE.pattern})*)")
# TheRock's families end in the kind of GPU.
_KIND = r"[-_](all|dgpu|dcgpu|igpu)"
_NOT_TARGETS = {
    **dict.fromkeys(
        ("dcgpu-all", "dgpu-all", "igpu-all"),
        ("differs by TheRock's release", "Name the targets, or families such as gfx110X-dgpu."),
    ),
    "all": ("differs by component and release", "Name the targets, or build those of a matrix file with --matrix."),
    "native": ("has no meaning without a GPU", "Leave out --arch, and `build` takes the cards that are present."),
    "gfx000": ("is what tools print when they see no GPU", "Run `doctor` to learn why."),
    "0": ("is the target version of a CPU", "Read it from a node whose simd_count is above 0, or run `doctor`."),
}


def read_word(word: str, catalog: Catalog) -> list[TargetId] | None:
    """None if the word does not look like a target at all."""
    plain = _TRIPLE.sub("", word.lower())
    if plain in _NOT_TARGETS:
        why, instead = _NOT_TARGETS[plain]
        raise BadInput(f"{word!r} is not a target: it {why}.", next_step=instead)
    match = _WITH_FEATURES.fullmatch(plain)
    if not match:
        return None
    stem, colon, stray = match[1].partition(":")
    if stem == "1002":
        return [TargetId(_by_pci_id(word, stray, catalog))]
    processors = _processors(word, stem, catalog)
    if processors and colon:
        raise BadInput(f"{word!r}: {stray!r} is not a mode.", next_step="The modes are xnack and sramecc, with + or -.")
    return [_with_modes(word, processor, match[2], catalog) for processor in processors] or None


def _known(catalog: Catalog) -> set[str]:
    real = (name for name in PROCESSORS.values() if name not in GENERIC_MEMBERS)
    return {*catalog.targets, *real, *(chip.target for chip in chips_of(catalog))}


def _processors(word: str, stem: str, catalog: Catalog) -> list[str]:
    known = _known(catalog)
    if stem in GENERIC_MEMBERS:
        members = [name for name in GENERIC_MEMBERS[stem] if name in catalog.targets]
        raise BadInput(
            f"{stem} is one target for {', '.join(GENERIC_MEMBERS[stem])}, and an image is for one processor.",
            detail=described(members, catalog),
            next_step="Name yours. (Generic code needs ROCm 6.3 or later, and rocBLAS builds it only with patches.)",
        )
    if family := re.fullmatch(rf"(gfx\d{{2,3}})x(?:{_KIND})?", stem):
        members = [name for name in catalog.targets if name[:-1] == family[1]]
        if family[2] in (None, "all"):
            return members
        return [name for name in members if is_integrated(name, catalog) == (family[2] == "igpu")]
    if alone := re.fullmatch(rf"(gfx\w+?){_KIND}", stem):
        stem = alone[1]
    if stem in known or f"gfx{stem}" in catalog.targets:
        return [only_reading(word, [f"gfx{stem.removeprefix('gfx')}"], catalog)]
    if re.fullmatch(r"\d{5,6}", stem, re.ASCII) and (processor := processor_of_kfd(int(stem))) in known:
        return [only_reading(word, [str(processor)], catalog)]
    if dotted := re.fullmatch(r"(ip=|override=)?(\d{1,2}\.\w{1,2}(?:\.\w{1,2})?)", stem):
        return [_by_version(dotted[2], dotted[1], known, catalog)]
    if re.fullmatch(r"gfx\d{1,2}", stem) and (members := [name for name in known if name[:-2] == stem]):
        return [only_reading(word, members, catalog)]
    if members := _generation(stem, catalog):
        return [only_reading(word, members, catalog)]
    return _miopen_database(stem, catalog) or _refuse_faulty_decode(word, stem, catalog)


def _generation(stem: str, catalog: Catalog) -> list[str]:
    """RDNA2, or with no number all of RDNA."""
    if not (match := re.fullmatch(r"(gcn|[rc]dna)([\d.]*)", stem)):
        return []
    families = {name: re.findall(r"[a-z]+|[\d.]+", target.family.lower()) for name, target in catalog.targets.items()}
    return [
        name
        for name, (kind, *numbers) in families.items()
        if kind == match[1] and (not match[2] or match[2] in ([part for part in numbers if part != "apu"] or ["1"]))
    ]


def _miopen_database(stem: str, catalog: Catalog) -> list[str]:
    """A target and its compute units: in decimal after an underscore, or from 64 on in hex with none."""
    for name in catalog.targets:
        units = re.fullmatch(rf"{name}(?:_\d{{1,3}}|([0-9a-f]{{2,3}}))(?:\.[\w.]+)?", stem)
        if units and (not units[1] or 64 <= int(units[1], 16) <= 512):
            return [name]
    return []


def _refuse_faulty_decode(word: str, stem: str, catalog: Catalog) -> list[str]:
    """Some tools print the stepping in decimal: gfx9010 for gfx90a, gfx11002 for gfx1102."""
    parts = re.fullmatch(r"gfx(\d{1,2})(\d)(\d\d)", stem, re.ASCII)
    if parts and (meant := processor_of(*map(int, parts.groups()))) in catalog.targets:
        raise BadInput(
            f"{word!r} is not a target, but how some tools misprint one.", next_step=f"Did you mean {meant}?"
        )
    return []


def _by_version(value: str, kind: str | None, known: set[str], catalog: Catalog) -> str:
    as_override = processor_of_override(value) if kind != "ip=" else None
    as_ip = {chip.target for chip in chips_of(catalog) if value in chip.graphics_ip and kind != "override="}
    if readings := as_ip | ({as_override} & known):
        if len(readings) > 1:
            error = ambiguous(value, map(str, readings), catalog)
            error.next_step = (
                f"As HSA_OVERRIDE_GFX_VERSION it is {as_override}; as the kernel's graphics IP version, "
                f"{min(as_ip)}. Name the target."
            )
            raise error
        return only_reading(value, map(str, readings), catalog)
    meant = override_meant(value)
    raise BadInput(
        f"{value!r} is not a target, nor the HSA_OVERRIDE_GFX_VERSION of one.",
        next_step=f"Did you mean {override_for(meant)}, which is {meant}?"
        if meant in catalog.targets
        else f"A ROCm version goes after --rocm. {ASK_DOCTOR}",
    )


def override_meant(value: str) -> str | None:
    """The target that a malformed override was probably meant to name: `9.0.a`, `10.3`, `gfx1030`, `"10.3.0"`."""
    plain = value.strip().strip("\"'").lower()
    if parts := re.fullmatch(r"(\d{1,2})\.(\d)(?:\.([0-9a-f]))?|(?:gfx)?(\d{1,2})(\d)([0-9a-f])", plain, re.ASCII):
        major, minor, stepping = parts.groups("0")[:3] if parts[1] else parts.groups()[3:]
        return processor_of(int(major), int(minor), int(stepping, 16))
    return processor_of_override(plain)


def _by_pci_id(word: str, digits: str, catalog: Catalog) -> str:
    chip = chip_with_id(int(digits, 16), catalog) if re.fullmatch(r"[0-9a-f]{4}", digits) else None
    if chip is None:
        raise BadInput(f"{word!r} is not the PCI ID of a GPU that gfxforge knows.", next_step=ASK_DOCTOR)
    return only_reading(word, [chip.target], catalog)


def _with_modes(word: str, processor: str, suffix: str, catalog: Catalog) -> TargetId:
    modes: dict[str, bool] = {}
    for spelled, switch, sign in _FEATURE.findall(suffix):
        feature = spelled.replace("-", "")
        if feature not in catalog.targets[processor].features:
            raise BadInput(f"{word!r}: {processor} has no {feature} mode.", next_step=f"Write {processor} alone.")
        if not (switch or sign):
            raise BadInput(
                f"{word!r} lacks the sign after {feature}.",
                next_step=f"Write {processor}:{feature}+ or {processor}:{feature}-, or {processor} for either mode.",
            )
        on = switch == "on" or sign == "+"
        if modes.setdefault(feature, on) != on:
            raise BadInput(f"{word!r} has {feature} both on and off.", next_step="Write them as two targets.")
    return TargetId(processor, *(modes.get(feature) for feature in FEATURES))
