"""What the kinds of mend share: their input and output, and the way to each code object of a file."""

import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, Any

from ..errors import Refusal
from ..formats import bundle, code_object, elf
from ..formats.contents import ContentType
from ..formats.kernels import Kernel, read_kernels, with_code
from ..formats.region import Region
from ..formats.rewrite import rewrite_bundles
from ..walk import kind_of_file

# A mend's keys, as catalog/mends.py has checked them, and `issue`.
Mend = Mapping[str, Any]
# One entry of the image's list of what was mended.
Change = dict[str, Any]
NOTHING = 0xBF800000  # s_nop 0, in every family


@dataclass
class CodeObject:
    parsed: elf.Elf
    processor: str
    kernels: list[tuple[Kernel, Region]]
    # By the `start` of a region of it. They are written only once the whole code object has been mended.
    writes: dict[int, bytes] = field(default_factory=dict)

    def kernels_named(self, pattern: str) -> list[tuple[Kernel, Region]]:
        return [(kernel, region) for kernel, region in self.kernels if re.search(pattern, kernel.name)]


def mend_code(path: Path, mend: Callable[[CodeObject], Iterator[Change]]) -> list[Change]:
    """Gives `mend` each code object of a file, whether it is bare or lies in a bundle, plain or compressed."""
    changes: list[Change] = []

    def mend_one(region: Region, out: IO[bytes]) -> int:
        parsed = elf.Elf(region)
        kernels = list(with_code(parsed, list(read_kernels(parsed))))
        code = CodeObject(parsed, code_object.target_of(parsed.header).processor, kernels)
        changes.extend(mend(code))
        for place, data in code.writes.items():
            out.seek(place)
            out.write(data)
        return len(code.writes)

    def mend_bundle(plain: bundle.Bundle, out: IO[bytes]) -> int:
        return sum(mend_one(entry.code, out) for entry in plain.entries if entry.target and entry.code.size)

    kind = kind_of_file(path)
    with path.open("r+b", buffering=0) as file:
        if kind is ContentType.CODE_OBJECT:
            mend_one(Region.of_file(file), file)
        elif kind:
            rewrite_bundles(file, kind, mend_bundle)
    return changes


@contextmanager
def blaming(kernel: Kernel) -> Iterator[None]:
    try:
        yield
    except Refusal as refusal:
        raise Refusal(f"in {kernel.name:.60}, {refusal}") from refusal
