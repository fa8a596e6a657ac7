"""The checks that a component's recipe brings."""

import json

import pytest

from gfxforge.base import paths
from gfxforge.base.errors import BadInput
from gfxforge.catalog import load_catalog
from gfxforge.evidence.report import CheckResult, Outcome
from gfxforge.suite.checks import all_checks, named_checks
from gfxforge.suite.programs import OutputJudge
from support import gfxforge_json


def recipes_with(directory, *checks):
    shipped = (paths.RECIPES / "components/rocminfo.yaml").read_text().partition("\nchecks:")[0]
    (directory / "components").mkdir()
    (directory / "components/rocminfo.yaml").write_text(f"{shipped}\nchecks: {json.dumps(checks)}\n")
    return directory


def judged(program, output, status=Outcome.PASSED, computes=True):
    judge, result = OutputJudge(program), CheckResult(name="", status=status)
    for start in range(0, len(output), 7):
        judge.lines.read(output[start : start + 7].encode())
    judge.judge(result, computes=computes)
    return result


@pytest.mark.parametrize(
    ("output", "exited", "status", "counts"),
    [
        ("In all: 12 passed, 0 failed, 1 skipped", "passed", "passed", (12, 0, 1)),
        ("In all: 9 passed, 3 failed, 0 skipped\n", "failed", "wrong", (9, 3, 0)),
        ("In all: 0 passed, 0 failed, 0 skipped\n", "passed", "skipped", (0, 0, 0)),
        ("abs float32\n", "crashed", "crashed", (0, 0, 0)),
    ],
)
def test_counts_decide(catalog, output, exited, status, counts):
    (check,) = named_checks(["pytorch-operators"], catalog)
    result = judged(check.program, output, exited)
    assert (result.status, tuple(result.counts.values())) == (status, counts)


def test_expected_output_counts_only_where_numbers_are_computed(tmp_path):
    mine = {"name": "mine", "summary": "It adds.", "command": ["add"], "expect": r"^sum 4$"}
    (check,) = named_checks(["mine"], load_catalog([recipes_with(tmp_path, mine)]))
    assert [judged(check.program, text).status for text in ("a\nsum 4", "sum 40\n")] == ["passed", "wrong"]
    assert judged(check.program, "sum 0\n", computes=False).status.is_good


def test_no_pattern_takes_in_a_check_that_is_run_on_request(catalog):
    assert "rocblas-test" not in [check.name for check in named_checks(["rocblas-*"], catalog, long=True)]


def test_an_older_copy_of_a_shipped_recipe_keeps_its_checks(tmp_path):
    (tmp_path / "components.yaml").write_text(
        (paths.RECIPES / "components/rocblas.yaml").read_text().split("\nchecks:")[0]
    )
    assert "rocblas-test" in [check.name for check in all_checks(load_catalog([tmp_path]))]


@pytest.mark.parametrize(
    ("change", "said"),
    [
        ({"name": "runtime"}, "already a check named runtime"),
        ({"command": []}, "command"),
        ({"counts": {"passed": "ok"}}, "number in brackets"),
        ({"needs": ["rocblass"]}, "did you mean 'rocblas'"),
    ],
)
def test_a_bad_check_is_refused(tmp_path, change, said):
    recipes = recipes_with(tmp_path, {"name": "mine", "summary": "It works.", "command": ["true"]} | change)
    with pytest.raises(BadInput) as refusal:
        all_checks(load_catalog([recipes]))
    assert said in refusal.value.message + refusal.value.detail


def test_a_recipe_alone_adds_a_check_that_runs_in_the_image(default_image, tmp_path):
    script = 'echo "got [$1] for $2"; exit 3'
    fails = {"name": "fails", "summary": "It works.", "command": ["sh", "-c", script, "sh", "$(id) {steps}", "{arch}"]}
    judges = {"name": "judges", "summary": "It is right.", "command": ["false"], "judges_numbers": True}
    flags = ("--image", default_image, "--recipes", recipes_with(tmp_path, fails, judges), "--check", "fails,judges")
    # The failure would stand against the image in every later test.
    (run,) = gfxforge_json("rehearse", *flags, "--results", tmp_path / "results", exit_code=1)["runs"]
    failed, skipped = run["checks"]
    assert (failed["status"], failed["required"], skipped["status"]) == ("failed", True, "skipped")
    assert "got [$(id) *] for gfx803" in failed["output"]
