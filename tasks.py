"""Invoke's entry point. The tasks live in gfxforge.cli."""

import os
import sys
from importlib.util import find_spec
from pathlib import Path

if find_spec("gfxforge") is None:
    # This Python has Invoke but not gfxforge; ./inv sets up one that has both.
    launcher = str(Path(__file__).with_name("inv"))
    os.execv(launcher, [launcher, *sys.argv[1:]])

from gfxforge.cli import namespace

__all__ = ["namespace"]
