"""A request for one cell, and its spelling as a cell ID.

An ID reads `TARGET-rocmVERSION-VENDOR-TENSILE`, then `_KIND-name.name` for each choice of components that is not
the default: `gfx803-rocm6.4-debian-no-asm_with-toolchain`.
"""

import re
from dataclasses import dataclass, fields

from gfxforge.catalog import Catalog
from gfxforge.catalog.model import Stack, Target
from gfxforge.catalog.spelling import read_component, read_stacks, read_target
from gfxforge.errors import BadInput, suggest

MAX_ID_LENGTH = 128  # of an image tag
_ID = re.compile(r"(gfx[0-9a-f]+)-rocm([0-9.]+)-([a-z0-9]+)-([a-z0-9-]+)((?:_[a-z]+-[a-z0-9.-]+)*)")


@dataclass(frozen=True)
class Choice:
    """The components that the user named."""

    only: frozenset[str] = frozenset()
    with_: frozenset[str] = frozenset()
    without: frozenset[str] = frozenset()
    source: frozenset[str] = frozenset()

    @property
    def suffix(self) -> str:
        lists = {field.name.rstrip("_"): getattr(self, field.name) for field in fields(self)}
        return "".join(f"_{kind}-{'.'.join(sorted(names))}" for kind, names in lists.items() if names)


@dataclass(frozen=True)
class Request:
    target: Target
    stack: Stack
    tensile: str
    choice: Choice

    @property
    def id(self) -> str:
        return f"{self.target.name}-rocm{self.stack.rocm}-{self.stack.vendor}-{self.tensile}{self.choice.suffix}"


def read_tensile(word: str, catalog: Catalog) -> str:
    if word.lower() not in catalog.tensile:
        raise BadInput(f"{word!r} is not a Tensile variant.", next_step=suggest(word, [*catalog.tensile, "all"]))
    return word.lower()


def read_id(text: str, catalog: Catalog) -> Request:
    match = _ID.fullmatch(text.strip().rpartition(":")[2])
    pairs = [part.partition("-")[::2] for part in match[5].split("_")[1:]] if match else []
    kinds = {field.name.rstrip("_"): field.name for field in fields(Choice)}
    stacks = [stack for stack in catalog.stacks.values() if match and stack.vendor == match[3]]
    if not match or not stacks or any(kind not in kinds for kind, _ in pairs):
        raise BadInput(
            f"{text!r} is not a cell ID.",
            next_step="An ID looks like gfx803-rocm6.4-debian-no-asm; `plan` prints them.",
        )
    lists = {
        kinds[kind]: frozenset(read_component(name, catalog) for name in names.split(".")) for kind, names in pairs
    }
    target = catalog.targets[read_target(match[1], catalog).processor]
    return Request(target, read_stacks(match[2], stacks)[0], read_tensile(match[4], catalog), Choice(**lists))
