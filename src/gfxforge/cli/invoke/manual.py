"""The tasks as their docstrings and flags describe them, for --help, completion and the reference."""

import inspect
import re
from dataclasses import dataclass

from gfxforge.cli.flags import TASKS
from gfxforge.cli.flags.base import Flag, dashed
from gfxforge.cli.flags.groups import SELECTORS, Selectors

_EXAMPLES = re.compile(r"^Examples?: (.*(?:\n +\S.*)*)", re.MULTILINE)


@dataclass(frozen=True)
class Page:
    name: str
    paragraphs: tuple[str, ...]
    # Without the program's name.
    examples: tuple[str, ...]
    # By what the user writes: `--arch`, or `FILE` for an argument that needs no flag.
    options: dict[str, Flag]
    selectors: dict[str, Flag]

    @property
    def flags(self) -> dict[str, Flag]:
        return self.options | self.selectors

    @property
    def summary(self) -> str:
        return re.split(r"(?<=\.) ", self.paragraphs[0])[0]

    @property
    def usage(self) -> str:
        words = [self.name, *(word for word, flag in self.options.items() if flag.positional)]
        words.append("[selectors] [options]" if self.selectors else "[options]")
        if any(" -- " in example for example in self.examples):
            words.append("[-- COMMAND]")
        return " ".join(words)


def page_of(task: str) -> Page:
    declaration = TASKS[task]
    text = inspect.getdoc(declaration) or task
    examples = tuple(line.strip() for block in _EXAMPLES.findall(text) for line in block.splitlines())
    paragraphs = tuple(" ".join(part.split()) for part in _EXAMPLES.sub("", text).split("\n\n") if part.strip())
    page = Page(task, paragraphs, examples, {}, {})
    for name, flag in declaration.declared().items():
        is_selector = issubclass(declaration, Selectors) and flag is SELECTORS.get(name)
        (page.selectors if is_selector else page.options)[_word_for(name, flag)] = flag
    return page


def usage_rows(flags: dict[str, Flag]) -> list[tuple[str, str]]:
    """How each is written, and its help."""
    rows = []
    for word, flag in flags.items():
        if flag.takes_value and not flag.positional:
            word += " [VALUE]" if flag.value_is_optional else " VALUE"
        rows.append((word, flag.help))
    return rows


def _word_for(name: str, flag: Flag) -> str:
    if flag.positional:
        return name.upper()
    return f"--no-{dashed(name)}" if flag.default is True else f"--{dashed(name)}"
