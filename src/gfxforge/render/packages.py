"""Sorts a cell's packages into layers: what the whole stack shares, what all targets share, and the target's own."""

from collections.abc import Iterable
from dataclasses import dataclass

from gfxforge.catalog import Catalog
from gfxforge.catalog.model import Package, Packaging, Stack
from gfxforge.plan import Cell, How

# Every image and the compiler need it, and with LLVM it is the largest part, so it has a layer to itself.
CORE = "hip"
NO_ASM = "no-asm"


@dataclass(frozen=True)
class Repack:
    package: Package
    cut_options: tuple[str, ...]

    @property
    def stage(self) -> str:
        return "repack-" + self.package.name.replace("+", "x")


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


def packagings_of(cell: Cell) -> dict[str, Packaging]:
    return {part.name: part.packaging for part in cell.included if part.how is How.PACKAGE and part.packaging}


def repacks_of(cell: Cell) -> list[Repack]:
    repacks = []
    for part in cell.included:
        no_asm = ("--no-asm",) if part.component.tensile and cell.tensile == NO_ASM else ()
        for package in part.packaging.packages if part.how is How.PACKAGE and part.packaging else ():
            if package.repacked:
                repacks.append(Repack(package, ("--arch", cell.arch, *no_asm) if package.cut else ()))
    return repacks


def runtime_layer(cell: Cell, repacks: list[Repack]) -> Layer:
    packagings = packagings_of(cell)
    packages = [package for name, each in packagings.items() if name != CORE for package in each.packages]
    if any(part.component.adds_headers for part in cell.included):
        packages += headers_of(packagings.values())
    return Layer(
        plain=unique(package for package in packages if not package.repacked),
        empty=tuple(repack.package for repack in repacks if repack.package.cut),
        stages=tuple(repack.stage for repack in repacks if not repack.package.cut),
    )
