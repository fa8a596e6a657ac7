"""The programs of test_runtime.py on the runtimes of Debian's other releases."""

import re
from pathlib import Path

import pytest

from gfxforge.image.build.sdk import ensure_sdk
from gfxforge.suite.compiler import silent

pytestmark = pytest.mark.slow

PROGRAMS = Path(__file__).parent / "programs"
RESULTS = {
    "runtime arguments": "7 -3 1000000 300 3 2 96 95",
    "runtime variables": "40 100 101 105",
    "runtime peer": "7",
    "runtime export": "37",
    "runtime malloc": "18 4095",
    "runtime cooperative": "4 4 4 4",
    "waits early-read": "7 0",
    "waits streams": "0 7 7",
    "waits early-read-of-copy": "0 7",
    "waits callback": "7",
    "card fork": "3 4 7",
}


# Under 5.7 an event is ready at the first question. From 7 on, an error stays until it is read.
@pytest.mark.parametrize(
    ("stack", "questions", "last_error"), [("trixie", "0 7 14", "2 0"), ("experimental", "1 7 14", "2 2")]
)
def test_they_compute_and_show_missing_waits(emulate, engine, catalog, stack, questions, last_error):
    expected = RESULTS | {"waits questions": questions, "card last-error": last_error}
    compiling = "for p in runtime waits card; do hipcc -w -O1 --offload-arch=gfx90a /sources/$p.hip -o /tmp/$p; done"
    script = "; ".join([compiling, *(f"/tmp/{command}" for command in expected)])
    flags = ["--arch", "gfx90a", "--mount", f"{PROGRAMS}:/sources", "--", "sh", "-ec", script]
    run = emulate(*flags, image=ensure_sdk(engine, catalog, catalog.stacks[stack], silent), GFXFORGE_GPU_COUNT=2)
    assert dict(zip(expected, re.findall(r"^result: (.*)", run["printed"], re.MULTILINE), strict=True)) == expected
