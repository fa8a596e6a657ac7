"""Changes the source of kernels that a library holds as text and compiles at run time, as MIOpen does.

Each source lies between two zero bytes, and the library keeps its length elsewhere. So the length must stay, and
longer text gets its room from the source's indentation.
"""

import re
from pathlib import Path

from ..errors import Refusal
from .code import Change, Mend

# One space stays, as a line may continue the one before it.
_INDENTATION = re.compile(rb"(?<=\n ) +")


def mend(path: Path, mend: Mend) -> list[Change]:
    within, find = (re.compile(mend[key].encode()) for key in ("within", "find"))
    put, data = mend["put"].encode(), path.read_bytes()
    changes: list[Change] = []
    sources: dict[int, bytes] = {}
    position = 0
    while match := find.search(data, position):
        start = data.rfind(b"\0", 0, match.start()) + 1
        end = data.find(b"\0", match.start())
        if end < match.end():
            raise Refusal(f"the match at byte {match.start():,} is not inside one source")
        source, position = data[start:end], end + 1
        if within.search(source):
            sources[start] = _fitted(find.sub(put, source), len(source))
            changes += ({"offset": start + each.start()} for each in find.finditer(source))
    with path.open("r+b") as file:
        for start, source in sources.items():
            file.seek(start)
            file.write(source)
    return changes


def _fitted(source: bytes, size: int) -> bytes:
    excess = len(source) - size

    def shortened(indentation: re.Match[bytes]) -> bytes:
        nonlocal excess
        taken = min(len(indentation[0]), max(excess, 0))
        excess -= taken
        return indentation[0][taken:]

    source = _INDENTATION.sub(shortened, source)
    if excess > 0:
        raise Refusal(f"the new text is {excess:,} bytes too long for its place")
    return source.ljust(size)
