"""The benchmarks' own machinery. No test here judges a time."""

import sys

import pytest

from bench.commands import cost_of
from bench.rows import Row, read_page, with_rows
from bench.scale import measure_scale
from gfxforge.base.errors import BadInput, Failed


def test_new_rows_replace_their_own_and_leave_the_rest_of_the_page():
    size = Row("Size", 2e6, 8e6, "apt", "bytes", 1 / 6)
    page = with_rows("a\n<!-- bench -->\n<!-- /bench -->\nb\n", [size, Row("Time", 3, 2, "apt", "seconds", 1)])
    assert with_rows(page, [Row("Time", 1, 2, "apt", "seconds", 1)]).splitlines()[4:] == [
        "| Size | 2 MB | 8 MB (apt) | 0.25 |",
        "| Time | 1.00 s | 2.00 s (apt) | 0.5 |",
        "<!-- /bench -->",
        "b",
    ]


def test_a_page_with_no_place_for_the_table_is_refused(tmp_path):
    (tmp_path / "notes.md").write_text("mine\n")
    with pytest.raises(BadInput, match="no place"):
        read_page(tmp_path / "notes.md")


def test_a_commands_memory_is_its_own(tmp_path):
    small, large = (cost_of([sys.executable, "-c", f"b'x' * {size}"], tmp_path) for size in (1, 200_000_000))
    assert large.peak_bytes - small.peak_bytes == pytest.approx(200e6, rel=0.05)


def test_a_command_that_fails_is_not_measured(tmp_path):
    with pytest.raises(Failed):
        cost_of([sys.executable, "-c", "raise SystemExit(2)"], tmp_path)


@pytest.mark.slow
def test_the_scale_benchmark_runs_the_real_tasks(catalog, tmp_path):
    assert len(list(measure_scale(catalog, tmp_path, cells=10, records=30))) == 6
    assert len(list((tmp_path / "large").glob("*/Dockerfile"))) == 10
