"""Clang offload bundles, plain and compressed (versions 1 to 3): one code object per target behind a small table."""

import hashlib
import itertools
import re
import struct
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import IO

from ..errors import FormatError, NotUnderstood, OverLimit
from ..targets import TargetId
from . import compression
from .region import Region, Spool, align_up, pad_to

PLAIN_MAGIC = b"__CLANG_OFFLOAD_BUNDLE__"
COMPRESSED_MAGIC = b"CCOB"
ALIGNMENT = 4096
# Until ROCm 4.0, a library's bundles and their entries follow each other closely.
OLD_ALIGNMENT = 8
MAX_ENTRIES = 1024
MAX_BUNDLES = 1 << 16
_MAX_ID = 1024

_PLAIN_HEADER = struct.Struct("<24sQ")
_ENTRY = struct.Struct("<QQQ")
_COMPRESSED_START = struct.Struct("<4sHH")
# Total size (from version 2), plain size, hash.
_COMPRESSED_SIZES = {1: struct.Struct("<I8s"), 2: struct.Struct("<II8s"), 3: struct.Struct("<QQ8s")}
_ZLIB, _ZSTD = 0, 1
_AMD_ENTRY = re.compile(r"[a-z0-9]+-(?:amdgcn|spirv64)-amd-amdhsa-(?:unknown)?-?(.*)", re.DOTALL)


@dataclass(frozen=True, slots=True)
class BundleEntry:
    id: str
    target: TargetId | None  # None for the host's entry and other vendors'
    code: Region

    def is_foreign_to(self, processor: str) -> bool:
        return self.target is not None and not self.target.serves(processor)


@dataclass(frozen=True, slots=True)
class Compression:
    version: int
    method: int
    plain_size: int
    spool: Spool

    @property
    def is_zstd(self) -> bool:
        return self.method == _ZSTD

    @property
    def header_size(self) -> int:
        return _COMPRESSED_START.size + _COMPRESSED_SIZES[self.version].size

    def header(self, total_size: int, plain_size: int, md5: bytes) -> bytes:
        """For other content in the same form. comgr's cache goes by the hash, so it must be the new content's."""
        sizes = (plain_size,) if self.version == 1 else (total_size, plain_size)
        start = _COMPRESSED_START.pack(COMPRESSED_MAGIC, self.version, self.method)
        return start + _COMPRESSED_SIZES[self.version].pack(*sizes, md5[:8])

    def check_complete(self) -> None:
        size = self.spool.whole().size
        if size != self.plain_size:
            raise FormatError(f"cut off: a compressed bundle holds {size:,} of {self.plain_size:,} bytes")


@dataclass(frozen=True, slots=True)
class Bundle:
    stored: Region
    entries: tuple[BundleEntry, ...]
    compression: Compression | None = None


def is_bundle(head: bytes) -> bool:
    # "CCOB" could start a text, but then no version number follows.
    return head.startswith(PLAIN_MAGIC) or (head.startswith(COMPRESSED_MAGIC) and head[5:6] in (b"", b"\0"))


def read_bundles(region: Region) -> Iterator[Bundle]:
    """Every bundle of a file or section, where only zeros may lie between them."""
    position = 0
    for count in itertools.count():
        position = _skip_zeros(region, position)
        if position == region.size:
            return
        if count == MAX_BUNDLES:
            raise OverLimit(f"more than {MAX_BUNDLES:,} bundles")
        rest = region.part(position)
        head = rest.head(len(PLAIN_MAGIC))
        if not is_bundle(head):
            raise NotUnderstood(f"unknown data in place of an offload bundle at byte {rest.start:,}")
        bundle = _read_compressed(rest) if head.startswith(COMPRESSED_MAGIC) else _read_plain(rest)
        yield bundle
        position += bundle.stored.size


def _skip_zeros(region: Region, position: int) -> int:
    for chunk in region.part(position).chunks(2 * ALIGNMENT):
        rest = len(chunk.lstrip(b"\0"))
        position += len(chunk) - rest
        if rest:
            break
    return position


def _read_plain(region: Region) -> Bundle:
    magic, count = region.unpack(_PLAIN_HEADER, 0, "a bundle's header")
    if magic != PLAIN_MAGIC:
        raise NotUnderstood("a compressed bundle holds something other than a bundle")
    if count > MAX_ENTRIES:
        raise OverLimit(f"a bundle claims {count:,} entries; the limit is {MAX_ENTRIES:,}")
    entries = []
    position = end = _PLAIN_HEADER.size
    for _ in range(count):
        offset, size, id_length = region.unpack(_ENTRY, position, "a bundle's table")
        if id_length > _MAX_ID:
            raise OverLimit(f"a bundle entry claims a name of {id_length:,} bytes; the limit is {_MAX_ID:,}")
        entry_id = region.read(position + _ENTRY.size, id_length, "a bundle's table").decode("latin-1")
        position += _ENTRY.size + id_length
        code = region.part(offset if size else 0, size, f"the bundle entry {entry_id!a}")
        entries.append(BundleEntry(entry_id, _target_of(entry_id), code))
        end = max(end, position, offset + size if size else 0)
    if sum(entry.code.size for entry in entries) > end:
        raise FormatError("a bundle's entries overlap")
    return Bundle(region.part(0, end), tuple(entries))


def _target_of(entry_id: str) -> TargetId | None:
    match = _AMD_ENTRY.fullmatch(entry_id)
    if not match:
        return None
    target = TargetId.parse(match[1])
    if target is None:
        raise NotUnderstood(f"a bundle entry for an unknown target: {entry_id!a}")
    return target


def _read_compressed(region: Region) -> Bundle:
    _, version, method = region.unpack(_COMPRESSED_START, 0, "a compressed bundle's header")
    if version not in _COMPRESSED_SIZES or method not in (_ZLIB, _ZSTD):
        raise NotUnderstood(f"a compressed bundle of version {version}, method {method}")
    layout = _COMPRESSED_SIZES[version]
    *total, plain_size, _ = region.unpack(layout, _COMPRESSED_START.size, "a compressed bundle's header")
    if plain_size > compression.MAX_DECOMPRESSED:
        raise OverLimit(f"a bundle decompresses to {plain_size:,} bytes; the limit is {compression.MAX_DECOMPRESSED:,}")
    header_size = _COMPRESSED_START.size + layout.size
    measure = compression.zstd_length if method == _ZSTD else compression.zlib_length
    stored = region.part(0, total[0] if total else header_size + measure(region.part(header_size)), "a bundle")
    decode = compression.zstd_chunks if method == _ZSTD else compression.zlib_chunks
    spool = Spool(decode(stored.part(header_size, what="a compressed bundle's header")), plain_size)
    entries = _read_plain(Region(spool.fetch, 0, plain_size)).entries
    return Bundle(stored, entries, Compression(version, method, plain_size, spool))


def write_cut(bundle: Bundle, processor: str, out: IO[bytes], alignment: int = ALIGNMENT) -> None:
    """Write the bundle without other processors' code, in the form that it came in."""
    kept = [entry for entry in bundle.entries if not entry.is_foreign_to(processor)]
    if len(kept) == len(bundle.entries):
        bundle.stored.copy_to(out)
    elif bundle.compression is None:
        out.writelines(_plain_chunks(kept, alignment))
    else:
        _write_compressed(kept, bundle.compression, out)


def _plain_chunks(entries: Sequence[BundleEntry], alignment: int = ALIGNMENT) -> Iterator[bytes]:
    table = _PLAIN_HEADER.pack(PLAIN_MAGIC, len(entries))
    position = len(table) + sum(_ENTRY.size + len(entry.id) for entry in entries)
    offsets = []
    for entry in entries:
        offsets.append(align_up(position, alignment))
        table += _ENTRY.pack(offsets[-1], entry.code.size, len(entry.id)) + entry.id.encode("latin-1")
        position = offsets[-1] + entry.code.size
    yield table
    position = len(table)
    for entry, offset in zip(entries, offsets, strict=True):
        yield bytes(offset - position)
        yield from entry.code.chunks()
        position = offset + entry.code.size


def _write_compressed(entries: Sequence[BundleEntry], form: Compression, out: IO[bytes]) -> None:
    digest, size = hashlib.md5(usedforsecurity=False), 0
    for chunk in _plain_chunks(entries):
        digest.update(chunk)
        size += len(chunk)
    start = out.tell()
    pad_to(out, start + form.header_size)
    compression.compress(_plain_chunks(entries), size, out, zstd=form.is_zstd)
    end = out.tell()
    out.seek(start)
    out.write(form.header(end - start, size, digest.digest()))
    out.seek(end)
