"""Wheels, .debs and tar streams, read in order. A fault of the archive itself refuses the whole input."""

import bz2
import gzip
import lzma
import posixpath
import re
import stat
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import IO, cast

from gfxforge.base.errors import BadInput
from gfxforge.binaries.errors import FormatError, NotUnderstood, OverLimit
from gfxforge.binaries.formats import compression, contents
from gfxforge.binaries.formats.region import CHUNK, Reader, Region, Spool
from gfxforge.inspect.reading.limits import MAX_ARCHIVE_HEADER, MAX_XZ_MEMORY, MAX_ZIP_DIRECTORY, Budget
from gfxforge.inspect.reading.members import Link, Member, Private, RegularFile
from gfxforge.inspect.reading.scan import INDEX_NAME

ARCHIVE_NAME = re.compile(r".*\.(whl|zip|conda|deb|tar|tgz|tar\.(gz|xz|zst|bz2))", re.IGNORECASE | re.DOTALL)
COMPRESSED_NAME = re.compile(r"\.(gz|xz|zst|bz2)$", re.IGNORECASE)
_ZIP = (b"PK\3\4", b"PK\5\6")
_OTHER_FORMATS = {
    b"\xed\xab\xee\xdb": "RPM packages",
    b"7z\xbc\xaf\x27\x1c": "7z archives",
    b"Rar!\x1a\x07": "RAR archives",
    b"hsqs": "SquashFS images",
    b"\x04\x22\x4d\x18": "LZ4 data",
    b"LZIP\x01": "lzip data",
}
_MAX_LINK = 4096
_FIRST_CHUNK = 1 << 13
_LIBRARY_ERRORS = (
    *(FormatError, EOFError, ValueError, IndexError, OverflowError, RuntimeError),
    *(tarfile.TarError, zipfile.BadZipFile, gzip.BadGzipFile, zlib.error, lzma.LZMAError),
)


def archive_members(name: str, region: Region, budget: Budget | None = None) -> Iterator[Member] | None:
    """None if the file is no archive. Its content decides, not its name."""
    head = region.head(512)
    budget = budget or Budget(region.size)
    if head.startswith(_ZIP):
        return _inside_root(name, _zip_members(name, region, budget))
    if head.startswith(b"!<arch>\ndebian-binary"):
        with _refusing(name):
            data = next((part for key, part in contents.archive_members(region) if key.startswith("data.tar")), None)
            if data is None:
                raise FormatError("cut off: it has no data.tar")
        region = data
    elif not (_is_tar(_plain_head(name, region)) if _decoder_of(head) else head[257:262] == b"ustar"):
        return None
    decode = _decoder_of(region.head(512)) or Region.chunks
    return _inside_root(name, tar_members(name, budget.metered(decode(region)), budget))


def decompressed(name: str, region: Region, budget: Budget) -> Region:
    """What a compressed file holds, if that may be device code. Any other file as it is, a tar stream too."""
    if (decode := _decoder_of(region.head(512))) is None:
        return region
    head = _plain_head(name, region)
    is_index = INDEX_NAME.fullmatch(COMPRESSED_NAME.sub("", posixpath.basename(name)))
    holds_more = head.startswith((*_ZIP, *_OTHER_FORMATS)) or _decoder_of(head)
    if _is_tar(head) or not (contents.kind_of(head) or is_index or holds_more):
        return region
    with _refusing(name):
        return Spool(budget.metered(decode(region)), compression.MAX_DECOMPRESSED).whole()


def other_format(region: Region) -> str | None:
    """The name of a kind of archive that is not read."""
    head = region.head(8)
    return next((form for magic, form in _OTHER_FORMATS.items() if head.startswith(magic)), None)


def _plain_head(name: str, region: Region) -> bytes:
    head = b""
    with _refusing(name):
        for chunk in (_decoder_of(region.head(512)) or Region.chunks)(region):
            head += chunk[: tarfile.BLOCKSIZE - len(head)]
            if len(head) == tarfile.BLOCKSIZE:
                break
    return head


def _is_tar(head: bytes) -> bool:
    try:
        tarfile.TarInfo.frombuf(head, "utf-8", "replace")
    except tarfile.HeaderError:
        return head[257:262] == b"ustar" or head == bytes(tarfile.BLOCKSIZE)
    return True


@contextmanager
def _refusing(name: str) -> Iterator[None]:
    try:
        yield
    except (OverLimit, NotUnderstood) as error:
        raise BadInput(
            f"{name} is refused: {error}.", next_step="If you trust it, unpack it and inspect the directory."
        ) from error
    except _LIBRARY_ERRORS as error:
        raise BadInput(
            f"{name} is damaged or cut off, or is no wheel, .deb or tar archive.",
            detail=str(error),
            next_step="Download or build it again.",
        ) from error


def _leaves_root(name: str, what: str) -> BadInput:
    return BadInput(
        f"{name} is refused: {what} leaves the archive's root.",
        next_step="Do not unpack it. Get it again from a source that you trust.",
    )


def _path_of(archive: str, member: str) -> str:
    if member.startswith("/") or ".." in member.replace("\\", "/").split("/"):
        raise _leaves_root(archive, f"the path {member!r:.200}")
    return posixpath.normpath(f"/{member}")


def _inside_root(name: str, members: Iterator[Member]) -> Iterator[Member]:
    """Packages hold absolute links by right; they mean the root of the system that they are installed in."""
    links: set[str] = set()
    for member in members:
        parent = member.path
        while links and (parent := parent.rpartition("/")[0]):
            if parent in links:
                raise _leaves_root(name, f"{member.path[1:]!r:.200} is written through a link, and so perhaps")
        if isinstance(member, Link) and not member.hard:
            links.add(member.path)
            reached = posixpath.normpath(posixpath.join(posixpath.dirname(member.path[1:]), member.target))
            if reached.split("/")[0] == "..":
                raise _leaves_root(name, f"the link {member.path[1:]!r:.200} to {member.target!r:.200}")
        yield member


@contextmanager
def _spooled(name: str, open_stream: Callable[[], IO[bytes] | None], size: int) -> Iterator[Region]:
    def chunks() -> Iterator[bytes]:
        with _refusing(name):
            stream, step = open_stream(), _FIRST_CHUNK
            while stream and (chunk := stream.read(step)):
                step = CHUNK
                yield chunk

    yield Region(Spool(chunks(), size).fetch, 0, size)


class _Window:
    """A file for zipfile and tarfile, which read a header of whatever size the archive claims."""

    def __init__(self) -> None:
        self.position = 0
        self._allowance: int | None = None

    @contextmanager
    def headers_within(self, limit: int) -> Iterator[None]:
        self._allowance = self._limit = limit
        yield
        self._allowance = None

    def _allow(self, size: int) -> None:
        if self._allowance is not None:
            self._allowance -= size
            if self._allowance < 0:
                raise OverLimit(f"its headers take more than {self._limit:,} bytes")

    def tell(self) -> int:
        return self.position

    def seekable(self) -> bool:
        return True


class _RegionWindow(_Window):
    def __init__(self, region: Region) -> None:
        super().__init__()
        self._region = region

    def seek(self, offset: int, whence: int = 0) -> int:
        position = offset + (0, self.position, self._region.size)[whence]
        self.position = min(max(position, 0), self._region.size)
        return self.position

    def read(self, size: int = -1) -> bytes:
        left = self._region.size - self.position
        size = left if size < 0 else min(size, left)
        self._allow(size)
        self.position += size
        return self._region.read(self.position - size, size)


class _StreamWindow(_Window):
    """It seeks only forwards."""

    def __init__(self, chunks: Iterator[bytes]) -> None:
        super().__init__()
        self._chunks = chunks
        self._rest = memoryview(b"")
        self.last_read = b""

    def _take(self, size: int) -> Iterator[memoryview]:
        if size < 0:
            raise FormatError("a member has a negative size")
        while size:
            if not self._rest:
                if (chunk := next(self._chunks, None)) is None:
                    raise FormatError("cut off: the archive has no end")
                self._rest = memoryview(chunk)
            piece, self._rest = self._rest[:size], self._rest[size:]
            self.position += len(piece)
            size -= len(piece)
            yield piece

    def seek(self, offset: int, whence: int = 0) -> int:
        for _ in self._take(offset - self.position):
            pass
        return self.position

    def read(self, size: int) -> bytes:
        self._allow(size)
        self.last_read = b"".join(self._take(size))
        return self.last_read


def tar_members(name: str, chunks: Iterator[bytes], budget: Budget | None = None) -> Iterator[Member]:
    """With no budget for the whole, each file gets its own."""
    window = _StreamWindow(chunks)
    with _refusing(name):
        with window.headers_within(MAX_ARCHIVE_HEADER):
            archive = tarfile.TarFile(fileobj=cast(IO[bytes], window), encoding="utf-8")
        while True:
            with window.headers_within(MAX_ARCHIVE_HEADER):
                info = archive.next()
            if info is None:
                break
            vars(archive)["members"].clear()  # tarfile would keep every header
            path = _path_of(name, info.name)
            readable = stat.S_IROTH | (stat.S_IXOTH if info.isdir() else 0)
            if (info.isdir() or info.isreg()) and info.mode & readable != readable:
                yield Private(path)
            if info.issym():
                yield Link(path, info.linkname)
            elif info.islnk():
                yield Link(path, _path_of(name, info.linkname), hard=True)
            elif info.isreg():
                if info.size < 0:
                    raise FormatError("a member has a negative size")
                if budget:
                    budget.require(info.size)
                    budget.spend(info.size if info.issparse() else 0)
                opened = partial(_spooled, name, partial(archive.extractfile, info), info.size)
                yield RegularFile(path, opened, budget or Budget(info.size))
        # tarfile takes a damaged header for the end.
        if window.last_read != bytes(tarfile.BLOCKSIZE):
            raise FormatError(f"a damaged header at byte {window.position - tarfile.BLOCKSIZE:,}")
        for _ in chunks:  # a compressor's checksum comes last
            pass


def _zip_members(name: str, region: Region, budget: Budget) -> Iterator[Member]:
    window = _RegionWindow(region)
    with _refusing(name):
        with window.headers_within(MAX_ZIP_DIRECTORY):
            archive = zipfile.ZipFile(cast(IO[bytes], window))
        budget.spend(sum(info.file_size for info in archive.infolist()))
        for info in archive.infolist():
            path = _path_of(name, info.filename)
            # zipfile decompresses the other methods in steps of unbounded size.
            if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                raise NotUnderstood(f"{info.filename!r:.200} is compressed by method {info.compress_type}")
            if stat.S_ISLNK(info.external_attr >> 16):
                target = archive.open(info).read(_MAX_LINK).decode(errors="replace")
                if target.startswith("/"):
                    raise _leaves_root(name, f"the link {info.filename!r:.200} to {target!r:.200}")
                yield Link(path, target)
            elif not info.filename.endswith("/"):
                yield RegularFile(path, partial(_spooled, name, partial(archive.open, info), info.file_size), budget)


def _decoder_of(head: bytes) -> Callable[[Region], Iterator[bytes]] | None:
    if head.startswith(b"\x1f\x8b\x08"):
        return _gzip_chunks
    if head.startswith(b"\x28\xb5\x2f\xfd"):
        return compression.zstd_chunks
    if head.startswith(b"\xfd7zXZ\0"):
        return partial(_stream_chunks, partial(lzma.LZMADecompressor, memlimit=MAX_XZ_MEMORY))
    if head.startswith(b"BZh") and head[4:10] == b"1AY&SY":
        return partial(_stream_chunks, bz2.BZ2Decompressor)
    return None


def _gzip_chunks(region: Region) -> Iterator[bytes]:
    with gzip.GzipFile(fileobj=cast(IO[bytes], Reader(region))) as stream:
        yield from iter(partial(stream.read, CHUNK), b"")


def _stream_chunks(
    new_decoder: Callable[[], lzma.LZMADecompressor | bz2.BZ2Decompressor], region: Region
) -> Iterator[bytes]:
    """Parallel compressors write several streams in a row."""
    decoder = None
    for pending in region.chunks(1 << 16):
        while pending or (decoder and not decoder.needs_input):
            if decoder is None and not (pending := pending.lstrip(b"\0")):
                break
            decoder = decoder or new_decoder()
            try:
                chunk = decoder.decompress(pending, CHUNK)
            except OSError as error:
                raise FormatError(f"damaged bzip2 data: {error}") from error
            yield chunk
            pending, decoder = (decoder.unused_data, None) if decoder.eof else (b"", decoder)
    if decoder:
        raise FormatError("cut off: the compressed data has no end")
