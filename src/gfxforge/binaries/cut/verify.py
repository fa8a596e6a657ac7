"""The independent judge of a cut.

It shares no parser with the cutter. The dynamic loader follows the pointers, pyelftools finds the wrappers, and comgr
reads the bundles and code objects. Each file is examined in a process of its own, as a wrong cut may crash it.
"""

import ctypes
import filecmp
import json
import os
import signal
import struct
import traceback
from collections.abc import Callable, Container
from functools import partial
from pathlib import Path
from typing import Any

from elftools.common.exceptions import ELFError
from elftools.elf.elffile import ELFFile

from ..comgr import Comgr
from ..errors import Refusal
from ..formats.bundle import ALIGNMENT
from ..formats.contents import FATBIN_SECTION, WRAPPER_SECTION, ContentType
from ..walk import kind_of_file, regular_files

_WRAPPER = struct.Struct("<4sIQQ")
_RTLD_DI_LINKMAP = 2
_DEADLINE_SECONDS = 900

Facts = dict[str, Any]  # "bundles": for each, what Comgr.code_in found; "build_id"; "loaded"


def verify(
    root: Path, processor: str, original: Path | None = None, *, only: Container[Path] | None = None
) -> tuple[list[str], list[str]]:
    """A line for what was confirmed, and a line for each fault.

    `only` names a vendor's files, in which some bundles may be for other processors alone.
    """
    comgr = Comgr(processor)
    root = root.resolve()
    files = (path for path in regular_files(root, skip=original) if only is None or path in only)
    paths = {path.relative_to(root) for path in files if _has_device_code(path)}
    verified, faults, loose = [], [], 0
    if original:
        original = original.resolve()
        for path in regular_files(original):
            if (
                kind_of_file(path) is ContentType.HOST
                and _has_device_code(path)
                and path.relative_to(original) not in paths
            ):
                faults.append(f"{path.relative_to(original)}: missing, or it has lost its device code")
    for path in sorted(paths):
        try:
            facts = _in_child(partial(_examine, root / path, comgr))
            uncut = None
            if original and (original / path).is_file():
                untouched = filecmp.cmp(root / path, original / path, shallow=False)
                uncut = facts if untouched else _in_child(partial(_examine, original / path, comgr))
            _judge(facts, uncut, processor, whole=only is None)
        except Refusal as fault:
            faults.append(f"{path}: {fault}")
            continue
        if "loaded" in facts:
            how = "loads" if facts["loaded"] else "is a program, read from its file"
            same = ", the same as in the original" if uncut else ""
            count = sum(map(bool, facts["bundles"]))
            verified.append(f"{path} {how}: {count} wrappers lead to code for {processor}{same}")
        else:
            loose += 1
    return [*verified, f"comgr confirmed {len(verified)} libraries and {loose} code object files"], faults


def _has_device_code(path: Path) -> bool:
    kind = kind_of_file(path)
    if kind is not ContentType.HOST:
        return kind in (ContentType.BUNDLE, ContentType.CODE_OBJECT)
    with path.open("rb") as file:
        try:
            parsed: Any = ELFFile(file)
            section = parsed.get_section_by_name(FATBIN_SECTION)
        except ELFError:
            return True  # examining it says what is wrong
        return section is not None and section["sh_type"] != "SHT_NOBITS" and parsed["e_type"] != "ET_REL"


def _judge(facts: Facts, uncut: Facts | None, processor: str, *, whole: bool) -> None:
    bundles = facts["bundles"]
    if not any(bundles):
        raise Refusal(f"no code for {processor}")
    if uncut is None:
        if whole and not all(bundles):
            raise Refusal(f"wrapper {bundles.index({})} leads to a bundle with no code for {processor}")
        return
    if facts.get("build_id") != uncut.get("build_id"):
        raise Refusal("its build ID differs from the original's")
    if len(bundles) != len(uncut["bundles"]):
        raise Refusal(f"it has {len(bundles)} wrappers, and the original {len(uncut['bundles'])}")
    for number, (cut, before) in enumerate(zip(bundles, uncut["bundles"], strict=True)):
        if cut != before:
            raise Refusal(f"bundle {number} holds other code for {processor} than the original's")


def _in_child(examine: Callable[[], Facts]) -> Facts:
    reading, writing = os.pipe()
    child = os.fork()
    if not child:
        try:
            signal.alarm(_DEADLINE_SECONDS)
            try:
                answer = examine()
            except (Refusal, OSError, ELFError) as error:
                answer = {"fault": str(error)}
            with os.fdopen(writing, "w") as pipe:
                json.dump(answer, pipe)
        except BaseException:
            traceback.print_exc()
        finally:
            os._exit(0)  # without running the destructors of what was loaded
    os.close(writing)
    with os.fdopen(reading) as pipe:
        text = pipe.read()
    code = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    if code or not text:
        raise Refusal(f"loading it ended the process ({signal.strsignal(-code) if code < 0 else f'exit {code}'})")
    facts: Facts = json.loads(text)
    if "fault" in facts:
        raise Refusal(facts["fault"])
    return facts


def _examine(path: Path, comgr: Comgr) -> Facts:
    kind = kind_of_file(path)
    if kind is ContentType.HOST:
        return _examine_host(path, comgr)
    data = path.read_bytes()
    if kind is ContentType.BUNDLE:
        return {"bundles": [comgr.code_in(data)]}
    return {"bundles": [comgr.describe([data])]}


def _examine_host(path: Path, comgr: Comgr) -> Facts:
    with path.open("rb") as file:
        parsed: Any = ELFFile(file)
        wrappers, fatbin = (parsed.get_section_by_name(name) for name in (WRAPPER_SECTION, FATBIN_SECTION))
        if wrappers is None or fatbin is None:
            raise Refusal(f"it has no {WRAPPER_SECTION} or {FATBIN_SECTION} section")
        notes = (note for segment in parsed.iter_segments("PT_NOTE") for note in segment.iter_notes())
        build_id = next((note["n_desc"] for note in notes if note["n_type"] == "NT_GNU_BUILD_ID"), None)
        # The loader will not open a program as a library.
        loaded = not any(parsed.iter_segments("PT_INTERP"))
        base = _load(path) if loaded else 0
        table = ctypes.string_at(base + wrappers["sh_addr"], wrappers["sh_size"]) if loaded else _relocated(parsed)
        pointers = []
        for number, (magic, _, pointer, _) in enumerate(_WRAPPER.iter_unpack(table)):
            if magic != b"FPIH":
                raise Refusal(f"wrapper {number} has the magic {magic!r}")
            pointers.append(pointer)
        start = base + fatbin["sh_addr"]
        end = start + fatbin["sh_size"]
        bundles = []
        for number, pointer in enumerate(pointers):
            try:
                if not start <= pointer < end or pointer % ALIGNMENT:
                    raise Refusal(f"it points outside {FATBIN_SECTION}, or off a {ALIGNMENT}-byte boundary")
                size = min((other for other in pointers if pointer < other < end), default=end) - pointer
                offset = _mapped_offset(path, pointer, size) if loaded else _file_offset(parsed, pointer, size)
                bundles.append(comgr.code_in_file(path, offset, size))
                if loaded and comgr.code_in(ctypes.string_at(pointer, size)) != bundles[-1]:
                    raise Refusal("memory and the file differ")
            except Refusal as fault:
                raise Refusal(f"wrapper {number}: {fault}") from fault
    return {"bundles": bundles, "build_id": build_id, "loaded": loaded}


def _load(path: Path) -> int:
    """Load the library with every symbol bound, and return its base address."""
    try:
        library = ctypes.CDLL(str(path), os.RTLD_NOW)
    except OSError as error:
        raise Refusal(f"it does not load: {error}") from error
    link_map = ctypes.POINTER(ctypes.c_uint64)()
    ctypes.CDLL(None).dlinfo(ctypes.c_void_p(library._handle), _RTLD_DI_LINKMAP, ctypes.byref(link_map))
    return int(link_map[0])


def _mapped_offset(path: Path, address: int, size: int) -> int:
    for line in Path("/proc/self/maps").read_text(errors="replace").splitlines():
        span, permissions, offset, _, _, *name = line.split(maxsplit=5)
        low, high = (int(bound, 16) for bound in span.split("-"))
        if low <= address and address + size <= high and permissions[0] == "r" and name and path.samefile(name[0]):
            return int(offset, 16) + address - low
    raise Refusal("the bundle is not wholly mapped from this file")


def _file_offset(parsed: Any, address: int, size: int) -> int:
    for offset in parsed.address_offsets(address, size):
        return int(offset)
    raise Refusal("no segment holds the bundle")


def _relocated(parsed: Any) -> bytes:
    """A program's wrappers, as the loader would leave them at base address 0."""
    wrappers = parsed.get_section_by_name(WRAPPER_SECTION)
    table = bytearray(wrappers.data())
    for section in parsed.iter_sections("SHT_RELA"):
        for relocation in section.iter_relocations():
            offset = relocation["r_offset"] - wrappers["sh_addr"]
            if 0 <= offset < len(table):
                struct.pack_into("<q", table, offset, relocation["r_addend"])
    return bytes(table)
