"""Adds up the source rules that hold for one component in one cell."""

import hashlib
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from pydantic import ValidationError

from gfxforge.base.errors import BadInput
from gfxforge.catalog import Catalog
from gfxforge.catalog.catalog import patch_file
from gfxforge.catalog.model import Stack
from gfxforge.catalog.sources import Fetch, SourceRule, Steps
from gfxforge.catalog.values import filled
from gfxforge.plan.changes import Change, Patch, Tree

# Places in a build stage, which the scripts in dockerfiles/scripts/ use too.
SOURCE_ROOT = "/gfxforge/source"
PYTHON_ROOT = "/opt/gfxforge/python"
_JOBS = "@JOBS@"
# These describe a build, and change nothing in it.
_ADVICE = {"job_mb", "estimate", "lacks"}


@dataclass(frozen=True)
class Recipe:
    steps: Steps
    # The recipe's own, then the user's.
    patches: tuple[Patch, ...]
    tree: Tree | None
    # Names the recipe apart from the target and the user's changes. Records of builds are kept under it.
    digest: str
    changed: bool
    # The user's ref is not a commit, so it may name another one tomorrow.
    may_move: bool = False
    # It is the sum of the rules that say so.
    ready_made: bool = False
    # The user's ref or tree, which may be any version.
    is_users_source: bool = False

    @property
    def origin(self) -> str:
        if self.steps.wheels and not self.steps.fetch:
            wheels = self.steps.wheels
            return f"{' '.join(wheels.requirements or wheels.from_pypi)} from {wheels.index or 'PyPI'}"
        if self.tree:
            return f"a local tree, {self.tree.digest[:12]}"
        main = next(iter(self.steps.fetch.values()))
        return main.archive.rpartition("/")[2] if main.archive else f"{main.git} at {main.ref}"


def library_directory(stack: Stack) -> str:
    """Under the stack's prefix."""
    return "lib" if stack.repositories else "lib/x86_64-linux-gnu"


def rules_for(
    name: str, arch: str, stack: Stack, tensile: str, catalog: Catalog, *, ready_made: bool = False
) -> list[SourceRule]:
    rules = (rule for rule in catalog.sources.get(name, ()) if rule.ready_made == ready_made)
    return [rule for rule in rules if rule.covers(arch, stack) and (not rule.variants or tensile in rule.variants)]


def recipe_of(
    name: str, rules: list[SourceRule], arch: str, stack: Stack, change: Change | None, catalog: Catalog
) -> Recipe | None:
    """None if no rule says where the component comes from."""
    keys = _sum(rules)
    if not (keys.get("fetch") or keys.get("wheels")):
        return None
    places = {
        "source": SOURCE_ROOT,
        "python": PYTHON_ROOT,
        "jobs": _JOBS,
        "lib": library_directory(stack),
    }
    general = _filled(keys, stack.placeholders | places)
    patches = tuple(_own_patches(general.get("patches", ()), catalog))
    try:
        steps = Steps.model_validate(_filled(general, {"arch": arch}))
    except ValidationError as error:
        faults = (f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}" for fault in error.errors())
        raise BadInput(f"The source rules of {name} do not add up to a recipe.", detail="\n".join(faults)) from None
    _check(name, steps)
    doing = sorted((key, value) for key, value in general.items() if key not in _ADVICE)
    digest = hashlib.sha256(repr((stack.name, doing, patches)).encode()).hexdigest()[:16]
    if change is None:
        return Recipe(steps, patches, None, digest, changed=False, ready_made=rules[0].ready_made)
    if not steps.fetch:
        raise BadInput(f"{name} comes as a ready-made wheel, so it has no source to change.")
    if change.ref:
        steps = _at_ref(name, steps, change.ref)
    if change.tree:
        steps = steps.model_copy(update={"version": ""})
    may_move = bool(change.ref and not re.fullmatch(r"[0-9a-f]{40}", change.ref))
    return Recipe(
        steps,
        patches + change.patches,
        change.tree,
        digest,
        changed=True,
        may_move=may_move,
        is_users_source=bool(change.ref or change.tree),
    )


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
        path = patch_file(catalog.directories, name)
        assert path, "the loader has checked every name"
        yield Patch(path.name, path.read_bytes())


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
    if unknown := re.search(r"(?<!\$)\{[a-z]+\}", steps.model_dump_json()):
        raise BadInput(f"The source recipe of {name} has the unknown placeholder {unknown[0]}.", next_step=where)


def _at_ref(name: str, steps: Steps, ref: str) -> Steps:
    main = steps.fetch[name]
    if not main.git:
        raise BadInput(f"The recipe of {name} names no git repository.", next_step=f"Use --tree {name}=DIRECTORY.")
    moved = Fetch(git=main.git, ref=ref, paths=main.paths, submodules=main.submodules)
    return steps.model_copy(update={"fetch": steps.fetch | {name: moved}, "version": ref})
