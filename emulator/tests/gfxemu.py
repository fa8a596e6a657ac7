"""include/gfxemu.h, for Python. GFXEMU_LIBRARY names the build to use."""

import ctypes as c
import os
import struct
from contextlib import contextmanager
from dataclasses import dataclass
from enum import IntEnum

from loader import Loaded

library = c.CDLL(os.environ["GFXEMU_LIBRARY"])
library.gfxemu_error.restype = c.c_char_p
# Of the targets that the tests use. The product has them from recipes/targets.yaml.
GENERATIONS = {
    "gfx803": "gcn3",
    "gfx900": "vega",
    "gfx906": "vega",
    "gfx908": "cdna1",
    "gfx90a": "cdna2",
    "gfx942": "cdna3",
    "gfx1010": "rdna1",
    "gfx1030": "rdna2",
    "gfx1100": "rdna3",
    "gfx1151": "rdna3",
    "gfx1200": "rdna4",
    "gfx1201": "rdna4",
}
WITH_SRAM_ECC = ("gfx906", "gfx908", "gfx90a", "gfx942")


class Status(IntEnum):
    OK = 0
    FINDING = 1
    TRAP = 2
    DEADLINE = 3
    BAD_KERNEL = 4
    BAD_REQUEST = 5
    UNSUPPORTED = 6


class Refusal(Exception):
    def __init__(self, status):
        super().__init__(library.gfxemu_error().decode(errors="replace"))
        self.status = Status(status)


@dataclass(frozen=True)
class Side:
    kernel: str
    address: int
    instruction: str
    workgroup: tuple
    wave: int
    thread: tuple | None
    writes: bool
    operation: int


@dataclass(frozen=True)
class Finding(Side):
    kind: str
    detail: str
    other: Side | None
    location: tuple


_Three = c.c_uint32 * 3
_WHO = (("workgroup", _Three), ("wave", c.c_uint32), ("thread", _Three), ("has_thread", c.c_uint32))


class _Side(c.Structure):
    _fields_ = (
        ("kernel", c.c_char_p),
        ("code", c.c_uint64),
        ("address", c.c_uint64),
        ("instruction", c.c_char_p),
        *_WHO,
        ("writes", c.c_uint32),
        ("operation", c.c_uint64),
    )


class _Finding(c.Structure):
    _fields_ = (
        ("kind", c.c_char_p),
        ("kernel", c.c_char_p),
        ("address", c.c_uint64),
        ("instruction", c.c_char_p),
        ("detail", c.c_char_p),
        *_WHO,
        ("writes", c.c_uint32),
        ("code", c.c_uint64),
        ("operation", c.c_uint64),
        ("other", c.POINTER(_Side)),
        ("location", c.c_uint64 * 3),
    )


def _side(side):
    kernel, instruction = (text.decode(errors="replace") for text in (side.kernel, side.instruction))
    thread = tuple(side.thread) if side.has_thread else None
    who = tuple(side.workgroup), side.wave, thread
    return kernel, side.address, instruction, *who, bool(side.writes), side.operation


class _Access(c.Structure):
    _fields_ = (
        ("operation", c.c_uint64),
        ("name", c.c_char_p),
        ("address", c.c_uint64),
        ("size", c.c_uint64),
        ("writes", c.c_uint32),
    )


IsOrdered = c.CFUNCTYPE(c.c_int, c.c_void_p, c.c_uint64, c.c_uint64)
OnFinding = c.CFUNCTYPE(None, c.c_void_p, c.POINTER(_Finding))
OnOpcode = c.CFUNCTYPE(None, c.c_void_p, c.c_char_p, c.c_uint64, c.c_uint64, c.c_char_p)


class _Options(c.Structure):
    _fields_ = (
        *((name, c.c_char_p) for name in ("processor", "generation", "decoder")),
        *(
            (name, c.c_uint32)
            for name in ("lds_bytes", "sram_ecc", "compute_units", "scattered", "threads", "unchecked")
        ),
        ("seed", c.c_uint64),
        ("deadline_seconds", c.c_double),
        ("user", c.c_void_p),
        ("on_finding", OnFinding),
        ("other_callbacks", c.c_void_p * 3),
        ("is_ordered", IsOrdered),
    )


class _Dispatch(c.Structure):
    _fields_ = (
        ("packet", c.c_uint64 * 8),
        ("queue", c.c_uint64),
        ("index", c.c_uint64),
        ("name", c.c_char_p),
        ("argument_bytes", c.c_uint32),
        ("chore", c.c_char_p),
        ("operation", c.c_uint64),
    )


class Outcome(c.Structure):
    _fields_ = (
        ("waiting", c.c_void_p),
        ("counts", c.c_uint64 * 9),
        ("stray_address", c.c_uint64),
        ("strayed", c.c_uint32),
        ("stuck", c.c_uint32),
        ("talked", c.c_uint32),
    )


def call(name, *arguments):
    if status := getattr(library, f"gfxemu_{name}")(*arguments):
        raise Refusal(status)


class Device:
    """A device with one code object. Kernels see an array at the host's address, unless it is given another."""

    def __init__(self, target, elf, threads=1, checked=True, seed=0, deadline=60, **options):
        self.findings, self.outcome, self.code = [], Outcome(), Loaded(elf)
        self._options = _Options(
            target.encode(),
            GENERATIONS.get(target, "unknown").encode(),
            sram_ecc=target in WITH_SRAM_ECC,
            threads=threads,
            unchecked=not checked,
            seed=seed,
            deadline_seconds=deadline,
            on_finding=OnFinding(self._found),
            **options,
        )
        self._device = c.c_void_p()
        call("device_create", c.byref(self._options), c.byref(self._device))
        self._arguments = (c.c_uint64 * 8)()
        # Of an amd_queue_t, kernels read only the apertures.
        self._queue = (c.c_uint32 * 64)(*[0] * 16, 0x10000, 0x20000)
        for memory in (self.code.memory, self._arguments, self._queue):
            self.map(c.addressof(memory), c.sizeof(memory))

    def __enter__(self):
        return self

    def __exit__(self, *_):
        library.gfxemu_device_destroy(self._device)

    def _found(self, _, finding):
        found = finding.contents
        other = Side(*_side(found.other.contents)) if found.other else None
        detail = found.detail.decode(errors="replace")
        self.findings.append(Finding(*_side(found), found.kind.decode(), detail, other, tuple(found.location)))

    def map(self, memory, size, address=None, card_address=0, private=False, states=None, fine_grained=False):
        states = 0 if states is None else states.ctypes.data
        fields = (address or memory, size, memory, card_address, private, states, fine_grained)
        call("memory_map", self._device, struct.pack("4QI4xQI4x", *fields))

    def access(self, array, operation, name, writes, function="memory_access"):
        """Tells of a read or write by something that is no kernel."""
        access = _Access(operation, name.encode(), array.ctypes.data, array.nbytes, writes)
        call(function, self._device, c.byref(access))

    def read(self, array):
        call("memory_read", self._device, c.c_uint64(array.ctypes.data), c.c_uint64(array.nbytes))

    def unmap(self, address):
        call("memory_unmap", self._device, c.c_uint64(address))

    @contextmanager
    def holding(self, *arrays, **options):
        for array in arrays:
            self.map(array.ctypes.data, array.nbytes, **options)
        try:
            yield
        finally:
            for array in arrays:
                self.unmap(array.ctypes.data)

    def start(self, name, *arrays, grid=(64,), block=(64,), chore=None, operation=0):
        """The kernel gets the addresses of the arrays, which the device must be holding, or the numbers."""
        self._arguments[: len(arrays)] = [each if isinstance(each, int) else each.ctypes.data for each in arrays]
        descriptor = self.code.address_of(f"{name}.kd")
        lds, scratch = (c.c_uint32 * 2).from_address(descriptor)
        sizes = (*(*block, 1, 1)[:3], *(*grid, 1, 1)[:3])
        packet = struct.pack(
            "6H5I2Q16x", 2, 3, *sizes[:3], 0, *sizes[3:], scratch, lds, descriptor, c.addressof(self._arguments)
        )
        words = (c.c_uint64 * 8).from_buffer_copy(packet)
        dispatch = _Dispatch(words, c.addressof(self._queue), 0, name.encode(), 8 * len(arrays), chore, operation)
        call("launch", self._device, c.byref(dispatch), c.byref(self.outcome))

    def resume(self):
        call("resume", c.c_void_p(self.outcome.waiting), c.byref(self.outcome))

    def run(self, *arguments, **options):
        self.start(*arguments, **options)
        while self.outcome.waiting:
            self.resume()

    def launch(self, names, *arrays, copied=None, **sizes):
        """Runs each kernel on the arrays. With `copied` they are private, and the host then reads that."""
        with self.holding(*arrays, private=copied is not None):
            for name in names.split():
                self.run(name, *arrays, **sizes)
            if copied is not None:
                self.read(copied)

    def census(self):
        """Returns (opcode, uses, those that the emulator lacks, one of the latter) for each opcode."""
        rows, functions = [], self.code.functions()

        def note(_, opcode, count, lacking, example):
            rows.append((opcode.decode(), count, lacking, example and example.decode()))

        packed = b"".join(struct.pack("2Q", *function) for function in functions)
        call("census", self._device, packed, c.c_size_t(len(functions)), OnOpcode(note), None)
        return rows
