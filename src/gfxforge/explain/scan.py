"""Finds the lines of a log that match many patterns, in time that grows only with the log's length."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache

from gfxforge.base.textfile import TERMINAL_CODES
from gfxforge.explain import cmake_messages

# Of a longer line, a pattern sees this much on either side of its keyword.
REACH = 600
_LONGEST_LINE = 1 << 20
# What compilers in a UTF-8 locale, web pages and word processors make of plain characters.
_LOOKALIKES = {"\u2018\u2019": "'", "\u201c\u201d": '"', "\u00a0\u202f": " ", "\u2013": "-", "\u200b\ufeff": ""}
_TOKEN = re.compile(r"\\.|\[\^?\]?(?:\\.|[^\]\\])*\]|\{\d*,?\d*\}|.", re.DOTALL)


@dataclass(frozen=True)
class LogBlock:
    """Whole lines of a log, with Unix line ends and no colours."""

    text: str
    first_line: int

    def matches(self, pattern: str) -> Iterator[tuple[int, re.Match[str]]]:
        """For each line that matches, its number and the match, whose `string` is the line."""
        text, keyword = self.text, keyword_of(pattern)
        number, counted, start = self.first_line, 0, 0
        while start < len(text) and (found := text.find(keyword, start)) >= 0:
            begin = max(text.rfind("\n", max(found - REACH, 0), found) + 1, found - REACH)
            end = text.find("\n", found, found + REACH)
            end = end if end >= 0 else found + REACH
            # Half the reach, so that no match is cut in two.
            start = end + 1 if text[end : end + 1] == "\n" else found + REACH // 2
            if match := _compiled(pattern).search(text[begin:end].strip()):
                number, counted = number + text.count("\n", counted, found), found
                yield number, match

    def last_lines(self, count: int) -> list[tuple[int, str]]:
        """Of those that are not blank, with their numbers."""
        lines = enumerate(map(str.strip, self.text.split("\n")), self.first_line)
        return [(number, line) for number, line in lines if line][-count:]


def blocks(chunks: Iterable[str]) -> Iterator[LogBlock]:
    rest, number = "", 1
    for chunk in chunks:
        text = rest + chunk
        cut = text.rfind("\n") + 1 or (len(text) if len(text) > _LONGEST_LINE else 0)
        # A message of CMake's that may go on waits for the next piece.
        if headings := list(cmake_messages.HEADING.finditer(text, max(cut - cmake_messages.MESSAGE_REACH, 0), cut)):
            cut = text.rfind("\n", 0, headings[-1].start()) + 1 or (cut if cut > _LONGEST_LINE else 0)
        text, rest = _cleaned(text[:cut]), text[cut:]
        if text:
            yield LogBlock(text, number)
        number += text.count("\n")
    yield LogBlock(_cleaned(rest + "\n"), number)


def _cleaned(text: str) -> str:
    if "\r" in text:
        # A progress bar goes back to the start of its line. Only a file with no other line ends is split there.
        text = re.sub(r"(?<!\r)\r+\n", "\n", text)
        text = text.replace("\r", "\n" if "\n" not in text[:-1] else " ")
    if "\x1b" in text:
        text = TERMINAL_CODES.sub("", text)
    if not text.isascii():
        for characters, plain in _LOOKALIKES.items():
            for character in characters:
                text = text.replace(character, plain)
    return cmake_messages.joined(text)


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern)


@cache
def keyword_of(pattern: str) -> str:
    """The longest plain text that every match must hold, which is far quicker to seek. May be empty."""
    # Flags stand first. Most patterns never meet their keyword, and so need not be compiled.
    if pattern.startswith("(?") and _compiled(pattern).flags & (re.IGNORECASE | re.VERBOSE):
        return ""
    runs, depth = [""], 0
    for token in _TOKEN.findall(pattern):
        depth += (token == "(") - (token == ")")
        if depth or token == ")":
            runs.append("")
        elif token == "|" or re.fullmatch(r"\\[xuUN0-9]", token):
            return ""
        elif token in "*?" or (token[0] == "{" and len(token) > 1):
            runs[-1:] = runs[-1][:-1], ""
        elif token in ".^$+" or token[0] == "[" or (token[0] == "\\" and token[1].isalnum()):
            runs.append("")
        else:
            runs[-1] += token[-1]
    return max(runs, key=len)
