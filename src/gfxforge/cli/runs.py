"""What the tasks that run the suite share: they start each run and print it."""

from collections.abc import Callable
from pathlib import Path

from gfxforge.base import checkout
from gfxforge.base.errors import BadInput
from gfxforge.base.files import write_atomically
from gfxforge.base.ladder import Status, Task
from gfxforge.base.words import counted
from gfxforge.cli.cost import show_cost
from gfxforge.cli.findings import show_findings
from gfxforge.cli.flags.groups import CardlessFlags, RungFlags
from gfxforge.cli.invoke.words import trailing_command
from gfxforge.cli.output import Output, format_duration, relay
from gfxforge.cli.selection import selection_of
from gfxforge.evidence import Results, run_record
from gfxforge.evidence.contributing import invitation
from gfxforge.evidence.junit import junit_xml
from gfxforge.evidence.report import FORMAT, CheckResult, Outcome, Run
from gfxforge.plan import Selection
from gfxforge.suite.backends import open_backends
from gfxforge.suite.options import SuiteOptions
from gfxforge.suite.runner import Recorder, run_command, run_suite


def teller(out: Output) -> Callable[[CheckResult], None]:
    def tell(result: CheckResult) -> None:
        if result.seconds:
            out.note(f"  {result.title}: {result.status}, {format_duration(result.seconds)}", "dim")

    return tell


def run_selected(
    out: Output,
    task: Task,
    flags: RungFlags,
    options: SuiteOptions,
    *,
    selection: Selection | None = None,
    junit: str | None = None,
    cost: bool = False,
) -> int:
    """Runs the checks, or the command after --, on each selected image."""
    program = trailing_command()
    if program and (options.checks or options.step or options.long or options.model or options.replays):
        raise BadInput(
            "A command runs in place of the checks, so --check, --step, --long, --model and logs to replay do nothing.",
            next_step="Leave them out. --mount gives the command a file.",
        )
    if isinstance(flags, CardlessFlags) and flags.suppressions is not None and not program:
        raise BadInput(
            "--suppressions is for your own program. The checks of an image never take such a file.",
            next_step="Give a COMMAND after --, or leave it out.",
        )
    store = Results(flags.results).writable()
    engine, backends = open_backends(
        task, selection or selection_of(flags), flags.image, options, lambda text: out.note(text, "yellow")
    )
    runs: list[Run] = []
    for backend in backends:
        recorder = Recorder(store, teller(out))

        def update(run: Run, recorder: Recorder = recorder) -> None:
            recorder(run)
            if junit is not None:
                write_atomically(Path(junit).expanduser(), junit_xml([*runs, run]))

        out.note(f"{backend.rung.noun.capitalize()} of {backend.subject.name} {backend.device.where}")
        if program:
            run = run_command(engine, backend, program, options, out.note, update, relay)
        else:
            run = run_suite(engine, backend, options, out.note, update)
        runs.append(run)
        show_run(out, run, kernels=isinstance(flags, CardlessFlags) and flags.kernels, cost=cost)
        if run.ok and not program and (standing := store.evidence(run.content_id).standing):
            out.note(f"warning: An earlier failure of this image still stands: {standing[-1].reason}", "yellow")
        if backend.rung.on_hardware:
            _offer(out, run, recorder.path)
    out.document({"format": FORMAT, "runs": [run.to_json() for run in runs]})
    return 0 if all(run.ok for run in runs) else 1


def _offer(out: Output, run: Run, path: Path | None) -> None:
    if path and (text := invitation(run_record(run), path, checkout.source())):
        out.note(text)
    else:
        out.note(f"The record is {path}", "dim")


def show_run(out: Output, run: Run, *, kernels: bool = False, cost: bool = False, source: str | None = None) -> None:
    posing = "on" if run.rung.on_hardware else "as"
    out.say(f"{run.image} {posing} {run.target_id or run.arch}", "bold")
    out.table(((result.title, result.status, _account(result)) for result in run.checks), indent=2)
    said: set[str] = set()
    for result in run.checks:
        notes = [note for note in result.notes if note not in said]
        said.update(notes)
        lines = [f"{metric.name}: {metric.value:.4g} {metric.unit}" for metric in result.metrics]
        for line in (*lines, *notes, *([f"the trace is {result.trace}"] if result.trace else [])):
            out.say(f"  {result.title}: {line}")
        for step in (result.steps or [result]) if kernels else ():
            for kernel in step.kernels:
                out.say(f"  {result.name}{'' if step is result else f' {step.name}'}: {kernel}")
    show_cost(out, run, by_kernel=cost)
    if run.coverage:
        out.say(f"  Kernels launched and judged: {'; '.join(map(str, run.coverage))}.")
    show_findings(out, run, source)
    for warning in run.warnings:
        out.note(f"warning: {warning}", "yellow")
    style = {Status.FAILED: "red", Status.UNTESTED: "yellow"}.get(run.status, "green")
    again = f" (--seed {run.seed} repeats its data)" if run.seed is not None and run.status is Status.FAILED else ""
    out.say(f"{run.status}: {run.reason}{again}", style)


def _account(result: CheckResult) -> str:
    # They follow in full.
    found = sum(not finding.suppressed_by for finding in result.findings)
    if found and result.status is Outcome.HAZARD and not result.steps:
        return counted(found, "finding")
    count = len(result.kernels) if result.status.is_good else 0
    return ", ".join(filter(None, (result.detail, counted(count, "kernel") if count else "")))
