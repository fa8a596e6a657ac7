"""The `repro` task."""

from dataclasses import replace
from pathlib import Path

from gfxforge.base.errors import BadInput
from gfxforge.base.ladder import Task
from gfxforge.catalog import load_catalog
from gfxforge.cli.flags.checking import REPRO_TASKS, ReproFlags
from gfxforge.cli.output import Output
from gfxforge.cli.selection import selection_of
from gfxforge.cli.suite_options import read_options, read_repeat, read_task
from gfxforge.engine import Engine
from gfxforge.evidence import Results
from gfxforge.image.selection import only_one, select_images
from gfxforge.suite.backends import way_of
from gfxforge.suite.checks import named_checks
from gfxforge.suite.subject import subject_of
from gfxforge.tools.repro import last_failure, reproduce, write_folder
from gfxforge.tools.trial import Trial


def repro(out: Output, flags: ReproFlags) -> None:
    selection = selection_of(flags)
    options = read_options(flags, seed=flags.seed)
    asked = None if flags.by is None else read_task(flags.by, REPRO_TASKS, options)
    checks = [] if flags.check is None else named_checks([flags.check], long=flags.long)
    if len(checks) > 1:
        raise BadInput(f"{flags.check!r} names {len(checks)} checks.", next_step=f"Give one, such as {checks[0].name}.")
    selected = only_one(
        select_images(selection, flags.image), "A report is about one image", "Give --cell or --arch one."
    )
    engine = Engine.connect()
    subject = subject_of(engine, load_catalog(selection.recipes), selected)
    record, name = last_failure(subject, Results(flags.results), asked, checks[0].name if checks else None)
    chosen = named_checks([name], long=True)[0]
    directory = Path(flags.out or f"repro-{name}").expanduser()
    if directory.exists() and (not directory.is_dir() or any(directory.iterdir())):
        raise BadInput(f"{directory} exists, and is not an empty folder.", next_step="Name another with --out.")
    task = read_task(asked or (record.kind if record else Task.VALIDATE), REPRO_TASKS, options)
    if options.seed is None:
        options = replace(options, seed=record.seed if record and record.seed is not None else 1)
    attempts = read_repeat(flags.repeat, task)

    backend = way_of(task).open(engine, subject, options)
    found = reproduce(Trial.prepare(engine, backend, chosen, options, out.note), attempts, out.note)
    files = write_folder(found, directory)
    out.document(
        {
            "directory": str(directory),
            "files": files,
            "check": name,
            "status": found.failure.status,
            "steps": list(found.steps),
            "compile": found.program.compile_line,
            "reproduces": found.reproduces,
            "runs": found.runs,
        }
    )
    if found.steps:
        out.say(f"The smallest case found, in {found.runs} runs: {'; then '.join(found.steps)}", "bold")
    if not found.reproduces:
        why = (
            "was not run, to spare the card another hang" if found.replay is None else "did not fail as the check does"
        )
        out.note(f"warning: the program compiles, but {why}.", "yellow")
    names = dict.fromkeys(Path(name).parts[0] for name in files)
    out.say(f"Wrote {directory}/: {', '.join(names)}.\nRead report.md, paste it, and attach the rest.")
