"""Runs the suite on the host's cards that match the image, and judges the numbers. Only this yields `passed`."""

import secrets
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Self

from gfxforge.base.errors import BadInput
from gfxforge.base.ladder import RUNGS, Status, Task
from gfxforge.catalog import Catalog
from gfxforge.engine import Container, Engine, Mount
from gfxforge.evidence.report import Card, CheckResult, Outcome, Run
from gfxforge.host import Access, EngineKind, Host, choose_gpus, gpu_access, read_host
from gfxforge.suite.backends.base import Backend
from gfxforge.suite.backends.matching import OVERRIDE, NoMatchingCard, matching_gpus
from gfxforge.suite.backends.scheduler import Scheduler
from gfxforge.suite.backends.virtual_gpu import VirtualGpu
from gfxforge.suite.checks import Check
from gfxforge.suite.compiler import MOUNT_POINT, STAND_IN
from gfxforge.suite.options import SuiteOptions
from gfxforge.suite.rules import PlannedCheck
from gfxforge.suite.subject import Subject

if TYPE_CHECKING:
    from gfxforge.suite.session import Session

_STAND_IN_DIRECTORY = "/gfxforge-stand-in"
_MOST_STAND_IN_DEVICES = 64


@dataclass(frozen=True)
class Cards(Backend):
    rung = RUNGS[Task.VALIDATE]

    # In the order in which the container counts them.
    cards: tuple[Card, ...]
    host: Host | None = None
    # To the cards of all targets under test, where there are more of those.
    wider_access: Access | None = None
    override: str | None = None

    @classmethod
    def read_host(cls, catalog: Catalog, options: SuiteOptions) -> Host:
        host = read_host(catalog)
        return replace(host, gpus=choose_gpus(host, "", "all" if options.gpu is None else options.gpu))

    @classmethod
    def open(cls, engine: Engine, subject: Subject, options: SuiteOptions, other_targets: Sequence[str] = ()) -> Self:
        host = cls.read_host(subject.catalog, options)
        return cls.of_host(host, engine.kind, subject, options.environment, other_targets)

    @classmethod
    def of_host(
        cls,
        host: Host,
        kind: EngineKind,
        subject: Subject,
        environment: Mapping[str, str],
        other_targets: Sequence[str],
    ) -> Self:
        arch, variables = subject.target.name, {**subject.image.environment, **environment}
        if subject.cell and subject.cell.arch != arch:
            raise NoMatchingCard(
                f"{subject.name} is built for {subject.cell.arch}, not for {arch}.",
                next_step=f"Leave --arch out, or run `build --arch {arch}`.",
            )
        gpus = matching_gpus(host, subject.catalog, subject.name, subject.cell or arch, variables)
        override = variables.get(OVERRIDE)
        wider = [gpu for gpu in host.gpus if gpu in gpus or (gpu.arch in other_targets and not override)]
        cards = tuple(Card(name=gpu.name, real_target=gpu.arch) for gpu in gpus)
        wider_access = gpu_access(host, wider, kind) if wider != gpus else None
        return cls(subject, gpu_access(host, gpus, kind), cards, host, wider_access, override)

    @property
    def stand_in(self) -> str | None:
        return None

    @property
    def good(self) -> Outcome:
        return Outcome.SIMULATED if self.stand_in else Outcome.PASSED

    @property
    def where(self) -> str:
        return f"on {', '.join(card.name for card in self.cards)}"

    @property
    def device_count(self) -> int:
        return len(self.cards)

    @property
    def is_real(self) -> bool:
        return self.host is not None and self.host.is_this_machine

    def runs_by_default(self, check: Check) -> bool:
        return "long" not in check.flags

    def adjusted(self, options: SuiteOptions) -> SuiteOptions:
        return replace(options, seed=secrets.randbits(32)) if options.seed is None else options

    def results(self, session: "Session", planned: Sequence[PlannedCheck], run: Run) -> Iterator[CheckResult]:
        scheduler = Scheduler(session, self.wider_access)
        for each in planned:
            yield from scheduler.results(each)
        run.warnings += scheduler.silent.values()

    def describe(self, run: Run) -> None:
        run.cards, run.override = list(self.cards), self.override
        if self.host:
            run.kernel, run.driver = self.host.kernel, self.host.driver or "amdgpu of the kernel"

    def is_as_shipped(self, run: Run, options: SuiteOptions) -> bool:
        return self.is_real and not (run.stand_in or options.mounts or set(options.environment) - {OVERRIDE})

    def earned(self, run: Run, options: SuiteOptions) -> tuple[Status, str]:
        good = [result for result in run.checks if result.status.is_good]
        doubts = {
            "on a stand-in, not on a GPU": run.stand_in,
            "not on this machine's GPUs": not self.is_real,
            "not on a KFD device": not all(result.kfd or result.is_program for result in good),
            f"not on {run.arch}": (run.target_id or "").partition(":")[0] != run.arch,
            "with mounts or variables that the image does not have": not run.as_shipped,
            "they are only part of what is required": not run.whole,
        }
        if doubt := next((text for text, holds in doubts.items() if holds), None):
            return Status.UNTESTED, f"the checks that ran went well, but {doubt}"
        return Status.PASSED, f"all {sum(result.required for result in good)} required checks passed"


@dataclass(frozen=True)
class ImitatedCards(Cards):
    """For testing the suite itself: a library extends the stand-in runtime so that it computes."""

    parts = ("standin",)

    library: Path = Path()

    @classmethod
    def read_host(cls, catalog: Catalog, options: SuiteOptions) -> Host:
        return read_host(catalog)

    @classmethod
    def open(cls, engine: Engine, subject: Subject, options: SuiteOptions, other_targets: Sequence[str] = ()) -> Self:
        library = options.stand_in or Path()
        if not library.is_file() or any(separator in library.name for separator in " :"):
            raise BadInput(
                f"{library} is not a library that can be preloaded.",
                next_step="Give --stand-in a shared library with no space or colon in its name.",
            )
        count = options.environment.get("GFXFORGE_GPU_COUNT", "1")
        if not count.isdecimal() or not 0 < int(count) <= _MOST_STAND_IN_DEVICES:
            raise BadInput(f"GFXFORGE_GPU_COUNT is {count!r}.", next_step=f"Give 1 to {_MOST_STAND_IN_DEVICES}.")
        devices = max(int(count), len(options.environment.get("GFXFORGE_GPU_TARGET", "").split(",")))
        access = gpu_access(read_host(subject.catalog), (), engine.kind)
        return cls(subject, access, (Card(name="stand-in", real_target="none"),) * devices, library=library.absolute())

    @property
    def stand_in(self) -> str:
        return self.library.name

    def container(self, container: Container, check: Check | None) -> Container:
        container = replace(container, mounts=[*container.mounts, Mount(self.library.parent, _STAND_IN_DIRECTORY)])
        libraries = f"{MOUNT_POINT}/{STAND_IN}", f"{_STAND_IN_DIRECTORY}/{self.library.name}"
        variables = VirtualGpu.of(self.subject).environment()
        return self._preloading(super().container(container, check), variables, *libraries)
