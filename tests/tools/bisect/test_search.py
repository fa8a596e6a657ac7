import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gfxforge.base.errors import BadInput
from gfxforge.plan import Selection
from gfxforge.tools.bisect import Attempts, Boundary, Search, candidates_of


def searched(count, fails, *, broken=(), built=(), **options):
    """Returns the boundary, and the candidates that were tried."""
    search, tried = Search([Attempts() for _ in range(count)], **options), []
    while (position := search.next(built)) is not None:
        tried.append(position)
        known = search.findings[position]
        if position in broken:
            known.skipped = "it does not build"
        elif fails(position, tried.count(position)):
            known.failures += 1
        else:
            known.passes += 1
    return search.boundary(), tried


@given(st.integers(2, 200), st.data())
def test_the_first_bad_one_is_found_in_the_fewest_tries(count, data):
    first = data.draw(st.integers(1, count - 1))
    boundary, tried = searched(count, lambda position, _: position >= first)
    assert boundary == Boundary(first - 1, first, ())
    assert len(tried) <= math.ceil(math.log2(count + 1))


def test_those_that_do_not_build_are_stepped_over_and_stay_suspects():
    assert searched(9, lambda position, _: position >= 4, broken={3, 4})[0] == Boundary(2, 5, (3, 4))


def test_what_is_built_already_is_tried_first():
    assert searched(20, lambda position, _: position >= 2, built={1, 2})[1] in ([1, 2], [2, 1])


def test_a_rare_failure_makes_each_candidate_pass_more_often():
    def fails(position, run):
        return position >= 2 and run == (3 if position >= 4 else 7)

    assert searched(9, fails, repeat=3)[0] == Boundary(1, 2, ())


def test_no_change_and_a_fix():
    assert searched(5, lambda *_: True)[0] == Boundary(None, 0, ())
    assert searched(5, lambda *_: False)[0] == Boundary(4, None, ())
    assert searched(5, lambda position, _: position < 3, fixed=True)[0] == Boundary(2, 3, ())


def test_versions_are_oldest_first_and_of_one_vendor(catalog):
    found = candidates_of(Selection(arch=["gfx803"], stack="amd"), catalog, "3.5", "4.5")
    assert [each.cell.stack.rocm for each in found] == ["3.5.1", "3.8", "4.0.1", "4.5.2"]
    with pytest.raises(BadInput, match="newer than"):
        candidates_of(Selection(arch=["gfx803"], stack="amd"), catalog, "4.5", "3.5")
