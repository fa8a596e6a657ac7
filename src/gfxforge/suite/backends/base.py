"""What a backend must say, so that one runner serves them all."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, ClassVar, Self

from gfxforge.base.ladder import Rung, Status
from gfxforge.catalog import Catalog
from gfxforge.catalog.issues import KnownIssue
from gfxforge.engine import Container, Engine
from gfxforge.evidence.report import CheckResult, Outcome, Run
from gfxforge.explain import match_of
from gfxforge.host import Access, Host, read_host
from gfxforge.suite.checks import Check
from gfxforge.suite.options import SuiteOptions
from gfxforge.suite.rules import PlannedCheck
from gfxforge.suite.subject import Subject

if TYPE_CHECKING:
    from gfxforge.suite.session import Session


@dataclass(frozen=True)
class Backend(ABC):
    """Where one image's checks run."""

    rung: ClassVar[Rung]
    # Whether answers can be judged.
    computes: ClassVar[bool] = True
    # Multiplies the checks' own deadlines.
    slowness: ClassVar[int] = 1
    # What suite/build.sh must make besides the checks.
    parts: ClassVar[tuple[str, ...]] = ()

    subject: Subject
    access: Access

    @classmethod
    def read_host(cls, catalog: Catalog, options: SuiteOptions) -> Host:
        """With just the GPUs that may be used. Raises if there must be some, and there are none."""
        return read_host(catalog)

    @classmethod
    @abstractmethod
    def open(cls, engine: Engine, subject: Subject, options: SuiteOptions, other_targets: Sequence[str] = ()) -> Self:
        """`other_targets` are also tested with this image."""

    @property
    @abstractmethod
    def stand_in(self) -> str | None:
        """What takes the GPU's place, if anything does."""

    @property
    @abstractmethod
    def good(self) -> Outcome:
        """Of a check that went well here."""

    @property
    @abstractmethod
    def where(self) -> str:
        """Follows the image's name in a sentence."""

    @property
    def device_count(self) -> int:
        """Each gets the checks that take one device."""
        return 1

    @abstractmethod
    def runs_by_default(self, check: Check) -> bool: ...

    @abstractmethod
    def adjusted(self, options: SuiteOptions) -> SuiteOptions:
        """With this backend's defaults for what the user left open."""

    def container(self, container: Container, check: Check | None) -> Container:
        """With all that it needs to reach the GPU. The variables that it has already win."""
        access = self.access
        return replace(
            container, devices=access.devices, groups=access.groups, security_options=access.security_options
        )

    def results(self, session: "Session", planned: Sequence[PlannedCheck], run: Run) -> Iterator[CheckResult]:
        """Each as soon as it is known."""
        return map(session.run_check, planned)

    @abstractmethod
    def describe(self, run: Run) -> None:
        """Notes what the run is made on."""

    @abstractmethod
    def is_as_shipped(self, run: Run, options: SuiteOptions) -> bool:
        """Whether nothing that the user asked for makes the verdict one on something else than the image."""

    @abstractmethod
    def earned(self, run: Run, options: SuiteOptions) -> tuple[Status, str]:
        """The status and reason of a run in which all went well."""

    def warnings(self, run: Run) -> Iterator[str]:
        subject = self.subject
        bad = {result.name: result for result in run.checks if result.status.is_bad}
        for issue in subject.catalog.issues.values():
            names = [name for name, result in bad.items() if issue.shows_in(name) and _may_explain(issue, result)]
            if names and subject.is_open_to(issue, run.arch):
                known = match_of(issue, arch=run.arch)
                yield f"The failure of {', '.join(names)} fits a known fault: {known.message}. {known.cure}"

    def _preloading(self, container: Container, variables: dict[str, str], *libraries: str) -> Container:
        """Ours come before those that the image or the user preloads."""
        variables = {**variables, **container.environment}
        theirs = {**self.subject.image.environment, **variables}.get("LD_PRELOAD", "")
        return replace(container, environment=variables | {"LD_PRELOAD": " ".join([*libraries, theirs]).strip()})


def _may_explain(issue: KnownIssue, result: CheckResult) -> bool:
    """A hazard names its own cause, so only an issue that knows those words fits it."""
    return result.status is not Outcome.HAZARD or any(re.search(sign, result.detail) for sign in issue.signs)
