"""Runs an image's real libraries on a stand-in HIP runtime. It computes nothing, so it never yields `passed`."""

from gfxforge.rehearse.rehearsal import rehearse, rehearse_cell, rehearse_command
from gfxforge.suite.pose import Pose

__all__ = ["Pose", "rehearse", "rehearse_cell", "rehearse_command"]
