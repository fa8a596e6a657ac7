"""The matrix, a target's tag, `doctor` and plain `build` name one image, unless that has failed."""

from unittest.mock import MagicMock

import pytest

from gfxforge.catalog import load_catalog
from gfxforge.evidence import read_results
from gfxforge.plan import Selection, make_plan
from gfxforge.publish.matrix import make_matrix
from gfxforge.publish.matrix.badges import badges
from gfxforge.publish.moving_tags import _best_pushed, _obstacle
from gfxforge.tools.doctor.next_commands import route_for
from support import CHECKOUT
from support.sample_records import FULL, NO_ASM, checks, on_card, pushed, record, rehearsed

PLAN = make_plan(Selection(matrix=CHECKOUT / "matrix.yaml"))
REPAIRED = "gfx803-rocm6.4-debian-repaired"


def chosen(arch, records):
    """The best image, and the one that gets the tag."""
    row = make_matrix(PLAN, records).row(arch)
    return tuple(entry and entry.id for entry in (row.best, _best_pushed(row, pushed().repository)))


def published(cell, image="first"):
    return [*rehearsed(cell, image), pushed(cell, image)]


@pytest.fixture(scope="module")
def shipped():
    return make_matrix(PLAN, read_results([CHECKOUT / "results"]).records)


@pytest.mark.parametrize("arch", load_catalog().targets)
def test_all_agree_on_the_default_however_well_the_others_did(catalog, shipped, arch):
    (built,) = make_plan(Selection(arch=[arch])).cells
    rivals = [cell.id for cell in PLAN.cells if cell.runs_on == arch and cell.id != built.id]
    card = [{"name": "made up", "real_target": arch}]
    theirs = [each for cell in rivals for each in (*published(cell), on_card("passed", cell, cards=card))]
    selectors, advised = route_for(MagicMock(catalog=catalog), arch, None)

    assert (selectors, advised.id) == (f"--arch {arch}", built.id)
    assert shipped.row(arch).best.id == built.id
    assert chosen(arch, [*published(built.id), *theirs]) == (built.id, built.id)


def test_the_tag_waits_for_a_default_that_was_not_pushed():
    assert chosen("gfx803", published(REPAIRED)) == (NO_ASM, None)


def test_another_cell_stands_in_for_a_default_that_has_failed_but_never_an_expected_failure():
    failed = [*published(NO_ASM), record("emulate", "failed", checks=checks(gemm="wrong"))]
    assert chosen("gfx803", [*failed, *published(REPAIRED), *published(FULL)]) == (REPAIRED, REPAIRED)
    assert FULL not in chosen("gfx803", [*failed, *published(FULL), on_card("passed", FULL)])


def test_the_default_takes_its_tag_back_and_keeps_it():
    row = make_matrix(PLAN, [*published(NO_ASM), *published(REPAIRED), record("emulate", "emulated", REPAIRED)]).row(
        "gfx803"
    )
    default, other = (next(entry for entry in row.entries if entry.id == cell) for cell in (NO_ASM, REPAIRED))
    assert _obstacle(row, default, other) is None
    assert "better choice" in _obstacle(row, other, default)


def test_a_cell_says_which_lower_rungs_it_lacks():
    def badge(*records):
        return badges(make_matrix(PLAN, [*records, record("emulate", "emulated")]))[f"{NO_ASM}.svg"]

    assert "emulated; not inspected or rehearsed" in badge(record("build", "built"))
    assert "; not" not in badge(*rehearsed())
