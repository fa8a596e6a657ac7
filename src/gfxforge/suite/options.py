"""What a user may ask of a run, on any backend."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from gfxforge.engine import Mount
from gfxforge.inputs.replay import Replay
from gfxforge.suite.checks import Check
from gfxforge.suite.suppressions import Suppression
from gfxforge.suite.upstream.sample import Shard

_MODEL = "/gfxforge-model.gguf"


@dataclass(frozen=True)
class SuiteOptions:
    # Empty for the backend's usual ones.
    checks: Sequence[Check] = ()
    # A shell pattern. Only the steps whose labels match it run.
    step: str | None = None
    long: bool = False
    risky: bool = False
    upstream: bool = False
    # For each library's own tests: the seconds after which no case is begun, and the part of them to run.
    budget: float | None = None
    shard: Shard = field(default_factory=Shard)
    seed: int | None = None
    # For every check, in place of its own.
    deadline: float | None = None
    model: Path | None = None
    # By the kind of input that a check takes.
    replays: Mapping[str, Replay] = field(default_factory=dict)
    mounts: Sequence[Mount] = ()
    environment: Mapping[str, str] = field(default_factory=dict)
    # In place of the image's own.
    user: str | None = None
    workdir: str | None = None
    # The cards to use, as --gpu names them.
    gpu: str | None = None
    # A command that launches no kernel on a virtual GPU has probably fallen back to the CPU.
    must_launch: bool = True
    # A user's are only for a command of theirs.
    suppressions: Sequence[Suppression] = ()

    def inputs(self, check: Check) -> list[str]:
        if check.input == "model" and self.model:
            return [_MODEL]
        return list(replay.rows) if (replay := self.replays.get(check.input or "")) else []

    def cases(self, check: Check) -> list[str]:
        """Names for what a check runs besides its usual cases. A model goes by its size, as it may be huge."""
        inputs = [str(self.model.stat().st_size)] if check.input == "model" and self.model else self.inputs(check)
        digest = hashlib.sha256("\n".join(inputs).encode()).hexdigest()[:8]
        return [*(["long"] if self.long else []), *([f"{check.input} {digest}"] if inputs else [])]

    @property
    def all_mounts(self) -> list[Mount]:
        return [*self.mounts, *([Mount(self.model, _MODEL)] if self.model else [])]

    def chosen(self, known: Sequence[Check], usual: Sequence[Check]) -> list[Check]:
        """Giving a check its input asks for it, too."""
        named = self.checks or ([check for check in known if not check.on_request] if self.long else usual)
        return [each for each in known if each in named or self.inputs(each) or self._takes_upstream(each)]

    def _takes_upstream(self, check: Check) -> bool:
        """One that cannot be divided goes to one of the shards."""
        return self.upstream and "upstream" in check.flags and (check.has_cases or self.shard.has(check.name))
