"""AMD's code object manager, through ctypes. The HIP runtime asks the same library for a GPU's code."""

import ctypes
import hashlib
import itertools
import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from ctypes import byref, c_char_p, c_size_t, c_uint64
from pathlib import Path
from typing import Any

from .errors import Refusal
from .targets import GENERIC_MEMBERS, TargetId

TRIPLE = "amdgcn-amd-amdhsa--"
_EXECUTABLE, _FATBIN, _OBJECT_BUNDLE = 0x8, 0x10, 0x14
_UNBUNDLE = {2: 0x12, 3: 0xF}  # by major version


class _Query(ctypes.Structure):
    _fields_ = (("isa", c_char_p), ("size", c_size_t), ("offset", c_uint64))


def _as_stated(compressed: bytes) -> bytes:
    """The runtime hands comgr as many bytes as the header states. comgr rejects padding."""
    width = {b"\2": 4, b"\3": 8}.get(compressed[4:5])
    return compressed[: int.from_bytes(compressed[8 : 8 + width], "little")] if width else compressed


class Comgr:
    def __init__(self, processor: str) -> None:
        # comgr's cache goes by the hash in a bundle's header, so it would vouch for damaged data.
        os.environ["AMD_COMGR_CACHE"] = "0"
        for major in sorted(_UNBUNDLE, reverse=True):
            try:
                self._library = ctypes.CDLL(f"libamd_comgr.so.{major}")
            except OSError:
                continue
            self._major = major
            break
        else:
            raise Refusal("libamd_comgr.so.3 or .2 is needed to verify or mend a cut, and neither loads")
        self._processor = processor
        self._targets: dict[str, str] = {}
        names = [processor, *(name for name, members in GENERIC_MEMBERS.items() if processor in members)]
        modes = (None, False, True)
        self._isas = [TRIPLE + str(TargetId(*each)) for each in itertools.product(names, modes, modes)]

    def code_in(self, data: bytes) -> dict[str, str]:
        """The processor's code objects in a bundle in memory: SHA-256 to the target that each says it is for."""
        if data.startswith(b"CCOB"):
            return self.describe(self._unbundle(_as_stated(data)))
        with self._data(_FATBIN, data) as bundle:
            return self.describe([data[offset : offset + size] for offset, size in self._look_up(bundle)])

    def code_in_file(self, path: Path, offset: int, size: int) -> dict[str, str]:
        """The same for a slice of a file, which is how the runtime reads a library's plain bundles."""
        with path.open("rb") as file:
            file.seek(offset)
            data = file.read(size)
            if data.startswith(b"CCOB"):
                return self.code_in(data)
            with self._data(_FATBIN) as bundle:
                self._call("set_data_from_file_slice", bundle, file.fileno(), c_uint64(offset), c_uint64(size))
                return self.describe([data[start : start + length] for start, length in self._look_up(bundle)])

    def _target_of(self, code: bytes) -> str:
        """Raises unless comgr can read the code object's metadata and it runs on the processor."""
        with self._data(_EXECUTABLE, code) as data:
            metadata, size = c_uint64(), c_size_t()
            self._call("get_data_metadata", data, byref(metadata))
            self._call("destroy_metadata", metadata)
            self._call("get_data_isa_name", data, byref(size), None)
            name = ctypes.create_string_buffer(size.value + 1)
            self._call("get_data_isa_name", data, byref(size), name)
        target = name.value.decode().removeprefix(TRIPLE)
        parsed = TargetId.parse(target)
        if parsed is None or not parsed.serves(self._processor):
            raise Refusal(f"comgr says that the code is for {target}")
        return target

    def describe(self, objects: list[bytes]) -> dict[str, str]:
        by_digest = {hashlib.sha256(code).hexdigest(): code for code in objects if code}
        for digest in by_digest.keys() - self._targets.keys():
            self._targets[digest] = self._target_of(by_digest[digest])
        return {digest: self._targets[digest] for digest in by_digest}

    def _look_up(self, bundle: c_uint64) -> set[tuple[int, int]]:
        found = set()
        for isa in self._isas:
            query = _Query(isa.encode(), 0, 0)
            self._call("lookup_code_object", bundle, byref(query), c_size_t(1))
            found.add((query.offset, query.size))
        return found

    def _unbundle(self, data: bytes) -> list[bytes]:
        with ExitStack() as stack:
            bundle = stack.enter_context(self._data(_OBJECT_BUNDLE, data))
            inputs, outputs = (stack.enter_context(self._handle("data_set")) for _ in range(2))
            action = stack.enter_context(self._handle("action_info"))
            self._call("set_data_name", bundle, b"bundle.o")
            self._call("data_set_add", inputs, bundle)
            ids = (c_char_p * len(self._isas))(*(f"hipv4-{isa}".encode() for isa in self._isas))
            self._call("action_info_set_bundle_entry_ids", action, ids, c_size_t(len(ids)))
            self._call("do_action", _UNBUNDLE[self._major], action, inputs, outputs)
            count = c_size_t()
            self._call("action_data_count", outputs, _EXECUTABLE, byref(count))
            return [self._output(outputs, number) for number in range(count.value)]

    def _output(self, outputs: c_uint64, number: int, kind: int = _EXECUTABLE) -> bytes:
        data, size = c_uint64(), c_size_t()
        self._call("action_data_get_data", outputs, kind, c_size_t(number), byref(data))
        # comgr refuses to hand out the empty output of a target that the bundle lacks.
        if self._library.amd_comgr_get_data(data, byref(size), None):
            size.value = 0
        buffer = ctypes.create_string_buffer(size.value)
        if size.value:
            self._call("get_data", data, byref(size), buffer)
        self._call("release_data", data)
        return buffer.raw

    @contextmanager
    def _data(self, kind: int, content: bytes | None = None) -> Iterator[c_uint64]:
        data = c_uint64()
        self._call("create_data", kind, byref(data))
        try:
            if content is not None:
                self._call("set_data", data, c_size_t(len(content)), content)
            yield data
        finally:
            self._call("release_data", data)

    @contextmanager
    def _handle(self, kind: str) -> Iterator[c_uint64]:
        handle = c_uint64()
        self._call(f"create_{kind}", byref(handle))
        try:
            yield handle
        finally:
            self._call(f"destroy_{kind}", handle)

    def _call(self, name: str, *arguments: Any) -> None:
        function = getattr(self._library, f"amd_comgr_{name}", None)
        if function is None:
            raise Refusal(f"this comgr lacks amd_comgr_{name}")
        if status := function(*arguments):
            raise Refusal(f"comgr rejects it: amd_comgr_{name} returned {status}")
