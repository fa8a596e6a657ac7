"""The numbers that a code object's notes state for a kernel. They are changed in place, so nothing moves."""

from ..errors import Refusal
from ..formats import elf
from ..formats.region import Region

# MessagePack's tags of the unsigned integers that do not fit in the tag itself, with their sizes.
_SIZES = {0xCC: 1, 0xCD: 2, 0xCE: 4}
_SHORT_TEXT = 0xA0


def number_of(key: str, kernel: str, parsed: elf.Elf) -> Region:
    """Its bytes, which are big-endian. LLVM sorts a kernel's keys, so they lie on either side of its symbol."""
    section = parsed.section(".note")
    notes = parsed.data(section) if section else Region.of_bytes(b"")
    data, packed = notes.read(), bytes([_SHORT_TEXT | len(key)]) + key.encode()
    symbol = data.find(f"{kernel}.kd".encode())
    start = data.rfind(packed, 0, symbol) if key < ".symbol" else data.find(packed, symbol)
    if symbol < 0 or start < 0:
        raise Refusal(f"its notes have no {key}")
    start += len(packed)
    return notes.part(start + 1, _SIZES[data[start]]) if data[start] in _SIZES else notes.part(start, 1)
