"""Runs one library's test program on batch after batch of its cases, until they or the time are used up."""

import tempfile
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from gfxforge.base import paths
from gfxforge.base.digests import digest_of
from gfxforge.base.textfile import TERMINAL_CODES
from gfxforge.base.words import counted
from gfxforge.catalog.model import ProgramCheck
from gfxforge.engine import Mount
from gfxforge.evidence.cost import instructions_in, merged
from gfxforge.evidence.findings import Finding
from gfxforge.evidence.judge import judge_of
from gfxforge.evidence.report import CheckResult, Outcome, StepResult
from gfxforge.suite.checks import LONG_RUN_FACTOR
from gfxforge.suite.programs import Lines, command_of
from gfxforge.suite.rules import PlannedCheck
from gfxforge.suite.upstream.runners import CHOICE, RUNNERS, Runner
from gfxforge.suite.upstream.sample import Bookmark, first_of, in_turns

if TYPE_CHECKING:
    from gfxforge.suite.session import Session

_FIRST_BATCH = 200
# A guess, so that a slow start is not paid for a few cases.
_CASES_A_SECOND = 50
_GROWTH = 10
# A program may take many seconds to start, and an interruption loses the batch that is under way.
_BATCH_SECONDS = 300
# The emulator gives up a case after this long. Some are sized for a card, and would take it days.
_CASE_SECONDS = 30
# Some cases fill whatever card they find, which here is the host's memory. On a small one they skip themselves,
# as all of rocSPARSE's do with under 4 GiB free.
_VIRTUAL_MEMORY = {"GFXFORGE_GPU_MEMORY": str(5 << 30)}
_NAMED = 3
_ALARMING = (Outcome.TIMED_OUT, Outcome.CRASHED, Outcome.DEVICE_ASSERTION)


@dataclass
class Batches:
    session: "Session"
    planned: PlannedCheck
    program: ProgramCheck
    # Of each case: passed, failed, skipped or too_slow.
    ended: dict[str, str] = field(default_factory=dict)
    results: list[CheckResult] = field(default_factory=list)
    steps: list[StepResult] = field(default_factory=list)

    @property
    def runner(self) -> Runner:
        return RUNNERS[str(self.program.cases)]

    @property
    def command(self) -> list[str]:
        return command_of(self.program, self.session.subject, self.session.options)

    def run(self) -> CheckResult:
        options, check, lines = self.session.options, self.planned.check, list[str]()
        listing = self._call([*self.command, *self.runner.listing], lines.append)
        wanted = (name for name in self.runner.cases(lines, options.step) if not self.planned.leaves_out(name))
        listed = dict.fromkeys(filter(options.shard.has, wanted))
        if not listing.status.is_good:
            return listing
        if not listed:
            return CheckResult(name=check.name, status=Outcome.SKIPPED, detail="no case matches", applies=False)
        bookmark = self._bookmark()
        self.ended = {name: word for name, word in bookmark.read().items() if name in listed}
        earlier, order = len(self.ended), in_turns(listed, self.runner.family, options.seed)
        # rocblas-test takes a minute to start, however few cases it is to run. A budget allows for one start.
        start_up = listing.seconds
        left = (options.budget or options.deadline or self.session.deadline_of(check)) + start_up
        size = max(_FIRST_BATCH, int(start_up * _CASES_A_SECOND)) if options.budget else len(listed)
        goes_on = True
        while goes_on and left > start_up and len(self.ended) < len(listed):
            chosen = first_of((name for name in order if name not in self.ended), size, self.runner.most_bytes)
            before = len(self.ended)
            goes_on = self._run_batch([name for name in listed if name in chosen], left, start_up)
            bookmark.write(self.ended)
            seconds = self.results[-1].seconds
            left -= seconds
            rate = (len(self.ended) - before) / max(seconds - start_up, seconds / _GROWTH, 0.1)
            # Half of what is left, since a batch that is cut short has run only its first families.
            fitting = int(rate * min(_BATCH_SECONDS, (left - start_up) / 2))
            size = max(min(fitting, _GROWTH * len(chosen)), _FIRST_BATCH)
        if len(self.ended) == len(listed):
            bookmark.remove()
        return self._result(listing, len(listed), earlier)

    def _bookmark(self) -> Bookmark:
        backend, options = self.session.backend, self.session.options
        image = (
            backend.subject.image.content_id,
            backend.device.where,
            judge_of(backend.rung.task, backend.subject.catalog),
        )
        choice = options.step, options.long, str(options.shard), dict(options.environment), str(options.mounts)
        return Bookmark(paths.state_dir("upstream") / f"{self.program.name}-{digest_of([image, choice])[:16]}.json")

    def _call(
        self, command: Sequence[str], read: Callable[[str], None], choice: str = "", limits: Sequence[str] = ()
    ) -> CheckResult:
        session, check = self.session, self.planned.check
        lines = Lines(lambda line: read(TERMINAL_CODES.sub("", line).rstrip()))
        # It outlasts the last case of the run, and ends only one that hangs.
        deadline = (session.options.deadline or session.deadline_of(check)) + _BATCH_SECONDS
        limit = _VIRTUAL_MEMORY if session.backend.device.is_virtual else {}
        variables = {**limit, **session.options.environment, **self.runner.environment}
        session = session.with_options(deadline=deadline, environment=variables)
        with tempfile.NamedTemporaryFile("w", dir=paths.cache_dir("upstream")) as file:
            Path(file.name).write_text(choice)
            Path(file.name).chmod(0o644)
            mounts = [*session.fetched[check.name], Mount(Path(file.name), CHOICE)]
            result = session.run_command(check.name, command, deadline, lines.read, mounts, check, limits)
        lines.read(b"\n")
        return result

    def _run_batch(self, names: list[str], seconds: float, start_up: float) -> bool:
        """Says whether another may follow."""
        backend, verdicts = self.session.backend, dict[str, str]()

        def read(line: str) -> None:
            # A program may list a case twice.
            if (found := self.runner.ended(line)) and verdicts.get(found[0]) != "failed":
                verdicts[found[0]] = found[1]

        limits = ["--stop-after", str(seconds)]
        if backend.device.is_virtual:
            patience = _CASE_SECONDS * (LONG_RUN_FACTOR if self.session.options.long else 1)
            # A program is silent while it starts, too.
            limits += ["--stop-silent", str(max(patience, 2 * start_up))]
        command, choice = self.runner.choosing(self.command, names)
        result = self._call(command, read, choice, limits)
        verdicts = {name: verdicts[name] for name in names if name in verdicts}
        all_right = "passed" in verdicts.values() and "failed" not in verdicts.values()
        judge_batch(result, names, verdicts)
        self.ended |= verdicts
        self.results.append(result)
        name, kernels = f"batch {len(self.results)}", set(result.kernels)
        if all_right and result.status is Outcome.HAZARD:
            # A hazard in one kernel takes nothing from the others.
            kernels &= {side.symbol for each in _unsuppressed(result) for side in (each, each.other) if side}
            others = sorted(set(result.kernels) - kernels)
            self.steps.append(
                StepResult(name=f"{name}, the rest", status=backend.good(result.stand_in), kernels=others)
            )
        self.steps.append(StepResult(name=name, status=result.status, detail=result.detail, kernels=sorted(kernels)))
        self.session.say(f"  {self.program.name}: {counted(len(self.ended), 'case')} so far")
        # A card is left in peace after a hang or a crash.
        return bool(verdicts) and (backend.device.is_virtual or result.status not in _ALARMING)

    def _result(self, listing: CheckResult, cases: int, earlier: int) -> CheckResult:
        results, counts = self.results, Counter(self.ended.values()) + Counter(left=cases - len(self.ended))
        tally = ", ".join(f"{number:,} {word.replace('_', ' ')}" for word, number in counts.items())
        telling = (each for each in results if each.status is not Outcome.SKIPPED)
        gravest = min(telling, key=lambda each: (not each.status.is_bad, each.status.is_good), default=listing)
        result = gravest.model_copy(deep=True)
        if gravest.status.is_good and not counts["passed"]:
            result.status = Outcome.SKIPPED
        result.detail = tally if gravest.status.is_good else f"{gravest.detail} ({tally})"
        result.counts = {"passed": 0, "failed": 0, "skipped": 0, **counts}
        result.steps = self.steps
        result.kernels = sorted({kernel for each in results for kernel in each.kernels})
        result.findings = [finding for each in results for finding in each.findings]
        result.costs = merged(cost for each in results for cost in each.costs)
        result.instructions = None if listing.instructions is None else instructions_in(result.cost)
        result.seconds = sum(each.seconds for each in (listing, *results))
        result.partial = bool(counts["left"] or counts["too_slow"]) or self.session.options.shard.count > 1
        result.notes = [
            *([f"{earlier:,} cases are counted from earlier runs."] if earlier else []),
            *(["The same command goes on with the cases that are left."] if counts["left"] else []),
        ]
        return result


def _unsuppressed(result: CheckResult) -> list[Finding]:
    return [each for each in result.findings if not each.suppressed_by]


def judge_batch(result: CheckResult, names: list[str], verdicts: dict[str, str]) -> None:
    """Completes the result and the verdicts, each by the other."""
    failed = [name for name, word in verdicts.items() if word == "failed"]
    if result.status is Outcome.NOT_EMULATED:
        # After a kernel that the emulator cannot run, the numbers are garbage.
        verdicts |= dict.fromkeys(failed, "skipped")
    elif failed and (result.status.is_good or result.status is Outcome.FAILED):
        result.status, result.detail = Outcome.WRONG, ", ".join(failed[:_NAMED]) + (", ..." if failed[_NAMED:] else "")
    elif result.status.is_bad and (findings := _unsuppressed(result)):
        # A hazard leaves the numbers right. Its cases must not count as done.
        blamed = {test for each in findings for test in each.tests} & verdicts.keys()
        verdicts |= dict.fromkeys(blamed or verdicts, "failed")
    elif result.status.is_bad and not failed and names[-1] in verdicts:
        # No case explains it, so none may count as done.
        verdicts |= dict.fromkeys(verdicts, "failed")
    elif result.status.is_good and "passed" not in verdicts.values():
        # Whatever it has launched, nothing was judged.
        result.status = Outcome.SKIPPED
    last = max((index for index, name in enumerate(names) if name in verdicts), default=-1)
    # The program has passed over these.
    verdicts |= {name: "skipped" for name in names[: max(last, 0)] if name not in verdicts}
    if not (unfinished := names[last + 1 :]) or result.stopped == "late":
        return
    if result.stopped == "silent":
        verdicts[unfinished[0]] = "too_slow"
    elif result.status.is_good or result.status is Outcome.SKIPPED:
        verdicts |= dict.fromkeys(unfinished, "skipped")
    elif result.status is not Outcome.WRONG:
        verdicts[unfinished[0]] = "failed" if result.status.is_bad else "skipped"
        result.detail = f"{unfinished[0]}: {result.detail}"
