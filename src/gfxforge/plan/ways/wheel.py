"""Components that come as Python wheels."""

from collections.abc import Mapping

from gfxforge.catalog import Catalog
from gfxforge.catalog.model import Component, Packaging
from gfxforge.plan.parts import FromRecipe, Part, Wheel
from gfxforge.plan.recipe import recipe_of, rules_for
from gfxforge.plan.relabelling import allowed_giver
from gfxforge.plan.request import Request
from gfxforge.plan.ways.obstacle import Obstacle, first_limit


def wheel_of(
    component: Component, request: Request, catalog: Catalog, packaging: Packaging | None = None
) -> Wheel | Obstacle | None:
    """The wheel that has the target's code, or else its giver's. None if no rule tells of one."""
    name, arch, stack = component.name, request.target.name, request.stack
    if name not in catalog.sources:
        return None
    for code in filter(None, (arch, allowed_giver(name, arch, stack, catalog))):
        rules = rules_for(name, code, stack, request.tensile, catalog, ready_made=True)
        fits = not any(limit.applies(code, stack, request.tensile) for rule in rules for limit in rule.limits)
        if fits and (recipe := recipe_of(name, rules, arch, stack, None, catalog)):
            cut = arch if code == arch else f"{code} and relabelled as {arch}"
            return Wheel(
                component=component,
                reason=f"{recipe.origin}, cut down to {cut}",
                packaging=packaging,
                recipe=recipe,
                needs=tuple(dict.fromkeys(component.needs_on(stack) + recipe.steps.needs)),
                giver=None if code == arch else code,
            )
    rules = rules_for(name, arch, stack, request.tensile, catalog, ready_made=True)
    return first_limit((limit for rule in rules for limit in rule.limits), request)


def two_rocms(parts: Mapping[str, Part]) -> tuple[str, str] | None:
    """Of a cell's parts, one with a ROCm of its own, and a module with kernels that does not import that one first."""

    def with_needs(name: str) -> set[str]:
        return {name}.union(*map(with_needs, parts[name].needs))

    modules = (part for part in parts.values() if isinstance(part, FromRecipe) and part.recipe.steps.python_module)
    with_kernels = sorted(part.name for part in modules if part.recipe.steps.device_code)
    bringers = sorted(name for name, part in parts.items() if part.brings)
    return next(((own, other) for own in bringers for other in with_kernels if own not in with_needs(other)), None)
