"""Targets, cards, versions and components as people write them. What is ambiguous is refused with its readings."""

from gfxforge.binaries.targets import TargetId
from gfxforge.catalog.spelling.lists import read_component, read_target, read_targets, split_list
from gfxforge.catalog.spelling.versions import read_stacks, split_versions

__all__ = ["TargetId", "read_component", "read_stacks", "read_target", "read_targets", "split_list", "split_versions"]
