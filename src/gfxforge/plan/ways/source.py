"""Components that are compiled."""

from gfxforge.catalog import Catalog
from gfxforge.catalog.model import Component, Packaging
from gfxforge.plan.parts import Compiled
from gfxforge.plan.recipe import recipe_of, rules_for
from gfxforge.plan.request import Request
from gfxforge.plan.ways.obstacle import Obstacle, first_limit
from gfxforge.plan.ways.package import packaging_for


def compile_of(
    component: Component, request: Request, catalog: Catalog, lack: str | None
) -> Compiled | Obstacle | None:
    """`lack` says why no package serves. None if nothing says where the source is."""
    name, arch, stack = component.name, request.target.name, request.stack
    rules = rules_for(name, arch, stack, request.tensile, catalog)
    if obstacle := first_limit((limit for rule in rules for limit in rule.limits), request):
        return obstacle
    change = request.changes.get(name)
    recipe = recipe_of(name, rules, arch, stack, change, catalog, tree_unknown=request.has_unknown_changes)
    if recipe is None:
        return None
    packaging = beside_a_recipe(component, request, catalog)
    patches = f" with {', '.join(patch.name for patch in recipe.patches)}" if recipe.patches else ""
    reason = (
        f"from {recipe.origin}{patches}"
        + (f", Tensile {request.tensile}" if component.tensile else "")
        + (f"; {lack}" if lack and (packaging or catalog.library(name, stack, None)) else "")
    )
    needs = tuple(dict.fromkeys(component.needs_on(stack) + recipe.steps.needs))
    return Compiled(component=component, reason=reason, packaging=packaging, recipe=recipe, needs=needs)


def why_no_compile(component: Component, request: Request, catalog: Catalog, lack: str | None) -> Obstacle:
    name = component.name
    if rules_for(name, request.target.name, request.stack, request.tensile, catalog) and not component.stacks:
        return Obstacle(
            f"no source rule of {name} says where to fetch it",
            f"Give --tree {name}=DIRECTORY, or a rule with `fetch`.",
        )
    if lack:
        return Obstacle(f"{lack}, and no recipe compiles it there")
    return Obstacle(f"no recipe compiles {component.title} on {request.stack.title}")


def beside_a_recipe(component: Component, request: Request, catalog: Catalog) -> Packaging | None:
    """A package that several libraries share is not replaced: it stays, and what is compiled overwrites its files."""
    packaging = packaging_for(component, request, catalog)
    library = catalog.library(component.name, request.stack, request.target.name)
    if not (packaging and library and library.by_target):
        return packaging
    return Packaging(targets=(), headers=(*packaging.headers, *(package.name for package in packaging.packages)))
