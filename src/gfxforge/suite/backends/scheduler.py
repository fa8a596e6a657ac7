"""The orders in which checks run."""

import os
import tempfile
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from gfxforge.base import paths
from gfxforge.evidence.report import CheckResult, Outcome, Run
from gfxforge.suite.checks import HEALTH_CHECK, health_check
from gfxforge.suite.rules import PlannedCheck

if TYPE_CHECKING:
    from gfxforge.suite.session import Session

TRACE_BYTES = 64 << 20
# After these a card may be in any state.
_ALARMING = (Outcome.TIMED_OUT, Outcome.CRASHED, Outcome.DEVICE_ASSERTION)


def in_order(session: "Session", planned: Sequence[PlannedCheck], run: Run) -> Iterator[CheckResult]:
    return map(session.run_check, planned)


def two_at_a_time(session: "Session", planned: Sequence[PlannedCheck], run: Run) -> Iterator[CheckResult]:
    """A check uses only one core while it compiles kernels or works out its answers."""
    with ThreadPoolExecutor(2) as pool:
        try:
            yield from pool.map(session.run_check, planned)
        finally:
            pool.shutdown(wait=False, cancel_futures=True)
            session.engine.stop_running()


def card_by_card(session: "Session", planned: Sequence[PlannedCheck], run: Run) -> Iterator[CheckResult]:
    turns = _Turns(session)
    for each in planned:
        yield from turns.results(each)
    run.warnings += turns.silent.values()


@dataclass
class _Turns:
    """Gives each check its turns on the cards, and makes sure that a card still answers before it gets more work."""

    session: "Session"
    # The devices that get no more work, each with why. Nothing ever resets one.
    silent: dict[int, str] = field(default_factory=dict)

    @property
    def devices(self) -> range:
        return range(self.session.backend.device.count)

    def results(self, planned: PlannedCheck) -> Iterator[CheckResult]:
        """Each as soon as it is known. What follows may add to the detail of an earlier one."""
        check, session, several = planned.check, self.session, len(self.devices) > 1
        if "any-target" in check.flags:
            session = replace(session, backend=replace(session.backend, device=session.backend.device.widened()))
        elif "multi-gpu" in check.flags and not several:
            planned = replace(
                planned, required=False, skip_reason=planned.skip_reason or "not tested: it needs two GPUs or more"
            )
        if planned.skip_reason:
            yield session.run_check(planned)
            return

        together: dict[int | None, CheckResult] = {}
        for device in [None] if check.takes_all_devices or check.program else self.devices:
            together[device] = self._turn(session, planned, device, alone=False)
            yield together[device]
        if "alone" not in check.flags or not several:
            return
        for device in self.devices:
            hiding = session.with_environment({"HIP_VISIBLE_DEVICES": str(device)})
            result = self._turn(hiding, planned, device, alone=True)
            earlier = together.get(device) or together[None]
            if earlier.status.is_bad and result.status.is_good and "passes alone" not in earlier.detail:
                earlier.detail += f"; it passes alone, with HIP_VISIBLE_DEVICES={device}"
            yield result

    def _obstacle(self, device: int | None) -> str | None:
        return next((why for number, why in self.silent.items() if device in (None, number)), None)

    def _aftercare(self, result: CheckResult, device: int | None) -> None:
        if result.name == HEALTH_CHECK and result.status.is_bad:
            self.silent[device or 0] = f"GPU {device} failed {HEALTH_CHECK}"
        elif result.status in _ALARMING:
            # A pattern for another check's steps would leave it nothing to do.
            session = self.session.with_options(step=None, long=False)
            for number in self.devices if device is None else [device]:
                if not session.run_check(PlannedCheck(health_check(), required=False), number).status.is_good:
                    self.silent[number] = f"GPU {number} stopped answering after {result.name}"

    def _turn(self, session: "Session", planned: PlannedCheck, device: int | None, *, alone: bool) -> CheckResult:
        number = 0 if alone else device or 0
        result = session.run_check(replace(planned, skip_reason=self._obstacle(device) or ""), number)
        result.device, result.alone = device if len(self.devices) > 1 else None, alone
        self._aftercare(result, device)
        # A hang is not worth provoking twice.
        again = result.status.is_bad and result.status is not Outcome.TIMED_OUT and not self._obstacle(device)
        if again and "trace" in planned.check.flags:
            result.trace, repeat = _traced(session, planned, number)
            self._aftercare(repeat, device)
            if repeat.status.is_good:
                result.notes.append("The traced run did not show the fault.")
        return result


def _traced(session: "Session", planned: PlannedCheck, device: int) -> tuple[str, CheckResult]:
    """Runs a check again with the runtime's log on. Returns the log's path, too."""
    descriptor, path = tempfile.mkstemp(".log", f"trace-{planned.check.name}-", paths.state_dir("logs"))
    with os.fdopen(descriptor, "wb") as log:

        def keep(chunk: bytes) -> None:
            log.write(chunk[: max(TRACE_BYTES - log.tell(), 0)])

        result = session.with_environment({"AMD_LOG_LEVEL": "3"}).run_check(planned, device, keep)
        log.write(f"\n{planned.check.name} with AMD_LOG_LEVEL=3: {result.status}: {result.detail}\n".encode())
    return path, result
