"""Target IDs: a processor plus its xnack and sramecc settings, and which code runs where."""

import re
from dataclasses import dataclass

from .processors import TABLE

SPIRV = "amdgcnspirv"  # compiled when it is loaded, so it serves any processor

# By EF_AMDGPU_MACH, the low byte of a code object's e_flags.
PROCESSORS = {machine: name for name, machine, _ in sorted(TABLE, key=lambda row: row[1])}

GENERIC_MEMBERS = {
    family: tuple(name for name, _, generic in TABLE if generic == family) for _, _, family in TABLE if family
}

FEATURES = ("sramecc", "xnack")
_PROCESSOR = r"gfx\d+(?:-\d+)?-generic|gfx\d[0-9a-f]{2,3}"
_TARGET_ID = re.compile(rf"({_PROCESSOR}|{SPIRV})((?::(?:sramecc|xnack)[+-])*)", re.ASCII)
_IN_FILE_NAME = re.compile(rf"(?<![0-9a-z])(?:{_PROCESSOR})(?![0-9a-z])", re.ASCII)


@dataclass(frozen=True, slots=True)
class TargetId:
    """A feature that is None fits both of its modes."""

    processor: str
    sramecc: bool | None = None
    xnack: bool | None = None

    @staticmethod
    def parse(text: str) -> "TargetId | None":
        match = _TARGET_ID.fullmatch(text)
        if not match:
            return None
        return TargetId(match[1], **{part[:-1]: part[-1] == "+" for part in match[2].split(":")[1:]})

    def __str__(self) -> str:
        settings = ((name, getattr(self, name)) for name in FEATURES)
        return self.processor + "".join(f":{name}{'+' if on else '-'}" for name, on in settings if on is not None)

    def serves(self, processor: str) -> bool:
        """Whether this code runs on the processor in at least one mode."""
        return serves(self.processor, processor)

    def fits(self, device: "TargetId") -> bool:
        """Whether this code runs on the device, as far as the device's mode is known."""
        modes = ((getattr(self, name), getattr(device, name)) for name in FEATURES)
        return self.serves(device.processor) and all(a is None or b is None or a == b for a, b in modes)


def serves(built_for: str, processor: str) -> bool:
    return built_for in (processor, SPIRV) or processor in GENERIC_MEMBERS.get(built_for, ())


def processor_in_name(name: str) -> str | None:
    match = _IN_FILE_NAME.search(name)
    return match[0] if match else None


def is_named_for_another(name: str, processor: str) -> bool:
    named = processor_in_name(name)
    return named is not None and not serves(named, processor)
