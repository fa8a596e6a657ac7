"""The stages of the components that recipes make: which there are, and what each is built against."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from gfxforge.catalog import Catalog
from gfxforge.catalog.model import Package
from gfxforge.image.render.clang import clang_configurations
from gfxforge.image.render.compile_build import CompileBuild
from gfxforge.image.render.mends import Mends
from gfxforge.image.render.packages import CORE, Layer, Repack, headers_of, repacks_of, unique
from gfxforge.image.render.recipe_build import RecipeBuild
from gfxforge.plan import Cell, Part
from gfxforge.plan.parts import Compiled, FromRecipe

_FETCHER = ("ca-certificates", "git", "patch", "xz-utils")
_BESIDE_THE_COMPILER = ("patch", "python3", "time")


@dataclass(frozen=True)
class Supply:
    """What a build knows of a cell's compiled parts, each by its component's name."""

    # Where the package of one lies that the Dockerfile need not compile.
    packages: Mapping[str, Path] = field(default_factory=dict)
    # What else its key must hold: the commit that a branch stands at, or the hash of a lock.
    pins: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Sources:
    builds: tuple[RecipeBuild, ...]
    fetcher: tuple[Package, ...]
    compiler: tuple[Package, ...]
    # Packages that serve only to link against.
    repacks: tuple[Repack, ...]

    @property
    def compiles(self) -> list[CompileBuild]:
        return [build for build in self.builds if isinstance(build, CompileBuild)]


def sources_of(cell: Cell, catalog: Catalog, supply: Supply | None = None) -> Sources:
    stack, supply = cell.stack.name, supply or Supply()
    toolchains = (
        each.stacks[stack] for each in catalog.components.values() if each.adds_headers and stack in each.stacks
    )
    packages = [package for each in toolchains for package in each.packages]
    runtime = catalog.components[CORE].stacks[stack]
    compiler = unique([*packages, *headers_of([runtime]), *_named(_BESIDE_THE_COMPILER)])
    builds: dict[str, RecipeBuild] = {}
    for part in cell.from_recipes:
        packaged, libraries, built = _built_against(part, cell, catalog)
        shared = cell, part, packaged, tuple(builds[name] for name in built), Mends.of(part.name, part, cell, catalog)
        if not isinstance(part, Compiled):
            builds[part.name] = RecipeBuild(*shared)
            continue
        builds[part.name] = CompileBuild(
            *shared,
            base_image=catalog.bases[cell.stack.base].image,
            toolchain=(*runtime.packages, *compiler),
            libraries=libraries,
            clang=() if part.recipe.steps.any_target else tuple(clang_configurations(cell.stack, catalog, cell.arch)),
            pin=supply.pins.get(part.name, ""),
            supplied=supply.packages.get(part.name),
        )
    at_work = [build for name, build in builds.items() if name not in supply.packages]
    used = {stage for build in at_work for stage in build.packaged.stages}
    repacks = (repack for part in cell.from_recipes if (repack := _for_linking(part)) and repack.stage in used)
    tools = (_named(_FETCHER), compiler) if at_work else ((), ())
    return Sources(tuple(builds.values()), *tools, tuple(repacks))


def _built_against(part: FromRecipe, cell: Cell, catalog: Catalog) -> tuple[Layer, tuple[Package, ...], list[str]]:
    """The stack's package of a library has the same interface as ours, and linking against it waits for no compile."""
    steps = part.recipe.steps
    # pip needs these packages, so a recipe with wheels fetches all its sources among them.
    fetcher = _FETCHER if steps.wheels and steps.fetch else ()
    packages = list(_named(steps.build_packages + steps.run_packages + fetcher))
    repacked = {repack.package: repack.stage for repack in repacks_of(cell, catalog)}
    libraries: list[Package] = []
    built = []
    for need in _needs_of(part, cell):
        if isinstance(need, FromRecipe) and (need.recipe.changed or not need.replaced):
            built.append(need.name)
        elif need.packaging:
            if repack := _for_linking(need):
                repacked[repack.package] = repack.stage
            packages += (package for package in need.packaging.packages if package not in repacked)
            packages += headers_of([need.packaging])
            libraries += (package for package in need.packaging.packages if package in repacked)
    linked = unique(libraries)
    return Layer(unique(packages), stages=tuple(repacked[each] for each in linked)), linked, built


def _needs_of(part: Part, cell: Cell) -> list[Part]:
    """All that it needs, directly or not, but for what every compile has and for Python's packages."""
    names = set(part.needs)
    for other in reversed(cell.included):
        if other.name in names:
            names.update(other.needs)
    needs = (other for other in cell.included if other.name in names - {CORE} and not other.component.adds_headers)
    return [need for need in needs if not (isinstance(need, FromRecipe) and need.recipe.steps.python_module)]


def _for_linking(part: Part) -> Repack | None:
    """The package that a compiled part replaces, made small. Which target is left in it does not matter."""
    if not (part.replaced and part.replaced.repacked and part.packaging):
        return None
    targets = part.packaging.targets
    cut = ("--arch", targets[0]) if part.replaced.cut and targets else ()
    return Repack(part.replaced, cut, Mends(part.replaced.name))


def _named(names: tuple[str, ...]) -> tuple[Package, ...]:
    return tuple(Package(name=name) for name in names)
