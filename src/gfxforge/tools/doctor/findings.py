"""Collects findings. Their words are those of recipes/issues, filled in with this host's facts."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from gfxforge.catalog import Catalog
from gfxforge.catalog.issues import Severity
from gfxforge.explain import IssueMatch, match_of
from gfxforge.host import Gpu


@dataclass
class HostFindings:
    catalog: Catalog
    matches: list[IssueMatch] = field(default_factory=list)
    handled: list[IssueMatch] = field(default_factory=list)

    def add(self, rule: str, severity: Severity | None = None, /, **facts: str | None) -> None:
        finding = match_of(self.catalog.issues[rule], **facts)
        self.matches.append(replace(finding, severity=severity or finding.severity))

    def add_handled(self, rule: str, /, **facts: str | None) -> None:
        """The image that `build` makes takes care of it, so it matters only to those who run others."""
        self.add(rule, Severity.NOTE, **facts)
        self.handled.append(self.matches[-1])


def label_of(gpus: Sequence[Gpu]) -> str:
    """For one GPU or several of one target, as the subject of a verb in the singular."""
    if len(gpus) == 1:
        return f"GPU {gpus[0].index} ({gpus[0].arch})"
    return f"each of GPUs {', '.join(str(gpu.index) for gpu in gpus)} ({gpus[0].arch})"


def by_target(gpus: Sequence[Gpu]) -> list[list[Gpu]]:
    return [[gpu for gpu in gpus if gpu.arch == arch] for arch in dict.fromkeys(gpu.arch for gpu in gpus)]
