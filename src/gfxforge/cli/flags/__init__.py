"""Each task's flags and help. Nothing here imports a task's implementation, so that gfxforge starts quickly."""

from gfxforge.base import paths
from gfxforge.cli.flags import building, checking, checkout, publishing, workflows
from gfxforge.cli.flags.base import Flags

# In the order of their use.
TASKS: dict[str, type[Flags]] = {
    "doctor": building.DoctorFlags,
    "targets": building.TargetsFlags,
    "plan": building.PlanFlags,
    "explain": building.ExplainFlags,
    "render": building.RenderFlags,
    "lock": building.LockFlags,
    "build": building.BuildFlags,
    "images": building.ImagesFlags,
    "inspect": checking.InspectFlags,
    "rehearse": checking.RehearseFlags,
    "emulate": checking.EmulateFlags,
    "validate": checking.ValidateFlags,
    "run": checking.RunFlags,
    "compare": checking.CompareFlags,
    "repro": checking.ReproFlags,
    "bisect": checking.BisectFlags,
    "matrix": publishing.MatrixFlags,
    "gate": publishing.GateFlags,
    "push": publishing.PushFlags,
    "promote": publishing.PromoteFlags,
    "pull": publishing.PullFlags,
    "parts": publishing.PartsFlags,
    "publish": publishing.PublishFlags,
    "fetch": publishing.FetchFlags,
    "ci-jobs": workflows.CiJobsFlags,
    "ci-sbom": workflows.CiSbomFlags,
    "ci-wait": workflows.CiWaitFlags,
    "ci-project": workflows.CiProjectFlags,
    "clean": building.CleanFlags,
    "test": checkout.TestFlags,
}
if (paths.DATA / "bench").is_dir():
    TASKS["bench"] = checkout.BenchFlags
