"""The image under test: what it is for, what it holds, and where a suite that fits it can be compiled."""

import re
from dataclasses import dataclass, replace

from gfxforge.base.errors import BadInput, Failed
from gfxforge.binaries.targets import TargetId
from gfxforge.catalog import Catalog
from gfxforge.catalog.issues import KnownIssue
from gfxforge.catalog.model import Component, Stack, Target
from gfxforge.engine import Container, Engine, Image
from gfxforge.image.origin import built_image, cell_of, origin_of
from gfxforge.image.selection import Selected
from gfxforge.plan import Cell
from gfxforge.suite.checks import Check, read_libraries
from gfxforge.suite.wheel import WheelRocm

_SURVEY = """
rocm=${ROCM_PATH:-/opt/rocm}
PATH=$PATH:/sbin:$rocm/bin:$rocm/llvm/bin
for compiler in g++ clang++ amdclang++; do command -v $compiler >/dev/null && echo has compiler; done
ls /usr/include/hip/hip_runtime_api.h "$rocm"/include/hip/hip_runtime_api.h | sed 's/.*/has headers/'
dpkg-query --show --showformat='package ${Package} ${Version} ${db:Status-Status}\\n' 'libamdhip64*'
for program; do command -v "$program" >/dev/null && echo "program $program"; done
ldconfig -p
ls "$rocm/lib" $(echo "${LD_LIBRARY_PATH:-}" | tr : ' ')
true
"""


@dataclass(frozen=True)
class Subject:
    catalog: Catalog
    name: str
    image: Image
    target: Target
    # None for an image that gfxforge did not build.
    cell: Cell | None
    # None for an image of unknown make, which has its own compiler and headers.
    stack: Stack | None
    components: frozenset[str]
    # Built on the cell's image.
    derived: bool = False
    # For a GPU that is not real: the xnack and sramecc modes that were asked for.
    modes: TargetId | None = None
    # For an image whose only ROCm lies inside a wheel.
    wheel: WheelRocm | None = None

    @property
    def sdk_stack(self) -> Stack | None:
        """The stack whose SDK compiles for it. None if it has the compiler and headers, as a vendor's cell does."""
        if self.wheel:
            return self.wheel.sdk_stack
        return None if self.stack and self.stack.holds_compiler else self.stack

    def wheel_for(self, check: Check | None) -> WheelRocm | None:
        """The ROCm that a check or a command runs on, if that is not the image's own."""
        return WheelRocm.of_cell(self.cell) if self.cell and check and "python" in check.flags else self.wheel

    def is_open_to(self, issue: KnownIssue, arch: str) -> bool:
        return self.cell.is_open_to(issue, arch) if self.cell else issue.covers(arch, self.stack)

    def promises(self, need: str) -> bool:
        return need in self.components

    def lacks(self, need: str) -> str | None:
        """Why checks that need this cannot run. Of a need that is not known either way, the attempt will tell."""
        component = self.catalog.components.get(need)
        if self.cell:
            return f"the image has no {component.title}" if component and not self.promises(need) else None
        if read_libraries().get(need) and not self.promises(need):
            return f"the image has no {read_libraries()[need]}.so"
        if component and (program := _telling_program(component)) and not self.promises(need):
            return f"the image has no {program}"
        limits = [limit for limit in (component.limits if component else ()) if limit.targets or limit.except_targets]
        reasons = (limit.reason for limit in limits if limit.covers(self.target.name, self.stack))
        return next((reason.replace("{arch}", self.target.name) for reason in reasons), None)


def subject_of(engine: Engine, catalog: Catalog, selected: Selected) -> Subject:
    if selected.cell:
        subject = cell_subject(catalog, selected.cell, built_image(engine, selected.cell))
    else:
        subject = image_subject(engine, catalog, selected.name, catalog.targets[selected.target.processor])
    return replace(subject, modes=selected.target)


def cell_subject(catalog: Catalog, cell: Cell, image: Image) -> Subject:
    return Subject(catalog, cell.image, image, cell.target, cell, cell.stack, _components(cell))


def image_subject(engine: Engine, catalog: Catalog, name: str, target: Target) -> Subject:
    image = engine.require_image(name)
    origin = origin_of(engine, image)
    if origin and (cell := cell_of(image, catalog)):
        # Under the image's override, the card that it is for shows as the target that it was built for.
        target = cell.target if target.name == cell.runs_on else target
        return Subject(catalog, name, image, target, cell, cell.stack, _components(cell), origin.derived)
    programs = {name: program for name, each in catalog.components.items() if (program := _telling_program(each))}
    try:
        survey = engine.run(
            Container(image.id, ["/bin/sh", "-c", _SURVEY, "sh", *programs.values()], timeout=120)
        ).stdout
    except Failed as error:
        raise BadInput(
            f"{name} has no shell that runs, so its ROCm cannot be found.",
            detail=error.detail,
            next_step=f"`inspect {name}` reads an image without running it.",
        ) from error
    if "libamdhip64.so" not in survey:
        if wheel := WheelRocm.find(engine, image, name, catalog):
            return Subject(catalog, name, image, target, None, None, _libraries_in(" ".join(wheel.files)), wheel=wheel)
        raise BadInput(
            f"{name} has no HIP runtime (libamdhip64.so) on its library path, under ROCM_PATH or in a wheel.",
            next_step="Check the image's name.",
        )
    missing = [
        what
        for sign, what in (("has compiler", "a C++ compiler"), ("has headers", "HIP's headers (hip_runtime_api.h)"))
        if sign not in survey
    ]
    stack = _stack_with_runtime(survey, catalog) if missing else None
    if missing and stack is None:
        raise BadInput(
            f"The suite must be compiled against the ROCm of {name}, which lacks {' and '.join(missing)}.",
            next_step="Test an image built on it that adds g++, hipcc and the libraries' -dev packages.",
        )
    found = {component for component, program in programs.items() if f"program {program}\n" in survey}
    return Subject(catalog, name, image, target, None, stack, _libraries_in(survey) | found)


def _telling_program(component: Component) -> str | None:
    """Shows that somebody's image has a component whose checks need no library."""
    has_no_library = component.checks and component.programs and not read_libraries().get(component.name)
    return component.programs[0] if has_no_library else None


def _libraries_in(listing: str) -> frozenset[str]:
    return frozenset(need for need, stem in read_libraries().items() if stem and f"{stem}.so" in listing)


def _components(cell: Cell) -> frozenset[str]:
    return frozenset(part.name for part in cell.included)


def _stack_with_runtime(survey: str, catalog: Catalog) -> Stack | None:
    """The stack whose HIP runtime is the very package that the image has installed."""
    installed = re.findall(r"^package (\S+) ([\d.]+)\S* installed$", survey, re.MULTILINE)
    for name, packaging in catalog.components["hip"].stacks.items():
        if any((package.name, package.version) in installed for package in packaging.packages):
            return catalog.stacks[name]
    return None
