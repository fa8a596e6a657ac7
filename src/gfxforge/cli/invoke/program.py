"""The `gfxforge` command: Invoke with our tasks built in, our own help, and exit code 2 for a usage error."""

import re
import shutil
import sys
import textwrap
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from invoke.exceptions import ParseError
from invoke.program import Program

from gfxforge import __version__
from gfxforge.base.errors import BadInput, nearest
from gfxforge.cli import namespace
from gfxforge.cli.flags import TASKS, TASKS_BY_USER
from gfxforge.cli.invoke.completion import completions, script_for
from gfxforge.cli.invoke.exits import leave_broken_pipe
from gfxforge.cli.invoke.manual import page_of, usage_rows
from gfxforge.cli.invoke.startup import set_up_interpreter
from gfxforge.cli.invoke.words import own_words
from gfxforge.cli.output import Output, program

# Invoke's other options steer shell commands and task discovery. Taking `--dry` in silence would mislead.
_CORE_OPTIONS = {"debug", "help", "list", "list-format", "print-completion-script", "version"}
_WIDEST = 120


class Gfxforge(Program):
    def parse_core(self, argv: list[str] | None) -> None:
        self.normalize_argv(argv)
        first, *rest = self.argv[1:] or [""]
        with self._usage_errors():
            if first == "--complete":
                print("".join(f"{word}\n" for word in completions(rest[1:])), end="")
                sys.exit(0)
            if first == "--print-completion-script":
                print(script_for(rest[0] if rest else ""))
                sys.exit(0)
            if first == "help":
                self.argv = [self.argv[0], *rest[:1], "--help"]
            # Invoke would set every library's logging to debug; our tasks read the flag from sys.argv.
            super().parse_core([word for word in self.argv if word != "--debug"])
            set_up_interpreter()

    def parse_tasks(self) -> None:
        with self._usage_errors():
            _require_values(self.core.unparsed)
            super().parse_tasks()
            for argument in self.core[0].args.values():
                if argument.got_value and argument.name not in _CORE_OPTIONS:
                    raise ParseError(f"No idea what '--{argument.name}' is!")

    def parse_cleanup(self) -> None:
        with self._usage_errors():
            super().parse_cleanup()

    def print_help(self) -> None:
        print(f"Usage: {self.binary} TASK [options]\n")
        for heading, tasks in TASKS_BY_USER.items():
            print(f"{heading}:")
            _print_rows(((name, page_of(name).summary) for name in tasks), max(map(len, TASKS)))
        print(f"Start with `{self.binary} doctor`. `{self.binary} TASK --help` describes a task, with examples.")
        print(f'Completion: eval "$({self.binary} --print-completion-script bash)", or zsh, or fish.')

    def print_task_help(self, name: str) -> None:
        page = page_of(name)
        print(f"Usage: {self.binary} {page.usage}\n")
        for paragraph in page.paragraphs:
            print(textwrap.fill(paragraph, _width(), break_on_hyphens=False), end="\n\n")
        if page.examples:
            print("Examples:", *(f"  {self.binary} {example}" for example in page.examples), sep="\n", end="\n\n")
        for title, flags in (("Options:", page.options), ("Selectors:", page.selectors)):
            if flags:
                print(title)
                _print_rows(usage_rows(flags))

    @contextmanager
    def _usage_errors(self) -> Iterator[None]:
        try:
            yield
        except (ParseError, BadInput) as error:
            Output(json="--json" in own_words()).error(error if isinstance(error, BadInput) else self._reworded(error))
            sys.exit(BadInput.exit_code)

    def _reworded(self, error: ParseError) -> BadInput:
        task = next((word for word in self.argv[1:] if word in TASKS), None)
        hint = (
            f"`{self.binary} {task} --help` lists its options." if task else f"`{self.binary} --help` lists the tasks."
        )
        message = str(error)
        if missing := re.search(r"required positional arguments: '(\w+)'", message):
            message = f"{task} needs {missing[1].upper()}."
        elif unknown := re.match(r"No idea what '(.*)' is!", message, re.DOTALL):
            word = unknown[1]
            message = f"{word!r} is not {f'an option of {task}' if task else 'a task'}."
            hint = _hint_for(word, task) + hint
            if flag := _repeated_before(word):
                message, hint = f"{flag} is given twice, and takes one value.", "Keep one of the two."
        return BadInput(message, next_step=hint)


def _require_values(words: list[str]) -> None:
    """Invoke passes over a list flag that has no value, so `build --arch` would build for the cards present."""
    if words and words[0] in TASKS and not {"--help", "-h"} & set(words):
        flags = page_of(words[0]).flags
        for word, following in zip(words, [*words[1:], None], strict=True):
            needy = word in flags and word.startswith("-") and flags[word].takes_value
            if needy and not flags[word].value_is_optional and (following is None or following in flags):
                raise ParseError(f"{word} needs a value.")


def _repeated_before(value: str) -> str | None:
    words = own_words()
    flags = [word.partition("=")[0] for word in words]
    pairs = enumerate(zip(flags, words[1:], strict=False))
    return next(
        (flag for at, (flag, after) in pairs if after == value and flag[:2] == "--" and flag in flags[:at]), None
    )


def _hint_for(word: str, task: str | None) -> str:
    if task and not word.startswith("-"):
        command = "A command goes after --. " if "COMMAND" in page_of(task).usage else ""
        return f"{command}A value with spaces needs quotes: --arch 'RX 580'. "
    guess = nearest(word, page_of(task).flags if task else TASKS)
    return f"Did you mean {guess}? " if guess else ""


def _width() -> int:
    return max(min(shutil.get_terminal_size().columns, _WIDEST), 50)


def _print_rows(rows: Iterable[tuple[str, str]], widest: int = 0) -> None:
    table = list(rows)
    column = max(widest, *(len(name) for name, _ in table)) + 4
    for name, text in table:
        first = f"  {name}".ljust(column)
        print(textwrap.fill(text, _width(), initial_indent=first, subsequent_indent=" " * column) or first.rstrip())
    print()


def main() -> None:
    try:
        try:
            Gfxforge(namespace=namespace, name="gfxforge", binary=program(), version=__version__).run()
        finally:
            sys.stdout.flush()
    except BrokenPipeError:
        sys.exit(leave_broken_pipe())
