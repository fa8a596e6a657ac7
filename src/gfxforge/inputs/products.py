"""Reads the matrix products in a log of rocblas-bench lines, which rocBLAS writes with ROCBLAS_LAYER=2."""

import re
from collections.abc import Mapping
from pathlib import Path

from gfxforge.base.textfile import TERMINAL_CODES, read_text
from gfxforge.inputs.convolutions import LARGEST_FILE_BYTES
from gfxforge.inputs.replay import NotTaken, Replay, number_in, options_in

_BENCH = re.compile(r"rocblas-bench(?:\.exe)?\s+(-.*)")
_PRODUCT = re.compile(r"gemm(_strided_batched|_batched)?(_ex)?")
# By rocBLAS's names, and by the letters that rocblas-bench also takes.
_TYPES = {f"{name}_r": name for name in ("f16", "bf16", "f32", "f64", "i8", "i32")} | {"f32_c": "c32", "f64_c": "c64"}
_TYPES |= {"h": "f16", "s": "f32", "d": "f64", "c": "c32", "z": "c64"}
# rocBLAS 6.4 logs it so.
_TYPES["i_r32"] = "i32"


def read_products(path: Path) -> Replay:
    calls = _BENCH.findall(TERMINAL_CODES.sub("", read_text(path, LARGEST_FILE_BYTES)).replace("\r", "\n"))
    how = "Run your program with ROCBLAS_LAYER=2 and ROCBLAS_LOG_BENCH_PATH=FILE, and give that file."
    return Replay.of(calls, _rows).usable(path, how)


def _rows(call: str) -> list[str]:
    options = options_in(call.split())
    function = options.get("-f", options.get("--function", "no function"))[:40]
    if not _PRODUCT.fullmatch(function):
        raise NotTaken(function)
    try:
        return [_row(options)]
    except ValueError as fault:
        raise NotTaken(f"{function} with {fault}") from None


def _row(options: Mapping[str, str]) -> str:
    """As suite/checks/gemm_lines.cpp reads it."""
    usual = options.get("-r", options.get("--precision", "f32_r"))
    types = [options.get(f"--{role}_type", usual) for role in ("a", "b", "c", "compute")]
    if types[0] != types[1] or not _TYPES.keys() >= set(types):
        raise ValueError(f"the types {' '.join(types)[:60]}")
    transposes = "".join(options.get(f"--transpose{side}", "N") for side in "AB").upper()
    if not re.fullmatch("[NTC]{2}", transposes):
        raise ValueError("a bad transpose")
    m, n, k = (number_in(options, [f"-{size}", f"--size{size}"]) for size in "mnk")
    batch = number_in(options, ["--batch_count"], 1)
    if not min(m, n, k, batch):
        raise ValueError("a size of 0")
    least = (m if transposes[0] == "N" else k, k if transposes[1] == "N" else n, m)
    leading = [number_in(options, [f"--ld{matrix}"], rows) for matrix, rows in zip("abc", least, strict=True)]
    if any(given < rows for given, rows in zip(leading, least, strict=True)):
        raise ValueError("a leading dimension that is too small")
    factors = _factor(options, "--alpha", 1, 2), _factor(options, "--beta", 0, -1)
    return " ".join(map(str, (*(_TYPES[each] for each in types[1:]), transposes, m, n, k, batch, *factors, *leading)))


def _factor(options: Mapping[str, str], name: str, default: int, other: int) -> int:
    """Kernels differ for 0 and 1. Any other becomes a small integer, so that sums of integers stay exact."""
    try:
        value = complex(float(options.get(name, default)), float(options.get(f"{name}i", 0)))
    except ValueError:
        raise ValueError(f"a bad {name}") from None
    return int(value.real) if value in (0, 1) else other
