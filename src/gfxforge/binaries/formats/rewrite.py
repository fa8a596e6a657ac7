"""Changes the code in a file's bundles, plain or compressed, where they lie."""

import hashlib
import io
import zlib
from collections.abc import Callable
from typing import IO

import zstandard

from ..errors import NotUnderstood
from . import bundle, contents
from .contents import ContentType
from .region import Region, align_up

_ZSTD_LEVELS = (6, 12, 19)


def rewrite_bundles(file: IO[bytes], kind: ContentType, change: Callable[[bundle.Bundle, IO[bytes]], int]) -> int:
    """`change` gets a plain bundle and where to overwrite it, and returns how much it changed. So does this."""
    bundles = list(contents.bundles_in(Region.of_file(file)))
    count = 0
    for each, following in zip(bundles, [*bundles[1:], None], strict=False):
        if each.compression is None:
            count += change(each, file)
            continue
        start, end = each.stored.start, each.stored.start + each.stored.size
        # It may grow into the padding before the next one, and at the end of a file of bundles without limit.
        room = min(following.stored.start, align_up(end, bundle.ALIGNMENT)) if following else end
        is_last_in_file = kind is ContentType.BUNDLE and following is None
        plain = io.BytesIO(b"".join(each.compression.spool.whole().chunks()))
        (inner,) = bundle.read_bundles(Region.of_bytes(plain.getvalue()))
        if changed := change(inner, plain):
            packed = _compressed(plain.getvalue(), each.compression, None if is_last_in_file else room - start)
            file.seek(start)
            file.write(packed.ljust(end - start, b"\0"))
            if is_last_in_file:
                file.truncate(start + len(packed))
            count += changed
    return count


def _compressed(plain: bytes, form: bundle.Compression, room: int | None) -> bytes:
    digest = hashlib.md5(plain, usedforsecurity=False).digest()
    for level in _ZSTD_LEVELS:
        data = zstandard.compress(plain, level) if form.is_zstd else zlib.compress(plain, 9)
        total = form.header_size + len(data)
        if room is None or total <= room:
            return form.header(total, len(plain), digest) + data
    raise NotUnderstood("a compressed bundle no longer fits its place")
