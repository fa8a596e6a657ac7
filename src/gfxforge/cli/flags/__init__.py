"""Each task's flags and help. Nothing here imports a task's implementation, so that gfxforge starts quickly."""

from gfxforge.base import paths
from gfxforge.cli.flags import building, checking, checkout, publishing, workflows
from gfxforge.cli.flags.base import Flags

_BENCH = {"bench": checkout.BenchFlags} if (paths.DATA / "bench").is_dir() else {}
# Under the headings of --help, each in the order of their use.
TASKS_BY_USER: dict[str, dict[str, type[Flags]]] = {
    "From your card to a program": {
        "doctor": building.DoctorFlags,
        "build": building.BuildFlags,
        "validate": checking.ValidateFlags,
        "run": checking.RunFlags,
    },
    "More for owners of a card": {
        "targets": building.TargetsFlags,
        "plan": building.PlanFlags,
        "images": building.ImagesFlags,
        "explain": building.ExplainFlags,
        "pull": publishing.PullFlags,
        "clean": building.CleanFlags,
    },
    "For ROCm's engineers and library maintainers": {
        "inspect": checking.InspectFlags,
        "rehearse": checking.RehearseFlags,
        "emulate": checking.EmulateFlags,
        "compare": checking.CompareFlags,
        "repro": checking.ReproFlags,
        "bisect": checking.BisectFlags,
        "render": building.RenderFlags,
        "lock": building.LockFlags,
        "ci-project": workflows.CiProjectFlags,
    },
    "For publishers": {
        "matrix": publishing.MatrixFlags,
        "gate": publishing.GateFlags,
        "push": publishing.PushFlags,
        "promote": publishing.PromoteFlags,
        "parts": publishing.PartsFlags,
        "publish": publishing.PublishFlags,
        "fetch": publishing.FetchFlags,
    },
    "For the publishers' workflows": {
        "ci-jobs": workflows.CiJobsFlags,
        "ci-sbom": workflows.CiSbomFlags,
        "ci-wait": workflows.CiWaitFlags,
    },
    "For work on gfxforge": {"test": checkout.TestFlags, **_BENCH},
}
TASKS = {name: flags for tasks in TASKS_BY_USER.values() for name, flags in tasks.items()}
