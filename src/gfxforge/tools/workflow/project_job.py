"""Takes another project up the ladder: builds it, inspects what that made, and runs its tests."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from gfxforge.base import paths
from gfxforge.base.errors import Failed, GfxforgeError
from gfxforge.base.files import write_atomically
from gfxforge.base.ladder import RUNGS, Status, Task
from gfxforge.engine import Engine
from gfxforge.evidence.findings import Finding
from gfxforge.evidence.report import Run
from gfxforge.image.build.builder import Builder
from gfxforge.image.build.progress import Progress
from gfxforge.image.build.sdk import build_sdk
from gfxforge.inspect import Inspection, inspect_path
from gfxforge.plan import Cell, Selection
from gfxforge.suite.options import SuiteOptions
from gfxforge.suite.suppressions import Suppression
from gfxforge.tools.workflow.project import Workspace, runs_without_card
from gfxforge.tools.workflow.steps import JunitSteps
from gfxforge.tools.workflow.toolchain import PYTHON_PACKAGES, provide_image, toolchain_cell

Show = Callable[[Inspection | Run], None]


@dataclass
class ProjectReport:
    cell: Cell
    # Of the project, not of the image.
    status: Status = Status.FAILED
    pulled: bool | None = None
    # Only the last may have failed.
    results: dict[Task, Inspection | Run] = field(default_factory=dict)
    error: GfxforgeError | None = None

    @property
    def runs(self) -> list[Run]:
        return [result for result in self.results.values() if isinstance(result, Run)]

    @property
    def suppressed(self) -> list[Finding]:
        return [finding for run in self.runs for finding in run.suppressed]

    def to_json(self) -> dict[str, Any]:
        document: dict[str, Any] = {"status": self.status, "arch": self.cell.arch, "image": self.cell.image}
        if self.pulled is not None:
            document["pulled"] = self.pulled
        document["findings"] = [finding.model_dump(mode="json") for run in self.runs for finding in run.findings]
        document["suppressed"] = [finding.model_dump(mode="json") for finding in self.suppressed]
        return document | {RUNGS[task].noun: result.to_json() for task, result in self.results.items()}


@dataclass(frozen=True)
class ProjectJob:
    source: Path
    build: str
    # What the build makes.
    built: Path
    test: str
    rehearse: str
    packages: Sequence[str]
    python: bool
    pytorch: str
    pytorch_index: str
    on_card: bool
    emulate: bool
    must_launch: bool
    suppressions: Sequence[Suppression]
    # Where to look for the toolchain image.
    repository: str | None
    mirror: str | None
    junit: Path | None

    def run(
        self,
        selection: Selection,
        progress: Progress,
        say: Callable[[str], None],
        on_output: Callable[[bytes], None],
        show: Show,
    ) -> ProjectReport:
        packages = [*self.packages, *(PYTHON_PACKAGES if self.python else ())]
        with TemporaryDirectory(dir=paths.cache_dir(), prefix="project-", ignore_cleanup_errors=True) as name:
            scratch = Path(name)
            catalog, cell = toolchain_cell(selection, packages, scratch / "recipes")
            report, steps = ProjectReport(cell), JunitSteps(cell.id)
            try:
                with steps.step("toolchain image"):
                    builder = Builder(Engine.connect(), catalog, progress, self.mirror)
                    report.pulled = provide_image(builder, cell, self.repository, scratch)
                    (scratch / "home").mkdir()
                    space = Workspace(builder.engine, catalog, cell, self.source, scratch / "home", on_output)
                    access = space.card_access() if self.on_card else None
                    if self.python:
                        space.set_up_python(self.pytorch, self.pytorch_index)
                with steps.step("build"):
                    space.run("The build", self.build)
                with steps.step("inspect"):
                    report.results[Task.INSPECT] = self._inspect(space, show)
                if access:
                    with steps.step("test on a card"):
                        space.run("The test", self.test, access)
                else:
                    options = SuiteOptions(must_launch=self.must_launch, suppressions=self.suppressions)
                    for task, command in runs_without_card(self.test, self.rehearse, emulate=self.emulate):
                        with steps.step(task):
                            if self.mirror:
                                # The suite is compiled in this image, and the virtual GPU takes its mirror.
                                build_sdk(builder, cell.stack, hipcc=False)
                            report.results[task] = run = space.run_without_card(task, command, options, say)
                            steps.add_findings(run)
                            _judge(run, show)
                    steps.skip("test on a card", "nothing ran on a GPU")
                report.status = RUNGS[Task.VALIDATE if access else list(report.results)[-1]].status
            except GfxforgeError as error:
                report.error = error
            finally:
                if self.junit:
                    write_atomically(self.junit, steps.junit_xml())
        return report

    def _inspect(self, space: Workspace, show: Show) -> Inspection:
        if not self.built.exists():
            raise Failed(f"The build left no {self.built}.", next_step="Name what it makes with --inspect.")
        found = inspect_path(space.catalog, self.built, space.cell.arch)
        show(found)
        if not found.ok:
            raise Failed(f"The build fails `inspect`: {found.errors[0].message}")
        # A project that only calls ROCm's libraries has no device code. Then only a run can prove anything.
        if not (found.files or self.test.strip() or self.rehearse.strip()):
            raise Failed(
                f"{self.built} holds no device code.", next_step="Check that the build found HIP, or add a --test."
            )
        return found


def _judge(run: Run, show: Show) -> None:
    show(run)
    if run.ok:
        return
    if run.findings:
        next_step = "Mend what is found above. docs/emulate.md says how to suppress a finding that is not yours."
    elif run.reason.endswith("no kernel was launched"):
        next_step = "If the tests are meant to launch none, add --no-kernels, or no-kernels in the workflow."
    else:
        next_step = ""
    raise Failed(f"The {run.mode} failed: {run.reason}", next_step=next_step)
