"""A ROCm that lies inside a Python wheel, where the dynamic loader does not look."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import Self

from gfxforge.base.errors import BadInput
from gfxforge.catalog import Catalog
from gfxforge.catalog.model import Stack
from gfxforge.engine import Container, Engine, Image
from gfxforge.plan import Cell
from gfxforge.plan.recipe import PYTHON_ROOT

_RUNTIME = "libamdhip64.so"
# A wheel's file may lack the version in its name, but its SONAME has it.
_SURVEY = rf"""
find / -xdev -path '*-packages/*' -type f \( -name 'libroc*.so*' -o -name 'libhip*.so*' -o -name 'libMIOpen.so*' \)
find / -xdev -path '*-packages/*' -type f -name '{_RUNTIME}*' -exec grep -aoHm1 '{_RUNTIME}\.[0-9][0-9]*' {{}} +
true
"""


@dataclass(frozen=True)
class WheelRocm:
    runtime: str
    directories: tuple[str, ...]
    # For an image with no other ROCm: the files of its libraries, and the stack whose headers fit them.
    files: tuple[str, ...] = ()
    sdk_stack: Stack | None = None

    @classmethod
    def of_cell(cls, cell: Cell) -> Self | None:
        for part in cell.from_recipes:
            if own := part.recipe.steps.own_rocm:
                return cls(f"{PYTHON_ROOT}/{own.directory}/{_RUNTIME}", (f"{PYTHON_ROOT}/{own.directory}",))
        return None

    @classmethod
    def find(cls, engine: Engine, image: Image, name: str, catalog: Catalog) -> Self | None:
        lines = engine.run(Container(image.id, ["/bin/sh", "-c", _SURVEY], timeout=600)).stdout.splitlines()
        found = (re.fullmatch(rf"(.+):{_RUNTIME}\.(\d+)", line) for line in sorted(lines, reverse=True))
        runtimes = {str(PurePosixPath(each[1]).parent): each for each in found if each}
        if not runtimes:
            return None
        if len(runtimes) > 1:
            raise BadInput(
                f"{name} has a HIP runtime in each of {' and '.join(sorted(runtimes))}.",
                next_step="Test an image built on it that keeps one.",
            )
        ((home, runtime),) = runtimes.items()
        if re.search(r"[\s:]", runtime[1]):
            raise BadInput(
                f"The dynamic loader cannot preload {runtime[1]!r}.",
                next_step="Install the wheel under a path with no space or colon.",
            )
        site = home.partition("-packages/")[0]
        files = tuple(line for line in lines if line.startswith(site) and ":" not in line)
        directories = dict.fromkeys([home, *sorted(str(PurePosixPath(file).parent) for file in files)])
        return cls(runtime[1], tuple(directories), files, _stack_with_headers(runtime[2], name, catalog))

    def added_to(self, variables: Mapping[str, str], image: Image) -> dict[str, str]:
        """Once it is loaded, whatever asks for the runtime by its SONAME gets this one."""
        theirs = {**image.environment, **variables}.get("LD_PRELOAD", "")
        preload = f"{theirs} {self.runtime}".strip()
        return {**variables, "LD_PRELOAD": preload, "GFXFORGE_WHEEL_LIBRARIES": ":".join(self.directories)}


def _stack_with_headers(major: str, name: str, catalog: Catalog) -> Stack:
    for stack, packaging in catalog.components["hip"].stacks.items():
        if any(package.name == f"libamdhip64-{major}" for package in packaging.packages):
            return catalog.stacks[stack]
    raise BadInput(
        f"The wheel in {name} has HIP {major}, and gfxforge has no headers of that to compile the suite against.",
        next_step=f"`inspect {name}` reads it without running it.",
    )
