"""The `ci-wait` task."""

import os

from gfxforge.base.errors import BadInput
from gfxforge.catalog.spelling import split_list
from gfxforge.cli.flags.workflows import CiWaitFlags
from gfxforge.cli.output import Output
from gfxforge.publish.github import GitHub
from gfxforge.tools.workflow.wait import Patience, wait_for_cards


def ci_wait(out: Output, flags: CiWaitFlags) -> None:
    run = os.environ.get("GITHUB_RUN_ID", "")
    if not run.isdecimal():
        raise BadInput("GITHUB_RUN_ID names no run.", next_step="This task is for use inside GitHub Actions.")
    if not (flags.queued.isdecimal() and flags.total.isdecimal()):
        raise BadInput("--queued and --total take whole minutes.", next_step="Write --queued 20, say.")
    github = GitHub.from_environment(flags.api, flags.repo, out.note)
    states = wait_for_cards(github, run, split_list(flags.targets), Patience(int(flags.queued), int(flags.total)))
    out.document({"jobs": [{"arch": arch, "state": state} for arch, state in states.items()]})
    out.table(states.items())
