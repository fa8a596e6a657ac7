"""The `ci-jobs` task."""

import json
from dataclasses import asdict

from gfxforge.base.errors import BadInput, suggest
from gfxforge.catalog.spelling import read_targets
from gfxforge.cli.flags.workflows import CiJobsFlags
from gfxforge.cli.output import Output
from gfxforge.cli.selection import selection_of
from gfxforge.plan import make_plan
from gfxforge.plan.compile_records import load_compile_records
from gfxforge.plan.cost import BuildMachine, cost_of
from gfxforge.tools.workflow.jobs import HOSTED, plan_jobs
from gfxforge.tools.workflow.outputs import set_outputs


def ci_jobs(out: Output, flags: CiJobsFlags) -> None:
    if flags.hosted and flags.hosted not in HOSTED:
        raise BadInput(f"--hosted is {flags.hosted!r}.", next_step=suggest(flags.hosted, HOSTED))
    plan = make_plan(selection_of(flags))
    served = [target.processor for target in read_targets(flags.runners, plan.catalog)] if flags.runners.strip() else []
    jobs = plan_jobs(plan, served, HOSTED.get(flags.hosted), flags.large_runner.strip())
    if not jobs.build:
        raise BadInput("No cell fits a hosted runner.", next_step="Name a larger one with --large-runner.")
    set_outputs(
        {
            "build": json.dumps(jobs.build),
            "validate": json.dumps(jobs.validate),
            "on-cards": " ".join(job["arch"] for job in jobs.validate),
            "too-large": " ".join(jobs.too_large),
            "expected-to-fail": " ".join(plan.expected_failures),
        }
    )
    out.document(asdict(jobs))
    count = len(plan.cells) - len(jobs.too_large)
    out.say(f"{count} cells in {len(jobs.build)} build jobs, and {len(jobs.validate)} jobs on cards.")
    machine, history = HOSTED.get(flags.hosted) or BuildMachine.here(), load_compile_records()
    minutes = [
        sum(cost_of(part.recipe, history, machine, cell.arch).minutes or 0 for part in cell.compiled)
        for cell in plan.cells
        if cell.compiled and cell.id not in jobs.too_large
    ]
    if minutes:
        out.say(
            f"{len(minutes)} of them compile, unless they can pull their parts: on {machine.cores} cores, "
            f"about {sum(minutes)} minutes in all and {max(minutes)} for the longest."
        )
    if jobs.untested:
        out.say(f"No runner, so untested on hardware: {', '.join(jobs.untested)}")
    for cell, need in jobs.too_large.items():
        out.say(f"Too large for a hosted runner, so untested: {cell} needs about {need}.")
