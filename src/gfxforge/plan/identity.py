"""The hash that sets a cell apart from the shipped one of the same name."""

import hashlib
from collections.abc import Iterable, Iterator

from pydantic import BaseModel

from gfxforge.base.cell_id import CUSTOM_DIGITS
from gfxforge.catalog import Catalog, load_catalog, model
from gfxforge.catalog.convolutions import ConvolutionList
from gfxforge.plan import changes
from gfxforge.plan.cell import InstallMethod, Part
from gfxforge.plan.mends import mends_of
from gfxforge.plan.recipe import recipe_of, rules_for
from gfxforge.plan.request import Request

# Users' IDs are hashes of this spelling, so it is fixed: the name and keys of each kind of value in format 1.
_FORMAT_1: dict[type, tuple[str, str]] = {
    model.Base: ("Base", "name image suite signing_keys"),
    model.Overlay: ("Overlay", "suite sources"),
    model.Repository: ("Repository", "address suite key fingerprint"),
    model.Stack: (
        "Stack",
        "name vendor rocm releases preferred base suite snapshot overlay prefix tag repositories tools_base",
    ),
    model.Package: ("Package", "name version cut drop_depends leave_out unpacked_mb"),
    model.Packaging: ("Packaging", "targets needs packages headers opens"),
    changes.Change: ("Change", "patches ref tree convolutions"),
    changes.Tree: ("Tree", "digest"),
    ConvolutionList: ("ConvolutionList", "digest"),
}


def custom_hash(request: Request, parts: Iterable[Part], catalog: Catalog) -> str:
    """Empty if the user's changes and recipes leave this cell as it is shipped."""
    differences: list[object] = [*sorted(request.changes.items())]
    shipped = load_catalog()
    if catalog is not shipped:
        included = [part for part in parts if part.how is not InstallMethod.SKIPPED]
        own, usual = (list(_definition(request, included, each)) for each in (catalog, shipped))
        differences += (mine for mine, theirs in zip(own, usual, strict=True) if mine != theirs)
    return hashlib.sha256(_spelt(differences).encode()).hexdigest()[:CUSTOM_DIGITS] if differences else ""


def _spelt(value: object) -> str:
    """A key that a later release added counts only where it is used."""
    if isinstance(value, list):
        return f"[{', '.join(map(_spelt, value))}]"
    if isinstance(value, tuple):
        return f"({', '.join(map(_spelt, value))}{',' if len(value) == 1 else ''})"
    later = value.model_dump(mode="json", exclude_defaults=True) if isinstance(value, BaseModel) else {}
    if type(value) not in _FORMAT_1:
        return repr(later or value)
    name, keys = _FORMAT_1[type(value)]
    pairs = [f"{key}={_spelt(getattr(value, key))}" for key in keys.split()]
    pairs += (f"{key}={later[key]!r}" for key in sorted(later.keys() - keys.split()))
    return f"{name}({', '.join(pairs)})"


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
        library = catalog.library(part.name, stack, arch)
        yield library and library.model_dump_json(exclude_defaults=True)
        entry = catalog.relabelling(arch)
        yield entry.giver if part.giver and entry and part.name in entry.relabel else None
        if part.recipe:
            rules = rules_for(part.name, arch, stack, request.tensile, catalog, ready_made=part.recipe.ready_made)
            recipe = recipe_of(part.name, rules, arch, stack, None, catalog)
            yield recipe and recipe.digest
