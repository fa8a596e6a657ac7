"""Reads every kind of call in a file of MIOpenDriver lines, for the check that makes them again."""

from collections.abc import Iterator, Mapping
from functools import partial
from pathlib import Path

from gfxforge.base.textfile import read_text
from gfxforge.inputs.convolutions import DATA_TYPES, HOW_TO_LOG, LARGEST_FILE_BYTES, commands_in, convolutions_in
from gfxforge.inputs.replay import NotTaken, Replay, number_in, options_in

# The last two say that the statistics are fp32, as frameworks have them.
_BATCH_NORMS = {
    "bnorm": "f32",
    "bnormfp16": "f16",
    "bnormbfp16": "bf16",
    "bnormfp16fp32": "f16",
    "bnormbfp16fp32": "bf16",
}
_RNNS = {"rnn": "f32", "rnnfp16": "f16"}
_MOST_STEPS = 10_000


def read_miopen_calls(path: Path) -> Replay:
    text = read_text(path, LARGEST_FILE_BYTES)
    convolutions = [each.as_row() for each in convolutions_in(text, str(path))]
    others = Replay.of(commands_in(text), _rows)
    return Replay([*convolutions, *others.rows], others.untaken).usable(path, HOW_TO_LOG)


def _rows(command: str) -> list[str]:
    operation, *words = command.split()
    if operation.lower() in DATA_TYPES:
        return []
    if operation not in _BATCH_NORMS | _RNNS:
        raise NotTaken(operation[:40])
    try:
        if operation in _RNNS:
            return [_rnn_row(_RNNS[operation], options_in(words))]
        return list(_batch_norm_rows(_BATCH_NORMS[operation], options_in(words)))
    except ValueError as fault:
        raise NotTaken(f"{operation} with {fault}") from None


def _number(options: Mapping[str, str], letter: str, name: str, default: int) -> int:
    return number_in(options, [f"-{letter}", f"--{name}"], default)


def _batch_norm_rows(data_type: str, options: Mapping[str, str]) -> Iterator[str]:
    """As suite/checks/miopen_lines.cpp reads them. The defaults are MIOpenDriver's."""
    number = partial(_number, options)
    if not options.get("--layout", options.get("-L", "NC")).startswith("NC"):
        raise ValueError("channels last")
    depth = number("D", "in_d", 0)
    lengths = [number("n", "batchsize", 32), number("c", "in_channels", 3), *([depth] if depth else [])]
    lengths += number("H", "in_h", 32), number("W", "in_w", 32)
    if not all(lengths):
        raise ValueError("a size of 0")
    forward, backward = number("F", "forw", 1), number("b", "back", 0)
    passes = {
        "inference": forward == 2,
        "training": forward == 1,
        "backward" if number("s", "save", 0) else "recomputing": backward == 1,
    }
    if not any(passes.values()):
        raise ValueError("no pass")
    for name in filter(passes.get, passes):
        yield " ".join(map(str, ("bnorm", data_type, name, min(number("m", "mode", 0), 1), *lengths)))


def _rnn_row(data_type: str, options: Mapping[str, str]) -> str:
    number = partial(_number, options)
    for letter, name, what in (
        ("U", "use_dropout", "dropout"),
        ("p", "inputmode", "no input layer"),
        ("q", "use_padding", "padding"),
    ):
        if number(letter, name, 0):
            raise ValueError(what)
    if (cell := options.get("-m", options.get("--mode", "tanh"))) not in ("relu", "tanh", "lstm", "gru"):
        raise ValueError("a bad -m")
    batches = [
        number_in({"-n": each}, ["-n"]) for each in options.get("-n", options.get("--batchsize", "4")).split(",")
    ]
    sizes = [number("W", "in_h", 32), number("H", "hid_h", 32), number("l", "num_layer", 1), number("k", "seq_len", 10)]
    if not all(sizes + batches):
        raise ValueError("a size of 0")
    if sizes[-1] > _MOST_STEPS:
        raise ValueError(f"over {_MOST_STEPS:,} steps")
    if batches != sorted(batches, reverse=True):
        raise ValueError("a batch that grows")
    last = "inference" if number("c", "fwdtype", 0) else "training" if number("F", "forw", 0) == 1 else "backward"
    if (cell, last) == ("relu", "backward"):
        raise ValueError("ReLU going backward")
    shape = min(number("b", "bias", 0), 1), 2 if number("r", "bidirection", 0) else 1, *sizes, *batches
    return " ".join(map(str, ("rnn", data_type, cell, last, *shape)))
