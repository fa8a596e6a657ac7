import re
from types import SimpleNamespace

import pytest

from gfxforge.base import paths
from gfxforge.evidence import Results
from gfxforge.suite.checks import read_checks
from gfxforge.tools.repro import last_failure
from gfxforge.tools.repro.program import suite_files
from support.sample_records import record, saved


@pytest.mark.parametrize("check", {check.source: check for check in read_checks()}.values(), ids=lambda each: each.name)
def test_a_reproducer_has_every_file_that_it_includes_and_only_the_journal_is_changed(check):
    files = suite_files(check)
    assert {header for text in files.values() for header in re.findall(r'#\s*include "(.+)"', text)} <= set(files)
    assert [name for name, text in files.items() if text != (paths.SUITE / name).read_text()] == ["harness/journal.hpp"]


def test_of_several_failed_checks_one_with_a_short_program_is_taken(tmp_path):
    steps = {"linear-layer": "training", "rocblas-gemm": "f32 TN 1x32x2 beta 1", "hipblas-gemm": "f32 NN 48x40x72"}
    failed = [
        {"name": name, "status": "wrong", "failed_steps": [{"name": step, "detail": ""}]}
        for name, step in steps.items()
    ]
    run = record("emulate", "failed", checks=failed)
    subject = SimpleNamespace(image=run, target=SimpleNamespace(name=run.arch))
    assert last_failure(subject, Results(saved(tmp_path, [run])), None, None)[1] == "rocblas-gemm"
