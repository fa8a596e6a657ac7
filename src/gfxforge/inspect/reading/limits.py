"""What one input may cost. docs/inspect.md states these figures."""

import mmap
from collections.abc import Iterable, Iterator
from pathlib import Path

from gfxforge.binaries.errors import OverLimit
from gfxforge.binaries.formats.region import Region

MAX_FILES = 1_000_000
MAX_PATH_BYTES = 96 << 20
MAX_ARCHIVE_HEADER = 1 << 20
MAX_ZIP_DIRECTORY = 16 << 20
MAX_XZ_MEMORY = 160 << 20
MAX_NAME_BYTES = 64 << 20
MAX_TARGETS = 256
MAX_INNER_ARCHIVES = 1000
MAX_DEPTH = 4

_MAX_INDEX_MEMORY = 160 << 20
_FREE_BYTES = 256 << 20
# Debian's most compressible bundle grows 87-fold. Zeros grow 1,000-fold in zlib and 30,000-fold in zstd.
_GROWTH = 300


class Budget:
    """The bytes that a file or archive may decompress to, over all its parts and layers."""

    def __init__(self, stored_size: int) -> None:
        self._limit = self._left = _FREE_BYTES + _GROWTH * stored_size

    def require(self, size: int) -> None:
        if size > self._left:
            raise OverLimit(
                f"it expands past the limit of {self._limit:,} bytes "
                f"({_FREE_BYTES >> 20} MiB plus {_GROWTH} times its size)"
            )

    def spend(self, size: int) -> None:
        self.require(size)
        self._left -= size

    def metered(self, chunks: Iterable[bytes]) -> Iterator[bytes]:
        for chunk in chunks:
            self.spend(len(chunk))
            yield chunk


def within_memory(region: Region) -> Region:
    """The same bytes, until their reader has taken too much memory. In MessagePack, one byte can become a list."""
    limit = _resident_bytes() + _MAX_INDEX_MEMORY

    def fetch(size: int, offset: int) -> bytes:
        if size >= 1 << 15 and _resident_bytes() > limit:
            raise OverLimit(f"reading it takes more than {_MAX_INDEX_MEMORY:,} bytes of memory")
        return region.fetch(size, offset)

    return Region(fetch, region.start, region.size)


def _resident_bytes() -> int:
    try:
        return int(Path("/proc/self/statm").read_bytes().split()[1]) * mmap.PAGESIZE
    except OSError:
        return 0
