"""A target's tag, with the real engine and a real registry. The images are tiny, and the cards are made up."""

import os
from datetime import UTC, datetime

import pytest

from gfxforge.engine.registry import Registry
from gfxforge.evidence import read_results
from gfxforge.plan import Selection, make_plan
from gfxforge.publish.images import push_cell
from gfxforge.publish.moving_tags import move_tag
from support import gfxforge_json
from support.local_registry import local_registry
from support.sample_records import on_card, record, saved
from support.tiny_images import tiny_cell_image

TARGET = "gfx1012"
CELL, OTHER = (f"{TARGET}-rocm{rocm}-debian-full_only-hip" for rocm in ("6.4", "7.2"))
PLAN = make_plan(Selection(cell=[CELL, OTHER]))


@pytest.fixture(scope="module")
def host(tmp_path_factory):
    with local_registry(tmp_path_factory.mktemp("registry"), login=False) as address:
        yield address


@pytest.fixture
def registry(engine, host):
    return Registry(engine, f"{host}/{os.urandom(4).hex()}")


def verdict(image, status, cell=CELL):
    facts = {"content_id": image.content_id, "date": datetime.now(UTC)}
    if status in ("passed", "failed"):
        return on_card(status, cell, **facts)
    return record({"inspected": "inspect", "rehearsed": "rehearse"}[status], status, cell, **facts)


def night(registry, status, cell=CELL):
    """A new image from a machine that keeps nothing: the records, the image, and its digest."""
    with tiny_cell_image(registry.engine, cell) as image:
        push = push_cell(registry, next(each for each in PLAN.cells if each.id == cell), [cell], print)
    return [verdict(image, status, cell), push], image, push.digest


def moved(registry, records, **options):
    return move_tag(registry, PLAN, TARGET, records, print, **options).moved


def test_the_tag_moves_only_to_evidence_at_least_as_good(registry):
    steps = [("failed", False), ("rehearsed", True), ("inspected", False), ("rehearsed", True), ("failed", False)]
    named = None
    for status, moves in steps:
        records, _, digest = night(registry, status)
        named = digest if moves else named
        assert (moved(registry, records), registry.digest_of(TARGET)) == (moves, named), status
    assert not registry.engine.client.api.images("gfxforge-moving")


def test_what_a_card_later_says_of_the_tagged_image_is_remembered(registry):
    records, image, _ = night(registry, "rehearsed")
    assert moved(registry, records)
    assert not moved(registry, [verdict(image, "passed")])
    newer, _, digest = night(registry, "rehearsed")
    assert not moved(registry, newer)

    assert "has failed" in move_tag(registry, PLAN, TARGET, [verdict(image, "failed")], print).reason
    assert (moved(registry, newer), registry.digest_of(TARGET)) == (True, digest)


def test_a_bad_night_of_the_best_cell_does_not_hand_the_tag_to_an_equal_one(registry):
    first = {cell: night(registry, "rehearsed", cell) for cell in (CELL, OTHER)}
    chosen = move_tag(registry, PLAN, TARGET, [*first[CELL][0], *first[OTHER][0]], print)
    (rest,) = set(first) - {chosen.cell}
    assert not moved(registry, [*night(registry, "failed", chosen.cell)[0], *night(registry, "rehearsed", rest)[0]])
    assert registry.digest_of(TARGET) == first[chosen.cell][2]


def test_push_moves_a_tag_when_asked_and_promote_forces_one_that_was_set_by_hand(engine, registry, tmp_path):
    flags = ("--cell", CELL, "--to", registry.repository, "--results", tmp_path)
    with tiny_cell_image(engine, CELL) as image:
        gfxforge_json("push", *flags)
        assert registry.digest_of(TARGET) is None
        by_hand = registry.push(image, TARGET, print)
    for path in tmp_path.iterdir():
        path.unlink()
    with tiny_cell_image(engine, CELL) as image:
        saved(tmp_path, [verdict(image, "passed")])
        (tag,) = gfxforge_json("push", *flags, "--moving")["tags"]
    assert (tag["moved"], tag["digest"], "--force" in tag["reason"]) == (False, by_hand, True)

    (tmp_path / "cut.json").write_text("{")
    assert "cannot be counted" in gfxforge_json("promote", *flags, "--force", exit_code=1)["error"]["message"]
    (tmp_path / "cut.json").unlink()
    (tag,) = gfxforge_json("promote", *flags, "--force")["tags"]
    assert tag["digest"] == registry.digest_of(TARGET) == read_results([tmp_path]).records[-1].digest
