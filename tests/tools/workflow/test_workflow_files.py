import json
import os
import shutil
import subprocess
from dataclasses import replace

import pytest

from gfxforge.plan import Selection, make_plan
from gfxforge.tools.workflow.jobs import plan_jobs
from gfxforge.tools.workflow.wait import JOB_PREFIX
from support import CHECKOUT, gfxforge, gfxforge_json, require_tool
from support.local_actions import WORKFLOWS, holds, read_workflow
from support.sample_hosts import sample_host


@pytest.mark.parametrize(
    "command", [["actionlint"], ["zizmor", "--offline", "--strict-collection", WORKFLOWS]], ids=["actionlint", "zizmor"]
)
def test_the_linters_find_nothing(command):
    done = subprocess.run([require_tool(command[0]), *command[1:]], cwd=CHECKOUT, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


def test_no_event_brings_a_fork_to_a_machine_of_ones_own():
    assert {path.stem for path in WORKFLOWS.iterdir()} == {"checks", "matrix", "project", "release", "upstream"}
    assert set(read_workflow("upstream.yml")["on"]) == {"workflow_dispatch"}
    assert set(read_workflow("matrix.yml")["on"]) == {"schedule", "workflow_dispatch"}
    for name, exception in (("checks.yml", None), ("release.yml", None), ("project.yml", "card")):
        assert {job["runs-on"] for key, job in read_workflow(name)["jobs"].items() if key != exception} == {
            "ubuntu-24.04"
        }


@pytest.mark.parametrize(
    ("event", "source", "allowed"),
    [
        ("push", None, True),
        ("pull_request", "us/project", True),
        ("pull_request", "fork/project", False),
        ("pull_request", None, False),
        ("pull_request_target", "fork/project", False),
        ("workflow_run", None, False),
        ("issue_comment", None, False),
        ("merge_group", None, False),
    ],
)
def test_a_project_reaches_a_card_only_with_its_own_code(event, source, allowed):
    payload = {"pull_request": {"head": {"repo": {"full_name": source}}}} if source else {}
    context = {
        "github": {"event_name": event, "repository": "us/project", "event": payload},
        "needs": {"plan": {"outputs": {"on-cards": "gfx90a"}}},
        "inputs": {"test": "ctest"},
    }
    assert holds(read_workflow("project.yml")["jobs"]["card"], context, so_far_good=True) == allowed


def test_publishing_does_not_depend_on_the_jobs_on_cards():
    jobs = read_workflow("matrix.yml")["jobs"]
    assert not any("validate" in job.get("needs", ()) for job in jobs.values())
    assert jobs["validate"]["name"] == JOB_PREFIX + "${{ matrix.arch }}"
    assert set(jobs["validate"]["permissions"].values()) == {"read"}


def test_only_targets_with_a_runner_get_a_job_on_a_card(tmp_path):
    outputs = tmp_path / "outputs"
    selectors = ("--arch", "gfx803,gfx906", "--tensile", "full,no-asm", "--runners", "RX 580, gfx1100")
    jobs = gfxforge_json("ci-jobs", *selectors, env={"GITHUB_OUTPUT": str(outputs)})
    written = dict(line.split("=", 1) for line in outputs.read_text().splitlines())

    assert jobs["validate"] == [{"arch": "gfx803", "cells": "gfx803-rocm6.4-debian-full gfx803-rocm6.4-debian-no-asm"}]
    assert (len(jobs["build"]), jobs["untested"]) == (4, ["gfx906"])
    assert (json.loads(written["build"]), written["on-cards"]) == (jobs["build"], "gfx803")


def test_the_first_matrix_of_the_manual_compiles_nothing_and_a_compile_is_estimated(tmp_path):
    (tmp_path / "first.yaml").write_text((CHECKOUT / "ci/README.md").read_text().split("```")[1].removeprefix("yaml"))
    first = gfxforge("ci-jobs", "--matrix", tmp_path / "first.yaml", "--hosted", "public").stdout
    assert ("3 cells in 3 build jobs" in first, "compile" in first) == (True, False)
    assert "1 of them compile" in gfxforge("ci-jobs", "--arch", "gfx803,gfx1201", "--hosted", "public").stdout


def test_hosted_runners_get_every_package_cell_and_nothing_that_cannot_fit():
    plan = make_plan(Selection(matrix=CHECKOUT / "matrix.yaml"))
    flags = ("ci-jobs", "--matrix", CHECKOUT / "matrix.yaml", "--runners", "gfx942", "--hosted", "public")
    jobs, with_large = gfxforge_json(*flags), gfxforge_json(*flags, "--large-runner", "big")
    built = {job["cells"] for job in jobs["build"]}

    assert built >= {cell.id for cell in plan.cells if not cell.compiled and cell.stack.vendor == "debian"}
    assert not any("-amd-" in cell for cell in built)
    assert built ^ set(jobs["too_large"]) == {cell.id for cell in plan.cells}
    assert "GB of disk" in jobs["too_large"]["gfx942-rocm6.4.4-amd-full_with-bitsandbytes.rocwmma"]
    assert set(jobs["validate"][0]["cells"].split()) <= built
    assert {job["cells"] for job in with_large["build"] if job.get("runner") == "big"} == set(jobs["too_large"])
    assert with_large["too_large"] == {}


@pytest.mark.parametrize(
    ("expected", "exits", "calls", "code"),
    [
        ("", "--emulate=1", "--no-check --emulate", 1),
        ("cell", "--emulate=1", "--no-check --emulate parts push", 0),
        ("cell", "--emulate=3", "--no-check --emulate", 1),
        ("cell", "--no-check=1", "--no-check", 0),
        ("cell-2", "--no-check=1", "--no-check", 1),
    ],
)
def test_only_the_verdict_on_a_declared_cell_leaves_its_job_green(tmp_path, expected, exits, calls, code):
    """`inv` is a script that notes each step and exits as told."""
    (tmp_path / "ci").mkdir()
    script = shutil.copy(CHECKOUT / "ci/build-cells.sh", tmp_path / "ci")
    inv = 'step=$4; [ "$1" = build ] || step=$1; echo "$step"; [ "$step" != "${EXITS%=*}" ] || exit "${EXITS#*=}"'
    (tmp_path / "inv").write_text(f"#!/bin/sh\n{inv}\n")
    (tmp_path / "inv").chmod(0o755)
    variables = os.environ | {"CELLS": "cell", "IMAGES": "x", "EXPECTED_TO_FAIL": expected, "EXITS": exits}
    done = subprocess.run([script, "records"], env=variables, capture_output=True, text=True)
    assert (done.stdout.split(), done.returncode) == (calls.split(), code)


def test_an_image_that_the_emulator_cannot_judge_is_pushed_for_a_card_to_judge(tmp_path):
    (tmp_path / "ci").mkdir()
    script = shutil.copy(CHECKOUT / "ci/build-cells.sh", tmp_path / "ci")
    inv = """[ "$4" != --emulate ] || { echo 'error: `emulate` came to no verdict: x' >&2; exit 1; }; echo $1"""
    (tmp_path / "inv").write_text(f"#!/bin/sh\n{inv}\n")
    (tmp_path / "inv").chmod(0o755)
    printed = subprocess.check_output([script, "records"], env=os.environ | {"CELLS": "cell", "IMAGES": "x"}, text=True)
    assert printed.endswith("push\n")


@pytest.mark.parametrize("size", [1, 249, 250, 256, 1000])
def test_any_matrix_fits_githubs_limit(size):
    plan = make_plan(Selection(arch=["gfx803"]))
    cells = tuple(replace(plan.cells[0], id=f"cell-{number}") for number in range(size))
    jobs = plan_jobs(replace(plan, cells=cells), ["gfx803"])
    single = [job for job in read_workflow("matrix.yml")["jobs"].values() if "strategy" not in job]

    assert len(jobs.build) + len(jobs.validate) + len(single) <= 256
    assert [name for job in jobs.build for name in job["cells"].split()] == [cell.id for cell in cells]


@pytest.fixture
def set_up_runner(tmp_path, monkeypatch):
    """GitHub's config.sh is a script that notes its arguments."""
    script, noted = tmp_path / "config.sh", tmp_path / "arguments"
    script.write_text('#!/bin/sh\necho "$@" >arguments\n')
    script.chmod(0o755)

    def run(host, *scope):
        monkeypatch.setenv("GFXFORGE_HOST_ROOT", str(sample_host(host, tmp_path / "host", devices=True)))
        command = [CHECKOUT / "ci/setup-runner.sh", tmp_path, "https://hub.example/us", *scope]
        return subprocess.run(command).returncode, noted.read_text().strip() if noted.exists() else None

    return run


def test_a_runner_is_labelled_with_its_cards(engine, set_up_runner):
    arguments = "--url https://hub.example/us --labels gfx803 --runnergroup gpu"
    assert set_up_runner("rx580", "--group", "gpu") == (0, arguments)


@pytest.mark.parametrize("scope", [(), ("--group", "Default"), ("--group",)])
def test_a_runner_that_forks_could_reach_is_not_set_up(set_up_runner, scope):
    assert set_up_runner("rx580", *scope) == (2, None)
