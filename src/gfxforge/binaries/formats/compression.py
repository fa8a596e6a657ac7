"""zlib and zstd streams, decompressed in bounded steps."""

import zlib
from collections.abc import Iterator
from typing import IO, cast

import zstandard

from ..errors import FormatError, OverLimit
from .region import CHUNK, Reader, Region

MAX_DECOMPRESSED = 4 << 30
_WINDOW_LOG = 27  # the widest window that LLVM writes, and that zstd accepts by default
_LEVEL = 6
_MAX_BLOCKS = 1 << 18


def zlib_chunks(region: Region) -> Iterator[bytes]:
    return (chunk for chunk, _ in _zlib_steps(region))


def zlib_length(region: Region) -> int:
    """The length of the zlib stream that starts the region."""
    produced = length = 0
    for chunk, consumed in _zlib_steps(region):
        produced, length = produced + len(chunk), consumed
        if produced > MAX_DECOMPRESSED:
            raise OverLimit(f"decompresses to more than {MAX_DECOMPRESSED:,} bytes")
    return length


def _zlib_steps(region: Region) -> Iterator[tuple[bytes, int]]:
    decoder = zlib.decompressobj()
    fed = 0
    for pending in region.chunks(1 << 16):
        fed += len(pending)
        while True:
            try:
                chunk = decoder.decompress(pending, CHUNK)
            except zlib.error as error:
                raise FormatError(f"damaged zlib data: {error}") from error
            pending = decoder.unconsumed_tail
            yield chunk, fed - len(decoder.unused_data)
            if decoder.eof:
                return
            if not pending and len(chunk) < CHUNK:
                break
    raise FormatError("cut off: the zlib data has no end")


def zstd_chunks(region: Region) -> Iterator[bytes]:
    decoder = zstandard.ZstdDecompressor(max_window_size=1 << _WINDOW_LOG)
    stream = decoder.stream_reader(cast(IO[bytes], Reader(region)), closefd=False)
    try:
        step = 1 << 14  # small at first: often only a header is wanted
        while chunk := stream.read(step):
            yield chunk
            step = CHUNK
    except zstandard.ZstdError as error:
        if "too much memory" in str(error):
            raise OverLimit(f"the zstd data needs a window of more than {1 << _WINDOW_LOG:,} bytes") from error
        raise FormatError(f"damaged zstd data: {error}") from error


def zstd_length(region: Region) -> int:
    """The length of the zstd frame that starts the region, from its block headers."""
    head = region.head(18)
    try:
        position: int = zstandard.frame_header_size(head)
        checksum = 4 if zstandard.get_frame_parameters(head).has_checksum else 0
    except zstandard.ZstdError as error:
        raise FormatError(f"damaged zstd data: {error}") from error
    for _ in range(_MAX_BLOCKS):
        block = int.from_bytes(region.read(position, 3, "a zstd block"), "little")
        is_run = (block >> 1) & 3 == 1
        position += 3 + (1 if is_run else block >> 3)
        if block & 1:
            return position + checksum
    raise OverLimit(f"the zstd data has more than {_MAX_BLOCKS:,} blocks")


def compress(chunks: Iterator[bytes], size: int, out: IO[bytes], *, zstd: bool) -> None:
    if zstd:
        parameters = zstandard.ZstdCompressionParameters.from_level(
            _LEVEL, source_size=size, enable_ldm=True, window_log=min(_WINDOW_LOG, max(size.bit_length(), 10))
        )
        encoder = zstandard.ZstdCompressor(compression_params=parameters).compressobj(size)
        out.writelines(map(encoder.compress, chunks))
        out.write(encoder.flush())
    else:
        deflater = zlib.compressobj()
        out.writelines(map(deflater.compress, chunks))
        out.write(deflater.flush())
