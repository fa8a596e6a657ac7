"""Makes an Invoke task of a class of flags."""

import itertools
import sys
from importlib import import_module
from typing import Any

from invoke.context import Context
from invoke.exceptions import Exit
from invoke.parser.argument import Argument
from invoke.tasks import Task

from gfxforge.base.errors import BadInput
from gfxforge.cli.flags.base import Flags, dashed
from gfxforge.cli.invoke.exits import guarded
from gfxforge.cli.invoke.words import own_words
from gfxforge.cli.output import Output


class DeclaredTask(Task[Any]):
    """Runs the function of its name in the module of its name, and imports that only then.

    The function takes an Output and the flags. It returns its exit code, or None for 0.
    """

    def __init__(self, name: str, flags: type[Flags]) -> None:
        def body(_context: Context, **given: Any) -> None:
            values = flags(**given)
            out = Output(json=values.json)
            if code := guarded(lambda: self._run(out, values), out, values.debug or "--debug" in own_words()):
                raise Exit(code=code)

        body.__doc__ = flags.__doc__
        super().__init__(body, name=name)
        self._flags = flags

    def _run(self, out: Output, flags: Flags) -> int | None:
        if getattr(flags, "out", None) == "":
            raise BadInput("--out is empty.", next_step="Give a path, or leave the flag out.")
        name = self.name.replace("-", "_")
        code: int | None = getattr(import_module(f"{flags.package}.{name}"), name)(out, flags)
        return code

    def get_arguments(self, ignore_unknown_help: bool | None = None) -> list[Argument]:
        # Invoke would copy the arguments of every task, twice, to parse those of one.
        if self.name not in sys.argv:
            return []
        return [
            Argument(
                name=dashed(name),
                attr_name=name if "_" in name else None,
                kind=flag.kind,
                # Invoke fills only a positional that has no default, and then insists on it.
                default=None if flag.positional and self._has_bare_word() else flag.default,
                help=flag.help,
                positional=flag.positional,
                optional=flag.value_is_optional,
            )
            for name, flag in self._flags.declared().items()
        ]

    def _has_bare_word(self) -> bool:
        words = own_words()
        words = words[words.index(self.name) :] if self.name in words else []
        with_value = {f"--{dashed(name)}" for name, flag in self._flags.declared().items() if flag.takes_value}
        return any(
            (word == "-" or not word.startswith("-")) and before not in with_value
            for before, word in itertools.pairwise(words)
        )
