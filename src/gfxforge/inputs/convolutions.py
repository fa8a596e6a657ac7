"""Reads a file of MIOpenDriver lines, as typed or as MIOPEN_ENABLE_LOGGING_CMD=1 logs them, into convolutions."""

import hashlib
import os
import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from pathlib import Path

from gfxforge.base.errors import BadInput, nearest
from gfxforge.base.textfile import TERMINAL_CODES, read_text

DATA_TYPES = {"conv": "fp32", "convfp16": "fp16", "convbfp16": "bf16"}
DIRECTIONS = {"forward": 1, "backward-data": 2, "backward-weights": 4}
LARGEST_NUMBER = 2**31 - 1
# A log repeats its lines at every step of a training run.
LARGEST_FILE_BYTES = 256 << 20
FAULTS_SHOWN = 10
HOW_TO_LOG = "Run your program with MIOPEN_ENABLE_LOGGING_CMD=1 and keep the lines of its log that name MIOpenDriver."

# MIOpenDriver's options that shape a convolution, as long name: (letter, default).
OPTIONS = {
    "batchsize": ("n", "100"),
    "in_channels": ("c", "3"),
    "out_channels": ("k", "32"),
    "group_count": ("g", "1"),
    "spatial_dim": ("_", "2"),
    "forw": ("F", "0"),
    "mode": ("m", "conv"),
    "pad_mode": ("z", "default"),
    "in_layout": ("I", ""),
    "fil_layout": ("f", ""),
    "out_layout": ("O", ""),
    "tensor_vect": ("Z", "0"),
    "vector_length": ("L", "1"),
    **{
        f"{stem}_{axis}": (letter, default)
        for stem, letters, default in (
            ("in", "!HW", "32"),
            ("fil", "@yx", "3"),
            ("pad", "$pq", "0"),
            ("conv_stride", "#uv", "1"),
            ("dilation", "^lj", "1"),
            ("trans_output_pad", "%YX", "0"),
        )
        for axis, letter in zip("dhw", letters, strict=True)
    },
}
# The options that say how the driver runs, times and verifies it.
RUN_OPTIONS = {
    "iter": "i",
    "verify": "V",
    "verification_cache": "C",
    "time": "t",
    "wall": "w",
    "search": "s",
    "solution": "S",
    "printconv": "P",
    "dump_output": "o",
    "in_data": "d",
    "weights": "e",
    "bias": "b",
    "in_bias": "a",
    "dout_data": "D",
    "pad_val": "r",
    "gpualloc": "G",
}
_LETTERS = {name: letter for name, (letter, _) in OPTIONS.items()} | RUN_OPTIONS
_SPELLINGS = {spelling: name for name, letter in _LETTERS.items() for spelling in (f"--{name}", f"-{letter}")}
_LAYOUTS = ("in_layout", "fil_layout", "out_layout")

_DRIVER = re.compile(r"(?:^|[\s/\\\"'`])MIOpenDriver(?:\.exe)?\s+(?=\w+\s+-|conv\w*\s*$)", re.IGNORECASE)
_LOG_LINE = re.compile(r"\bMIOpen(\(\w+\))?( Error)?:")
_COMMENT = re.compile(r"(^|\s)#.*")  # "-#" is an option
_QUOTE = re.compile("[\"'`\u2018\u2019\u201c\u201d]")
_AFTER_QUOTE = re.compile(rf"(?<={_QUOTE.pattern})[\s,;.|)\]]+$")
_DASHES = str.maketrans(dict.fromkeys("\u2010\u2013\u2212", "-") | {"\u2014": "--", "\ufeff": "", "\u200b": ""})


@dataclass(frozen=True, order=True)
class Convolution:
    """One problem. The tuples run over the spatial axes: (height, width) or (depth, height, width)."""

    data_type: str
    batch: int
    in_channels: int
    out_channels: int
    groups: int
    size: tuple[int, ...]
    filter: tuple[int, ...]
    pad: tuple[int, ...]
    stride: tuple[int, ...]
    dilation: tuple[int, ...]
    output_pad: tuple[int, ...]
    transposed: bool
    channels_last: bool
    directions: int
    """A sum of DIRECTIONS, never 0."""

    @property
    def output_size(self) -> tuple[int, ...]:
        axes = zip(self.size, self.filter, self.pad, self.stride, self.dilation, self.output_pad, strict=True)
        return tuple(
            stride * (size - 1) + dilation * (taps - 1) + 1 - 2 * pad + output_pad
            if self.transposed
            else (size + 2 * pad - dilation * (taps - 1) - 1) // stride + 1
            for size, taps, pad, stride, dilation, output_pad in axes
        )

    def as_row(self) -> str:
        """The form that suite/precompile/problem.hpp reads."""
        head = (self.directions, self.transposed, self.channels_last, self.groups)
        channels = (self.batch, self.in_channels, self.out_channels, len(self.size))
        axes = self.size + self.filter + self.pad + self.stride + self.dilation + self.output_pad
        return " ".join([self.data_type, *(str(int(number)) for number in head + channels + axes)])

    def as_line(self) -> str:
        """The MIOpenDriver command, without options that have their default."""
        axes = "dhw"[-len(self.size) :]
        per_axis = {
            "in": self.size,
            "fil": self.filter,
            "pad": self.pad,
            "conv_stride": self.stride,
            "dilation": self.dilation,
            "trans_output_pad": self.output_pad,
        }
        layout = f"N{axes.upper()}C" if self.channels_last else ""
        options = {
            "batchsize": self.batch,
            "in_channels": self.in_channels,
            "out_channels": self.out_channels,
            "group_count": self.groups,
            "spatial_dim": len(axes),
            **{
                f"{stem}_{axis}": each for stem, all_ in per_axis.items() for axis, each in zip(axes, all_, strict=True)
            },
            "mode": "trans" if self.transposed else "conv",
            **dict.fromkeys(_LAYOUTS, layout),
            "forw": self.directions % sum(DIRECTIONS.values()),
        }
        operation = next(name for name, data_type in DATA_TYPES.items() if data_type == self.data_type)
        given = (f" -{_LETTERS[name]} {value}" for name, value in options.items() if str(value) != OPTIONS[name][1])
        return f"MIOpenDriver {operation}{''.join(given)}"


@dataclass(frozen=True)
class ConvolutionList:
    """A list as part of a cell's identity."""

    problems: tuple[Convolution, ...] = field(repr=False)
    digest: str

    @classmethod
    def read(cls, path: str | Path) -> "ConvolutionList":
        """The digest is of the problems, so their order, spelling and comments do not count."""
        problems = read_convolutions(Path(os.path.expanduser(path)))  # noqa: PTH111 - Path's raises for ~nobody
        rows = "\n".join(problem.as_row() for problem in problems)
        return cls(problems, hashlib.sha256(rows.encode()).hexdigest())

    @property
    def text(self) -> str:
        return "".join(f"{problem.as_line()}\n" for problem in self.problems)


def read_convolutions(path: Path) -> tuple[Convolution, ...]:
    return parse_convolutions(read_text(path, LARGEST_FILE_BYTES), str(path))


def parse_convolutions(text: str, source: str) -> tuple[Convolution, ...]:
    if not (found := convolutions_in(text, source)):
        raise BadInput(f"{source} holds no convolution.", next_step=HOW_TO_LOG)
    return found


def commands_in(text: str) -> Iterable[str]:
    """Of any operation, each from its name on."""
    lines = (_unquoted(line) for _, line in _logical_lines(text))
    return (line[driver.end() :] for line in lines if (driver := _DRIVER.search(line)))


def convolutions_in(text: str, source: str) -> tuple[Convolution, ...]:
    """Each problem once, with all the directions that its lines ask for, sorted so that line order does not count."""
    directions: dict[Convolution, int] = {}
    faults = []
    for number, line in _logical_lines(text):
        try:
            found = _parse_line(line)
        except ValueError as fault:
            faults.append(f"{source}:{number}: {fault}")
            continue
        if found:
            problem = replace(found, directions=0)
            directions[problem] = directions.get(problem, 0) | found.directions
    if faults:
        more = [f"... and {len(faults) - FAULTS_SHOWN} more"] if len(faults) > FAULTS_SHOWN else []
        raise BadInput(
            f"{source} has lines that are not convolutions that gfxforge can use.",
            detail="\n".join(faults[:FAULTS_SHOWN] + more),
            next_step=f"Correct them, or start them with #. To make such a file: {HOW_TO_LOG}",
        )
    return tuple(sorted(replace(problem, directions=wanted) for problem, wanted in directions.items()))


def _logical_lines(text: str) -> Iterable[tuple[int, str]]:
    """Lines without comments, joined where a backslash continues one, each with the number of its first."""
    first, pending = 0, ""
    for number, physical in enumerate(re.split(r"\r*\n|\r", TERMINAL_CODES.sub("", text)), start=1):
        line = _COMMENT.sub("", unicodedata.normalize("NFKC", physical).translate(_DASHES)).strip(" \t\f\x1a")
        first = first if pending else number
        if line.endswith("\\"):
            pending += line[:-1] + " "
        else:
            yield first, pending + line
            pending = ""
    yield first, pending


def _unquoted(line: str) -> str:
    """A command as a list, a table or a report quotes it. No option's name or value holds a quote."""
    return _QUOTE.sub(" ", _AFTER_QUOTE.sub("", line)).strip()


def _parse_line(line: str) -> Convolution | None:
    """None for what a log holds besides convolutions: other operations, and MIOpen's messages."""
    line = _unquoted(line)
    driver = _DRIVER.search(line)
    if driver and _DRIVER.search(line, driver.end()):
        raise ValueError("two commands share this line")
    words = line[driver.end() if driver else 0 :].split()
    if not words:
        return None
    operation = words[0].lower()
    if operation in DATA_TYPES:
        return _parse_command(operation, *words[1:])
    if (operation.startswith("conv") or nearest(operation, DATA_TYPES)) and (driver or " -" in line):
        raise ValueError(f"{words[0]!r} is not one of {', '.join(DATA_TYPES)}")
    if driver or _LOG_LINE.search(line):
        return None
    raise ValueError(f"{line[:60]!r} is not an MIOpenDriver command, such as: MIOpenDriver conv -n 1 -c 3 -k 8")


@lru_cache(maxsize=4096)
def _parse_command(operation: str, *words: str) -> Convolution:
    return _convolution(DATA_TYPES[operation], _options(words))


def _options(words: Sequence[str]) -> dict[str, str]:
    given: dict[str, str] = {}
    for index in range(0, len(words), 2):
        spelling = words[index]
        name = _SPELLINGS.get(spelling)
        if name is None:
            guess = nearest(spelling, _SPELLINGS) if spelling.startswith("--") else None
            raise ValueError(f"unknown option {spelling[:40]!r}" + (f"; did you mean {guess}?" if guess else ""))
        if index + 1 == len(words) or words[index + 1] in _SPELLINGS:
            raise ValueError(f"{spelling} has no value")
        if given.setdefault(name, words[index + 1]) != words[index + 1] and name in OPTIONS:
            raise ValueError(f"{spelling} is given twice, with different values")
    return {name: default for name, (_, default) in OPTIONS.items()} | given


def _number(options: dict[str, str], name: str, least: int = 1, most: int = LARGEST_NUMBER) -> int:
    value = options[name]
    if not re.fullmatch(r"[0-9]{1,10}", value) or not least <= int(value) <= most:
        raise ValueError(f"--{name} (-{_LETTERS[name]}) is {value[:40]!r}, not a whole number from {least} to {most}")
    return int(value)


def _choice(options: dict[str, str], name: str, *choices: str) -> str:
    for choice in choices:
        if options[name].lower() == choice.lower():
            return choice
    raise ValueError(f"--{name} (-{_LETTERS[name]}) is {options[name][:40]!r}, not {' or '.join(choices)}")


def _convolution(data_type: str, options: dict[str, str]) -> Convolution:
    axes = "dhw"[-_number(options, "spatial_dim", 2, 3) :]

    def per_axis(stem: str, least: int) -> tuple[int, ...]:
        return tuple(_number(options, f"{stem}_{axis}", least) for axis in axes)

    for name in ("pad_mode", "tensor_vect", "vector_length"):
        _choice(options, name, OPTIONS[name][1])
    first, last = f"NC{axes.upper()}", f"N{axes.upper()}C"
    layouts = {_choice(options, name, first, last) if options[name] else first for name in _LAYOUTS}
    if len(layouts) > 1:
        raise ValueError("--in_layout, --fil_layout and --out_layout differ; give all three the same layout")
    found = Convolution(
        data_type=data_type,
        batch=_number(options, "batchsize"),
        in_channels=_number(options, "in_channels"),
        out_channels=_number(options, "out_channels"),
        groups=_number(options, "group_count"),
        size=per_axis("in", 1),
        filter=per_axis("fil", 1),
        pad=per_axis("pad", 0),
        stride=per_axis("conv_stride", 1),
        dilation=per_axis("dilation", 1),
        output_pad=per_axis("trans_output_pad", 0),
        transposed=_choice(options, "mode", "conv", "trans") == "trans",
        channels_last=layouts == {last},
        directions=_number(options, "forw", 0, 7) or sum(DIRECTIONS.values()),
    )
    if found.in_channels % found.groups or found.out_channels % found.groups:
        raise ValueError(f"{found.groups} groups do not divide {found.in_channels} and {found.out_channels} channels")
    if min(found.output_size) < 1:
        raise ValueError("the output would be empty: the filter does not fit the padded input")
    return found
