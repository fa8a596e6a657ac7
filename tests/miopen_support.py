"""Runs convolutions in an image, on the stand-in runtime."""

from gfxforge.catalog.convolutions import parse_convolutions
from gfxforge.rehearse import Pose, rehearse
from gfxforge.suite.checks import named_checks
from gfxforge.suite.options import Options
from gfxforge.suite.subject import image_subject

STRANGER = "4321:4321"


def convolve(engine, catalog, image, lines, *, arch="gfx803", modes=None, user=None, mounts=(), **environment):
    """The result of the check. MIOpen searches in full unless MIOPEN_FIND_MODE says otherwise."""
    target = catalog.targets[arch]
    options = Options(
        checks=named_checks(["miopen-lines"]),
        convolutions=parse_convolutions(lines, "test"),
        environment={"MIOPEN_FIND_MODE": "NORMAL", **environment},
        mounts=mounts,
        user=user,
    )
    subject = image_subject(engine, catalog, image, target)
    (result,) = rehearse(engine, subject, Pose(target, **(modes or {})), options).checks
    return result


def ran(result, kernel):
    assert result.status == "rehearsed", result.detail
    return any(name.startswith(kernel) for name in result.kernels)
