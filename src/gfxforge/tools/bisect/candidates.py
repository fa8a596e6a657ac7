"""Puts the cells of a selection in the order in which a fault would have come in."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from gfxforge.base.errors import BadInput
from gfxforge.catalog import Catalog
from gfxforge.catalog.model import Stack
from gfxforge.catalog.spelling import read_stacks, split_list
from gfxforge.image.selection import with_present_targets
from gfxforge.plan import Cell, Selection, make_plan
from gfxforge.plan.resolve import Refused
from gfxforge.plan.selectors import read_variants, read_vendor, read_versions
from gfxforge.tools.bisect.commits import commits_between


@dataclass(frozen=True)
class Candidate:
    name: str
    image: str
    # None for an image that is given by name, and for a cell that is refused.
    cell: Cell | None = None
    refusal: str | None = None


def candidates_to_search(
    selection: Selection,
    catalog: Catalog,
    images: Sequence[str],
    first: str | None,
    last: str | None,
    commits: str | None = None,
) -> list[Candidate]:
    """The images, if any are named, or else the cells."""
    if images and commits is not None:
        raise BadInput("--commits and --image each give what to search.", next_step="Give one of the two.")
    if commits is not None:
        candidates = _at_commits(with_present_targets(selection), commits, first, last)
    elif not images:
        candidates = candidates_of(with_present_targets(selection), catalog, first, last)
    elif first or last:
        raise BadInput("--from and --to choose among cells, not among images.", next_step="Leave them out.")
    else:
        candidates = [Candidate(name, name) for name in dict.fromkeys(split_list(" ".join(images)))]
    usable = [each for each in candidates if not each.refusal]
    if len(usable) < 2:
        raise BadInput(
            f"A search needs two candidates or more, and there {'is one' if usable else 'are none'}.",
            detail="\n".join(f"{each.name}: {each.refusal or 'can be built'}" for each in candidates),
            next_step="Widen --rocm, --from or --to, try --stack amd, or vary --tensile.",
        )
    return candidates


def candidates_of(selection: Selection, catalog: Catalog, first: str | None, last: str | None) -> list[Candidate]:
    """Oldest version first, or the variant with least of Tensile; cells given by ID stay in their order."""
    variants = read_variants(selection.tensile, catalog)
    if selection.matrix:
        raise BadInput("A matrix has no order to search.", next_step="Give --arch, with --rocm or --tensile as a list.")
    if selection.cell or len(variants) > 1 or variants == ["all"]:
        cells = list(make_plan(selection).cells)
        if first or last or (not selection.cell and len({cell.stack.name for cell in cells}) > 1):
            raise BadInput("Only one thing can vary: the ROCm version, or the variant.", next_step="Fix the other.")
        if not selection.cell:
            cells.sort(key=lambda cell: list(catalog.tensile).index(cell.tensile), reverse=True)
        found = [Candidate(cell.id, cell.image, cell) for cell in cells]
    else:
        found = [each for stack in _stacks(selection, catalog, first, last) for each in _on_stack(selection, stack)]
    if len({candidate.cell.arch for candidate in found if candidate.cell}) > 1:
        raise BadInput("A search is for one target, and several are named.", next_step="Give one to --arch.")
    return found


def _at_commits(selection: Selection, text: str, first: str | None, last: str | None) -> list[Candidate]:
    name, _, clone = text.partition("=")
    if not (name and clone):
        raise BadInput(f"--commits is {text!r}.", next_step="Write --commits COMPONENT=CLONE, such as rocblas=rocBLAS.")
    found = []
    for commit in commits_between(clone, first, last):
        cell, *others = make_plan(replace(selection, ref=[*selection.ref, f"{name}={commit}"])).cells
        if others:
            raise BadInput("Only one thing can vary, and here that is the commit.", next_step="Select one cell.")
        found.append(Candidate(commit[:12], cell.image, cell))
    return found


def _stacks(selection: Selection, catalog: Catalog, first: str | None, last: str | None) -> list[Stack]:
    """Of one vendor, since two would differ in much more than the version."""
    stacks = read_vendor(selection.stack, catalog)
    groups = read_versions([*selection.rocm, *filter(None, (first, last))], stacks)
    vendors = [
        stack.vendor
        for stack in sorted(stacks, key=lambda stack: not stack.preferred)
        if all(len(group) == 1 or stack.vendor in {each.vendor for each in group} for group in groups)
    ]
    alone = {group[0].vendor for group in groups if len(group) == 1}
    vendor = alone.pop() if len(alone) == 1 else next(iter(vendors), stacks[0].vendor)
    stacks = [stack for stack in stacks if stack.vendor == vendor]
    chosen = {group[0].name: group[0] for group in read_versions(selection.rocm or ["all"], stacks)}
    ends = [read_stacks(text, stacks)[0].version_key if text else None for text in (first, last)]
    if ends[0] and ends[1] and ends[0] > ends[1]:
        raise BadInput(
            f"--from {first} is newer than --to {last}.", next_step="Swap them. --fixed finds where a failure ends."
        )
    inside = (each for each in chosen.values() if (ends[0] or ()) <= each.version_key <= (ends[1] or each.version_key))
    return sorted(inside, key=lambda stack: stack.version_key)


def _on_stack(selection: Selection, stack: Stack) -> list[Candidate]:
    try:
        cells = make_plan(replace(selection, stack=stack.name, rocm=())).cells
    except Refused as refusal:
        return [Candidate(stack.title, "", refusal=refusal.message)]
    return [Candidate(cell.id, cell.image, cell) for cell in cells]
