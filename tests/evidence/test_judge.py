"""No verdict is reused from another judge, and the matrix says whose it is."""

import shutil
import subprocess
import sys
from types import SimpleNamespace
from unittest.mock import MagicMock

import pytest

from gfxforge import pipeline
from gfxforge.base.ladder import Task
from gfxforge.catalog import load_catalog
from gfxforge.evidence import Results
from gfxforge.evidence.judge import judge_of
from gfxforge.plan import Selection, make_plan
from gfxforge.publish.matrix import make_matrix
from gfxforge.publish.matrix.document import to_json
from gfxforge.publish.matrix.markdown import to_markdown
from gfxforge.publish.matrix.page import to_html
from support import CHECKOUT
from support.sample_records import NO_ASM, checks, record, rehearsed, saved

VIRTUAL_RUNS = {"rehearse", "emulate"}
SUITE_RUNS = {*VIRTUAL_RUNS, "validate"}
PRINT_JUDGES = """
from gfxforge.base.ladder import Task
from gfxforge.catalog import load_catalog
from gfxforge.evidence.judge import judge_of
for task in Task:
    print(task, judge_of(task, load_catalog()))
"""
NEW_CHECK = "  - {name: new, summary: New., command: [rocminfo]}\n"


def emulation(judge):
    return record("emulate", "emulated", stand_in="emulation", checks=checks(gemm="emulated"), judge=judge)


@pytest.mark.parametrize(
    ("file", "added", "changed"),
    [
        ("suite/harness/main.cpp", "\n", SUITE_RUNS),
        ("src/gfxforge/suite/programs.py", "\n", SUITE_RUNS),
        ("recipes/checks.yaml", "\n", SUITE_RUNS),
        ("recipes/components/rocminfo.yaml", NEW_CHECK, SUITE_RUNS),
        ("emulator/include/gfxemu.h", "\n", VIRTUAL_RUNS),
        ("virtual-gpu/src/driver/ioctl.cpp", "\n", VIRTUAL_RUNS),
        ("src/gfxforge/host/virtual_gpu.py", "\n", VIRTUAL_RUNS),
        ("recipes/chips.yaml", "\n", VIRTUAL_RUNS),
        ("src/gfxforge/inspect/rules/links.py", "\n", {"inspect"}),
        ("recipes/issues/gfx803.yaml", "\n", {"inspect"}),
        ("src/gfxforge/publish/github.py", "\n", set()),
    ],
)
def test_a_judge_changes_with_all_that_gives_its_verdict_and_with_nothing_else(tmp_path, file, added, changed):
    for name in ("src", "suite", "emulator", "virtual-gpu", "recipes"):
        shutil.copytree(CHECKOUT / name, tmp_path / name)
    with (tmp_path / file).open("a") as edited:
        edited.write(added)
    environment = {"PYTHONPATH": str(tmp_path / "src"), "GFXFORGE_HOME": str(tmp_path / "home")}
    printed = subprocess.check_output([sys.executable, "-c", PRINT_JUDGES], env=environment, text=True).splitlines()

    assert {task for task in Task if f"{task} {judge_of(task, load_catalog())}" not in printed} == changed


@pytest.mark.parametrize(("judge", "runs"), [("today's", 0), ("0" * 16, 1), (None, 1)])
def test_build_reuses_only_the_verdict_of_its_own_judge(tmp_path, monkeypatch, judge, runs):
    plan = make_plan(Selection(cell=[NO_ASM]))
    today = judge_of(Task.EMULATE, plan.catalog)
    earlier = emulation(today if judge == "today's" else judge)
    image = SimpleNamespace(id="sha256:1", content_id=earlier.content_id, size_bytes=1)
    run = MagicMock(side_effect=lambda *_: emulation(today))
    monkeypatch.setattr(pipeline, "build_cell", lambda *_: (image, True))
    monkeypatch.setattr(pipeline, "_run", run)
    monkeypatch.setattr(pipeline, "compile_virtual_gpu_meanwhile", lambda _: None)
    monkeypatch.setattr(pipeline, "run_record", lambda record: record)
    store = Results(saved(tmp_path, [*rehearsed(), earlier]))

    result = pipeline.make_cell(MagicMock(catalog=plan.catalog), plan.cells[0], store, [Task.EMULATE])

    assert (result.status, run.call_count) == ("emulated", runs)


def test_the_matrix_marks_the_verdict_of_an_older_judge():
    plan = make_plan(Selection(cell=[NO_ASM]))
    judges = (judge_of(Task.EMULATE, plan.catalog), "0" * 16, None)
    today, older, unnamed = (make_matrix(plan, [record("build", "built"), emulation(judge)]) for judge in judges)

    assert to_json(today)["cells"][0]["older_judge"] == []
    for matrix in (older, unnamed):
        assert to_json(matrix)["cells"][0]["older_judge"] == ["emulate"]
        for render in (to_html, to_markdown):
            # The legend has it once.
            assert render(today).count("older judge") == 1 < render(matrix).count("older judge")
