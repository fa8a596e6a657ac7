"""What a file is and which targets it holds, judged by its bytes."""

from collections.abc import Iterator
from enum import StrEnum

from ..errors import FormatError
from ..targets import TargetId
from . import bundle, code_object, elf, kpack
from .region import Region

HEAD_SIZE = 24
FATBIN_SECTION = ".hip_fatbin"
WRAPPER_SECTION = ".hipFatBinSegment"
_AR_MAGIC = b"!<arch>\n"
_AR_HEADER_SIZE = 60


class ContentType(StrEnum):
    HOST = "host"
    CODE_OBJECT = "code-object"
    BUNDLE = "bundle"
    KPACK = "kpack"
    ARCHIVE = "archive"


def kind_of(head: bytes) -> ContentType | None:
    """The kind of a file with these first HEAD_SIZE bytes, or None if it cannot hold device code."""
    if code_object.is_code_object(head):
        return ContentType.CODE_OBJECT
    if elf.is_elf64(head):
        return ContentType.HOST
    if bundle.is_bundle(head):
        return ContentType.BUNDLE
    if kpack.is_kpack(head):
        return ContentType.KPACK
    return ContentType.ARCHIVE if head.startswith(_AR_MAGIC) else None


def archive_members(region: Region) -> Iterator[tuple[str, Region]]:
    """The members of an ar archive: a static library or a .deb."""
    position = len(_AR_MAGIC)
    while position < region.size:
        header = region.read(position, _AR_HEADER_SIZE, "an archive member's header")
        size = header[48:58].strip()
        if not size.isdigit():
            raise FormatError("an archive member's header is damaged")
        name = header[:16].decode("latin-1").rstrip(" /")
        yield name, region.part(position + _AR_HEADER_SIZE, int(size), f"the archive member {name!a}")
        position += _AR_HEADER_SIZE + int(size) + int(size) % 2


def bundles_in(region: Region) -> Iterator[bundle.Bundle]:
    """The bundles of a bundle file, a host ELF file or a static library."""
    kind = kind_of(region.head(HEAD_SIZE))
    if kind is ContentType.BUNDLE:
        yield from bundle.read_bundles(region)
    elif kind is ContentType.HOST:
        host = elf.Elf(region)
        if section := host.section(FATBIN_SECTION):
            yield from bundle.read_bundles(host.data(section))
    elif kind is ContentType.ARCHIVE:
        for _, member in archive_members(region):
            if kind_of(member.head(HEAD_SIZE)) is ContentType.HOST:
                yield from bundles_in(member)


def targets_in(region: Region) -> set[TargetId]:
    kind = kind_of(region.head(HEAD_SIZE))
    if kind is ContentType.CODE_OBJECT:
        return {code_object.target_of(elf.Elf(region).header)}
    if kind is ContentType.KPACK:
        return {member.target for member in kpack.read_members(region)}
    return {entry.target for each in bundles_in(region) for entry in each.entries if entry.target}
