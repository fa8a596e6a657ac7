"""Made-up records for tests. Those that claim a card exist only in temporary directories."""

import hashlib
from datetime import UTC, datetime, timedelta
from itertools import count

from gfxforge.evidence import Record, Results

NO_ASM = "gfx803-rocm6.4-debian-no-asm"
FULL = "gfx803-rocm6.4-debian-full"
MATRIX_FILE = """
arch: [gfx803, gfx906, gfx90a, gfx1030, gfx1100]
rocm: ["6.4", "7.2"]
include:
  - {arch: gfx803, rocm: "6.4", tensile: full}
"""
_minutes = count()


def content_id(name):
    return "sha256:" + hashlib.sha256(name.encode()).hexdigest()


def record(kind, status, cell=NO_ASM, image="first", **facts):
    """Each is later than the one before."""
    common = {
        "format": 1,
        "kind": kind,
        "status": status,
        "date": datetime(2026, 1, 1, tzinfo=UTC) + timedelta(minutes=next(_minutes)),
        "gfxforge": "0.1.0",
        "cell": cell,
        "arch": cell.partition("-")[0],
        "content_id": image and content_id(cell + image),
        "whole": True,
    }
    if status in ("rehearsed", "emulated"):
        common["checks"] = checks(gemm=status)
    return Record.model_validate(common | facts)


def checks(**outcomes):
    return [{"name": name, "status": status, "required": True} for name, status in outcomes.items()]


def rehearsed(cell=NO_ASM, image="first"):
    """All that `build` records."""
    return [
        record("build", "built", cell, image, size_bytes=825_000_000),
        record("inspect", "inspected", cell, image, files=12),
        record("rehearse", "rehearsed", cell, image, stand_in="rehearsal", checks=checks(gemm="rehearsed")),
    ]


def on_card(status, cell=NO_ASM, image="first", **facts):
    failed = status == "failed"
    usual = {
        "cards": [{"name": "RX 580", "real_target": cell.partition("-")[0]}],
        "kernel": "6.8.0",
        "checks": checks(gemm="wrong" if failed else "passed", copy="passed"),
        "reason": "gemm: 3 elements are wrong" if failed else "",
    }
    return record("validate", status, cell, image, **usual | facts)


def pushed(cell=NO_ASM, image="first", repository="registry.example/gfxforge"):
    return record("push", "built", cell, image, repository=repository, digest=content_id("manifest"))


def saved(directory, records):
    directory.mkdir(parents=True, exist_ok=True)
    for each in records:
        Results(directory).save(each)
    return directory


def every_status():
    """With MATRIX_FILE, each status and mark appears at least once."""
    speed = [{"name": "gemm", "status": "passed", "required": True, "metrics": [_SGEMM]}, *checks(copy="passed")]
    return [
        *rehearsed(NO_ASM),
        pushed(NO_ASM),
        on_card("passed", NO_ASM, checks=speed, log_url="https://ci.example/runs/7"),
        *rehearsed(FULL),
        on_card("passed", FULL, kernel="6.8.0"),
        on_card("failed", FULL, kernel="6.12.3", log="step 12: the bias is lost"),
        *rehearsed("gfx906-rocm6.4-debian-full", "old"),
        on_card("passed", "gfx906-rocm6.4-debian-full", "old"),
        *rehearsed("gfx906-rocm6.4-debian-full", "new"),
        *rehearsed("gfx906-rocm7.2-debian-full"),
        record("emulate", "emulated", "gfx906-rocm7.2-debian-full", stand_in="emulation"),
        *rehearsed("gfx90a-rocm6.4-debian-full")[:2],
        *rehearsed("gfx1030-rocm6.4-debian-full")[:1],
        record("build", "failed", "gfx1100-rocm7.2-debian-full", None, reason="apt found no librocblas5"),
    ]


_SGEMM = {"name": "sgemm", "value": 1234.5, "unit": "GFLOP/s"}
