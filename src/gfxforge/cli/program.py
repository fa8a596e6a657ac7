"""The `gfxforge` command: Invoke with our tasks built in, and exit code 2 for a usage error."""

import re
import sys

from invoke.exceptions import ParseError
from invoke.parser import Argument
from invoke.program import Program

from gfxforge import __version__
from gfxforge.cli import namespace
from gfxforge.cli.output import Output, program
from gfxforge.errors import BadInput, nearest

# Invoke's other options steer shell commands and task discovery, which gfxforge does not use.
_CORE_OPTIONS = {"complete", "debug", "help", "list", "print-completion-script", "version"}


class Gfxforge(Program):
    def parse_core(self, argv: list[str] | None) -> None:
        try:
            super().parse_core(argv)
        except ParseError as error:
            self._refuse(error)

    def parse_tasks(self) -> None:
        try:
            super().parse_tasks()
        except ParseError as error:
            self._refuse(error)

    def parse_cleanup(self) -> None:
        try:
            super().parse_cleanup()
        except ParseError as error:
            self._refuse(error)

    def print_help(self) -> None:
        print(f"Usage: {self.binary} TASK [options]\n\n`{self.binary} TASK --help` describes a task.\n")
        self.print_columns(self.initial_context_help())
        self.list_tasks()

    def initial_context_help(self) -> list[tuple[str, str]]:
        context = self.initial_context
        shown: list[Argument] = [argument for argument in context.args.values() if argument.name in _CORE_OPTIONS]
        return [help for argument in shown if (help := context.help_for(f"--{argument.name}"))]

    def _refuse(self, error: ParseError) -> None:
        task = next((word for word in self.argv[1:] if word in namespace.task_names), None)
        hint = (
            f"`{self.binary} {task} --help` lists its options." if task else f"`{self.binary} --help` lists the tasks."
        )
        message = str(error)
        if unknown := re.match(r"No idea what '(.*)' is!", message):
            flags = [name for context in namespace.to_contexts() if context.name == task for name in context.flags]
            guess = nearest(unknown[1], flags or namespace.task_names)
            message = f"{unknown[1]!r} is not {f'an option of {task}' if task else 'a task'}."
            hint = (f"Did you mean {guess}? " if guess else "") + hint
        Output(json="--json" in self.argv).error(BadInput(message, next_step=hint))
        sys.exit(BadInput.exit_code)


def main() -> None:
    Gfxforge(
        namespace=namespace, name="gfxforge", binary=program(), binary_names=["gfxforge"], version=__version__
    ).run()
