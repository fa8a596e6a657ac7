"""A backend is a device and a way to run checks on it, so that one runner serves every rung."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, ClassVar, Self

from gfxforge.base.ladder import Rung
from gfxforge.catalog import Catalog
from gfxforge.engine import Container, Engine, Mount
from gfxforge.evidence.cost import KernelCost
from gfxforge.evidence.report import CheckResult, Outcome, Run
from gfxforge.host import Access, Host, read_host
from gfxforge.image.selection import Selected
from gfxforge.suite.checks import Check
from gfxforge.suite.compiler import Progress
from gfxforge.suite.options import SuiteOptions
from gfxforge.suite.rules import PlannedCheck
from gfxforge.suite.subject import Subject

if TYPE_CHECKING:
    from gfxforge.suite.session import Session

# Gives each result as soon as it is known.
Schedule = Callable[["Session", Sequence[PlannedCheck], Run], Iterator[CheckResult]]


@dataclass(frozen=True)
class Device(ABC):
    """The GPUs on which one image's checks run."""

    # Whether every launch is seen. Such a GPU can come to no harm, and proves nothing about a card.
    is_virtual: ClassVar[bool] = False

    subject: Subject
    access: Access

    @classmethod
    def read_host(cls, catalog: Catalog, options: SuiteOptions) -> Host:
        """With just the GPUs that may be used. Raises if there must be some, and there are none."""
        return read_host(catalog)

    @classmethod
    def distinct(cls, selected: Sequence[Selected]) -> list[Selected]:
        """Those that would not be the same run."""
        return list(selected)

    @classmethod  # noqa: B027 (any image will do, unless a device says otherwise)
    def require_fit(cls, host: Host, catalog: Catalog, selected: Selected, options: SuiteOptions) -> None:
        """Refuses a cell that could not run here, so that nobody is told to build it first."""

    @classmethod
    @abstractmethod
    def open(cls, engine: Engine, subject: Subject, options: SuiteOptions, other_targets: Sequence[str] = ()) -> Self:
        """`other_targets` are also tested with this image."""

    @property
    @abstractmethod
    def where(self) -> str:
        """Follows the image's name in a sentence."""

    @property
    def count(self) -> int:
        """Each gets the checks that take one device."""
        return 1

    def widened(self) -> Self:
        """With the GPUs of the other targets that are tested with this image, too."""
        return self

    def prepare(self, engine: Engine, say: Progress) -> list[Mount]:
        """Makes what every container needs besides the suite."""
        return []

    def container(self, container: Container, check: Check | None, *, computes: bool) -> Container:
        """With all that it needs to reach the GPU. The variables that it has already win."""
        access = self.access
        return replace(
            container, devices=access.devices, groups=access.groups, security_options=access.security_options
        )

    def costs_of(self, tallies: Iterable[Mapping[str, Any]], *, computes: bool) -> list[KernelCost]:
        """Of the kernels that it saw launched."""
        return []

    @abstractmethod
    def describe(self, run: Run) -> None:
        """Notes what the run is made on."""

    @abstractmethod
    def is_as_shipped(self, run: Run, options: SuiteOptions) -> bool:
        """Whether nothing that the user asked for makes the verdict one on something else than the image."""


@dataclass(frozen=True)
class Way:
    """How the checks of one rung run."""

    rung: Rung
    device: type[Device]
    schedule: Schedule
    runs_by_default: Callable[[Check], bool]
    # For a run in which all went well: whether it has earned the rung, and the reason.
    earned: Callable[[Run, SuiteOptions], tuple[bool, str]]
    # The seed, if the user gives none.
    seed: Callable[[], int | None] = lambda: None
    # Whether answers can be judged.
    computes: bool = True
    small_sizes: bool = False
    # Multiplies the checks' own deadlines.
    slowness: int = 1

    def open(
        self, engine: Engine, subject: Subject, options: SuiteOptions, other_targets: Sequence[str] = ()
    ) -> "Backend":
        return Backend(self, self.device.open(engine, subject, options, other_targets))


@dataclass(frozen=True)
class Backend:
    way: Way
    device: Device

    @property
    def rung(self) -> Rung:
        return self.way.rung

    @property
    def subject(self) -> Subject:
        return self.device.subject

    @property
    def stand_in(self) -> str | None:
        """What a run says has taken the GPU's place, if anything has."""
        return self.rung.noun if self.device.is_virtual else None

    @property
    def facts(self) -> list[str]:
        """As gfxcheck takes them."""
        way = self.way
        facts = {
            "--no-numbers": not way.computes,
            "--small-sizes": way.small_sizes,
            "--sees-launches": self.device.is_virtual,
        }
        return [flag for flag, holds in facts.items() if holds]

    def good(self, stand_in: str | None) -> Outcome:
        """Of a check that went well. What the check itself found in the GPU's place outweighs what we expected."""
        return Outcome.EMULATED if self.rung.on_hardware and stand_in else Outcome(self.rung.status)

    def adjusted(self, options: SuiteOptions) -> SuiteOptions:
        """With this backend's defaults for what the user left open."""
        options = replace(options, seed=self.way.seed() if options.seed is None else options.seed)
        if not self.device.is_virtual:
            return options
        writes = any(mount.writable for mount in options.mounts)
        return replace(options, risky=True, user=options.user or (self.device.access.user if writes else None))
