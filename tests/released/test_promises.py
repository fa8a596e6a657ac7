"""Programs written against release 98c0613 keep working, and what users stored with any release still opens.

seen/ holds what that release showed. stored/98c0613/ holds what it wrote or read, with a copy of all its recipes,
and the rest of stored/ is from release 7552cf0. Neither may be edited to make a test pass.
The cards in stored/made-up-records.json are invented: no real run lies behind them.
"""

import json

import pytest

from support import CHECKOUT
from support.released import CALLS, CELL_OBSERVERS, IMAGE_CALLS, OBSERVERS, STORED, User, released, tiny_image


@pytest.fixture(scope="module")
def user(tmp_path_factory):
    return User(CHECKOUT, tmp_path_factory.mktemp("user"))


@pytest.mark.parametrize("name", [*OBSERVERS, *CALLS])
def test_all_that_the_release_showed_is_still_shown(user, name):
    assert sorted(released(name) - user.observe(name)) == []


@pytest.mark.parametrize("name", [*IMAGE_CALLS, *CELL_OBSERVERS])
def test_all_that_the_release_showed_of_an_image_is_still_shown(user, engine, name):
    with tiny_image():
        assert sorted(released(name) - user.observe(name)) == []


@pytest.mark.parametrize("lock", ["gfxforge.lock", "98c0613/gfxforge.lock"])
def test_a_stored_lock_file_opens(user, lock):
    (cell,) = json.loads((STORED / lock).read_text())["cells"]
    # Only a lock that was read, and that holds the cell, gets as far as asking for an engine.
    assert user.run(f"build --cell {cell} --locked {lock}").returncode == 3
    refused = user.run(f"build --arch gfx906 --locked {lock}")
    assert (refused.returncode, "does not hold gfx906" in refused.stderr) == (2, True)
