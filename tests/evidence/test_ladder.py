"""Rules that must hold for every rung, so that a new one cannot slip past the gate or the matrix."""

import pytest

from gfxforge.base.ladder import LADDER, MEANINGS, SIGNS, STATUSES, Status
from gfxforge.evidence import Evidence
from gfxforge.publish.matrix.gate import judge
from support.sample_records import checks, on_card, record

WITHOUT_A_GPU = [rung for rung in LADDER if not rung.on_hardware]


def climbed(rungs):
    return [on_card("passed") if rung.on_hardware else record(rung.task, rung.status) for rung in rungs]


def test_the_order_is_the_promised_one():
    promised = ["built", "inspected", "rehearsed", "emulated", "passed"]
    assert [status for status in STATUSES if status in promised] == promised
    assert [rung.status for rung in LADDER if rung.on_hardware] == ["passed"]


def test_every_status_has_a_meaning_and_a_sign_of_its_own():
    assert set(MEANINGS) == set(Status)
    assert len({SIGNS[status] for status in Status}) == len(Status)


@pytest.mark.parametrize("top", range(len(LADDER)))
def test_the_highest_rung_wins_whichever_ran_last(top):
    for rungs in (LADDER[: top + 1], LADDER[top::-1]):
        assert Evidence(climbed(rungs)).status == LADDER[top].status


@pytest.mark.parametrize("place", range(len(LADDER)))
def test_a_failure_at_any_rung_closes_the_gate(place):
    rung, baseline = LADDER[place], climbed(LADDER[: place + 1])
    now = [*climbed(LADDER[:place]), on_card("failed") if rung.on_hardware else record(rung.task, "failed")]
    assert Evidence(now).failed_at == rung.status
    assert not judge(now, []).ok
    assert [finding.rule for finding in judge(now, baseline).findings if finding.fails] == ["regression"]


@pytest.mark.parametrize("place", range(1, len(WITHOUT_A_GPU)))
def test_a_lost_rung_closes_the_gate(place):
    (finding,) = judge(climbed(LADDER[:place]), climbed(LADDER[: place + 1])).findings
    assert (finding.rule, finding.fails) == ("regression", True)
    assert LADDER[place].noun in finding.message


def test_a_card_has_the_last_word_on_an_emulation_alone():
    for rung in WITHOUT_A_GPU:
        records = [record(rung.task, "failed"), on_card("passed")]
        assert Evidence(records).status == ("passed" if rung.status == "emulated" else "failed")
    assert Evidence([record("emulate", "emulated"), on_card("failed")]).status == "failed"


def test_an_emulation_cannot_claim_a_pass():
    with pytest.raises(ValueError, match="cannot yield passed"):
        record("emulate", "passed")
    assert "on a stand-in" in on_card("passed", checks=checks(gemm="emulated")).doubt_about(Status.PASSED)
