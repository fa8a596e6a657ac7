import pytest

from gfxforge.base.errors import BadInput
from gfxforge.plan import Selection
from gfxforge.tools.bisect import candidates_to_search
from support.local_vendor import commit, git
from support.planning import part_of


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
