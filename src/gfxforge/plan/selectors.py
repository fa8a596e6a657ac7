"""Reads one set of selectors, from the command line or a matrix file, and picks each target's stack."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import islice

from gfxforge.base.errors import BadInput, suggest
from gfxforge.catalog import Catalog
from gfxforge.catalog.model import Stack, Target
from gfxforge.catalog.spelling import read_component, read_stacks, split_list, split_versions
from gfxforge.plan.cell import Cell
from gfxforge.plan.changes import Changes
from gfxforge.plan.defaults import default_tensile
from gfxforge.plan.relabelling import giver_of, has_code
from gfxforge.plan.request import ComponentChoice, Request, read_tensile
from gfxforge.plan.resolve import Refused, resolve

ALL = "all"
DEFAULT = "default"


@dataclass(frozen=True)
class Unsupported:
    """A cell that was asked for and that a rule refuses."""

    request: Request
    error: Refused

    @property
    def id(self) -> str:
        return self.request.id

    def to_json(self) -> dict[str, str]:
        return {
            "id": self.id,
            "arch": self.request.target.name,
            "rocm": self.request.stack.rocm,
            "stack": self.request.stack.vendor,
            "tensile": self.request.tensile,
            "reason": self.error.message,
            "instead": self.error.next_step,
        }


def read_components(texts: Iterable[str], catalog: Catalog) -> frozenset[str]:
    return frozenset(name for text in texts for name in _components_in(text, catalog))


def _components_in(text: str, catalog: Catalog) -> Iterator[str]:
    for word in split_list(text):
        try:
            yield read_component(word, catalog)
        except BadInput:
            # The whole text too, for a name such as "Stable Diffusion".
            if lacked := catalog.substitute_for(text) or catalog.substitute_for(word):
                raise BadInput(f"gfxforge has no {lacked.title}.", next_step=lacked.instead) from None
            raise


def read_variants(texts: Iterable[str], catalog: Catalog) -> list[str]:
    words = [word for text in texts for word in split_list(text)] or [DEFAULT]
    return [word.lower() if word.lower() in (ALL, DEFAULT) else read_tensile(word, catalog) for word in words]


def read_vendor(text: str | None, catalog: Catalog) -> list[Stack]:
    """The stacks that --stack leaves open: a vendor's, or one by name."""
    word = None if text is None else text.strip().lower()
    stacks = [stack for stack in catalog.stacks.values() if word in (None, stack.vendor, stack.name)]
    if not stacks:
        vendors = dict.fromkeys(stack.vendor for stack in catalog.stacks.values())
        raise BadInput(f"{text!r} is not a stack.", next_step=suggest(text or "", [*vendors, *catalog.stacks]))
    return stacks


def read_versions(texts: Iterable[str], stacks: list[Stack]) -> list[list[Stack]]:
    """For each ROCm version named, the stacks to choose from."""
    groups: list[list[Stack]] = []
    for word in [word for text in texts for word in split_versions(text)] or [DEFAULT]:
        if word.lower() == ALL:
            groups += ([stack] for stack in stacks)
        else:
            groups.append(stacks if word.lower() == DEFAULT else read_stacks(word, stacks))
    return groups


def cells_for(
    target: Target,
    stacks: list[Stack],
    variant: str,
    choice: ComponentChoice,
    catalog: Catalog,
    *,
    compatible: bool = False,
    changes: Changes | None = None,
) -> Iterator[Cell | Unsupported]:
    """The cell on the best of these stacks that serves the request; for `all`, each variant that applies there."""
    real = target if compatible else None
    target = _compatible_target(target, catalog) if compatible else target
    requests = [
        Request(target, stack, variant, choice, real, changes or {}) for stack in _best_first(stacks, target, catalog)
    ]
    if variant in (ALL, DEFAULT):
        requests = [replace(request, tensile=default_tensile(request, catalog)) for request in requests]
    best = next((request for request in requests if any(_servable([request], catalog))), None)
    if best and variant == ALL:
        yield from _servable((replace(best, tensile=name) for name in catalog.tensile), catalog)
    else:
        yield attempt(best or requests[0], catalog)


def default_cell(target: Target, catalog: Catalog, *, compatible: bool = False) -> Cell | Unsupported:
    """What `--arch` alone selects."""
    stacks = list(catalog.stacks.values())
    return next(cells_for(target, stacks, DEFAULT, ComponentChoice(), catalog, compatible=compatible))


def attempt(request: Request, catalog: Catalog) -> Cell | Unsupported:
    try:
        return resolve(request, catalog)
    except Refused as refusal:
        refusal.next_step = " ".join(filter(None, (refusal.next_step, _what_would_work(request, catalog))))
        return Unsupported(request, refusal)


def quick_way(cell: Cell, catalog: Catalog) -> Cell | None:
    """For a cell that is compiled or relabelled, the compatible target's cell, if packages serve that."""
    if not (catalog.compatible_target(cell.arch) and (cell.compiled or any(part.giver for part in cell.parts))):
        return None
    other = default_cell(cell.target, catalog, compatible=True)
    if not isinstance(other, Cell) or other.compiled:
        return None
    return other if all(other.has(part.name) for part in cell.compiled) else None


def _compatible_target(target: Target, catalog: Catalog) -> Target:
    if not (other := catalog.compatible_target(target.name)):
        having = filter(catalog.compatible_target, catalog.targets)
        raise BadInput(
            f"{target.name} can run no other target's code, so --compatible does not apply.",
            next_step=f"Leave it out. It is for {', '.join(having)}.",
        )
    return catalog.targets[other]


def _best_first(stacks: Iterable[Stack], target: Target, catalog: Catalog) -> list[Stack]:
    """A target's own default; then Debian's that have the target, its giver, or neither; then the vendors'."""
    stacks = list(stacks)
    default = target.default_stack if len(stacks) == len(catalog.stacks) else None
    essential = [each for each in catalog.components.values() if each.tensile]

    def rank(stack: Stack) -> tuple[object, ...]:
        packaged = all(has_code(each, target.name, stack) for each in essential)
        given = all(giver_of(each, target.name, stack, catalog) for each in essential)
        return stack.name == default, packaged, given, stack.is_distribution, stack.preferred, stack.version_key

    return sorted(stacks, key=rank, reverse=True)


def _servable(requests: Iterable[Request], catalog: Catalog) -> Iterator[Cell]:
    for request in requests:
        try:
            yield resolve(request, catalog)
        except Refused:
            continue


def _what_would_work(request: Request, catalog: Catalog) -> str:
    selector = (
        f"--arch {request.override_for.name} --compatible" if request.override_for else f"--arch {request.target.name}"
    )
    stacks = _best_first(catalog.stacks.values(), request.target, catalog)
    elsewhere = [replace(request, stack=stack, custom="") for stack in stacks]
    if cells := list(islice(_servable(elsewhere, catalog), 3)):
        return "This would work: " + " or ".join(f"{selector} {_flags(cell.stack)}" for cell in cells) + "."
    if any(change.of_source for change in request.changes.values()):
        return "No stack has a recipe that takes these changes. One of your own can: see --recipes."
    # Only what gives the components that were asked for is an alternative.
    asked = ComponentChoice(with_=request.choice.with_ | request.choice.only | request.choice.source)
    if asked.with_:
        selector += f" --with {','.join(sorted(asked.with_))}"
    plain = [replace(other, tensile=request.target.default_tensile, choice=asked, changes={}) for other in elsewhere]
    if any(_servable(plain, catalog)):
        return f"This would work: {selector} with no other selector."
    if sibling := catalog.targets.get(catalog.compatible_target(request.target.name) or ""):
        posed = (
            replace(each, target=sibling, tensile=sibling.default_tensile, override_for=each.target) for each in plain
        )
        if any(_servable(posed, catalog)):
            return f"This would work: {selector} --compatible."
    return "`targets` shows what each stack serves."


def _flags(stack: Stack) -> str:
    return f"--rocm {stack.rocm}" + ("" if stack.is_distribution else f" --stack {stack.vendor}")
