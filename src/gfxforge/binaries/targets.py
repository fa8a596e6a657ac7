"""Target IDs: a processor plus its xnack and sramecc settings, and which code runs where."""

import re
from dataclasses import dataclass

SPIRV = "amdgcnspirv"  # compiled when it is loaded, so it serves any processor

# EF_AMDGPU_MACH, the low byte of a code object's e_flags.
PROCESSORS = {
    0x20: "gfx600", 0x21: "gfx601", 0x22: "gfx700", 0x23: "gfx701", 0x24: "gfx702", 0x25: "gfx703", 0x26: "gfx704",
    0x28: "gfx801", 0x29: "gfx802", 0x2A: "gfx803", 0x2B: "gfx810", 0x2C: "gfx900", 0x2D: "gfx902", 0x2E: "gfx904",
    0x2F: "gfx906", 0x30: "gfx908", 0x31: "gfx909", 0x32: "gfx90c", 0x33: "gfx1010", 0x34: "gfx1011",
    0x35: "gfx1012", 0x36: "gfx1030", 0x37: "gfx1031", 0x38: "gfx1032", 0x39: "gfx1033", 0x3A: "gfx602",
    0x3B: "gfx705", 0x3C: "gfx805", 0x3D: "gfx1035", 0x3E: "gfx1034", 0x3F: "gfx90a", 0x40: "gfx940",
    0x41: "gfx1100", 0x42: "gfx1013", 0x43: "gfx1150", 0x44: "gfx1103", 0x45: "gfx1036", 0x46: "gfx1101",
    0x47: "gfx1102", 0x48: "gfx1200", 0x49: "gfx1250", 0x4A: "gfx1151", 0x4B: "gfx941", 0x4C: "gfx942",
    0x4E: "gfx1201", 0x4F: "gfx950", 0x51: "gfx9-generic", 0x52: "gfx10-1-generic", 0x53: "gfx10-3-generic",
    0x54: "gfx11-generic", 0x55: "gfx1152", 0x58: "gfx1153", 0x59: "gfx12-generic", 0x5F: "gfx9-4-generic",
}  # fmt: skip

GENERIC_MEMBERS = {
    "gfx9-generic": ("gfx900", "gfx902", "gfx904", "gfx906", "gfx909", "gfx90c"),
    "gfx9-4-generic": ("gfx942", "gfx950"),
    "gfx10-1-generic": ("gfx1010", "gfx1011", "gfx1012", "gfx1013"),
    "gfx10-3-generic": ("gfx1030", "gfx1031", "gfx1032", "gfx1033", "gfx1034", "gfx1035", "gfx1036"),
    "gfx11-generic": ("gfx1100", "gfx1101", "gfx1102", "gfx1103", "gfx1150", "gfx1151", "gfx1152", "gfx1153"),
    "gfx12-generic": ("gfx1200", "gfx1201"),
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
