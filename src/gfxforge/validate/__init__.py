"""Runs the suite on real GPUs and judges the numbers. Only this yields `passed`."""

from gfxforge.validate.rig import NoMatchingCard, Rig, host_rig, matching_gpus, stand_in_rig
from gfxforge.validate.validation import validate, validate_cell

__all__ = ["NoMatchingCard", "Rig", "host_rig", "matching_gpus", "stand_in_rig", "validate", "validate_cell"]
