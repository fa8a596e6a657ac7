"""Reads text as editors and shells save it: UTF-8 or UTF-16, with or without a mark, or Windows' old code page."""

import codecs
import gzip
import re
import sys
import zlib
from collections.abc import Iterator
from contextlib import nullcontext
from io import BufferedReader
from itertools import chain
from pathlib import Path
from typing import cast

from charset_normalizer import from_bytes

from gfxforge.base.errors import BadInput

# Colours, cursor movements and window titles.
TERMINAL_CODES = re.compile(r"\x1b(?:\[[0-9;?]*[A-Za-z]|\][^\x07\n]{0,500}\x07)")
MAX_BYTES = 1 << 20
_CHUNK_BYTES = 1 << 20
# Given more to choose from, the library takes progress bars for Japanese.
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
_NOT_ASCII = bytes(range(128, 256))
_NOT_TEXT = (b"\x7fELF", b"PK\x03\x04", b"\x89PNG", b"\xff\xd8\xff", b"%PDF", b"\x28\xb5\x2f\xfd", b"\xfd7zXZ")


def encoding_of(content: bytes) -> str:
    best = from_bytes(content, cp_isolation=_ENCODINGS, preemptive_behaviour=False).best()
    return best.encoding if best else "utf_8"


def read_text(path: Path | str, limit: int = MAX_BYTES) -> str:
    chunks, size = [], 0
    for chunk in read_chunks(path):
        chunks.append(chunk)
        if (size := size + len(chunk)) > limit:
            raise BadInput(f"{path} is larger than {limit >> 20} MiB.", next_step="Check that it is the right file.")
    return "".join(chunks)


def read_chunks(path: Path | str) -> Iterator[str]:
    """A file of any size, which may be compressed with gzip. The string `-` is standard input."""
    name = "standard input" if path == "-" else path
    try:
        with nullcontext(cast(BufferedReader, sys.stdin.buffer)) if path == "-" else Path(path).open("rb") as file:
            stream = gzip.GzipFile(fileobj=file) if file.peek(2).startswith(b"\x1f\x8b") else file
            head = stream.read(_CHUNK_BYTES)
            if head.startswith(_NOT_TEXT):
                raise BadInput(f"{name} is not a text file.", next_step="Unpack it, or check that it is the right one.")
            # The head may end in the middle of a character.
            encoding = encoding_of(head.rstrip(_NOT_ASCII) if len(head) == _CHUNK_BYTES else head)
            chunks = chain([head], iter(lambda: stream.read(_CHUNK_BYTES), b""))
            for text in codecs.iterdecode(chunks, encoding, "replace"):
                yield text.removeprefix("\ufeff").replace("\0", "")
    except (EOFError, zlib.error, gzip.BadGzipFile):
        raise BadInput(f"{name} is compressed, and is damaged or cut off.", next_step="Fetch it again.") from None
    except OSError as error:
        raise BadInput(f"Cannot read {name}: {error.strerror}.", next_step="Check the path.") from None
