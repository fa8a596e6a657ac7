"""include/gfxemu.h, for Python. GFXEMU_LIBRARY names the build to use."""

import ctypes as c
import os
import struct
from contextlib import contextmanager
from dataclasses import dataclass
from enum import IntEnum

library = c.CDLL(os.environ["GFXEMU_LIBRARY"])
library.gfxemu_error.restype = c.c_char_p
Triple = c.c_uint32 * 3


class Status(IntEnum):
    OK = 0
    FINDING = 1
    TRAP = 2
    DEADLINE = 3
    BAD_OBJECT = 4
    BAD_REQUEST = 5
    UNSUPPORTED = 6


class Refusal(Exception):
    def __init__(self, status):
        super().__init__(library.gfxemu_error().decode(errors="replace"))
        self.status = Status(status)


@dataclass(frozen=True)
class Finding:
    kind: str
    kernel: str
    address: int
    instruction: str
    detail: str


class _Finding(c.Structure):
    _fields_ = (
        ("kind", c.c_char_p),
        ("kernel", c.c_char_p),
        ("address", c.c_uint64),
        ("instruction", c.c_char_p),
        ("detail", c.c_char_p),
    )


OnFinding = c.CFUNCTYPE(None, c.c_void_p, c.POINTER(_Finding))
OnOpcode = c.CFUNCTYPE(None, c.c_void_p, c.c_char_p, c.c_uint64, c.c_uint64, c.c_char_p)


class _Options(c.Structure):
    _fields_ = (
        ("target", c.c_char_p),
        ("threads", c.c_uint32),
        ("unchecked", c.c_uint32),
        ("seed", c.c_uint64),
        ("deadline_seconds", c.c_double),
        ("user", c.c_void_p),
        ("on_finding", OnFinding),
        ("other_callbacks", c.c_void_p * 2),
        ("compute_units", c.c_uint32),
        ("scattered", c.c_uint32),
    )


class _Dispatch(c.Structure):
    _fields_ = (
        ("arguments", c.c_char_p),
        ("arguments_size", c.c_size_t),
        ("grid", Triple),
        ("block", Triple),
        ("rest", Triple),
    )


def call(name, *arguments):
    if status := getattr(library, f"gfxemu_{name}")(*arguments):
        raise Refusal(status)


def make(name, *arguments):
    handle = c.c_void_p()
    call(name, *arguments, c.byref(handle))
    return handle


class Device:
    """A device with one code object."""

    def __init__(self, target, elf, threads=1, checked=True, seed=0, deadline=60, **options):
        self.findings = []
        self._options = _Options(target.encode(), threads, not checked, seed, deadline, None, OnFinding(self._found))
        for name, value in options.items():
            setattr(self._options, name, value)
        self._device = make("device_create", c.byref(self._options))
        try:
            self._module = make("module_load", self._device, elf, c.c_size_t(len(elf)))
        except Refusal:
            library.gfxemu_device_destroy(self._device)
            raise

    def __enter__(self):
        return self

    def __exit__(self, *_):
        library.gfxemu_module_unload(self._module)
        library.gfxemu_device_destroy(self._device)

    def _found(self, _, finding):
        fields = (getattr(finding.contents, name) for name, _ in _Finding._fields_)
        self.findings.append(Finding(*(x.decode(errors="replace") if isinstance(x, bytes) else x for x in fields)))

    def memory(self, function, array, *arguments):
        call(f"memory_{function}", self._device, c.c_void_p(array.ctypes.data), *arguments)

    @contextmanager
    def holding(self, *arrays, private=False):
        for array in arrays:
            self.memory("register_private" if private else "register", array, c.c_size_t(array.nbytes))
        try:
            yield
        finally:
            for array in arrays:
                self.memory("unregister", array)

    def run(self, name, *arrays, grid=(64,), block=(64,)):
        """The kernel gets the addresses of the arrays, which the device must be holding."""
        packed = struct.pack(f"{len(arrays)}Q", *(array.ctypes.data for array in arrays))
        dispatch = _Dispatch(packed, len(packed), *(Triple(*(*sizes, 1, 1)[:3]) for sizes in (grid, block)))
        call("launch", make("module_kernel", self._module, name.encode()), c.byref(dispatch))

    def launch(self, names, *arrays, copied=None, **sizes):
        """Runs each kernel on the arrays. With `copied` they are private, and the host then reads that."""
        with self.holding(*arrays, private=copied is not None):
            for name in names.split():
                self.run(name, *arrays, **sizes)
            if copied is not None:
                self.memory("read", copied, c.c_size_t(copied.nbytes))

    def census(self):
        """Returns (opcode, uses, those that the emulator lacks, one of the latter) for each opcode."""
        rows = []

        def note(_, opcode, count, lacking, example):
            rows.append((opcode.decode(), count, lacking, example and example.decode()))

        call("module_census", self._module, OnOpcode(note), None)
        return rows
