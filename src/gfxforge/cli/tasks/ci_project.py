"""The `ci-project` task."""

from pathlib import Path

from gfxforge.base.errors import BadInput
from gfxforge.base.words import counted
from gfxforge.catalog.spelling import split_list
from gfxforge.cli.flags.workflows import CiProjectFlags
from gfxforge.cli.output import Output, error_json, relay
from gfxforge.cli.progress import progress_for
from gfxforge.cli.runs import show_run
from gfxforge.cli.selection import selection_of
from gfxforge.cli.tasks.inspect import show_findings
from gfxforge.engine.registry import read_repository
from gfxforge.evidence.report import Run
from gfxforge.image.build.mirror import read_mirror
from gfxforge.inspect import Inspection
from gfxforge.suite.suppressions import read_suppressions
from gfxforge.tools.workflow.project import SOURCE
from gfxforge.tools.workflow.project_job import ProjectJob


def ci_project(out: Output, flags: CiProjectFlags) -> int:
    def show(result: Inspection | Run) -> None:
        if isinstance(result, Run):
            show_run(out, result, source=SOURCE)
        else:
            show_findings(out, result)
            out.say(result.summary)

    report = _read_job(flags).run(selection_of(flags), progress_for(out), out.note, relay, show)
    if report.error:
        out.show_error(report.error)
        out.document(report.to_json() | {"error": error_json(report.error)})
        return report.error.exit_code
    out.document(report.to_json())
    suppressed = f", with {counted(len(report.suppressed), 'finding')} suppressed" if report.suppressed else ""
    where = " on a card" if flags.on_card else "; nothing ran on a GPU"
    out.say(f"{report.cell.arch}: {report.status}{suppressed}{where}.", "bold")
    return 0


def _read_job(flags: CiProjectFlags) -> ProjectJob:
    source = Path(flags.directory).expanduser().resolve()
    if not source.is_dir():
        raise BadInput(f"There is no directory {flags.directory}.", next_step="Give --directory the project's source.")
    if not flags.build.strip() or ((flags.on_card or flags.emulate) and not flags.test.strip()):
        raise BadInput(f"There is no --{'test' if flags.build.strip() else 'build'} command.", next_step="Add one.")
    return ProjectJob(
        source=source,
        build=flags.build,
        built=source / flags.inspect,
        test=flags.test,
        rehearse=flags.rehearse,
        packages=split_list(flags.packages),
        python=flags.python or bool(flags.pytorch.strip()),
        pytorch=flags.pytorch.strip(),
        pytorch_index=flags.pytorch_index,
        on_card=flags.on_card,
        emulate=flags.emulate,
        must_launch=not flags.no_kernels,
        suppressions=read_suppressions(source / Path(flags.suppressions).expanduser()) if flags.suppressions else (),
        repository=read_repository(flags.images) if flags.images else None,
        mirror=read_mirror(flags.mirror) if flags.mirror else None,
        junit=Path(flags.junit).expanduser() if flags.junit else None,
    )
