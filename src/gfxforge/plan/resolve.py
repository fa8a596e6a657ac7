"""Decides what enters one cell and what the cell is called, or refuses it with the rule that it breaks."""

from dataclasses import replace

from gfxforge.base import cell_id
from gfxforge.base.errors import BadInput
from gfxforge.catalog import Catalog
from gfxforge.plan.availability import Availability, way_in
from gfxforge.plan.cell import Cell
from gfxforge.plan.defaults import default_components, left_to_a_wheel, why_on_request
from gfxforge.plan.identity import custom_hash
from gfxforge.plan.parts import Compiled, Part, Skipped
from gfxforge.plan.request import ComponentChoice, Request, read_id
from gfxforge.plan.ways.obstacle import Obstacle, first_limit
from gfxforge.plan.ways.package import why_no_package
from gfxforge.plan.ways.wheel import two_rocms


class Refused(BadInput):
    """A well-formed request that a support rule forbids."""


def resolve(request: Request, catalog: Catalog) -> Cell:
    patched = {name for name, change in request.changes.items() if change.of_source}
    choice = request.choice
    choice = replace(choice, with_=choice.with_ | set(request.changes) - patched, source=choice.source | patched)
    request = replace(request, choice=choice)
    for target in filter(None, (request.target, request.override_for)):
        if obstacle := first_limit(target.limits, replace(request, target=target)):
            raise _refusal(f"{target.name} cannot use {request.stack.title}", obstacle)

    availability = Availability(request, catalog)
    named = choice.only | choice.with_ | choice.source
    _check_named(named, availability, request)
    defaults = set() if choice.only else default_components(request, catalog)
    included = availability.with_needs(named | defaults)
    for name in defaults:
        # An image for a GPU is pointless without the library that it is built around.
        if (
            catalog.components[name].tensile
            and isinstance(entry := availability[name], Obstacle)
            and not entry.left_out
        ):
            raise _refusal(f"{request.target.name} cannot be built on {request.stack.title}", entry)
    if not included:
        raise BadInput("No component is left to build.", next_step="Name fewer components after --without.")

    parts = _parts(included, availability, request, catalog)
    if clash := two_rocms({part.name: part for part in parts if part.name in included}):
        raise Refused(
            f"{clash[0]} brings its own ROCm and {clash[1]} loads the image's, so one program could load both.",
            next_step="Build an image for each.",
        )
    custom = custom_hash(request, parts, catalog)
    if request.custom and request.changes and custom != request.custom:
        raise BadInput(
            f"{request.id} was made with other changes than these.",
            next_step="Give its ID alone for the image that was built, or drop _custom-... for a cell with these.",
        )
    canonical = replace(_canonical(request, included, catalog), custom=request.custom or custom)
    if len(canonical.id) > cell_id.MAX_LENGTH:
        raise BadInput(f"The cell ID {canonical.id} is too long for an image tag.", next_step="Name fewer components.")
    buildable = custom == canonical.custom
    return Cell(canonical.id, request.target, request.stack, canonical.tensile, parts, request.override_for, buildable)


def _refusal(headline: str, obstacle: Obstacle) -> Refused:
    return Refused(f"{headline}: {obstacle.reason}.", next_step=obstacle.instead)


def _check_named(named: frozenset[str], availability: Availability, request: Request) -> None:
    for name in sorted(named):
        entry = availability[name]
        if isinstance(entry, Obstacle) and entry.left_out:
            relation = "asked for" if entry.left_out == name else f"needed by {name}"
            raise BadInput(
                f"{entry.left_out} is left out, but is also {relation}.",
                next_step=f"Take {entry.left_out} off the --without list.",
            )
        if isinstance(entry, Obstacle):
            raise _refusal(f"{name} cannot go into an image for {request.target.name}", entry)


def _parts(included: set[str], availability: Availability, request: Request, catalog: Catalog) -> tuple[Part, ...]:
    opened = {
        name: loss
        for entry in availability.values()
        if isinstance(entry, Part) and entry.name in included and entry.packaging
        for name, loss in entry.packaging.opens.items()
    }
    parts = []
    for name, component in catalog.components.items():
        expected = component.default and not request.choice.only
        if not (expected or name in included or name in opened):
            continue
        entry = availability[name]
        if isinstance(entry, Part) and name in included:
            parts.append(entry)
        elif isinstance(entry, Obstacle):
            parts.append(Skipped(component=component, reason=entry.reason))
        elif name in opened:
            parts.append(Skipped(component=component, reason=f"{opened[name]}; --with {name} adds it"))
        elif reason := left_to_a_wheel(request, catalog).get(name):
            parts.append(Skipped(component=component, reason=f"{reason}; --with {name} does that"))
        else:
            reasons = why_no_package(component, request, catalog), why_on_request(name, request, catalog)
            reason = ", and ".join(filter(None, reasons))
            parts.append(Skipped(component=component, reason=f"{reason}; --with {name} compiles it"))
    return tuple(parts)


def _source_matters(name: str, request: Request, catalog: Catalog) -> bool:
    """Whether the component would come in another way if it were not named after --source."""
    component = catalog.components[name]
    unasked = way_in(component, replace(request, choice=ComponentChoice()), catalog)
    return not isinstance(unasked, Compiled) and isinstance(way_in(component, request, catalog), Compiled)


def _canonical(request: Request, included: set[str], catalog: Catalog) -> Request:
    """The shortest request for the same image, so that one image has one ID however it was asked for."""
    if not any(catalog.components[name].tensile for name in included):
        request = replace(request, tensile=request.target.default_tensile)
    source = frozenset(name for name in request.choice.source if _source_matters(name, request, catalog))
    availability = Availability(replace(request, choice=ComponentChoice(source=source)), catalog)

    def needs(name: str) -> set[str]:
        return availability.with_needs([name]) - {name}

    defaults = default_components(request, catalog)
    dropped = (availability.with_needs(defaults) & defaults) - included
    without = {name for name in dropped if not needs(name) & dropped}
    added = included - availability.with_needs((defaults - dropped) | source)
    tops = {name for name in included if not any(name in needs(other) for other in included)}
    spellings = (
        ComponentChoice(with_=frozenset(added & tops), without=frozenset(without), source=source),
        ComponentChoice(only=frozenset(tops), source=source),
    )
    return min((replace(request, choice=choice) for choice in spellings), key=lambda each: len(each.id))


def current_id(text: str, catalog: Catalog) -> str:
    """What the cell is called that a stored file names. A component may have become a default since."""
    try:
        return resolve(read_id(text, catalog), catalog).id
    except BadInput:
        return text
