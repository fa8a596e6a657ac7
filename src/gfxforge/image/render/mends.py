"""What a stage that packs a part is told of its mends."""

import json
from dataclasses import dataclass

from gfxforge.catalog import Catalog
from gfxforge.catalog.mends import Mend
from gfxforge.catalog.model import Package
from gfxforge.plan import Cell, Part
from gfxforge.plan.mends import mends_of


@dataclass(frozen=True)
class Mends:
    package: str
    # Each with its issue's ID.
    entries: tuple[tuple[str, Mend], ...] = ()

    @staticmethod
    def of(package: str, part: Part, cell: Cell, catalog: Catalog) -> "Mends":
        return Mends(package, tuple(mends_of(part, cell.arch, cell.stack, cell.tensile, catalog)))

    @staticmethod
    def of_linked(package: Package, cell: Cell, catalog: Catalog) -> "Mends":
        """For a library that comes with its kernels only because another calls it, as AMD's rocBLAS does hipBLASLt."""
        entries: list[tuple[str, Mend]] = []
        for issue in catalog.issues.values():
            if issue.component and not cell.has(issue.component) and package.cut:
                library = catalog.library(issue.component, cell.stack, cell.arch)
                if library and library.packages[0].name == package.name:
                    entries += ((issue.id, mend) for mend in issue.mends_for(cell.arch, cell.stack, cell.tensile))
        return Mends(package.name, tuple(entries))

    def __bool__(self) -> bool:
        return bool(self.entries)

    @property
    def base(self) -> str:
        """The stage to start from. LLVM's disassembler comes with the HIP runtime."""
        return "core" if any(mend.needs_llvm for _, mend in self.entries) else "system"

    @property
    def path(self) -> str:
        return f"mends/{self.package}.json"

    @property
    def files(self) -> dict[str, bytes]:
        mends = [{"issue": issue, **mend.for_build()} for issue, mend in self.entries]
        text = json.dumps({"package": self.package, "mends": mends}, indent=1) + "\n"
        return {self.path: text.encode()} if mends else {}
