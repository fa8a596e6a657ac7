"""Tensile's YAML indexes, recoded as MessagePack event by event, so that one reader serves both forms."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import IO, Any, cast

import msgpack
import yaml

from gfxforge.binaries.errors import FormatError, OverLimit
from gfxforge.binaries.formats.region import Reader, Region
from gfxforge.inspect.reading.limits import Budget

_ARRAY_32, _MAP_32 = b"\xdd", b"\xdf"
_INTEGER = re.compile(r"-?[0-9]{1,18}")
_MAX_DEPTH = 128
_MAX_ANCHORS = 1 << 18
_MAX_ALIAS = 1 << 20


@dataclass(slots=True)
class _Open:
    start: int
    is_map: bool
    anchor: str | None
    items: int = 0


def recode(region: Region, out: IO[bytes], budget: Budget) -> None:
    stack: list[_Open] = []
    anchors: dict[str, tuple[int, int]] = {}
    for event in _events(region):
        start, anchor = out.tell(), getattr(event, "anchor", None)
        if isinstance(event, yaml.CollectionStartEvent):
            if len(stack) == _MAX_DEPTH:
                raise OverLimit(f"the YAML is nested more than {_MAX_DEPTH} deep")
            stack.append(_Open(start, isinstance(event, yaml.MappingStartEvent), anchor))
            out.write((_MAP_32 if stack[-1].is_map else _ARRAY_32) + bytes(4))
            continue
        if isinstance(event, yaml.CollectionEndEvent):
            closed = stack.pop()
            out.seek(closed.start + 1)
            out.write((closed.items // 2 if closed.is_map else closed.items).to_bytes(4, "big"))
            out.seek(start)
            start, anchor = closed.start, closed.anchor
        elif isinstance(event, yaml.ScalarEvent):
            out.write(msgpack.packb(_value(event)))
        elif isinstance(event, yaml.AliasEvent):
            if anchor not in anchors:
                raise FormatError("a YAML alias has no anchor")
            _repeat(out, *anchors[anchor], budget)
            anchor = None
        else:
            continue
        if anchor:
            anchors[anchor] = (start, out.tell() - start)
            if len(anchors) > _MAX_ANCHORS:
                raise OverLimit(f"the YAML has more than {_MAX_ANCHORS:,} anchors")
        if not stack:
            return
        stack[-1].items += 1


def _events(region: Region) -> Iterator[Any]:
    try:
        yield from yaml.parse(cast(IO[bytes], Reader(region)), getattr(yaml, "CSafeLoader", yaml.SafeLoader))
    except yaml.YAMLError as error:
        raise FormatError(f"damaged YAML: {' '.join(str(error).split()):.200}") from error


def _value(event: yaml.ScalarEvent) -> str | int | bool:
    text = str(event.value)
    if event.style:
        return text
    return int(text) if _INTEGER.fullmatch(text) else {"true": True, "false": False}.get(text.lower(), text)


def _repeat(out: IO[bytes], start: int, size: int, budget: Budget) -> None:
    if size > _MAX_ALIAS:
        raise OverLimit(f"a YAML alias stands for more than {_MAX_ALIAS:,} bytes")
    # Each of these bytes becomes an object, so they cost more than decompressed ones.
    budget.spend(16 * size)
    end = out.tell()
    out.seek(start)
    data = out.read(size)
    out.seek(end)
    out.write(data)
