"""The emulator on the default gfx803 image and on each family's rocBLAS, against the CPU's libraries and itself."""

import json
import os
import subprocess
import sys
import timeit
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from gfxforge.engine import Container, Mount
from gfxforge.image.build.builder import Builder
from gfxforge.image.build.sdk import ensure_sdk
from gfxforge.suite.compiler import silent

from .commands import json_of, side_by_side, task
from .rows import Row

_HERE = Path(__file__).parent
_SIDE = 1024
_TOKENS = 8
_USUAL_BYTES = 100 * 10**6
# The compiler image has only the libraries' headers, so the libraries are preloaded.
_WITHOUT_LIBRARIES = "-fPIC -Wl,--unresolved-symbols=ignore-all,--export-dynamic"
_FAMILIES = ("gfx906", "gfx908", "gfx90a", "gfx942", "gfx1010", "gfx1030", "gfx1100", "gfx1151", "gfx1200")
_ROCBLAS = "/usr/lib/x86_64-linux-gnu/librocblas.so.?"
UNCHECKED = ("--env", "GFXFORGE_EMULATOR_CHECKER=0")


@dataclass(frozen=True)
class _Emulator:
    image: str
    scratch: Path

    def output_of(self, command: str, *flags: str) -> str:
        where = ("--mount", f"{self.scratch}:/bench:rw", "--workdir", "/bench", "--results", "records")
        full = task("emulate", "--image", self.image, *where, *flags, "--", "sh", "-ec", f"({command}) >output")
        side_by_side([full], self.scratch, 1)
        return (self.scratch / "output").read_text()

    def with_rocblas(self, command: str, *flags: str) -> str:
        return self.output_of(f'LD_PRELOAD="$LD_PRELOAD $(echo {_ROCBLAS})" {command}', *flags)

    def sgemm(self, *flags: str) -> tuple[float, float]:
        seconds, peak_bytes = map(float, self.with_rocblas(f"./sgemm {_SIDE}", *flags).split())
        return seconds, peak_bytes


def measure_emulator(builder: Builder, scratch: Path) -> Iterator[Row]:
    image = json_of(task("build", "--arch", "gfx803", "--no-check"), scratch)["cells"][0]["image"]
    emulator = _Emulator(image, scratch)
    _compile_programs(builder, scratch)
    yield from _sgemm(emulator)
    yield from _footprints(emulator)
    yield from _token(emulator)
    yield from _default_run(emulator)


def measure_families(builder: Builder, scratch: Path) -> Iterator[Row]:
    _compile_programs(builder, scratch)
    seconds = {}
    for target in _FAMILIES:
        (cell,) = json_of(task("build", "--arch", target, "--only", "rocblas", "--no-check"), scratch)["cells"]
        emulator = _Emulator(cell["image"], scratch)
        seconds[target] = emulator.sgemm(*UNCHECKED)[0], emulator.sgemm()[0]
    worst = max(seconds, key=seconds.__getitem__)
    for row in _sgemm_speeds("Emulated sgemm 1024³ of the slowest family", *seconds[worst], 10):
        yield replace(row, note=worst)


def _compile_programs(builder: Builder, scratch: Path) -> None:
    sdk = ensure_sdk(builder.engine, builder.catalog, builder.catalog.stacks["sid"], silent)
    mounts = [Mount(_HERE, "/sources"), Mount(scratch, "/out", writable=True)]
    for name in ("sgemm", "footprint"):
        command = f"g++ -O2 -D__HIP_PLATFORM_AMD__ /sources/{name}.cpp {_WITHOUT_LIBRARIES} -o /out/{name}"
        builder.engine.run(Container(sdk, command.split(), mounts=mounts, user=f"{os.getuid()}:{os.getgid()}"))


def _sgemm_speeds(name: str, unchecked: float, checked: float, goal: float) -> Iterator[Row]:
    matrix = np.ones((_SIDE, _SIDE), np.float32)
    other = matrix.copy()
    openblas = min(timeit.repeat(lambda: matrix @ other, number=1, repeat=50))
    speed = f"{2e-9 * _SIDE**3 / unchecked:.1f} GFLOP/s"
    yield Row(f"{name}, checker off", unchecked, openblas, "OpenBLAS", "milliseconds", goal, speed)
    yield Row(f"{name}, checker on", checked, unchecked, "off", "milliseconds", 3)


def _sgemm(emulator: _Emulator) -> Iterator[Row]:
    (unchecked, _), (checked, peak_bytes) = emulator.sgemm(*UNCHECKED), emulator.sgemm()
    yield from _sgemm_speeds("Emulated sgemm 1024³", unchecked, checked, 5)
    one, two = (emulator.sgemm(*UNCHECKED, "--env", f"GFXFORGE_EMULATOR_THREADS={count}")[0] for count in (1, 2))
    yield Row("Emulated sgemm 1024³ on two cores", two, one, "one", "milliseconds", 1 / 1.7)
    limit = 2 * 3 * 4 * _SIDE**2 + 500e6
    yield Row("Emulated sgemm 1024³, memory", peak_bytes, limit, "twice the buffers, and 500 MB", "bytes", 1)


def _footprints(emulator: _Emulator) -> Iterator[Row]:
    for size in (_USUAL_BYTES, 10 * _USUAL_BYTES):
        peak_bytes = float(emulator.with_rocblas(f"./footprint {size}"))
        name = f"The checker's memory, with {size // 10**6:,} MB of buffers"
        yield Row(name, peak_bytes, 4 * size + 500e6, "four times the buffers, and 500 MB", "bytes", 1)


def _token(emulator: _Emulator) -> Iterator[Row]:
    maker = _HERE.parent / "tests/suite/rehearse/make_model.py"
    subprocess.run([sys.executable, maker, emulator.scratch / "model.gguf"], check=True, capture_output=True)
    bench = f"llama-bench -m model.gguf -p 0 -n {_TOKENS} -r 3 -t $(nproc) -o jsonl"
    lines = emulator.output_of(f"{bench} -ngl 0 -dev none; {bench} -ngl 99", *UNCHECKED).splitlines()
    lines += emulator.output_of(f"{bench} -ngl 99").splitlines()
    on_cpu, unchecked, checked = (min(json.loads(line)["samples_ns"]) / 1e9 / _TOKENS for line in lines)
    yield Row(
        "An emulated token of SmolLM2-135M, checker off", unchecked, on_cpu, "the CPU backend", "milliseconds", 15
    )
    yield Row("An emulated token of SmolLM2-135M, checker on", checked, on_cpu, "the CPU backend", "milliseconds", 30)


def _default_run(emulator: _Emulator) -> Iterator[Row]:
    flags = ("--image", emulator.image, "--results", "records")
    commands = [task("emulate", *flags), task("emulate", *flags, *UNCHECKED), task("rehearse", *flags)]
    # The first run of a check compiles it.
    side_by_side(commands[:1], emulator.scratch, 1)
    checked, unchecked, rehearsed = (cost.seconds for cost in side_by_side(commands, emulator.scratch, 1))
    yield Row("Default `emulate`", checked, rehearsed, "default `rehearse`", "seconds", 5)
    yield Row("Default `emulate`, checker on", checked, unchecked, "off", "seconds", 1.5)
