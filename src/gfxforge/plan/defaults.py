"""What a cell holds when the user names nothing."""

from collections.abc import Iterable

from gfxforge.catalog import Catalog
from gfxforge.plan.availability import Availability, way_in
from gfxforge.plan.parts import Compiled, Part
from gfxforge.plan.recipe import has_own_rules
from gfxforge.plan.relabelling import giver_of
from gfxforge.plan.request import ComponentChoice, Request
from gfxforge.plan.ways.obstacle import first_limit


def default_components(request: Request, catalog: Catalog) -> set[str]:
    """A distribution's image holds only what the distribution has packaged, if for other targets."""
    stack = request.stack
    names = {
        name
        for name, each in catalog.components.items()
        if each.default and (stack.name in each.stacks or not stack.is_distribution)
    }
    names -= left_to_a_wheel(request, catalog).keys()
    return {name for name in names if not why_on_request(name, request, catalog)}


def left_to_a_wheel(request: Request, catalog: Catalog) -> dict[str, str]:
    """The default components that would have a library compiled which a wheel brings, each with the reason."""
    choice = request.choice
    named = choice.with_ | choice.only | choice.source
    # A compile that the user asks for, by a flag or with a variant, stays.
    plain = Request(request.target, request.stack, request.tensile, ComponentChoice())
    if not named or request.tensile != default_tensile(plain, catalog):
        return {}
    availability = Availability(plain, catalog)

    def parts(names: Iterable[str]) -> list[Part]:
        return [part for name in sorted(availability.with_needs(names)) if isinstance(part := availability[name], Part)]

    brought = {name: wheel.component.title for wheel in parts(named) for name in wheel.brings}
    return {
        name: f"{brought[part.name]} brings its own {part.component.title}, and the image's would have to be compiled"
        for name, component in catalog.components.items()
        if brought and component.default
        for part in parts([name])
        if isinstance(part, Compiled) and part.name in brought
    }


def why_on_request(name: str, request: Request, catalog: Catalog) -> str | None:
    """Why a default component is not compiled unasked where no package serves. Rules of the user's own do ask."""
    component = catalog.components[name]
    if not (limit := first_limit(component.compiled_on_request, request)) or has_own_rules(name, request, catalog):
        return None
    plain = Request(request.target, request.stack, request.tensile, ComponentChoice())
    return limit.reason if isinstance(way_in(component, plain, catalog), Compiled) else None


def default_tensile(request: Request, catalog: Catalog) -> str:
    """A relabelled rocBLAS keeps its giver's kernels, also for a target that Tensile cannot compile for."""
    choice = request.choice
    compiled = choice.source | {name for name, change in request.changes.items() if change.of_source}
    for name, component in catalog.components.items():
        if component.tensile and name not in compiled:
            giver = giver_of(component, request.target.name, request.stack, catalog)
            return catalog.targets[giver or request.target.name].default_tensile
    return request.target.default_tensile
