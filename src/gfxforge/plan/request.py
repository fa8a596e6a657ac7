"""A request for one cell, and the ID that spells it."""

from dataclasses import dataclass, field, fields

from gfxforge.base.cell_id import CellId
from gfxforge.base.errors import BadInput, suggest
from gfxforge.catalog import Catalog
from gfxforge.catalog.model import Stack, Target
from gfxforge.catalog.spelling import read_component, read_stacks, read_target
from gfxforge.plan.changes import Change, Changes


@dataclass(frozen=True)
class ComponentChoice:
    """The components that the user named."""

    only: frozenset[str] = frozenset()
    with_: frozenset[str] = frozenset()
    without: frozenset[str] = frozenset()
    source: frozenset[str] = frozenset()

    @property
    def spelt(self) -> tuple[tuple[str, str], ...]:
        lists = {field.name.rstrip("_"): getattr(self, field.name) for field in fields(self)}
        return tuple((kind, ".".join(sorted(names))) for kind, names in lists.items() if names)


@dataclass(frozen=True)
class Request:
    target: Target
    stack: Stack
    tensile: str
    choice: ComponentChoice
    override_for: Target | None = None
    changes: Changes = field(default_factory=dict)
    # The hash of the user's changes and recipes.
    custom: str = ""

    @property
    def has_unknown_changes(self) -> bool:
        """It names a changed cell by its ID, without the changes."""
        return bool(self.custom and not self.changes)

    def change_of(self, component: str) -> Change:
        return self.changes.get(component) or Change()

    @property
    def id(self) -> str:
        marks = (("for", self.override_for.name if self.override_for else ""), ("custom", self.custom))
        choices = (*self.choice.spelt, *(mark for mark in marks if mark[1]))
        return str(CellId(self.target.name, self.stack.rocm, self.stack.vendor, self.tensile, choices))


def read_tensile(word: str, catalog: Catalog) -> str:
    if word.lower() not in catalog.tensile:
        raise BadInput(f"{word!r} is not a Tensile variant.", next_step=suggest(word, [*catalog.tensile, "all"]))
    return word.lower()


def read_id(text: str, catalog: Catalog) -> Request:
    refusal = BadInput(
        f"{text!r} is not a cell ID.",
        next_step="An ID looks like gfx803-rocm6.4-debian-no-asm. `plan` prints them, and `images` the cells' names.",
    )
    try:
        name = catalog.cell_id(text.strip().rpartition(":")[2].lower())
    except ValueError:
        raise refusal from None
    stacks = [stack for stack in catalog.stacks.values() if stack.vendor == name.vendor]
    if not (stacks and name.is_well_formed):
        raise refusal
    lists = {
        each.name: frozenset(read_component(word, catalog) for word in words.split("."))
        for each in fields(ComponentChoice)
        if (words := name.choice(each.name.rstrip("_")))
    }
    target = catalog.targets[read_target(name.arch, catalog).processor]
    real = catalog.targets[read_target(name.runs_on, catalog).processor] if name.choice("for") else None
    if real and catalog.compatible_target(real.name) != target.name:
        raise BadInput(f"{real.name} cannot run the code of {target.name}.", next_step="`plan` prints valid IDs.")
    exact = [stack for stack in stacks if stack.rocm == name.rocm]
    stack = (exact or read_stacks(name.rocm, stacks))[0]
    tensile = read_tensile(name.tensile, catalog)
    return Request(target, stack, tensile, ComponentChoice(**lists), real, custom=name.choice("custom"))
