"""Keeps the bytes that mends for speed have replaced, so that a check can time the stock library too."""

import struct
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

# Each run of stock bytes follows its offset in the library, and its size.
_RUN = struct.Struct("<QQ")
_PAGE = 4096


@contextmanager
def keeping_stock(library: Path, directory: Path) -> Iterator[None]:
    before = library.read_bytes()
    yield
    after = library.read_bytes()
    with (directory / f"{library.name}.stock").open("wb") as out:
        for start in range(0, len(before), _PAGE):
            if (page := before[start : start + _PAGE]) != after[start : start + _PAGE]:
                out.write(_RUN.pack(start, len(page)) + page)
