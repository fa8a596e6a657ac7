import json
import os
import shutil
from concurrent.futures import ThreadPoolExecutor

import jsonschema
import pytest

from gfxforge.base.errors import BadInput, Failed
from gfxforge.base.ladder import Task
from gfxforge.evidence import Results, read_results
from gfxforge.evidence.archive import pack, unpack
from gfxforge.evidence.record import record_schema
from support import CHECKOUT
from support.sample_records import FULL, NO_ASM, checks, content_id, every_status, on_card, record, rehearsed, saved


def test_records_of_two_machines_merge_by_copying(tmp_path):
    here = on_card("passed")
    there = on_card("failed", date=here.date)
    saved(tmp_path / "a", [here])
    shutil.copytree(saved(tmp_path / "b", [there]), tmp_path / "a", dirs_exist_ok=True)
    shutil.copytree(tmp_path / "b", tmp_path / "a" / "again")

    assert sorted(each.status for each in read_results([tmp_path / "a"]).records) == ["failed", "passed"]


def test_a_record_reads_back_as_it_was_written(tmp_path):
    records = every_status()
    assert [each.to_json() for each in read_results([saved(tmp_path, records)]).records] == [
        each.to_json() for each in records
    ]


def test_writers_at_once_lose_nothing(tmp_path):
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(Results(tmp_path / "new").save, [on_card("passed") for _ in range(40)]))
    assert len(read_results([tmp_path / "new"]).records) == len(list((tmp_path / "new").iterdir())) == 40


def test_a_write_that_fails_keeps_the_earlier_state(tmp_path, monkeypatch):
    store = Results(tmp_path)
    first = store.save(on_card("untested"))

    def full_disk(_):
        raise OSError(28, "No space left on device")

    with monkeypatch.context() as patch, pytest.raises(OSError, match="No space"):
        patch.setattr(os, "fsync", full_disk)
        store.save(on_card("passed"), replacing=first)
    assert list(tmp_path.iterdir()) == [first]

    second = store.save(on_card("passed"), replacing=first)
    assert list(tmp_path.iterdir()) == [second]


def edited(**changes):
    return json.dumps(on_card("passed").to_json() | changes).encode()


@pytest.mark.parametrize(
    ("content", "why"),
    [
        (b"", "Invalid JSON"),
        (edited()[:100], "Invalid JSON"),
        (b"\xff\xfe\x00\xd8" + b"\xff" * 9, "decode"),
        (b"[]", "object"),
        (b"[" * 100_000, "recursion"),
        (b" " * (9 << 20), "too large"),
        (edited(format=0), "format"),
        (edited(cell="gfx803-rocm6.4-debian-x; reboot"), "cell"),
        (edited(cell="gfx803-rocm6.4-debian-full\n"), "cell"),
        (edited(cell="gfx803-rocm6.4-debian-x/../../y"), "cell"),
        (edited(log_url="javascript:alert(1)"), "log_url"),
        (edited(date="2026-01-01T00:00:00"), "timezone"),
        (edited(date="0001-01-01T00:00:00+05:00"), "date"),
        (edited(seconds=float("nan")), "seconds"),
        (edited(stand_in="computing"), "stand-in"),
        (edited(checks=checks(gemm="simulated")), "stand-in"),
        (edited(cards=[]), "no card"),
        (edited(checks=[]), "no required check"),
        (edited(checks=checks(gemm="passed", copy="skipped")), "copy is skipped"),
        (edited(whole=False), "whole suite"),
        (edited(kind="rehearse"), "cannot yield passed"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_damaged_record_is_named_and_skipped(tmp_path, content, why):
    saved(tmp_path, rehearsed())
    (tmp_path / "bad.json").write_bytes(content)

    loaded = read_results([tmp_path])
    assert len(loaded.records) == 3
    assert list(loaded.damaged) == [tmp_path / "bad.json"]
    assert why in loaded.damaged[tmp_path / "bad.json"]


def test_a_pipe_and_a_dead_link_are_skipped(tmp_path):
    os.mkfifo(tmp_path / "pipe.json")
    (tmp_path / "link.json").symlink_to("nowhere")
    assert len(read_results([tmp_path]).damaged) == 2


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_record_saved_by_an_editor_is_the_same_record(tmp_path, encoding):
    original = on_card("passed")
    text = json.dumps(original.to_json() | {"added_later": 1}, indent=4, sort_keys=True).replace("\n", "\r\n")
    (tmp_path / "mine.json").write_bytes(text.encode(encoding))
    assert [each.id for each in read_results([tmp_path]).records] == [original.id]


def test_a_newer_format_is_refused(tmp_path):
    (tmp_path / "new.json").write_text('{"format": 2, "all": "different"}')
    with pytest.raises(BadInput, match=r"new\.json has format 2"):
        read_results([tmp_path])


def test_a_missing_directory_is_not_taken_for_an_empty_one(tmp_path):
    with pytest.raises(BadInput, match="no directory"):
        read_results([tmp_path / "typo"])


def test_evidence_is_looked_up_by_content_id(tmp_path):
    store = Results(saved(tmp_path, [*rehearsed(image="old"), on_card("passed", image="old"), *rehearsed()[:2]]))

    assert store.evidence(content_id(NO_ASM + "old")).status == "passed"
    assert store.evidence(content_id(NO_ASM + "first")).status == "inspected"
    assert store.evidence(content_id(NO_ASM + "first")).latest(Task.REHEARSE) is None
    assert store.evidence(content_id("unknown")).status == "untested"


def test_an_image_is_current_until_another_build_is_recorded(tmp_path):
    store, image = Results(tmp_path), content_id(NO_ASM + "first")
    assert not store.is_current(NO_ASM, image)
    saved(tmp_path, [*rehearsed(), *rehearsed(FULL), *rehearsed(NO_ASM + "_with-toolchain")])
    assert store.is_current(NO_ASM, image)
    store.save(record("build", "failed", image=None))
    assert not store.is_current(NO_ASM, image)


def test_the_archive_is_reproducible_and_holds_every_record():
    records = every_status()
    assert pack(records) == pack(records)
    found, damaged = unpack(pack(records), "x")
    assert ([each.id for each in found], damaged) == ([each.id for each in records], {})
    with pytest.raises(Failed, match="damaged"):
        unpack(pack(records)[:-40], "x")


def test_the_published_schema_is_current_and_fits_records():
    schema = json.loads((CHECKOUT / "docs/record.schema.json").read_text())
    assert schema["properties"].keys() == record_schema()["properties"].keys(), "run ci/refresh-matrix.sh --no-build"
    validator = jsonschema.Draft202012Validator(schema)
    for each in every_status():
        validator.validate(each.to_json())
    assert not validator.is_valid(json.loads(edited(status="works")))
