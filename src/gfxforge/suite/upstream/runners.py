"""How each kind of test program lists its cases, is told which to run, and says how they ended."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from fnmatch import fnmatchcase
from typing import ClassVar, Literal

Verdict = Literal["passed", "failed", "skipped"]

# rocblas-test puts a filter of its own in place of a file's, unless "--yaml" stands anywhere in its arguments.
CHOICE = "/gfxforge-cases--yaml"


class Runner(ABC):
    """Each runs the chosen cases in the order in which it lists them."""

    listing: ClassVar[tuple[str, ...]]
    environment: ClassVar[dict[str, str]] = {}
    # For the names of one batch.
    most_bytes: ClassVar[int]
    # Has the groups `name` and `word`.
    _ENDED: ClassVar[re.Pattern[str]]
    _WORDS: ClassVar[dict[str, Verdict]]
    _NUMBERS: ClassVar[re.Pattern[str]]

    @abstractmethod
    def cases(self, lines: Iterable[str], step: str | None) -> Iterator[str]: ...

    @abstractmethod
    def choosing(self, command: Sequence[str], names: Sequence[str]) -> tuple[list[str], str]:
        """The command that runs only these, and the text that it needs in the file CHOICE."""

    def family(self, name: str) -> str:
        """Cases that differ only in numbers tend to launch the same kernels, so a sample takes some of each family."""
        return self._NUMBERS.sub("", name)

    def ended(self, line: str) -> tuple[str, Verdict] | None:
        found = self._ENDED.search(line)
        return (found["name"], self._WORDS[found["word"]]) if found else None


class GoogleTest(Runner):
    listing = ("--gtest_list_tests",)
    # Without it, ROCm's programs name only the cases that fail.
    environment: ClassVar = {"GTEST_LISTENER": "PASS_LINE_IN_LOG"}
    most_bytes = 32 << 20
    # After a failure, the case's parameters may push its time to the next line.
    _ENDED = re.compile(r"\[ +(?P<word>OK|FAILED|SKIPPED) +\] (?P<name>[^\s,]+\.[^\s,]+)")
    _WORDS: ClassVar = {"OK": "passed", "FAILED": "failed", "SKIPPED": "skipped"}
    # ROCm writes -1.5 as n1p5, and numbers a name that it repeats with t.
    _NUMBERS = re.compile(r"[_/][nt]?\d[\dp]*(?![a-zA-Z\d])")
    _LISTED = re.compile(r"(?:(?P<suite>[\w/]+\.)|  (?P<case>[\w/]+))(?:  # .*)?")

    def cases(self, lines: Iterable[str], step: str | None) -> Iterator[str]:
        """The command's own filter has applied the step."""
        suite = ""
        for listed in filter(None, map(self._LISTED.fullmatch, lines)):
            suite = listed["suite"] or suite
            if suite and listed["case"] and "DISABLED_" not in suite + listed["case"]:
                yield suite + listed["case"]

    def choosing(self, command: Sequence[str], names: Sequence[str]) -> tuple[list[str], str]:
        unfiltered = [word for word in command if not word.startswith("--gtest_filter=")]
        return [*unfiltered, f"--gtest_flagfile={CHOICE}"], f"--gtest_filter={':'.join(names)}\n"


class BackendOps(Runner):
    """ggml's test-backend-ops."""

    listing = ("support",)
    # Linux allows 128 KiB in one argument.
    most_bytes = 120_000
    _ENDED = re.compile(r"(?P<name>\b[A-Z][A-Z0-9_]*\(\w+=.*\)): (?P<word>OK|FAIL|not supported)")
    _WORDS: ClassVar = {"OK": "passed", "FAIL": "failed", "not supported": "skipped"}
    _NUMBERS = re.compile(r"(?<=[=\[,])-?[\d.]+")
    _LISTED = re.compile(r" *((\w+)\(.*\)): SUPPORTED")

    def cases(self, lines: Iterable[str], step: str | None) -> Iterator[str]:
        for listed in filter(None, map(self._LISTED.fullmatch, lines)):
            if not step or any(fnmatchcase(name, step) for name in listed.groups()):
                yield listed[1]

    def choosing(self, command: Sequence[str], names: Sequence[str]) -> tuple[list[str], str]:
        return [*command, "-o", ",".join(names)], ""


RUNNERS: dict[str, Runner] = {"gtest": GoogleTest(), "backend-ops": BackendOps()}
