"""Checks as their sources declare them, and what recipes/checks.yaml makes of them."""

import shutil
from dataclasses import replace

import pytest

from gfxforge.base import paths
from gfxforge.base.errors import BadInput
from gfxforge.catalog import load_catalog
from gfxforge.suite.checks import all_checks, named_checks, read_checks
from gfxforge.suite.options import SuiteOptions
from gfxforge.suite.rules import plan_checks, read_rules
from support import gfxforge_json
from support.scripted_gpu import subject_of


def suite_with(directory, text):
    (directory / "checks").mkdir()
    (directory / "checks/new.cpp").write_text(text)
    shutil.copy(paths.SUITE / "libraries.txt", directory)
    return directory


def planned(name, subject, **options):
    return plan_checks(named_checks([name]), subject, SuiteOptions(**options))[0]


def test_a_new_check_is_one_file(tmp_path):
    text = '// needs: rocblas\nGFX_CHECK("new", "It is "\n "\\"right\\".", "long deadline=7") {}\n'
    (check,) = read_checks(suite_with(tmp_path, text))
    assert (check.name, check.summary, check.needs) == ("new", 'It is "right".', ("rocblas",))
    assert (check.deadline, check.when) == (7, "with --long")


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ('\nGFX_CHECK("a", "b", "quik") {}', r"new\.cpp:2: 'quik' is not a tag"),
        ('GFX_CHECK(name, "b", "") {}', "three string literals"),
        ('GFX_CHECK("a", "b", "") {}\nGFX_CHECK("a", "c", "") {}', "already a check named a"),
    ],
)
def test_a_badly_declared_check_is_refused(tmp_path, text, said):
    with pytest.raises(BadInput, match=said):
        read_checks(suite_with(tmp_path, text))


def test_a_pattern_takes_in_long_checks_only_in_a_long_run():
    def names(*words, **flags):
        return [check.name for check in named_checks(words, **flags)]

    assert "conv-huge" not in names("conv-*")
    assert "conv-huge" in names("conv-*", long=True)
    assert names("CONV-HUGE, runtime") == ["runtime", "conv-huge"]


def test_list_needs_no_gpu_and_no_engine_and_describes_every_check():
    listed = gfxforge_json("validate", "--list", env={"DOCKER_HOST": "unix:///nonexistent"})["checks"]
    assert [check["name"] for check in listed] == [check.name for check in all_checks(load_catalog())]
    assert [check["name"] for check in listed if not check["summary"].endswith(".")] == []


def test_a_check_that_may_hang_the_card_needs_risky_and_is_never_required():
    full = subject_of("gfx803", tensile="full")
    assert planned("dense-training", full).skip_reason.startswith("needs --risky")
    assert (planned("dense-training", full, risky=True).skip_reason, planned("dense-training", full).required) == (
        "",
        False,
    )
    assert planned("dense-training", subject_of("gfx803", tensile="no-asm")).required
    assert planned("dense-training", subject_of("gfx906")).required


def test_an_image_of_unknown_make_is_taken_to_be_risky():
    assert planned("dense-training", subject_of("gfx803", foreign=True)).skip_reason.startswith("needs --risky")


def test_calls_are_left_out_only_for_the_variant_that_lacks_them():
    assert "i8>i32 *" in planned("rocblas-gemm", subject_of("gfx803", tensile="off")).steps_left_out
    assert planned("rocblas-gemm", subject_of("gfx803")).steps_left_out == ()
    assert planned("rocblas-gemm", subject_of("gfx803", foreign=True)).steps_left_out == ()


def test_a_users_own_rule_cannot_clear_a_failure_by_leaving_its_step_out(tmp_path):
    rule = "format: 1\nleft_out:\n  - {checks: [rocblas-gemm], steps: ['f32 *'], reason: mine}\n"
    (tmp_path / "checks.yaml").write_text(rule)
    subject = subject_of("gfx803", tensile="off")
    assert not planned("rocblas-gemm", subject).partial
    assert planned("rocblas-gemm", replace(subject, catalog=load_catalog([tmp_path]))).partial


def test_a_check_is_required_once_it_is_given_input(tmp_path):
    subject = subject_of("gfx803")
    assert (planned("llama-model", subject).skip_reason, planned("llama-model", subject).required) == (
        "needs --model",
        False,
    )
    assert planned("llama-model", subject, model=tmp_path).required


def test_a_misspelt_rule_of_the_user_is_refused(tmp_path):
    (tmp_path / "checks.yaml").write_text("format: 1\nrisky:\n  - checks: [gemm-tiney]\n    reason: it hangs mine\n")
    with pytest.raises(BadInput, match=r"checks\.yaml:3.*'gemm-tiney' is not known") as refusal:
        read_rules(load_catalog([tmp_path]))
    assert "Did you mean gemm-tiny?" in refusal.value.next_step
