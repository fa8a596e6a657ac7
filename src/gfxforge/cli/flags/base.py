"""How a task declares its flags."""

from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Flag:
    help: str
    # As Invoke takes it: str, bool or list.
    kind: type
    default: Any
    value_is_optional: bool = False
    positional: bool = False

    @property
    def takes_value(self) -> bool:
        return self.kind is not bool


def dashed(name: str) -> str:
    return name.strip("_").replace("_", "-")


def option(help: str, default: str | None = None, *, value_is_optional: bool = False) -> Any:
    """With an optional value left out, it is True."""
    return Flag(help, str, default, value_is_optional)


def switch(help: str, default: bool = False) -> Any:
    return Flag(help, bool, default)


def repeated(help: str) -> Any:
    return Flag(help, list, ())


def positional(help: str, default: str) -> Any:
    return Flag(help, str, default, positional=True)


class Flags:
    """A subclass is a task's manual page, or a group of flags that tasks share. An instance holds the values given."""

    # Where the task's implementation is.
    package = "gfxforge.cli.tasks"

    json: bool = switch("Print one JSON document; progress goes to standard error.")
    debug: bool = switch("Show tracebacks.")

    def __init__(self, **given: Any) -> None:
        for name, flag in self.declared().items():
            setattr(self, name, given.get(name, flag.default))

    @classmethod
    def declared(cls) -> dict[str, Flag]:
        """The class's own first, and then those of its groups."""
        names = (name for group in cls.__mro__ for name, value in vars(group).items() if isinstance(value, Flag))
        return {name: getattr(cls, name) for name in names}
