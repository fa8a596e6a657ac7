"""For each component, the way in which it would enter a cell, or what keeps it out."""

from collections.abc import Iterable
from dataclasses import replace

from gfxforge.base.errors import BadInput
from gfxforge.catalog import Catalog
from gfxforge.catalog.model import Component
from gfxforge.plan.parts import Part, Wheel
from gfxforge.plan.recipe import has_own_rules
from gfxforge.plan.request import Request
from gfxforge.plan.ways.obstacle import Obstacle, first_limit
from gfxforge.plan.ways.package import made_in_image, packaged, packaging_for, why_no_package
from gfxforge.plan.ways.source import beside_a_recipe, compile_of, why_no_compile
from gfxforge.plan.ways.wheel import wheel_of


class Availability(dict[str, Part | Obstacle]):
    """Each is worked out when it is first asked for."""

    def __init__(self, request: Request, catalog: Catalog) -> None:
        self._request, self._catalog = request, catalog

    def __missing__(self, name: str) -> Part | Obstacle:
        return self.setdefault(name, self._part_or_obstacle(name))

    def _part_or_obstacle(self, name: str) -> Part | Obstacle:
        if name in self._request.choice.without:
            return Obstacle("left out on request", left_out=name)
        entry = way_in(self._catalog.components[name], self._request, self._catalog)
        if isinstance(entry, Wheel):
            # A wheel links nothing here, and finds what a wheel that it imports has loaded.
            brought = {name for need in entry.needs if isinstance(other := self[need], Part) for name in other.brings}
            entry = replace(entry, needs=tuple(need for need in entry.needs if need not in brought))
        for need in entry.needs if isinstance(entry, Part) else ():
            if isinstance(blocked := self[need], Obstacle):
                return replace(blocked, reason=f"it needs {need} ({blocked.reason})")
        return entry

    def with_needs(self, names: Iterable[str]) -> set[str]:
        """Those of the components that can enter the cell, and all that they need."""
        parts = [entry for name in names if isinstance(entry := self[name], Part)]
        return {part.name for part in parts}.union(*(self.with_needs(part.needs) for part in parts))


def way_in(component: Component, request: Request, catalog: Catalog) -> Part | Obstacle:
    """A package, else a wheel, else a compile. What the user asks of the source puts the compile first."""
    name = component.name
    limits = component.limits + (catalog.tensile[request.tensile].limits if component.tensile else ())
    if obstacle := first_limit(limits, request):
        return obstacle
    packaging, lack = packaging_for(component, request, catalog), why_no_package(component, request, catalog)
    asked = name in request.choice.source
    if packaging and not (lack or asked):
        return made_in_image(component, packaging, request) or packaged(component, packaging, request, catalog)
    wheel = wheel_of(component, request, catalog, beside_a_recipe(component, request, catalog))
    changed = request.change_of(name).of_source
    if isinstance(wheel, Wheel) and not (asked or changed or has_own_rules(name, request, catalog)):
        return wheel
    compiled = compile_of(component, request, catalog, lack)
    if changed and isinstance(wheel, Wheel) and not compiled:
        raise BadInput(
            f"{name} comes as a ready-made wheel, so it has no source to change.",
            next_step="Give --recipes with a source rule that fetches it.",
        )
    if isinstance(wheel, Obstacle) and isinstance(compiled, Obstacle):
        return replace(compiled, reason=f"{wheel.reason}, and {compiled.reason}")
    return compiled or wheel or why_no_compile(component, request, catalog, lack)
