"""Adds up the source rules that hold for one component in one cell."""

import hashlib
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from pydantic import ValidationError

from gfxforge.base.digests import digest_of
from gfxforge.base.errors import BadInput
from gfxforge.base.files import files_under
from gfxforge.catalog import Catalog, load_catalog
from gfxforge.catalog.catalog import recipe_path
from gfxforge.catalog.model import Stack
from gfxforge.catalog.sources import Fetch, SourceRule, Steps
from gfxforge.catalog.values import filled
from gfxforge.plan.changes import Change, Patch, Tree
from gfxforge.plan.request import Request

# Places in a build stage, which the scripts in dockerfiles/scripts/ use too.
SOURCE_ROOT = "/gfxforge/source"
PYTHON_ROOT = "/opt/gfxforge/python"
_JOBS = "@JOBS@"
_COMMIT = r"[0-9a-f]{40}"
# These describe a build, and change nothing in it.
_ADVICE = {"job_mb", "estimate", "lacks"}


@dataclass(frozen=True)
class Recipe:
    steps: Steps
    # The recipe's own, then the user's.
    patches: tuple[Patch, ...]
    # Names the recipe apart from the target and the user's changes. Records of builds are kept under it.
    digest: str
    # The user's, by the directory of the source that each takes the place of.
    trees: Mapping[str, Tree] = field(default_factory=dict)
    changed: bool = False
    # The directories whose ref the user has given, by a flag or in a rule.
    own_refs: frozenset[str] = frozenset()
    # With the user's ref or tree, which may be any version.
    is_users_source: bool = False
    # The files of the recipe's own CMake project.
    project: Mapping[str, bytes] = field(default_factory=dict)

    @property
    def project_sums(self) -> list[tuple[str, str]]:
        return _sums(self.project)

    @property
    def moving(self) -> list[str]:
        """The directories with a ref of the user's that is not a commit, and so may name another one tomorrow."""
        fetches = ((place, self.steps.fetch[place]) for place in sorted(self.own_refs - self.trees.keys()))
        return [place for place, fetch in fetches if not (fetch.archive or re.fullmatch(_COMMIT, fetch.ref or ""))]

    @property
    def origin(self) -> str:
        if self.steps.wheels and not self.steps.fetch and not self.trees:
            wheels = self.steps.wheels
            return f"{' '.join(wheels.requirements or wheels.from_pypi)} from {wheels.index or 'PyPI'}"
        place = next(iter(self.steps.fetch or self.trees), "")
        theirs = self.own_refs | self.trees.keys()
        bundles = (f" and {name} from {self._origin_of(at)}" for name, at in self.steps.bundles.items() if at in theirs)
        return self._origin_of(place) + "".join(bundles)

    def _origin_of(self, place: str) -> str:
        if place in self.trees:
            return f"a local tree, {self.trees[place].digest[:12]}"
        if not (fetch := self.steps.fetch.get(place)):
            return "a local tree"
        return fetch.archive.rpartition("/")[2] if fetch.archive else f"{fetch.git} at {fetch.ref}"


def rules_for(
    name: str, arch: str, stack: Stack, tensile: str, catalog: Catalog, *, ready_made: bool = False
) -> list[SourceRule]:
    """Those of the compile, or those of the wheel."""
    of_the_way = (rule for rule in catalog.sources.get(name, ()) if rule.ready_made == ready_made)
    rules = [rule for rule in of_the_way if rule.applies(arch, stack, tensile)]
    staying = [rule for rule in rules if not rule.gives_way]
    return staying if any(rule.fetch or rule.options for rule in staying) else rules


def has_own_rules(name: str, request: Request, catalog: Catalog) -> bool:
    """Whether the user's recipes say anything of the component's compile in this cell."""
    scope = name, request.target.name, request.stack, request.tensile
    return catalog is not load_catalog() and rules_for(*scope, catalog) != rules_for(*scope, load_catalog())


def recipe_of(
    name: str,
    rules: list[SourceRule],
    arch: str,
    stack: Stack,
    change: Change | None,
    catalog: Catalog,
    *,
    tree_unknown: bool = False,
) -> Recipe | None:
    """None if nothing says where the component comes from. With `tree_unknown`, the user may have given that."""
    keys = _sum(rules)
    has_tree = tree_unknown or (change and change.tree)
    if not (keys.get("fetch") or keys.get("wheels") or (rules and has_tree)):
        return None
    places = {"source": SOURCE_ROOT, "python": PYTHON_ROOT, "jobs": _JOBS, "lib": stack.library_directory}
    general = _filled(keys, stack.placeholders | places)
    patches = tuple(_own_patches(general.get("patches", ()), catalog))
    try:
        steps = Steps.model_validate(_filled(general, {"arch": arch}))
    except ValidationError as error:
        faults = (f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}" for fault in error.errors())
        raise BadInput(f"The source rules of {name} do not add up to a recipe.", detail="\n".join(faults)) from None
    _check(name, steps)
    doing = {key: value for key, value in general.items() if key not in _ADVICE}
    project = _own_project(steps.project, catalog)
    digest = digest_of([stack.name, doing, [*(patch.digest for patch in patches), *_sums(project)]])[:16]
    recipe = Recipe(steps, patches, digest, own_refs=_own_refs(name, rules), project=project)
    if change is None:
        return recipe
    recipe = _changed(recipe, name, name, change)
    for bundle, its_change in change.bundled.items():
        if bundle not in steps.bundles:
            raise BadInput(
                f"{name} is compiled without {bundle} here, so a change to that would change nothing.",
                next_step="Choose a variant that has it, such as --tensile full.",
            )
        recipe = _changed(recipe, bundle, steps.bundles[bundle], its_change)
    return recipe


def _changed(recipe: Recipe, name: str, place: str, change: Change) -> Recipe:
    """`name` is what the user calls the directory `place` of the source."""
    steps, is_bundled = recipe.steps, name in recipe.steps.bundles
    patches = (replace(patch, place=place if is_bundled else "") for patch in change.patches)
    recipe = replace(recipe, patches=(*recipe.patches, *patches), changed=True)
    if not (change.ref or change.tree):
        return recipe
    if is_bundled and place not in steps.fetch:
        raise BadInput(
            f"Here {name} is part of the source of {place.partition('/')[0]}, and is not fetched by itself.",
            next_step=f"Use --patch {name}=FILE, or give that whole source.",
        )
    if not is_bundled:
        steps = steps.model_copy(update={"version": change.ref or ""})
    if change.tree:
        return replace(recipe, steps=steps, trees={**recipe.trees, place: change.tree}, is_users_source=True)
    fetch = steps.fetch.get(place)
    if not (fetch and fetch.git):
        raise BadInput(f"The recipe of {name} names no git repository.", next_step=f"Use --tree {name}=DIRECTORY.")
    moved = Fetch(git=fetch.git, ref=change.ref, paths=fetch.paths, submodules=fetch.submodules)
    steps = steps.model_copy(update={"fetch": steps.fetch | {place: moved}})
    return replace(recipe, steps=steps, own_refs=recipe.own_refs | {place}, is_users_source=True)


def _own_refs(name: str, rules: list[SourceRule]) -> frozenset[str]:
    """The shipped refs are tags of releases, also in a user's copy of a rule. Any other may be a branch."""
    shipped = {fetch.ref for rule in load_catalog().sources.get(name, ()) for fetch in rule.fetch.values()}
    refs = {place: fetch.ref for rule in rules for place, fetch in rule.fetch.items() if fetch.ref}
    return frozenset(place for place, ref in refs.items() if ref not in shipped)


def _sum(rules: list[SourceRule]) -> dict[str, Any]:
    """Mappings merge, lists grow, and any other value replaces the one before."""
    total: dict[str, Any] = {}
    for rule in rules:
        for key, value in rule.model_dump(include=set(Steps.model_fields), exclude_unset=True, by_alias=True).items():
            if key == "fetch":
                before = total.get(key, {})
                total[key] = before | {place: _moved(before.get(place, {}), each) for place, each in value.items()}
            elif isinstance(value, dict):
                total[key] = total.get(key, {}) | value
            elif isinstance(value, tuple):
                total[key] = tuple(dict.fromkeys(total.get(key, ()) + value))
            else:
                total[key] = value
        for option in rule.without_options:
            total.get("options", {}).pop(option, None)
    return total


def _moved(before: dict[str, Any], after: dict[str, Any]) -> dict[str, Any]:
    """A ref means the repository, whatever an earlier rule said."""
    superseded = {"archive", "sha256", "ref_in"} if "ref" in after else set()
    return {key: value for key, value in before.items() if key not in superseded} | after


def _filled(value: Any, words: Mapping[str, str]) -> Any:
    if isinstance(value, dict):
        return {key: _filled(each, words) for key, each in value.items()}
    if isinstance(value, tuple):
        return tuple(_filled(each, words) for each in value)
    return filled(value, words) if isinstance(value, str) else value


def _own_patches(names: tuple[str, ...], catalog: Catalog) -> Iterator[Patch]:
    for name in names:
        path = recipe_path(catalog.directories, "patches", name)
        yield Patch(path.name, path.read_bytes())


def _own_project(name: str | None, catalog: Catalog) -> dict[str, bytes]:
    return files_under(recipe_path(catalog.directories, "projects", name)) if name else {}


def _sums(files: Mapping[str, bytes]) -> list[tuple[str, str]]:
    return [(name, hashlib.sha256(content).hexdigest()) for name, content in files.items()]


def _check(name: str, steps: Steps) -> None:
    where = f"Correct sources/{name}.yaml in your recipes."
    if steps.fetch and next(iter(steps.fetch)) != name:
        raise BadInput(f"The first directory that {name} fetches must be called {name}.", next_step=where)
    for place, fetch in steps.fetch.items():
        if not (fetch.archive or (fetch.git and (fetch.ref or fetch.ref_in))):
            raise BadInput(
                f"{name} fetches {place} from nowhere: it needs `archive`, or `git` and `ref`.", next_step=where
            )
    if unfetched := steps.install_first.keys() - steps.fetch.keys():
        raise BadInput(f"{name} installs {min(unfetched)} first, but does not fetch it.", next_step=where)
    if steps.any_target and steps.device_code:
        raise BadInput(f"{name} has `device_code`, so it cannot serve `any_target`.", next_step=where)
    if unknown := re.search(r"(?<!\$)\{[a-z]+\}", steps.model_dump_json()):
        raise BadInput(f"The source recipe of {name} has the unknown placeholder {unknown[0]}.", next_step=where)
