"""How each kind of test program lists its cases, is told which to run, and says how they ended."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from fnmatch import fnmatchcase
from typing import ClassVar, Literal

Verdict = Literal["passed", "failed", "skipped"]


class Runner(ABC):
    """Each runs the chosen cases in the order in which it lists them."""

    listing: ClassVar[tuple[str, ...]]
    environment: ClassVar[dict[str, str]] = {}
    # Has the groups `name` and `word`.
    _ENDED: ClassVar[re.Pattern[str]]
    _WORDS: ClassVar[dict[str, Verdict]]

    @abstractmethod
    def cases(self, lines: Iterable[str], step: str | None) -> Iterator[str]: ...

    @abstractmethod
    def choosing(self, names: Sequence[str]) -> list[str]:
        """More arguments."""

    @abstractmethod
    def family(self, name: str) -> str:
        """A sample takes some of each."""

    def ended(self, line: str) -> tuple[str, Verdict] | None:
        found = self._ENDED.search(line)
        return (found["name"], self._WORDS[found["word"]]) if found else None


class GoogleTest(Runner):
    listing = ("--gtest_list_tests",)
    # Without it, ROCm's programs name only the cases that fail.
    environment: ClassVar = {"GTEST_LISTENER": "PASS_LINE_IN_LOG"}
    _ENDED = re.compile(r"\[ +(?P<word>OK|FAILED|SKIPPED) +\] (?P<name>[^\s,]+\.[^\s,]+).* \(\d+ ms\)$")
    _WORDS: ClassVar = {"OK": "passed", "FAILED": "failed", "SKIPPED": "skipped"}
    _LISTED = re.compile(r"(?:(?P<suite>[\w/]+\.)|  (?P<case>[\w/]+))(?:  # .*)?")

    def cases(self, lines: Iterable[str], step: str | None) -> Iterator[str]:
        """The command's own filter has applied the step."""
        suite = ""
        for listed in filter(None, map(self._LISTED.fullmatch, lines)):
            suite = listed["suite"] or suite
            if suite and listed["case"] and "DISABLED_" not in suite + listed["case"]:
                yield suite + listed["case"]

    def choosing(self, names: Sequence[str]) -> list[str]:
        # A file of flags could hold more, but rocblas-test sets its filter aside.
        return [f"--gtest_filter={':'.join(names)}"]

    def family(self, name: str) -> str:
        return name.partition(".")[0]


class BackendOps(Runner):
    """ggml's test-backend-ops."""

    listing = ("support",)
    _ENDED = re.compile(r"(?P<name>\b[A-Z][A-Z0-9_]*\(\w+=.*\)): (?P<word>OK|FAIL|not supported)")
    _WORDS: ClassVar = {"OK": "passed", "FAIL": "failed", "not supported": "skipped"}
    _LISTED = re.compile(r" *(\w+\(.*\)): SUPPORTED")

    def cases(self, lines: Iterable[str], step: str | None) -> Iterator[str]:
        names = (listed[1] for listed in map(self._LISTED.fullmatch, lines) if listed)
        return (name for name in names if not step or fnmatchcase(name, step) or fnmatchcase(self.family(name), step))

    def choosing(self, names: Sequence[str]) -> list[str]:
        return ["-o", ",".join(names)]

    def family(self, name: str) -> str:
        return name.partition("(")[0]


RUNNERS: dict[str, Runner] = {"gtest": GoogleTest(), "backend-ops": BackendOps()}
