"""Programs that nobody has tuned the emulator to, built and run by `ci-project`, against the host's own work."""

import shutil
from collections.abc import Iterator
from pathlib import Path

from gfxforge.image.build.builder import Builder

from .commands import json_of, task
from .rows import Row

# The arguments of work.hip, and what the host does in their place.
_WORK = {
    "Emulated rocPRIM sort of 10,000 keys": ("sort 10000", "`std::sort`"),
    "Emulated rocPRIM sort of 2 million keys": ("sort 2000000", "`std::sort`"),
    "Three emulated copies of 1 MB": ("copy 250000", "`memcpy`"),
    "Three emulated copies of 400 MB": ("copy 100000000", "`memcpy`"),
}
_LAUNCHES = ("launches 1000", "launches 10000")


def measure_programs(_builder: Builder, scratch: Path) -> Iterator[Row]:
    shutil.copy(Path(__file__).with_name("work.hip"), scratch)
    runs = (*(arguments for arguments, _ in _WORK.values()), *_LAUNCHES)
    project = ("--arch", "gfx803", "--directory", scratch, "--packages", "librocprim-dev", "--inspect", "work")
    build = "hipcc -O2 --offload-arch=$GPU_TARGETS work.hip -o work"
    test = " && ".join(f"./work {arguments} >>seconds" for arguments in runs)
    json_of(task("ci-project", *project, "--build", build, "--emulate", "--test", test), scratch)
    lines = (scratch / "seconds").read_text().splitlines()
    *compared, (few, _), (many, _) = (tuple(map(float, line.split())) for line in lines)
    for (work, (_, on_host)), (emulated, native) in zip(_WORK.items(), compared, strict=True):
        yield Row(work, emulated, native, on_host, "milliseconds", 30)
    yield Row("10,000 emulated launches of one wave", many, few, "a tenth", "milliseconds", 11)
