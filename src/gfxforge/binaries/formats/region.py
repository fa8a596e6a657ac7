"""Bounds-checked windows on a file. Nothing is mapped or read whole, so memory does not grow with the file."""

import os
import struct
import tempfile
import weakref
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

from ..errors import FormatError, OverLimit

CHUNK = 1 << 20
MAX_READ = 96 << 20
_SPOOL_IN_MEMORY = 16 << 20


@dataclass(frozen=True, slots=True)
class Region:
    fetch: Callable[[int, int], bytes]  # (size, offset), as os.pread takes them
    start: int
    size: int

    @staticmethod
    def of_bytes(data: bytes) -> "Region":
        return Region(lambda size, offset: data[offset : offset + size], 0, len(data))

    @staticmethod
    def of_file(file: IO[bytes]) -> "Region":
        file.flush()
        return Region(lambda size, offset: os.pread(file.fileno(), size, offset), 0, os.fstat(file.fileno()).st_size)

    def part(self, offset: int, size: int | None = None, what: str = "data") -> "Region":
        size = max(self.size - offset, 0) if size is None else size
        if offset < 0 or size < 0 or offset + size > self.size:
            raise FormatError(f"cut off: {what} ends at byte {offset + size:,} of {self.size:,}")
        return Region(self.fetch, self.start + offset, size)

    def read(self, offset: int = 0, size: int | None = None, what: str = "data") -> bytes:
        part = self.part(offset, size, what)
        if part.size > MAX_READ:
            raise OverLimit(f"{what} takes {part.size:,} bytes; the limit is {MAX_READ:,}")
        data = self.fetch(part.size, part.start)
        if len(data) != part.size:
            raise FormatError(f"cut off: {what} is shorter than stated")
        return data

    def head(self, size: int) -> bytes:
        return self.read(0, min(size, self.size))

    def unpack(self, layout: struct.Struct, offset: int, what: str) -> tuple[Any, ...]:
        return layout.unpack(self.read(offset, layout.size, what))

    def chunks(self, size: int = CHUNK) -> Iterator[bytes]:
        for offset in range(0, self.size, size):
            yield self.read(offset, min(size, self.size - offset))

    def records(self, layout: struct.Struct) -> Iterator[tuple[Any, ...]]:
        whole = self.part(0, self.size - self.size % layout.size)
        for chunk in whole.chunks(layout.size * 8192):
            yield from layout.iter_unpack(chunk)

    def copy_to(self, out: IO[bytes]) -> None:
        for chunk in self.chunks():
            out.write(chunk)


class Reader:
    """A region as a stream, for libraries that want one."""

    def __init__(self, region: Region) -> None:
        self._region = region
        self._position = 0

    def read(self, size: int = CHUNK) -> bytes:
        data = self._region.read(self._position, min(size, self._region.size - self._position))
        self._position += len(data)
        return data


class Spool:
    """Random access to a stream of chunks, which is drawn only as far as it is read. Large ones go to disk."""

    def __init__(self, chunks: Iterator[bytes], limit: int) -> None:
        self._chunks = chunks
        self._limit = limit
        self._length = 0
        self._file = scratch_file()
        weakref.finalize(self, self._file.close)

    def fetch(self, size: int, offset: int) -> bytes:
        self._fill(offset + size)
        self._file.seek(offset)
        return self._file.read(size)

    def whole(self) -> Region:
        self._fill(self._limit + 1)
        return Region(self.fetch, 0, self._length)

    def _fill(self, end: int) -> None:
        self._file.seek(self._length)
        while self._length < end and (chunk := next(self._chunks, None)) is not None:
            self._length += len(chunk)
            if self._length > self._limit:
                raise OverLimit(f"decompresses to more than {self._limit:,} bytes")
            self._file.write(chunk)


def scratch_file() -> IO[bytes]:
    return tempfile.SpooledTemporaryFile(_SPOOL_IN_MEMORY)


@contextmanager
def open_region(path: Path) -> Iterator[Region]:
    with path.open("rb", buffering=0) as file:
        yield Region.of_file(file)


def align_up(value: int, alignment: int) -> int:
    return -(-value // alignment) * alignment


def pad_to(out: IO[bytes], position: int) -> None:
    out.write(bytes(position - out.tell()))
