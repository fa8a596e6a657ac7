"""`repro` of planted faults, and of a real library's in a rehearsal."""

import json
import re
import shlex
import socket
from pathlib import Path

import pytest

from gfxforge.engine import Mount
from support import build_image, gfxforge, gfxforge_json
from support.building import shell
from support.virtual_cards import on_virtual_cards

SECRET = "hf_0123456789abcdefghij"


def text_of(folder):
    return "".join(
        path.read_text() for path in folder.rglob("*") if path.is_file() and folder / "image" not in path.parents
    )


@pytest.fixture(scope="module")
def lost_bias(default_image, compiled_suite, faults, tmp_path_factory):
    folder = tmp_path_factory.mktemp("repro") / "a report"
    flags = ["--env", "PLANTED_FAULT=lost-bias", "--env", f"HF_TOKEN={SECRET}", "--out", folder]
    return folder, on_virtual_cards("repro", "--arch", "gfx803", "--check", "linear-layer", *flags, library=faults)


def test_the_folder_has_a_program_that_fails_as_the_check_does(lost_bias):
    folder, found = lost_bias
    assert (found["status"], found["steps"], found["reproduces"]) == ("wrong", ["training"], True)
    assert all((folder / name).stat().st_size for name in ("repro.cpp", "trace.log", "image/Dockerfile"))
    report = (folder / "report.md").read_text()
    assert "step 12" in report
    assert "emulator of gfx803" in report
    assert found["compile"] in report
    assert json.loads((folder / "host.json").read_text())["format"] == 1


def test_the_folder_names_no_one(lost_bias):
    folder, _ = lost_bias
    text = text_of(folder)
    assert [word for word in (SECRET, str(folder.parent), f"{Path.home()}/") if word in text] == []
    assert socket.gethostname() not in text.split()


def test_a_missing_target_shrinks_to_one_element(default_image, tmp_path):
    flags = ["--image", default_image, "--arch", "gfx1031", "--by", "rehearse", "--check", "rocblas-gemm"]
    found = gfxforge_json("repro", *flags, "--step", "f32 NN*", "--out", tmp_path)
    assert (found["steps"], found["reproduces"]) == (["f32 NN 1x1x1"], True)
    assert "gfx1031" in (tmp_path / "report.md").read_text()


def test_a_failure_on_one_of_several_gpus_is_taken_from_its_record(validate, faults, default_image, tmp_path):
    validate("linear-layer", "--results", tmp_path / "results", fault="lost-bias", gpus=2)
    flags = ["--image", default_image, "--env", "PLANTED_FAULT=lost-bias", "--results", tmp_path / "results"]
    found = on_virtual_cards("repro", *flags, "--out", tmp_path / "report", library=faults)
    assert found["steps"] == ["training"]


def test_a_failure_on_the_emulator_keeps_its_sizes_for_a_card(full_image, tmp_path):
    flags = ["--image", full_image, "--by", "emulate", "--check", "linear-layer", "--out", tmp_path]
    found = gfxforge_json("repro", *flags)
    assert (found["status"], found["reproduces"]) == ("wrong", True)
    assert "small_sizes = true" in (tmp_path / "repro.cpp").read_text()


def test_a_sound_check_and_a_full_folder_write_nothing(default_image, tmp_path):
    flags = ["--arch", "gfx803", "--by", "rehearse", "--check", "runtime", "--out", tmp_path]
    assert "did not fail" in gfxforge_json("repro", *flags, exit_code=1)["error"]["message"]
    (tmp_path / "mine").write_text("kept")
    gfxforge_json("repro", *flags, exit_code=2)
    assert text_of(tmp_path) == "kept"


@pytest.mark.slow
def test_the_compile_line_works_in_the_toolchain_image(engine, lost_bias):
    folder, found = lost_bias
    image = build_image("--arch", "gfx803", "--with", "toolchain")
    script = f"cp -R /report/. .; {found['compile']}; ls repro"
    assert shell(engine, image, script, mounts=[Mount(folder, "/report")], workdir="/tmp") == "repro\n"


@pytest.mark.slow
def test_the_reports_commands_show_the_failure_with_no_card(engine, tmp_path):
    selectors = ["--arch", "gfx803", "--only", "rocblas", "--tensile", "full"]
    build_image(*selectors)
    gfxforge_json("repro", *selectors, "--by", "emulate", "--check", "linear-layer", "--out", tmp_path / "report")
    commands = re.findall(r"gfxforge ((?:build|emulate) --[^`\n]+)", (tmp_path / "report/report.md").read_text())
    built, run = (gfxforge(*shlex.split(command), cwd=tmp_path / "report") for command in commands)
    assert (built.returncode, run.returncode) == (0, 1), built.stderr + run.stderr
    assert "elements are wrong" in run.stdout + run.stderr
