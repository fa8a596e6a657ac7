import json
import os
import re
import subprocess
from pathlib import Path

import pytest

from gfxforge.image.render import render_cell, render_sdk
from gfxforge.image.render.templates import quoted
from gfxforge.plan import Selection, make_plan
from support import CHECKOUT, gfxforge, gfxforge_json, require_tool

GOLDEN = Path(__file__).parent / "golden"
CELLS = [
    "gfx803-rocm6.4-debian-no-asm",
    "gfx803-rocm6.4-debian-repaired_only-rocblas",
    "gfx803-rocm5.7-debian-full",
    "gfx90a-rocm6.4-debian-full_with-toolchain",
    "gfx1100-rocm7.2-debian-full",
    "gfx803-rocm6.4-debian-off_only-rocblas",
    "gfx803-rocm4.0.1-amd-host-off_only-hipblas",
]


def rendered(cell_id):
    plan = make_plan(Selection(cell=[cell_id]))
    return render_cell(plan.cells[0], plan.catalog)


def stage_of(context, name):
    return re.search(rf"^FROM \S+ AS {name}\n(.*?)\n\n", context.dockerfile, re.M | re.S)[1]


@pytest.mark.parametrize("cell_id", CELLS)
def test_dockerfile_is_as_reviewed(cell_id):
    """After a deliberate change: UPDATE_GOLDEN=1 ./inv test -- tests/image/render, and read the diff."""
    golden, text = GOLDEN / f"{cell_id}.Dockerfile", rendered(cell_id).dockerfile
    if os.environ.get("UPDATE_GOLDEN"):
        golden.write_text(text)
    assert text == golden.read_text()


def test_dockerfiles_pass_the_linter(tmp_path, catalog):
    contexts = [*map(rendered, CELLS), render_sdk(catalog.stacks["sid"], catalog)]
    for number, context in enumerate(contexts):
        (tmp_path / f"{number}.Dockerfile").write_text(context.dockerfile)
    files = [*tmp_path.iterdir(), CHECKOUT / "dockerfiles/base/Dockerfile"]
    done = subprocess.run([require_tool("hadolint"), "--no-color", *files], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout


@pytest.mark.heavy
def test_shell_scripts_pass_the_linter():
    scripts = [CHECKOUT / "inv", CHECKOUT / ".ci/run"]
    scripts += (path for top in ("dockerfiles", "suite", "ci") for path in (CHECKOUT / top).rglob("*.sh"))
    command = [require_tool("shellcheck"), "--external-sources", "--source-path=SCRIPTDIR", *scripts]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout


@pytest.mark.parametrize("cell_id", CELLS)
def test_context_holds_every_file_that_is_mounted(cell_id):
    context = rendered(cell_id)
    mounted = re.findall(r"--mount=source=([^,]+),", context.dockerfile)
    assert mounted
    for source in mounted:
        assert any(name == source or name.startswith(f"{source}/") for name in context.files), source


def test_stages_before_the_cut_are_the_same_for_every_target():
    first, second = rendered("gfx803-rocm6.4-debian-no-asm"), rendered("gfx1030-rocm6.4-debian-full")
    for name in ("index", "upgraded", "system", "core", "tools", "runtime"):
        assert stage_of(first, name) == stage_of(second, name)
    assert stage_of(first, "repack-librocblas4") != stage_of(second, "repack-librocblas4")


def test_digest_follows_every_input():
    context = rendered(CELLS[0])
    assert context.digest("base") == rendered(CELLS[0]).digest("base")
    changed = type(context)({**context.files, "scripts/common.sh": b""})
    assert len({context.digest("base"), context.digest("other"), changed.digest("base")}) == 3


def test_render_writes_a_directory_for_each_cell(tmp_path):
    out = tmp_path / "a b" / "é"
    cells = gfxforge_json("render", "--arch", "gfx803,gfx906", "--out", out, "--base", "my/base:1")["cells"]
    assert sorted(path.name for path in out.iterdir()) == [cell["id"] for cell in cells]
    for cell in cells:
        assert "ARG BASE_IMAGE=my/base:1\n" in Path(cell["dockerfile"]).read_text()
        assert json.loads((out / cell["id"] / "cell.json").read_text())["id"] == cell["id"]


def test_render_needs_no_engine(tmp_path):
    absent = {"DOCKER_HOST": f"unix://{tmp_path}/absent.sock"}
    (cell,) = gfxforge_json("render", "--arch", "gfx803", "--out", tmp_path, env=absent)["cells"]
    assert "ARG BASE_IMAGE=debian:trixie-slim\n" in Path(cell["dockerfile"]).read_text()


@pytest.mark.parametrize("base", ["x\nRUN false", "$(false)", "{{ 1 }}", 'a"b', ""])
def test_render_refuses_a_base_that_is_no_image_name(tmp_path, base):
    assert gfxforge("render", "--arch", "gfx803", "--out", tmp_path, f"--base={base}").returncode == 2
    assert not list(tmp_path.iterdir())


def test_render_into_a_file_names_it(tmp_path):
    (tmp_path / "file").write_text("mine")
    done = gfxforge("render", "--arch", "gfx803", "--out", tmp_path / "file")
    assert done.returncode == 2
    assert str(tmp_path / "file") in done.stderr
    assert (tmp_path / "file").read_text() == "mine"


def test_a_line_break_cannot_be_quoted():
    with pytest.raises(ValueError, match="line break"):
        quoted("a\nRUN false")
