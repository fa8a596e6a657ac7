"""Sorts a cell's packages into layers: what the whole stack shares, what all targets share, and the target's own."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from gfxforge.catalog import Catalog
from gfxforge.catalog.model import Package, Packaging, Stack
from gfxforge.image.render.mends import Mends
from gfxforge.plan import Cell, Part
from gfxforge.plan.parts import Packaged

# Every image and the compiler need it, and with LLVM it is the largest part, so it has a layer to itself.
CORE = "hip"


@dataclass(frozen=True)
class Repack:
    package: Package
    cut_options: tuple[str, ...]
    mends: Mends

    @property
    def stage(self) -> str:
        return "repack-" + self.package.name.replace("+", "x")

    @property
    def is_shared(self) -> bool:
        """Whether it is the same for every target."""
        return not (self.package.cut or self.mends)


@dataclass(frozen=True)
class Layer:
    plain: tuple[Package, ...]
    # Their places are held by empty packages.
    empty: tuple[Package, ...] = ()
    # Stages whose packages are installed here.
    stages: tuple[str, ...] = ()


def core_packages(stack: Stack, catalog: Catalog) -> tuple[Package, ...]:
    return catalog.components[CORE].stacks[stack.name].packages


def headers_of(packagings: Iterable[Packaging]) -> list[Package]:
    return [Package(name=name) for packaging in packagings for name in packaging.headers]


def unique(packages: Iterable[Package]) -> tuple[Package, ...]:
    by_name: dict[str, Package] = {}
    for package in packages:
        by_name.setdefault(package.name, package)
    return tuple(by_name.values())


def wanted(package: Package) -> str:
    return f"{package.name}={package.version}" if package.version else package.name


def packagings_of(cell: Cell) -> dict[str, Packaging]:
    return {part.name: part.packaging for part in cell.included if part.packaging}


def installed_from_archive(part: Part, cell: Cell) -> list[Package]:
    """A part may list the package of another that it links."""
    replaced = {other.replaced.name for other in cell.from_recipes if other.replaced}
    return [package for package in (part.packaging.packages if part.packaging else ()) if package.name not in replaced]


def repacks_for(part: Part, cell: Cell, catalog: Catalog) -> Iterator[Repack]:
    cut = ["--arch", cell.arch]
    if part.giver:
        cut += ("--giver", part.giver)
    if part.component.tensile and catalog.tensile[cell.tensile].drops_assembly:
        cut.append("--no-asm")
    for package in installed_from_archive(part, cell):
        is_own = isinstance(part, Packaged) and package == part.packaging.library
        mends = Mends.of(package.name, part, cell, catalog) if is_own else Mends.of_linked(package, cell, catalog)
        if package.repacked or mends:
            yield Repack(package, tuple(cut) if package.cut else (), mends)


def repacks_of(cell: Cell, catalog: Catalog) -> list[Repack]:
    by_stage: dict[str, Repack] = {}
    for repack in (repack for part in cell.included for repack in repacks_for(part, cell, catalog)):
        # Another part may list the package too, and knows nothing of its mends.
        if repack.mends or repack.stage not in by_stage:
            by_stage[repack.stage] = repack
    return list(by_stage.values())


def runtime_layer(cell: Cell, repacks: list[Repack]) -> Layer:
    parts = (part for part in cell.included if part.name != CORE)
    packages = [package for part in parts for package in installed_from_archive(part, cell)]
    # The suite is compiled in an image that holds the compiler.
    if cell.stack.holds_compiler or any(part.component.adds_headers for part in cell.included):
        packages += headers_of(packagings_of(cell).values())
    late = {repack.package for repack in repacks if not repack.is_shared}
    # The runtime's own packages are there already, and set-up scripts need them.
    core = packagings_of(cell)[CORE].packages if cell.has(CORE) else ()
    # In the order of the parts, so that this layer is the same whether a library is cut or compiled.
    placeholders = (
        package
        for part in cell.included
        for package in (part.packaging.packages if part.packaging else ())
        if package in late or (package == part.replaced and package not in core)
    )
    return Layer(
        plain=unique(package for package in packages if not package.repacked and package not in late),
        empty=unique(placeholders),
        stages=tuple(repack.stage for repack in repacks if repack.is_shared),
    )
