"""Runs an image's real libraries on a stand-in HIP runtime. It computes nothing, so it never yields `passed`."""

from gfxforge.rehearse.pose import Pose
from gfxforge.rehearse.rehearsal import rehearse_cell, rehearse_checks, rehearse_command

__all__ = ["Pose", "rehearse_cell", "rehearse_checks", "rehearse_command"]
