"""MessagePack, read within bounds."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import msgpack

from ..errors import FormatError, OverLimit
from .region import Reader, Region

_MAX_ITEMS = 1 << 20


@contextmanager
def unpacking(region: Region, **hooks: Any) -> Iterator[Any]:
    """An Unpacker on the region. Its errors, and those of data in an unexpected shape, become FormatError."""
    items = min(region.size, _MAX_ITEMS)
    try:
        yield msgpack.Unpacker(
            Reader(region),
            read_size=min(region.size + 1, 1 << 16),
            max_buffer_size=16 << 20,
            max_array_len=items,
            max_map_len=items,
            strict_map_key=False,
            **hooks,
        )
    except msgpack.OutOfData as error:
        raise FormatError("cut off: the MessagePack data has no end") from error
    except (msgpack.UnpackException, ValueError, TypeError, LookupError, AttributeError, OverflowError) as error:
        raise FormatError(f"damaged or unexpected MessagePack data: {type(error).__name__} {error}") from error


def unpack_map(region: Region, limit: int = 2 << 20) -> dict[Any, Any]:
    """A small document, whole. The limit bounds memory: one byte can become an object of 64."""
    if region.size > limit:
        raise OverLimit(f"a MessagePack record of {region.size:,} bytes; the limit is {limit:,}")
    with unpacking(region) as unpacker:
        document = unpacker.unpack()
    if not isinstance(document, dict):
        raise FormatError("the MessagePack data is not a map")
    return document


def skip(unpacker: Any, region: Region) -> Region:
    """Step over the next value, and return where it lies."""
    start = unpacker.tell()
    unpacker.skip()
    return region.part(start, unpacker.tell() - start)
