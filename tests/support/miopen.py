"""Runs convolutions in an image, on the virtual GPU."""

from dataclasses import replace

from gfxforge.base.ladder import Task
from gfxforge.binaries.targets import TargetId
from gfxforge.inputs.convolutions import parse_convolutions
from gfxforge.inputs.replay import Replay
from gfxforge.suite.backends import way_of
from gfxforge.suite.checks import named_checks
from gfxforge.suite.options import SuiteOptions
from gfxforge.suite.runner import run_suite
from gfxforge.suite.subject import image_subject

STRANGER = "4321:4321"


def convolve(engine, catalog, image, lines, *, arch="gfx803", modes=None, user=None, mounts=(), **environment):
    """The result of the check. MIOpen searches in full unless MIOPEN_FIND_MODE says otherwise."""
    target = catalog.targets[arch]
    options = SuiteOptions(
        checks=named_checks(["miopen-lines"]),
        replays={"conv": Replay([each.as_row() for each in parse_convolutions(lines, "test")], {})},
        environment={"MIOPEN_FIND_MODE": "NORMAL", **environment},
        mounts=mounts,
        user=user,
    )
    subject = replace(image_subject(engine, catalog, image, target), modes=TargetId(arch, **(modes or {})))
    (result,) = run_suite(engine, way_of(Task.REHEARSE).open(engine, subject, options), options).checks
    return result


def ran(result, kernel):
    assert result.status == "rehearsed", result.detail
    return any(name.startswith(kernel) for name in result.kernels)
