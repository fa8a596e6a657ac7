"""Reads one set of selectors, from the command line or a matrix file, and picks each target's stack."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from gfxforge.catalog import Catalog
from gfxforge.catalog.model import Stack, Target
from gfxforge.catalog.spelling import read_component, read_stacks, split_list
from gfxforge.errors import BadInput, suggest
from gfxforge.plan.cell import Cell
from gfxforge.plan.request import Choice, Request, read_tensile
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
    return frozenset(read_component(word, catalog) for text in texts for word in split_list(text))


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
    for word in [word.strip() for text in texts for word in text.replace(";", ",").split(",")] or [DEFAULT]:
        if word.lower() == ALL:
            groups += ([stack] for stack in stacks)
        else:
            groups.append(stacks if word.lower() == DEFAULT else read_stacks(word, stacks))
    return groups


def cells_for(
    target: Target, stacks: list[Stack], variant: str, choice: Choice, catalog: Catalog
) -> Iterator[Cell | Unsupported]:
    """The cell on the best of these stacks that serves the request; for `all`, each variant that applies there."""
    tensile = target.default_tensile if variant in (ALL, DEFAULT) else variant
    requests = [Request(target, stack, tensile, choice) for stack in _best_first(stacks)]
    best = next(_servable(requests, catalog), None)
    if best is None:
        yield attempt(requests[0], catalog)
    elif variant == ALL:
        yield from _servable((Request(target, best.stack, name, choice) for name in catalog.tensile), catalog)
    else:
        yield best


def attempt(request: Request, catalog: Catalog) -> Cell | Unsupported:
    try:
        return resolve(request, catalog)
    except Refused as refusal:
        refusal.next_step = " ".join(filter(None, (refusal.next_step, _what_would_work(request, catalog))))
        return Unsupported(request, refusal)


def _best_first(stacks: Iterable[Stack]) -> list[Stack]:
    return sorted(stacks, key=lambda stack: (stack.preferred, stack.version_key), reverse=True)


def _servable(requests: Iterable[Request], catalog: Catalog) -> Iterator[Cell]:
    for request in requests:
        try:
            yield resolve(request, catalog)
        except Refused:
            continue


def _what_would_work(request: Request, catalog: Catalog) -> str:
    arch = request.target.name
    elsewhere = [replace(request, stack=stack) for stack in _best_first(catalog.stacks.values())]
    if cells := list(_servable(elsewhere, catalog))[:3]:
        return "This would work: " + " or ".join(f"--arch {arch} --rocm {cell.stack.rocm}" for cell in cells) + "."
    plain = [replace(other, tensile=request.target.default_tensile, choice=Choice()) for other in elsewhere]
    if next(_servable(plain, catalog), None):
        return f"This would work: --arch {arch} with no other selector."
    if other := request.target.compatible_with:
        override = ".".join(map(str, catalog.targets[other].gfx_version))
        return f"Build --arch {other} and run it with HSA_OVERRIDE_GFX_VERSION={override}, which AMD does not support."
    return "`targets` shows what each stack serves."
