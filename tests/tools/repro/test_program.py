import re

import pytest

from gfxforge.base import paths
from gfxforge.suite.checks import read_checks
from gfxforge.tools.repro.program import suite_files


@pytest.mark.parametrize("check", {check.source: check for check in read_checks()}.values(), ids=lambda each: each.name)
def test_a_reproducer_has_every_file_that_it_includes_and_only_the_journal_is_changed(check):
    files = suite_files(check)
    assert {header for text in files.values() for header in re.findall(r'#\s*include "(.+)"', text)} <= set(files)
    assert [name for name, text in files.items() if text != (paths.SUITE / name).read_text()] == ["harness/journal.hpp"]
