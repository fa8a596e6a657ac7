from pathlib import Path
from types import SimpleNamespace

from gfxforge.evidence import Results
from gfxforge.host import Host
from gfxforge.tools.run.evidence_warning import evidence_warning
from support.sample_records import on_card, record, rehearsed, saved


def test_a_failure_is_told_even_where_there_is_no_gpu(tmp_path, catalog):
    def warning(name, *records):
        image, store = SimpleNamespace(content_id=records[0].content_id), Results(saved(tmp_path / name, records))
        return evidence_warning(image, None, (), Host(Path("/")), store, catalog)

    assert warning("sound", *rehearsed()) is None
    assert "has failed `emulate`" in warning("emulated", record("emulate", "failed"))
    assert "has failed `validate`" in warning("on a card", on_card("failed"))
