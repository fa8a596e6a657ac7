"""What the stages that fetch, patch, compile and pack a component are given."""

from collections.abc import Iterator
from dataclasses import dataclass

from gfxforge.catalog import Catalog
from gfxforge.catalog.model import Package
from gfxforge.catalog.sources import Steps
from gfxforge.image.render.mends import Mends
from gfxforge.image.render.packages import CORE, Layer, Repack, headers_of, repacks_of, unique, wanted
from gfxforge.plan import Cell, Part
from gfxforge.plan.recipe import PYTHON_ROOT, SOURCE_ROOT, Recipe, library_directory

_FETCHER = ("ca-certificates", "git", "patch", "xz-utils")
_BESIDE_THE_COMPILER = ("python3", "time")


@dataclass(frozen=True)
class SourceBuild:
    cell: Cell
    part: Part
    recipe: Recipe
    # What it is compiled against: the stack's packages, and the stages of what had to be built first.
    packaged: Layer
    built_stages: tuple[str, ...]
    mends: Mends

    @property
    def name(self) -> str:
        return self.part.name

    @property
    def steps(self) -> Steps:
        return self.recipe.steps

    @property
    def stage(self) -> str:
        return stage_of(self.part)

    @property
    def top(self) -> str:
        return f"{SOURCE_ROOT}/{self.name}"

    @property
    def project(self) -> str:
        return f"{self.top}/{self.steps.directory}" if self.steps.directory else self.top

    @property
    def fetches(self) -> Iterator[tuple[str, ...]]:
        """The arguments of fetch.sh, for each directory."""
        for place, fetch in self.steps.fetch.items():
            if self.recipe.tree and place == self.name:
                continue
            if fetch.archive:
                yield place, "archive", fetch.archive, str(fetch.sha256)
            else:
                ref = fetch.ref or f"@{fetch.ref_in}"
                yield place, "git", str(fetch.git), ref, " ".join(fetch.paths), " ".join(fetch.submodules)

    @property
    def downloading(self) -> tuple[str, ...]:
        """The arguments of wheels.sh."""
        wheels = self.steps.wheels
        return (" ".join(wheels.from_pypi), wheels.index or "", *wheels.requirements) if wheels else ()

    @property
    def environment(self) -> dict[str, str]:
        stack = self.cell.stack
        places = {"CMAKE_PREFIX_PATH": stack.prefix} if stack.repositories else {}
        return {"CXX": "hipcc", **places, **self.steps.environment} if self.steps.cmake else self.steps.environment

    @property
    def options(self) -> dict[str, str]:
        stack = self.cell.stack
        places = {"CMAKE_INSTALL_PREFIX": stack.prefix, "CMAKE_INSTALL_LIBDIR": library_directory(stack)}
        return places | self.steps.options

    @property
    def collecting(self) -> tuple[str, ...]:
        """The arguments of collect.sh."""
        copies = (path for pair in self.steps.copy_.items() for path in pair)
        return self.name, PYTHON_ROOT, self.steps.python_module or "", self.steps.version, *copies

    @property
    def packing(self) -> tuple[str, ...]:
        """The arguments of package.sh."""
        replaced, packaging = self.part.replaced, self.part.packaging
        return (
            self.name,
            wanted(replaced) if replaced else "",
            ",".join(replaced.drop_depends) if replaced else "",
            ", ".join(packaging.headers) if packaging else "",
            " ".join(self.steps.run_packages),
        )

    @property
    def checks(self) -> list[str]:
        """The options of output.py."""
        steps, giver = self.steps, self.part.giver
        lists = {"keep": steps.keep, "leave-out": steps.leave_out, "expect": steps.expects}
        lists |= {"device-code": steps.device_code, "giver": (giver,) if giver else ()}
        patterns = (f"--{flag}={pattern}" for flag, each in lists.items() for pattern in each)
        return [f"--arch={self.cell.arch}", *(["--cut"] if steps.cut or steps.wheels else []), *patterns]

    @property
    def files(self) -> dict[str, bytes]:
        patches = enumerate(self.recipe.patches, 1)
        files = {f"patches/{self.name}/{number:03}-{patch.name}": patch.content for number, patch in patches}
        if self.recipe.tree:
            files[f"trees/{self.name}.fact"] = f"{self.name} tree local {self.recipe.tree.digest}\n".encode()
        return files | self.mends.files


@dataclass(frozen=True)
class Sources:
    builds: tuple[SourceBuild, ...]
    fetcher: tuple[Package, ...]
    compiler: tuple[Package, ...]
    # Packages that serve only to link against.
    repacks: tuple[Repack, ...]


def sources_of(cell: Cell, catalog: Catalog) -> Sources:
    stack = cell.stack.name
    toolchains = (
        each.stacks[stack] for each in catalog.components.values() if each.adds_headers and stack in each.stacks
    )
    compiler = [package for each in toolchains for package in each.packages]
    compiler += (*headers_of([catalog.components[CORE].stacks[stack]]), *_named(_BESIDE_THE_COMPILER))
    builds = tuple(_build_of(part, part.recipe, cell, catalog) for part in cell.parts if part.recipe)
    used = {stage for build in builds for stage in build.packaged.stages}
    repacks = (repack for part in cell.compiled if (repack := _for_linking(part)) and repack.stage in used)
    return Sources(builds, _named(_FETCHER), unique(compiler), tuple(repacks))


def _build_of(part: Part, recipe: Recipe, cell: Cell, catalog: Catalog) -> SourceBuild:
    """The stack's package of a library has the same interface as ours, and linking against it waits for no compile."""
    packages = list(_named(recipe.steps.build_packages + recipe.steps.run_packages))
    repacked = {repack.package: repack.stage for repack in repacks_of(cell, catalog)}
    stages: list[str] = []
    built = []
    for need in _needs_of(part, cell):
        if need.recipe and (need.recipe.changed or not need.replaced):
            built.append(stage_of(need))
        elif need.packaging:
            if repack := _for_linking(need):
                repacked[repack.package] = repack.stage
            packages += (package for package in need.packaging.packages if package not in repacked)
            packages += headers_of([need.packaging])
            stages += (repacked[package] for package in need.packaging.packages if package in repacked)
    packaged = Layer(unique(packages), stages=tuple(dict.fromkeys(stages)))
    return SourceBuild(cell, part, recipe, packaged, tuple(built), Mends.of(part.name, part, cell, catalog))


def _needs_of(part: Part, cell: Cell) -> list[Part]:
    """All that it needs, directly or not, but for what every compile has and for Python's packages."""
    names = set(part.needs)
    for other in reversed(cell.included):
        if other.name in names:
            names.update(other.needs)
    needs = (other for other in cell.included if other.name in names - {CORE} and not other.component.adds_headers)
    return [need for need in needs if not (need.recipe and need.recipe.steps.python_module)]


def _for_linking(part: Part) -> Repack | None:
    """The package that a compiled part replaces, made small. Which target is left in it does not matter."""
    if not (part.replaced and part.replaced.repacked and part.packaging):
        return None
    targets = part.packaging.targets
    cut = ("--arch", targets[0]) if part.replaced.cut and targets else ()
    return Repack(part.replaced, cut, Mends(part.replaced.name))


def stage_of(part: Part) -> str:
    return f"built-{part.name}"


def _named(names: tuple[str, ...]) -> tuple[Package, ...]:
    return tuple(Package(name=name) for name in names)
