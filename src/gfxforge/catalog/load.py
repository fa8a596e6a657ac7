"""Reads recipes/, lays a user's recipes over them by name, and checks that every name they use exists."""

from collections.abc import Collection, Iterator, Sequence
from functools import cache
from graphlib import CycleError, TopologicalSorter
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel

from gfxforge.base import paths
from gfxforge.base.errors import BadInput, nearest
from gfxforge.base.yamlfile import Document, Location, read_document
from gfxforge.catalog.catalog import Catalog, recipe_files
from gfxforge.catalog.issues import IssuesFile
from gfxforge.catalog.model import Component, Library, StacksFile, TargetsFile, TensileFile
from gfxforge.catalog.sources import SourceFile, SourceRule
from gfxforge.catalog.targets import targets_of, with_first_releases
from gfxforge.catalog.values import overlaid
from gfxforge.catalog.vendors import vendor_stacks, with_vendor_packages

File = TypeVar("File", bound=BaseModel)
KINDS = ("targets", "stacks", "tensile", "components", "sources", "issues", "chips", "checks", "substitutes")


def load_catalog(overlays: Sequence[str | Path] = ()) -> Catalog:
    if not overlays:
        return _shipped()
    directories = tuple(map(Path, overlays))
    for directory in directories:
        if not any(recipe_files((directory,), kind) for kind in KINDS):
            raise BadInput(
                f"There are no recipes in {directory}.",
                next_step=f"Give a directory with KIND.yaml or KIND/NAME.yaml, where KIND is: {', '.join(KINDS)}.",
            )
    return _load((paths.RECIPES, *directories))


@cache
def _shipped() -> Catalog:
    return _load((paths.RECIPES,))


def _load(directories: tuple[Path, ...]) -> Catalog:
    documents: list[Document] = []
    faults: list[str] = []

    def read(kind: str, model: type[File]) -> list[File]:
        files = []
        for path in recipe_files(directories, kind):
            try:
                document = read_document(path)
                files.append(document.parse(model))
                documents.append(document)
            except BadInput as error:
                faults.append(error.detail or f"{error.message} {error.next_step}")
        return files

    target_files = read("targets", TargetsFile)
    targets = targets_of(target_files)
    families = {family.name for file in target_files for family in file.generic_families}
    # Only the files of targets are read so far. In others, `generic` may be a key of the user's own.
    faults += (fault for each in documents for fault in _unknown_names(each, each.data, (), {"generic": families}))
    compatibility = tuple(entry for file in reversed(target_files) for entry in file.pairs)
    stack_files = read("stacks", StacksFile)
    bases = {base.name: base for file in stack_files for base in file.bases}
    stacks = {stack.name: stack for file in stack_files for stack in file.stacks}
    variants = (variant for file in read("tensile", TensileFile) for variant in file.variants)
    tensile = overlaid(((variant.name, variant) for variant in variants), "drops_assembly")
    kept = ("checks", "made_in_image", "environment", "compiled_on_request")
    components = overlaid(((each.name, each) for each in read("components", Component)), *kept)
    sources: dict[str, tuple[SourceRule, ...]] = {}
    for file in read("sources", SourceFile):
        sources[file.component] = file.after(sources.get(file.component, ()))
    if not faults:
        vendors = [vendor for file in stack_files for vendor in file.vendors]
        stacks = stacks | {stack.name: stack for stack in vendor_stacks(vendors, bases) if stack.name not in stacks}
        names: dict[str, Collection[str]] = {
            **dict.fromkeys(("targets", "except_targets", "compatible_with", "code", "runs_on"), targets),
            **dict.fromkeys(("needs", "opens", "brings", "relabel", "not_relabelled", "component"), components),
            **dict.fromkeys(("base", "tools_base"), bases),
            **dict.fromkeys(("default_tensile", "variants"), tensile),
            **dict.fromkeys(("stacks", "default_stack"), stacks),
            "vendor": {stack.vendor for stack in stacks.values()} | {vendor.name for vendor in vendors},
            "patches": _file_names(directories, "patches"),
            "script": _file_names(directories, "scripts"),
            "project": {path.parent.name for each in directories for path in each.glob("projects/*/CMakeLists.txt")},
        }
        faults += (fault for document in documents for fault in _unknown_names(document, document.data, (), names))
        faults += _unknown_names_in_mends(directories[1:], names)
    if faults:
        raise BadInput("The recipes are not valid.", detail="\n".join(faults), next_step="Correct these lines.")
    components = {name: with_vendor_packages(each, stacks.values()) for name, each in components.items()}
    components["hip"] = with_first_releases(components["hip"], targets.values())
    libraries: dict[str, tuple[Library, ...]] = {}
    for vendor in vendors:
        libraries[vendor.name] = libraries.get(vendor.name, ()) + vendor.libraries
    ordered = _in_dependency_order(components, sources, [rule for rules in libraries.values() for rule in rules])
    return Catalog(directories, targets, bases, stacks, tensile, ordered, sources, libraries, compatibility)


def _file_names(directories: tuple[Path, ...], kind: str) -> set[str]:
    places = (directory / kind for directory in directories)
    return {path.relative_to(place).as_posix() for place in places for path in place.rglob("*") if path.is_file()}


def _unknown_names_in_mends(directories: tuple[Path, ...], names: dict[str, Collection[str]]) -> Iterator[str]:
    """A mend with a misspelt name would apply nowhere, and so never fail."""
    for document in map(read_document, recipe_files(directories, "issues")):
        for number, issue in enumerate(document.parse(IssuesFile).issues):
            if issue.mends:
                yield from _unknown_names(document, document.data["issues"][number], ("issues", number), names)


def _unknown_names(
    document: Document, value: Any, location: Location, names: dict[str, Collection[str]]
) -> Iterator[str]:
    """A key of `names` refers to entries of that kind wherever it stands: by value, in a list or as keys."""
    children = value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()
    for key, child in children:
        place = (*location, key)
        if key in names:
            used = enumerate(child) if isinstance(child, list) else [(0, child)]
            for inner, name in zip(child, child, strict=True) if isinstance(child, dict) else used:
                if isinstance(name, str) and name not in names[key]:
                    guess = nearest(name, names[key])
                    hint = f"; did you mean {guess!r}?" if guess else ""
                    yield f"{document.where(*place, inner)}: {key}: {name!r} is not in the catalog{hint}"
        if isinstance(child, dict | list):
            yield from _unknown_names(document, child, place, names)


def _in_dependency_order(
    components: dict[str, Component], sources: dict[str, tuple[SourceRule, ...]], libraries: list[Library]
) -> dict[str, Component]:
    graph = {
        name: [
            *component.needs,
            *(need for packaging in component.stacks.values() for need in packaging.needs),
            *(need for rule in sources.get(name, ()) for need in rule.needs),
            *(need for rule in libraries if rule.component == name for need in rule.needs),
        ]
        for name, component in components.items()
    }
    try:
        return {name: components[name] for name in TopologicalSorter(graph).static_order()}
    except CycleError as error:
        raise BadInput(
            f"These components need each other: {' -> '.join(error.args[1])}.",
            next_step="Remove one of them from `needs`.",
        ) from None
