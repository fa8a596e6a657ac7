"""Does the cost of `matrix` grow linearly with the records? Run: .venv/bin/python bench/matrix.py

Times the real command on made-up records of the shipped matrix's cells, each a run of 40 checks on one of 5 images.
"""

import json
import os
import random
import subprocess
import sys
import tempfile
from datetime import UTC, datetime, timedelta
from pathlib import Path

from gfxforge import paths
from gfxforge.plan import Selection, make_plan
from gfxforge.results import Record
from gfxforge.results.store import file_name, record_text

SIZES = (0, 2500, 5000, 10_000, 20_000)
REPEATS = 2


def made_up(number: int, cell: str, chance: random.Random) -> Record:
    failed = chance.random() < 0.1
    checks = [
        {"name": f"check-{each}", "status": "wrong" if failed and not each else "passed", "required": True}
        | {"seconds": round(chance.random() * 9, 2), "steps": {"passed": each}}
        for each in range(40)
    ]
    arch = cell.partition("-")[0]
    return Record.model_validate(
        {
            "format": 1,
            "kind": "validate",
            "status": "failed" if failed else "passed",
            "date": datetime(2026, 1, 1, tzinfo=UTC) + timedelta(minutes=number),
            "gfxforge": "0",
            "cell": cell,
            "arch": arch,
            "content_id": f"sha256:{chance.randrange(5):064}",
            "whole": True,
            "cards": [{"name": "made up", "real_target": arch}],
            "kernel": f"6.{chance.randrange(20)}",
            "checks": checks,
        }
    )


def cost(results: Path, site: Path) -> tuple[float, float]:
    """CPU seconds, which other work on the machine disturbs less than the clock's, and the peak memory in MB."""
    command = [
        sys.executable,
        "-m",
        "gfxforge",
        "matrix",
        "--results",
        results,
        "--out",
        site,
        "--matrix",
        paths.MATRIX,
    ]
    child = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    if status:
        sys.exit("matrix failed")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1e3


def main() -> None:
    cells, chance = [cell.id for cell in make_plan(Selection(matrix=paths.MATRIX)).cells], random.Random(1)
    with tempfile.TemporaryDirectory() as scratch:
        results, site, written, start_up = Path(scratch, "results"), Path(scratch, "site"), 0, 0.0
        results.mkdir()
        for size in SIZES:
            for number in range(written, size):
                record = made_up(number, chance.choice(cells), chance)
                (results / file_name(record)).write_text(record_text(record))
            written = size
            seconds, megabytes = min(cost(results, site) for _ in range(REPEATS))
            start_up = start_up or seconds
            row = {
                "records": size,
                "cpu_seconds": round(seconds, 2),
                "ms_per_record": round((seconds - start_up) / size * 1e3, 2) if size else None,
                "peak_mb": round(megabytes),
                "page_kb": (site / "index.html").stat().st_size // 1000,
            }
            print(json.dumps(row), flush=True)


if __name__ == "__main__":
    main()
