import shutil

import pytest

from gfxforge.base.errors import BadInput
from gfxforge.plan import Selection
from gfxforge.tools.bisect import candidates_to_search
from support import CHECKOUT, gfxforge, gfxforge_json
from support.local_vendor import Vendor, commit, git
from support.loopback import serving
from support.planning import part_of, write_files


@pytest.fixture
def history(tmp_path):
    git(tmp_path, "init")
    commits = []
    for number in range(4):
        (tmp_path / "file").write_text(str(number))
        commits.append(commit(tmp_path))
    return commits


def search(catalog, clone, first, last=None):
    return candidates_to_search(Selection(arch=["gfx906"]), catalog, [], first, last, f"tensile={clone}")


def test_each_commit_of_the_range_is_a_cell(catalog, tmp_path, history):
    recipes = (part_of(each.cell, "rocblas").recipe for each in search(catalog, tmp_path, "HEAD~2"))
    assert [recipe.steps.fetch["rocblas/tensile"].ref for recipe in recipes] == history[1:]


@pytest.mark.usefixtures("history")
@pytest.mark.parametrize(
    ("first", "last", "words"),
    [(None, None, "needs the oldest"), ("HEAD", "HEAD~1", "no ancestor"), ("--all", None, "cannot find --all")],
)
def test_a_bad_range(catalog, tmp_path, first, last, words):
    with pytest.raises(BadInput, match=words):
        search(catalog, tmp_path, first, last)


@pytest.mark.slow
@pytest.mark.usefixtures("engine")
def test_the_commit_that_broke_a_kernel_is_found(tmp_path):
    example = CHECKOUT / "examples/own-component"
    with serving(Vendor(tmp_path)) as server:
        clone, commits = server.add_repository(example / "saxpy"), []
        kernel = (clone / "kernel.cpp").read_text()
        for number, text in enumerate([kernel] * 2 + [kernel.replace("+=", "=")] * 2):
            (clone / "kernel.cpp").write_text(f"{text}// {number}\n")
            commits.append(commit(clone))
        fetch = {"saxpy": {"git": f"{server.address}/git/saxpy", "ref": "main"}}
        recipes = shutil.copytree(example / "recipes", tmp_path / "recipes")
        write_files(recipes, {"sources/fetch.yaml": {"component": "saxpy", "rules": [{"fetch": fetch}]}})
        selectors = ["--arch", "gfx803", "--rocm", "5.7", "--only", "saxpy", "--recipes", recipes]
        flags = ["--commits", f"saxpy={clone}", "--from", commits[0], "--by", "emulate", "--check", "saxpy"]
        try:
            found = gfxforge_json("bisect", *selectors, *flags)
        finally:
            for each in commits:
                gfxforge("clean", *selectors, "--ref", f"saxpy={each}")
    assert [commits[1][:10] in found["last_good"], commits[2][:10] in found["first_bad"]] == [True, True], found
