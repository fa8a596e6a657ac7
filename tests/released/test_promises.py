"""Programs written against release 98c0613 keep working, and what users stored with any release still opens.

seen/ holds what that release showed. stored/98c0613/ holds what it wrote or read, with a copy of all its recipes,
and the rest of stored/ is from release 7552cf0. Neither may be edited to make a test pass.
The cards in stored/made-up-records.json are invented: no real run lies behind them.
So is the run in stored/98c0613/stand-in/, though that release wrote its record.
"""

import json
import re

import jsonschema
import pytest

from gfxforge.evidence.record import record_schema
from gfxforge.evidence.store import file_name, parse_record, read_record
from support import CHECKOUT
from support.released import CALLS, CELL_OBSERVERS, IMAGE_CALLS, OBSERVERS, STORED, User, released, tiny_image

# What was taken away on purpose, each with the words by which its upgrade step names it.
WITHDRAWN = {f"{task} --stand-in VALUE": "`--stand-in`" for task in ("bisect", "repro", "validate")}


@pytest.fixture(scope="module")
def user(tmp_path_factory):
    return User(CHECKOUT, tmp_path_factory.mktemp("user"))


def in_todays_ids(facts):
    """CHANGELOG.md has the upgrade steps for these two. tests/plan/test_cell_ids.py holds the hash to its new form."""
    facts = {
        fact.replace("gfx942-rocm7.2-debian-full_without-hipblaslt", "gfx942-rocm7.2-debian-full") for fact in facts
    }
    return {re.sub(r"_custom-[0-9a-f]{10}", "_custom-HASH", fact) for fact in facts}


@pytest.mark.parametrize("name", [*OBSERVERS, *CALLS])
def test_all_that_the_release_showed_is_still_shown(user, name):
    gone = in_todays_ids(released(name)) - in_todays_ids(user.observe(name))
    assert sorted(gone) == sorted(released(name) & WITHDRAWN.keys())


def test_all_that_was_withdrawn_has_its_upgrade_step():
    steps = (CHECKOUT / "CHANGELOG.md").read_text().partition("### Upgrade steps")[2]
    assert {words for words in WITHDRAWN.values() if words not in steps} == set()


@pytest.mark.parametrize("name", [*IMAGE_CALLS, *CELL_OBSERVERS])
def test_all_that_the_release_showed_of_an_image_is_still_shown(user, engine, name):
    with tiny_image():
        assert sorted(released(name) - user.observe(name)) == []


def test_a_record_of_simulated_checks_opens_whole_and_gives_no_status():
    (path,) = (STORED / "98c0613/stand-in").iterdir()
    stored, record = json.loads(path.read_text()), read_record(path)
    assert (record.to_json(), file_name(record)) == (stored, path.name)
    assert [(check.status.is_good, check.good_steps) for check in record.checks] == [(True, 3), (False, 1)]
    assert (record.result, record.is_verdict) == ("untested", False)
    jsonschema.validate(stored, record_schema())
    claim = stored | {"status": "passed", "whole": True, "stand_in": None, "checks": stored["checks"][:1]}
    with pytest.raises(ValueError, match="it ran on a stand-in"):
        parse_record(json.dumps(claim).encode(), "a forgery")


@pytest.mark.parametrize("lock", ["gfxforge.lock", "98c0613/gfxforge.lock"])
def test_a_stored_lock_file_opens(user, lock):
    (cell,) = json.loads((STORED / lock).read_text())["cells"]
    # Only a lock that was read, and that holds the cell, gets as far as asking for an engine.
    assert user.run(f"build --cell {cell} --locked {lock}").returncode == 3
    refused = user.run(f"build --arch gfx906 --locked {lock}")
    assert (refused.returncode, "does not hold gfx906" in refused.stderr) == (2, True)
