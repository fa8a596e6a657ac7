"""Runs the suite on the host's cards that match the image, and judges the numbers. Only this yields `passed`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Self

from gfxforge.catalog import Catalog
from gfxforge.engine import Engine
from gfxforge.evidence.report import Card, Run
from gfxforge.host import Access, EngineKind, Host, choose_gpus, gpu_access, read_host
from gfxforge.image.selection import Selected
from gfxforge.suite.backends.base import Device
from gfxforge.suite.backends.matching import OVERRIDE, NoMatchingCard, matching_gpus
from gfxforge.suite.options import SuiteOptions
from gfxforge.suite.subject import Subject


@dataclass(frozen=True)
class Cards(Device):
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
    def distinct(cls, selected: Sequence[Selected]) -> list[Selected]:
        """A card has its own mode."""
        return list({(each.name, each.target.processor): each for each in selected}.values())

    @classmethod
    def require_fit(cls, host: Host, catalog: Catalog, selected: Selected, options: SuiteOptions) -> None:
        matching_gpus(host, catalog, selected.name, selected.cell or selected.target.processor, options.environment)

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
    def where(self) -> str:
        return f"on {', '.join(card.name for card in self.cards)}"

    @property
    def count(self) -> int:
        return len(self.cards)

    def widened(self) -> Self:
        return replace(self, access=self.wider_access or self.access)

    def describe(self, run: Run) -> None:
        run.cards, run.override = list(self.cards), self.override
        if self.host:
            run.kernel, run.driver = self.host.kernel, self.host.driver or "amdgpu of the kernel"

    def is_as_shipped(self, run: Run, options: SuiteOptions) -> bool:
        is_real = self.host is not None and self.host.is_this_machine
        return is_real and not (run.stand_in or _changes_image(options))


def _changes_image(options: SuiteOptions) -> bool:
    return bool(options.mounts or set(options.environment) - {OVERRIDE})


def passed(run: Run, options: SuiteOptions) -> tuple[bool, str]:
    good = [result for result in run.checks if result.status.is_good]
    changed = _changes_image(options)
    doubts = {
        "on a stand-in, not on a GPU": run.stand_in,
        "not on this machine's GPUs": not (run.as_shipped or changed),
        "not on a KFD device": not all(result.kfd or result.is_program for result in good),
        f"not on {run.arch}": (run.target_id or "").partition(":")[0] != run.arch,
        "with mounts or variables that the image does not have": changed,
        "they are only part of what is required": not run.whole,
    }
    if doubt := next((text for text, holds in doubts.items() if holds), None):
        return False, f"the checks that ran went well, but {doubt}"
    return True, f"all {sum(result.required for result in good)} required checks passed"
