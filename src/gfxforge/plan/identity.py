"""The hash that sets a cell apart from the shipped one of the same name."""

from collections.abc import Iterable, Iterator

from gfxforge.base.cell_id import CUSTOM_DIGITS
from gfxforge.base.digests import digest_of
from gfxforge.catalog import Catalog, load_catalog
from gfxforge.plan.mends import mends_of
from gfxforge.plan.parts import FromRecipe, Part, Skipped, Wheel
from gfxforge.plan.recipe import recipe_of, rules_for
from gfxforge.plan.request import Request


def custom_hash(request: Request, parts: Iterable[Part], catalog: Catalog) -> str:
    """Empty if the user's changes and recipes leave this cell as it is shipped."""
    differences: list[object] = [(name, change.to_json()) for name, change in sorted(request.changes.items())]
    shipped = load_catalog()
    if catalog is not shipped:
        included = [part for part in parts if not isinstance(part, Skipped)]
        own, usual = (list(_definition(request, included, each)) for each in (catalog, shipped))
        differences += (mine for mine, theirs in zip(own, usual, strict=True) if mine != theirs)
    return digest_of(differences)[:CUSTOM_DIGITS] if differences else ""


def _definition(request: Request, parts: list[Part], catalog: Catalog) -> Iterator[object]:
    """All that a catalog says of the image, whether or not it knows these names."""
    arch, stack = request.target.name, request.stack
    yield catalog.stacks.get(stack.name), catalog.bases.get(stack.base), catalog.bases.get(stack.tools_base or "")
    for part in parts:
        component = catalog.components.get(part.name)
        yield component and (
            part.name,
            component.default,
            component.needs,
            component.adds_headers,
            component.stacks.get(stack.name),
            [(setting.name, setting.value) for setting in component.environment if setting.covers(arch, stack)],
        )
        yield [(issue, mend.for_build()) for issue, mend in mends_of(part, arch, stack, request.tensile, catalog)]
        yield catalog.library(part.name, stack, arch)
        entry = catalog.relabelling(arch)
        yield entry.giver if part.giver and entry and part.name in entry.relabel else None
        if isinstance(part, FromRecipe):
            rules = rules_for(part.name, arch, stack, request.tensile, catalog, ready_made=isinstance(part, Wheel))
            recipe = recipe_of(part.name, rules, arch, stack, None, catalog, tree_unknown=True)
            yield recipe and recipe.digest
