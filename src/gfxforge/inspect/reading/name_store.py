"""Symbol tables and kernel names wait on disk until a rule asks for them, so memory does not grow with the input."""

from collections.abc import Iterable

from gfxforge.binaries.errors import OverLimit
from gfxforge.binaries.formats.region import Region, scratch_file
from gfxforge.inspect.reading.limits import MAX_NAME_BYTES


class NameStore:
    def __init__(self) -> None:
        self._file = scratch_file()
        self._length = 0

    def close(self) -> None:
        self._file.close()

    def put(self, chunks: Iterable[bytes]) -> Region:
        start = self._length
        for chunk in chunks:
            self._file.seek(self._length)
            self._length += self._file.write(chunk)
        return Region(self._fetch, start, self._length - start)

    def put_names(self, names: Iterable[str]) -> Region:
        return self.put(["\0".join(bounded(names)).encode(errors="replace")])

    def _fetch(self, size: int, offset: int) -> bytes:
        self._file.seek(offset)
        return self._file.read(size)


def names_in(stored: Region) -> list[str]:
    return b"".join(stored.chunks()).decode().split("\0") if stored.size else []


def bounded(names: Iterable[str]) -> Iterable[str]:
    """Entries of a table may all point into one long string, so its size does not bound theirs."""
    room = MAX_NAME_BYTES
    for name in names:
        room -= len(name) + 64
        if room < 0:
            raise OverLimit(f"its names take more than {MAX_NAME_BYTES:,} bytes")
        yield name
