"""How the cases of a library's own tests are listed, sampled, split and judged."""

import pytest

from gfxforge.evidence.report import CheckResult, Outcome
from gfxforge.suite.upstream.batches import judge_batch
from gfxforge.suite.upstream.runners import CHOICE, RUNNERS
from gfxforge.suite.upstream.sample import Bookmark, Shard, first_of, in_turns

GTEST, GGML = RUNNERS["gtest"], RUNNERS["backend-ops"]
NAMES = [
    f"{family}.case_{number}" for family, count in (("gemm", 300), ("dot", 2), ("scal", 9)) for number in range(count)
]


def test_a_gtest_listing_gives_the_cases_that_would_run():
    lines = [
        "rocBLAS version: 4.4.1",
        "_/dot.",
        "  blas1/quick_1  # GetParam() = { N: 1 }",
        "  DISABLED_x",
        "Sort.",
        "  Keys",
    ]
    assert list(GTEST.cases(lines, None)) == ["_/dot.blas1/quick_1", "Sort.Keys"]


@pytest.mark.parametrize(
    ("runner", "line", "ended"),
    [
        (GTEST, "[       OK ] _/dot.blas1/quick_1 (3 ms)", ("_/dot.blas1/quick_1", "passed")),
        (GTEST, "[  FAILED  ] _/dot.blas1/a, where GetParam() = { N: 1 } (12 ms)", ("_/dot.blas1/a", "failed")),
        (GTEST, "[  FAILED  ] _/dot.blas1/a, where GetParam() = { N: 1 }", ("_/dot.blas1/a", "failed")),
        (GTEST, "[  FAILED  ] 1 test, listed below:", None),
        (GTEST, "[ RUN      ] Sort.Keys", None),
        (GGML, "  ADD(type=f32,ne=[1,1]): OK", ("ADD(type=f32,ne=[1,1])", "passed")),
        (GGML, "[ADD] ERR = 0.5 > 0.1   ADD(type=f16): FAIL", ("ADD(type=f16)", "failed")),
    ],
)
def test_a_case_ends_with_its_line(runner, line, ended):
    assert runner.ended(line) == ended


def test_a_sample_takes_every_family_first_and_follows_its_seed():
    order = in_turns(NAMES, GTEST.family, 1)
    assert ({name.partition(".")[0] for name in order[:3]}, sorted(order)) == ({"gemm", "dot", "scal"}, sorted(NAMES))
    assert in_turns(NAMES, GTEST.family, 1) == order != in_turns(NAMES, GTEST.family, 2)


def test_cases_that_differ_only_in_numbers_are_one_family():
    single, alike, double = (
        f"_/gemv.blas2/quick_{rest}" for rest in ("f32_r_T_10_n1p5", "f32_r_T_9_2_t2", "f64_r_T_10_2")
    )
    assert GTEST.family(single) == GTEST.family(alike) != GTEST.family(double)
    assert (
        GGML.family("ADD(type=q4_0,ne=[1,2])")
        == GGML.family("ADD(type=q4_0,ne=[9,9])")
        != GGML.family("ADD(type=q4_1,ne=[1,2])")
    )


def test_a_batch_fits_in_one_argument():
    assert first_of(NAMES, 2, GGML.most_bytes) == set(NAMES[:2])
    command, _ = GGML.choosing([], list(first_of((f"{number:0200}" for number in range(5000)), 5000, GGML.most_bytes)))
    assert 100 << 10 < len(command[-1]) < 128 << 10


def test_a_batch_takes_the_place_of_the_commands_own_filter():
    command, file = GTEST.choosing(["tests", "--gtest_filter=*quick*"], NAMES[:2])
    assert (command, file) == (["tests", f"--gtest_flagfile={CHOICE}"], "--gtest_filter=gemm.case_0:gemm.case_1\n")


def test_shards_share_out_every_case_once():
    shares = [list(filter(Shard(number, 3).has, NAMES)) for number in (1, 2, 3)]
    assert sorted(name for share in shares for name in share) == sorted(NAMES)
    assert min(map(len, shares)) > len(NAMES) / 4


def test_a_resumed_run_takes_up_the_failures_again(tmp_path):
    bookmark = Bookmark(tmp_path / "bookmark.json")
    bookmark.write({"a": "passed", "b": "failed", "c": "too_slow"})
    assert bookmark.read() == {"a": "passed", "c": "too_slow"}


@pytest.mark.parametrize(
    ("before", "stopped", "printed", "after", "verdicts"),
    [
        ("emulated", None, "passed failed passed", "wrong", "passed failed passed"),
        ("crashed", None, "passed", "crashed", "passed failed"),
        ("failed", None, "passed passed passed", "failed", "failed failed failed"),
        ("emulated", "late", "passed", "emulated", "passed"),
        ("emulated", "silent", "passed", "emulated", "passed too_slow"),
        ("not-emulated", None, "passed failed passed", "not-emulated", "passed skipped passed"),
        ("emulated", None, "", "skipped", "skipped skipped skipped"),
        ("emulated", "late", "", "skipped", ""),
    ],
)
def test_a_batch_and_its_cases_are_judged_by_each_other(before, stopped, printed, after, verdicts):
    result = CheckResult(name="tests", status=Outcome(before), stopped=stopped)
    ended = dict(zip("abc", printed.split(), strict=False))
    judge_batch(result, ["a", "b", "c"], ended)
    assert (result.status, list(ended.values())) == (after, verdicts.split())
