"""AMDGPU code objects: the ELF files that a GPU runs."""

from ..errors import FormatError, NotUnderstood
from ..targets import PROCESSORS, TargetId
from . import elf

_OSABI_HSA = 64
_MODES = {2: False, 3: True}  # 0 is "unsupported" and 1 is "any"


def is_code_object(head: bytes) -> bool:
    """Whether the first 20 bytes start a code object for ROCm. Mesa's and PAL's have another OS ABI."""
    return elf.is_elf64(head) and head[7:8] == bytes([_OSABI_HSA]) and head[18:20] == bytes([elf.EM_AMDGPU, 0])


def version_of(header: elf.Header) -> int:
    return header.ident[8] + 2


def target_of(header: elf.Header) -> TargetId:
    flags = header.flags
    processor = PROCESSORS.get(flags & 0xFF)
    if not flags & 0xFF and version_of(header) >= 3:
        raise FormatError("a code object names no processor")
    if processor is None:
        raise NotUnderstood(f"a code object for an unknown processor (machine number {flags & 0xFF:#x})")
    if version_of(header) >= 4:
        return TargetId(processor, sramecc=_MODES.get(flags >> 10 & 3), xnack=_MODES.get(flags >> 8 & 3))
    # Before version 4, a clear bit may mean "off" or "this processor has no such feature".
    return TargetId(processor, sramecc=bool(flags & 0x200) or None, xnack=bool(flags & 0x100) or None)
