"""Mends gfx803's Tensile kernels in place: the workgroup mapping gets two free registers in place of v0 and v1."""

import json
import os
import re
import struct
from pathlib import Path
from typing import Any

from ..errors import FormatError, Refusal
from ..formats import code_object, elf
from ..formats.kernels import Kernel, read_kernels, with_code
from ..formats.region import Region
from ..walk import regular_files
from . import workgroup_mapping
from .disassembler import Disassembler
from .free_registers import free_registers

LIST = Path("usr/share/gfxforge/repaired-kernels.json")
_FORMAT = 1
_MULTIPLICATION = struct.Struct("<7I")
_MAPPED = re.compile(r"_WGM(?![01](_|$))")
_STRAIGHT = re.compile(r"v_(mov_b32|mul_(hi|lo)_u32|readfirstlane_b32)|s_(lshr|mul|sub|add|cmp|cmov|cselect)_")


def repair_tree(root: Path) -> list[dict[str, Any]]:
    """Repairs every file or none, and leaves the list of the mended kernels in the tree."""
    llvm = Disassembler(workgroup_mapping.PROCESSOR)
    repaired = {}
    listed: list[dict[str, Any]] = []
    for path in regular_files(root):
        if path.name.startswith("TensileLibrary") and path.suffix == ".co":
            try:
                repaired[path], kernels = repair_code_object(path.read_bytes(), llvm)
            except (Refusal, FormatError) as error:
                raise Refusal(f"cannot repair {path.name}: {error}. Use --tensile no-asm") from error
            listed += ({"file": f"/{path.relative_to(root.resolve())}", **kernel} for kernel in kernels)
    if not listed:
        raise Refusal("no Tensile kernel overwrites its registers, so there is nothing to repair. Use --tensile full")
    for path, data in repaired.items():
        status = path.stat()
        path.write_bytes(data)
        os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))
    (root / LIST).parent.mkdir(parents=True, exist_ok=True)
    (root / LIST).write_text(json.dumps({"format": _FORMAT, "kernels": listed}, indent=1) + "\n")
    return listed


def repair_code_object(data: bytes, llvm: Disassembler) -> tuple[bytes, list[dict[str, Any]]]:
    if not code_object.is_code_object(data):
        raise Refusal("it is not a bare code object")
    parsed = elf.Elf(Region.of_bytes(data))
    if (target := code_object.target_of(parsed.header)).processor != workgroup_mapping.PROCESSOR:
        raise Refusal(f"its code is for {target}")
    out, listed = bytearray(data), []
    for kernel, region in with_code(parsed, list(read_kernels(parsed))):
        code = region.read()
        try:
            if (start := workgroup_mapping.find_overwrite(code)) is not None:
                registers, mended = _mend(kernel, code, start, llvm)
                out[region.start + start : region.start + start + workgroup_mapping.SIZE] = mended
                listed.append({"name": kernel.name, "address": kernel.entry + start, "registers": registers})
            elif _MAPPED.search(kernel.name):
                raise Refusal("its workgroup mapping is not the one that is known")
        except Refusal as refusal:
            raise Refusal(f"in {kernel.name:.60}, {refusal}") from refusal
    return bytes(out), listed


def _mend(kernel: Kernel, code: bytes, start: int, llvm: Disassembler) -> tuple[list[int], bytes]:
    registers = free_registers(kernel, code, start, start + workgroup_mapping.SIZE, llvm)[:2]
    if len(registers) < 2:
        raise Refusal("no two registers are free")
    factor, product = registers
    before = code[start : start + workgroup_mapping.SIZE]
    after = bytearray(before)
    for offset in workgroup_mapping.MULTIPLICATIONS:
        # Each field holds 0 or 1 now, so adding the difference names the new register.
        steps = (factor << 17, *(product - 1, factor, product - 1) * 2)
        words = _MULTIPLICATION.unpack_from(before, offset)
        _MULTIPLICATION.pack_into(after, offset, *(word + step for word, step in zip(words, steps, strict=True)))
    _confirm(before, bytes(after), registers, llvm)
    return registers, bytes(after)


def _confirm(before: bytes, after: bytes, registers: list[int], llvm: Disassembler) -> None:
    """LLVM must read the same straight run of instructions, with the two registers renamed and nothing else."""
    old = list(llvm.run(before))
    if sum(each.size for each in old) != len(before) or not all(_STRAIGHT.match(each.text) for each in old):
        raise Refusal("LLVM does not read its workgroup mapping as plain arithmetic")
    wanted = [re.sub(r"\bv([01])\b", lambda match: f"v{registers[int(match[1])]}", each.text) for each in old]
    if [each.text for each in llvm.run(after)] != wanted:
        raise Refusal("LLVM does not read the mended code as it was meant")
