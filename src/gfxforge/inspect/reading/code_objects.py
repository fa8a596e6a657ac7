"""What a code object needs in order to load and launch, and the kernels in it that are known to be wrong."""

import struct
from collections.abc import Iterator

from gfxforge.binaries.errors import FormatError
from gfxforge.binaries.formats import code_object, elf
from gfxforge.binaries.formats.kernels import read_kernels, with_code
from gfxforge.binaries.formats.region import align_up
from gfxforge.binaries.patches import buffer_descriptors, workgroup_mapping
from gfxforge.inspect.reading.file import DeviceCode
from gfxforge.inspect.reading.limits import Budget

_SHT_NOTE = 7
_NOTE = struct.Struct("<III")
_NT_AMDGPU_METADATA = 32
_MESSAGEPACK_MAPS = {*range(0x81, 0x90), 0xDE, 0xDF}
_NOTES_READ = 64
_PROLOGUE = 16 << 10
# A file's last kernel is taken to reach to the end of its section, however large that is.
_LONGEST_KERNEL = 8 << 20


def check_kernels(parsed: elf.Elf, budget: Budget, found: DeviceCode) -> None:
    """Raises if a kernel could not start. Counts those that are known to be wrong."""
    # An object that is not linked yet has no addresses, and version 2 has no descriptors.
    if parsed.header.type != elf.ET_DYN or code_object.version_of(parsed.header) < 3:
        return
    if not any(segment.type == elf.PT_LOAD for segment in parsed.segments):
        raise FormatError("a code object has no segment to load")
    kernels = list(read_kernels(parsed))
    if kernels and not any(_metadata_notes(parsed)):
        raise FormatError("a code object has kernels, but no metadata note that describes them")
    affected = code_object.target_of(parsed.header).processor == workgroup_mapping.PROCESSOR
    for kernel, code in with_code(parsed, kernels):
        start = code.head(_LONGEST_KERNEL if affected else 64)
        budget.spend(len(start))
        if not any(start[:64]):
            raise FormatError(f"the code of the kernel {kernel.name:.60} is zeros")
        if affected:
            stale = bool(buffer_descriptors.stale_words(start))
            found.stale_reading += stale
            if kernel.name.startswith("Cijk_"):
                found.overwriting += workgroup_mapping.find_overwrite(start[:_PROLOGUE]) is not None
                found.mended += not stale and buffer_descriptors.builds_one(start)


def _metadata_notes(parsed: elf.Elf) -> Iterator[bool]:
    for section in (each for each in parsed.sections if each.type == _SHT_NOTE):
        notes, position = parsed.data(section), 0
        for _ in range(_NOTES_READ):
            if position + _NOTE.size > notes.size:
                break
            name_size, size, kind = notes.unpack(_NOTE, position, "a note")
            position += _NOTE.size + align_up(name_size, 4)
            yield kind == _NT_AMDGPU_METADATA and notes.read(position, 1, "a note")[0] in _MESSAGEPACK_MAPS
            position += align_up(size, 4)
