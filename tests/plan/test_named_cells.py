"""A changed cell is found again by its ID or its name, and the commands that are printed for it work."""

import json
import re
import shlex
import shutil

import pytest

from gfxforge.image.build.lock import lock_for
from gfxforge.plan import memory
from support import CHECKOUT, gfxforge, gfxforge_json
from support.planning import cell_of, one_line_patch, part_of, plan_of, refusal_of, write_files


@pytest.fixture
def own(tmp_path, monkeypatch):
    """The selectors of the manual's own component, in a directory with an awkward name."""
    monkeypatch.setenv("GFXFORGE_HOME", str(tmp_path / "home"))
    top = shutil.copytree(CHECKOUT / "examples/own-component", tmp_path / "it's $mine")
    return {"arch": "gfx803", "only": "saxpy", "recipes": top / "recipes", "tree": f"saxpy={top}/saxpy"}


def built(name="", **selectors):
    cell = cell_of(**selectors)
    memory.remember(cell.id, cell.change_flags)
    if name:
        memory.give_name(name, cell.id)
    return cell


def test_a_source_that_is_only_a_tree_needs_no_fetch(own):
    assert part_of(cell_of(**own), "saxpy").reason.startswith("from a local tree")
    assert "Give --tree saxpy=DIRECTORY" in refusal_of(**own | {"tree": []})


def test_the_printed_selectors_give_the_same_cell_in_any_directory(own, tmp_path):
    files = {"fix": one_line_patch("a", "1", "2"), "lines": "conv -n 1\n"}
    write_files(tmp_path, files)
    relative = {"arch": "gfx906", "patch": "tensile=fix", "input": "miopen-kernels=lines"}
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(tmp_path)
        cells = [cell_of(**own), cell_of(**relative)]
    for cell in cells:
        (again,) = gfxforge_json("plan", *shlex.split(cell.selectors), cwd="/")["cells"]
        assert (again["id"], again["buildable"]) == (cell.id, True)


def test_an_id_or_a_name_brings_the_changes_back(own):
    cell = built("mine", **own)
    assert cell_of(cell=cell.id) == cell_of(cell="Mine") == cell
    assert cell_of(cell="mine").selectors == cell.selectors
    assert "saxpy" in gfxforge("validate", "--list", "--cell", "mine").stdout


def test_the_cell_from_before_an_edit_can_still_be_named_but_not_built(own, tmp_path):
    before = built("before", **own)
    (tmp_path / "it's $mine/saxpy/main.cpp").write_text("edited")
    named = cell_of(cell="before")
    assert (named.image, named.has("saxpy"), named.buildable) == (before.image, True, False)
    assert "without them" in gfxforge("plan", "--cell", "before").stdout
    assert cell_of(cell=before.id, recipes=own["recipes"]).image == before.image


def test_a_damaged_note_is_as_none(own, tmp_path):
    cell = built(arch="gfx906", ref="rocblas=develop")
    (tmp_path / f"home/state/cells/{cell.id}.json").write_text("{")
    assert not cell_of(cell=cell.id).buildable


@pytest.mark.parametrize("name", ["../x", "a b", "", "gfx803-rocm6.4-debian-full"])
def test_bad_names(name):
    assert "cannot be a cell's name" in gfxforge("build", "--arch", "gfx803", f"--name={name or ' '}").stderr


@pytest.mark.parametrize(
    ("selectors", "words"),
    [
        ({"tensile": "off", "patch": "tensile={}/fix"}, "compiled without tensile"),
        ({"stack": "amd", "rocm": "7.2.4", "ref": "tensile=develop"}, "is not fetched by itself"),
        ({"input": "rocblas={}/fix"}, "takes no input file"),
        ({"rocm": "5.7", "patch": "hip={}/fix"}, "This would work: --arch gfx906 --rocm 6.4"),
        ({"patch": "rocminfo={}/fix"}, "No stack has a recipe that takes these changes"),
    ],
)
def test_a_change_that_cannot_be_made_says_why(tmp_path, selectors, words):
    write_files(tmp_path, {"fix": one_line_patch("a", "1", "2")})
    assert words in refusal_of(arch="gfx906", **{key: value.format(tmp_path) for key, value in selectors.items()})


def test_stored_files_find_a_cell_whose_id_has_changed(tmp_path, catalog):
    old = "gfx942-rocm7.2-debian-full_without-hipblaslt"
    matrix = {"arch": "gfx942", "without": "hipblaslt", "untested": [{"cell": old, "reason": "none"}]}
    entry = {kind: {} for kind in ("bases", "base_digests", "packages", "sources", "patches")}
    lock = {"cells": {old: entry, "gfx906-rocm6.4-debian-full_source-rocblas_custom-0123456789": entry}}
    write_files(tmp_path, {"matrix.yaml": matrix, "lock": json.dumps({"format": 1, **lock})})
    assert list(plan_of(matrix=tmp_path / "matrix.yaml").untested) == ["gfx942-rocm7.2-debian-full"]
    cells = [cell_of(arch="gfx942"), cell_of(arch="gfx906", ref="rocblas=develop")]
    assert list(lock_for(tmp_path / "lock", cells, catalog)) == [cell.id for cell in cells]


@pytest.mark.slow
@pytest.mark.usefixtures("engine")
def test_every_command_that_is_printed_works_when_pasted(own, tmp_path):
    def paste(text):
        (line,) = re.findall(r"gfxforge ((?:build|emulate) --cell [^`\n]+)", text)
        done = gfxforge(*shlex.split(line), cwd="/")
        assert done.returncode == 0, done.stderr
        return done.stdout

    flags = [f"--{flag}={value}" for flag, value in (own | {"rocm": "5.7", "arch": "gfx900"}).items()]
    cell = cell_of(**own | {"rocm": "5.7", "arch": "gfx900"})
    try:
        said = paste(gfxforge("run", *flags, "--gpu", "none").stderr)
        assert re.search(r"saxpy +emulated", paste(said))
        (card,) = re.findall(r"gfxforge (validate .+)", said)
        # It gets as far as asking for the card.
        (tmp_path / "sys").mkdir()
        assert gfxforge(*shlex.split(card), env={"GFXFORGE_HOST_ROOT": str(tmp_path)}).returncode == 3
        gfxforge_json("build", *flags, "--name", "mine")
        (listed,) = (each for each in gfxforge_json("images")["images"] if each["id"] == cell.id)
        assert (listed["names"], listed["status"], listed["changes"]) == (["mine"], "emulated", cell.change_flags.words)
    finally:
        gfxforge("clean", *flags)
