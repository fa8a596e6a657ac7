"""Helpers for tests that plan cells from recipes of their own."""

import json

import pytest

from gfxforge.base.errors import BadInput
from gfxforge.plan import Selection, make_plan

_SINGLE = ("stack", "matrix", "compatible")


def plan_of(**selectors):
    """A selector that takes a list may be given one value."""
    listed = {
        key: value if key in _SINGLE or isinstance(value, list) else [str(value)] for key, value in selectors.items()
    }
    return make_plan(Selection(**listed))


def cell_of(**selectors):
    (cell,) = plan_of(**selectors).cells
    return cell


def part_of(cell, name):
    (part,) = (part for part in cell.parts if part.name == name)
    return part


def refusal_of(**selectors):
    """All that the error says."""
    with pytest.raises(BadInput) as caught:
        plan_of(**selectors)
    return "\n".join((caught.value.message, caught.value.detail, caught.value.next_step))


def write_files(directory, files):
    """A mapping is written as a recipe of format 1."""
    for name, content in files.items():
        (directory / name).parent.mkdir(parents=True, exist_ok=True)
        (directory / name).write_text(json.dumps({"format": 1, **content}) if isinstance(content, dict) else content)
    return directory


def one_line_patch(path, old, new):
    return f"--- a/{path}\n+++ b/{path}\n@@ -1 +1 @@\n-{old}\n+{new}\n"
