"""Slips on the command line, and streams that are closed or go away."""

import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from gfxforge.base.errors import BadInput
from gfxforge.cli.output import Output
from gfxforge.image.build.lock import Inputs, read_lock, update_lock
from support import CHECKOUT, gfxforge, gfxforge_json


@pytest.fixture
def no_engine(tmp_path):
    """Should a guard fail, `clean` finds nothing to remove."""
    return {"DOCKER_HOST": f"unix://{tmp_path}/none.sock", "GFXFORGE_HOME": str(tmp_path)}


def shell(entry, line, env=()):
    command = ["sh", "-c", f'"$0" -m {entry} {line}', sys.executable]
    return subprocess.run(command, cwd=CHECKOUT, capture_output=True, text=True, env=os.environ | dict(env))


@pytest.mark.parametrize("entry", ["gfxforge", "invoke"])
@pytest.mark.parametrize("line", ["plan --arch gfx803 clean", "clean plan --arch gfx803"])
def test_a_chained_clean_without_selectors_is_refused(no_engine, entry, line):
    done = shell(entry, line, no_engine)
    assert (done.returncode, "would remove everything" in done.stderr) == (2, True)


@pytest.mark.parametrize("line", ["clean", "plan --arch gfx803 clean --arch gfx803"])
def test_any_other_clean_goes_on_to_the_engine(no_engine, line):
    assert shell("gfxforge", line, no_engine).returncode == 3


def test_flags_after_the_two_dashes_are_the_commands():
    assert "Traceback" not in shell("gfxforge", "run --print --compose -- x --debug").stderr
    assert gfxforge("run", "--no-such-flag", "--", "x", "--json").stdout == ""


def test_a_repeated_flag_is_called_that():
    assert "--stack is given twice" in gfxforge("plan", "--arch", "803", "--stack", "debian", "--stack", "amd").stderr


@pytest.mark.parametrize("entry", ["gfxforge", "invoke"])
@pytest.mark.parametrize("line", ["explain <&-", "plan --arch gfx803 >&-", "plan --arch gfx803 2>&-"])
def test_a_closed_stream_does_no_harm(entry, line):
    done = shell(entry, line)
    assert (done.returncode, done.stderr) == (0, "")


@pytest.mark.parametrize("unbuffered", ["", "1"])
@pytest.mark.parametrize("words", [["--help"], ["build", "--help"]])
def test_help_ends_quietly_when_its_reader_has_gone(words, unbuffered):
    reader, writer = os.pipe()
    os.close(reader)
    env = os.environ | {"PYTHONUNBUFFERED": unbuffered}
    done = subprocess.run([sys.executable, "-m", "gfxforge", *words], stdout=writer, stderr=subprocess.PIPE, env=env)
    os.close(writer)
    assert (done.returncode, done.stderr) == (141, b"")


@pytest.mark.parametrize("words", [["matrix"], ["render", "--arch", "gfx803"]])
def test_an_empty_out_is_refused(tmp_path, words):
    done = gfxforge(*words, "--out", "", cwd=tmp_path)
    assert (done.returncode, "--out is empty" in done.stderr, list(tmp_path.iterdir())) == (2, True, [])


def test_runs_that_lock_at_once_keep_every_cell(tmp_path):
    inputs = Inputs(bases={}, base_digests={}, packages={}, sources={}, patches={})
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda number: update_lock(tmp_path / "lock", f"cell-{number}", inputs), range(40)))
    assert len(read_lock(tmp_path / "lock").cells) == 40


@pytest.mark.parametrize(("version", "words"), [("1", "not text"), (2, "newer format"), (0, "not a lock file")])
def test_a_lock_files_format_is_judged_by_what_it_is(tmp_path, version, words):
    (tmp_path / "lock").write_text(json.dumps({"format": version, "cells": {}}))
    with pytest.raises(BadInput, match=words):
        read_lock(tmp_path / "lock")


@pytest.mark.parametrize(
    ("text", "words"), [(f"format: {'9' * 5000}\n", "5,000 digits"), ("```yaml\narch: 803\n```\n", "Markdown")]
)
def test_a_slip_in_yaml_is_named(tmp_path, text, words):
    (tmp_path / "matrix.yaml").write_text(text)
    assert words in gfxforge("plan", "--matrix", tmp_path / "matrix.yaml").stderr


def test_no_break_spaces_in_yaml_are_spaces(tmp_path):
    (tmp_path / "matrix.yaml").write_text("stack:\xa0debian\narch:\n\xa0\xa0-\xa0gfx803\n", "utf-8")
    assert [cell["arch"] for cell in gfxforge_json("plan", "--matrix", tmp_path / "matrix.yaml")["cells"]] == ["gfx803"]


@pytest.mark.parametrize(
    ("written", "shown"),
    [
        ("Run `doctor`.", "Run `./inv doctor`."),
        ("`build --arch gfx803` makes one.", "`./inv build --arch gfx803` makes one."),
        ("`images` describes them.", "`images` describes them."),
        ("Run `podman info`, or `./inv test`.", "Run `podman info`, or `./inv test`."),
    ],
)
def test_a_command_in_an_error_starts_as_the_user_started_gfxforge(monkeypatch, capsys, written, shown):
    monkeypatch.setenv("GFXFORGE_PROGRAM", "./inv")
    Output().show_error(BadInput("No.", next_step=written))
    assert capsys.readouterr().err == f"error: No.\n  {shown}\n"
