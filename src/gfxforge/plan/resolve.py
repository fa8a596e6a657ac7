"""Decides how each component enters one cell, or refuses the cell with the rule that it breaks."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from gfxforge.catalog import Catalog
from gfxforge.catalog.model import Component, Limit
from gfxforge.errors import BadInput
from gfxforge.plan.cell import Cell, How, Part
from gfxforge.plan.request import MAX_ID_LENGTH, Choice, Request


class Refused(BadInput):
    """A well-formed request that a support rule forbids."""


@dataclass(frozen=True)
class Obstacle:
    reason: str
    instead: str = ""


def resolve(request: Request, catalog: Catalog) -> Cell:
    choice = request.choice
    if obstacle := _limit(request.target.limits, request):
        raise _refusal(f"{request.target.name} cannot use {request.stack.title}", obstacle)
    named = choice.only | choice.with_ | choice.source
    if both := sorted(_with_needs(named, request, catalog) & choice.without):
        raise BadInput(
            f"{both[0]} is left out, but is also asked for or needed by {', '.join(sorted(named))}.",
            next_step=f"Take {both[0]} off the --without list.",
        )

    ways = _ways(request, catalog, choice)
    for name in sorted(named):
        if isinstance(way := ways[name], Obstacle):
            raise _refusal(f"{name} cannot go into an image for {request.target.name}", way)
    defaults = {name for name, component in catalog.components.items() if component.default}
    wanted = named if choice.only else named | defaults
    included = _reachable(wanted, ways, request, catalog)
    if not included:
        raise BadInput("No component is left to build.", next_step="Name fewer components after --without.")
    for name in wanted - choice.without:
        # An image for a GPU is pointless without the library that it is built around.
        blocked_by_choice = _with_needs([name], request, catalog) & choice.without
        if catalog.components[name].tensile and not blocked_by_choice and isinstance(way := ways[name], Obstacle):
            raise _refusal(f"{request.target.name} cannot be built on {request.stack.title}", way)

    parts = tuple(
        Part(catalog.components[name], How.SKIPPED, way.reason) if isinstance(way, Obstacle) else way
        for name, way in ways.items()
        if name in included or (name in wanted and isinstance(way, Obstacle))
    )
    canonical = _canonical(request, included, defaults, catalog)
    if len(canonical.id) > MAX_ID_LENGTH:
        raise BadInput(f"The cell ID {canonical.id} is too long for an image tag.", next_step="Name fewer components.")
    return Cell(canonical.id, request.target, request.stack, canonical.tensile, parts)


def _refusal(headline: str, obstacle: Obstacle) -> Refused:
    return Refused(f"{headline}: {obstacle.reason}.", next_step=obstacle.instead)


def _limit(limits: Iterable[Limit], request: Request) -> Obstacle | None:
    arch = request.target.name
    for limit in limits:
        if limit.covers(arch, request.stack):
            return Obstacle(limit.reason.replace("{arch}", arch), limit.instead.replace("{arch}", arch))
    return None


def _ways(request: Request, catalog: Catalog, choice: Choice) -> dict[str, Part | Obstacle]:
    """For every component, how it would enter the cell, or what keeps it out."""
    ways: dict[str, Part | Obstacle] = {}
    for name, component in catalog.components.items():
        way = Obstacle("left out on request") if name in choice.without else _own_way(component, request, catalog)
        for need in component.needs_on(request.stack):
            if isinstance(way, Part) and isinstance(blocked := ways[need], Obstacle):
                way = Obstacle(f"it needs {need} ({blocked.reason})", blocked.instead)
        ways[name] = way
    return ways


def _own_way(component: Component, request: Request, catalog: Catalog) -> Part | Obstacle:
    arch, stack = request.target.name, request.stack
    variant = catalog.tensile[request.tensile]
    if obstacle := _limit(component.limits + (variant.limits if component.tensile else ()), request):
        return obstacle
    packaging = component.stacks.get(stack.name)
    if component.name in request.choice.source:
        return Obstacle(f"there is no recipe to compile {component.title} on {stack.title}")
    if component.tensile and not variant.from_packages:
        return Obstacle(f"--tensile {variant.name} needs {component.title} compiled, and there is no recipe for that")
    if packaging is None:
        return Obstacle(f"{stack.title} has no {component.title} package")
    if packaging.targets is not None and arch not in packaging.targets:
        return Obstacle(f"the {component.title} package of {stack.title} has no {arch} code")
    cut = any(package.cut for package in packaging.packages)
    reason = f"{stack.name}'s package" + (f", cut down to {arch}" if cut else "")
    return Part(component, How.PACKAGE, reason + (f", Tensile {variant.name}" if component.tensile else ""), packaging)


def _with_needs(names: Iterable[str], request: Request, catalog: Catalog) -> set[str]:
    found = set(names)
    for name in reversed(catalog.components):
        if name in found:
            found.update(catalog.components[name].needs_on(request.stack))
    return found


def _reachable(wanted: Iterable[str], ways: dict[str, Part | Obstacle], request: Request, catalog: Catalog) -> set[str]:
    return _with_needs((name for name in wanted if isinstance(ways[name], Part)), request, catalog)


def _canonical(request: Request, included: set[str], defaults: set[str], catalog: Catalog) -> Request:
    """The shortest request for the same image, so that one image has one ID however it was asked for."""
    if not any(catalog.components[name].tensile for name in included):
        request = replace(request, tensile=request.target.default_tensile)

    def needs(name: str) -> set[str]:
        return _with_needs([name], request, catalog) - {name}

    ways = _ways(request, catalog, Choice())
    usual = _reachable(defaults, ways, request, catalog)
    dropped = (usual & defaults) - included
    without = {name for name in dropped if not needs(name) & dropped}
    added = included - _reachable(defaults - dropped, ways, request, catalog)
    tops = {name for name in included if not any(name in needs(other) for other in included)}
    source = request.choice.source
    spellings = (
        Choice(with_=frozenset(added & tops), without=frozenset(without), source=source),
        Choice(only=frozenset(tops), source=source),
    )
    return replace(request, choice=min(spellings, key=lambda choice: len(choice.suffix)))
