"""The command-line client that `run` hands over to."""

import os
from dataclasses import dataclass
from typing import NoReturn

from gfxforge.base.errors import MachineLacks
from gfxforge.engine.engine import Engine
from gfxforge.engine.images import Image
from gfxforge.engine.kind import EngineKind


@dataclass(frozen=True)
class Client:
    kind: EngineKind
    engine: Engine | None

    @classmethod
    def find(cls, kind: EngineKind | None, *, required: bool) -> "Client":
        """Merely printing a command requires none."""
        try:
            engine = Engine.connect(kind.program if kind else None)
            return cls(kind or engine.kind, engine)
        except MachineLacks:
            if required:
                raise
            return cls(kind or EngineKind.DOCKER, None)

    def image(self, name: str) -> Image | None:
        return self.engine.image(name) if self.engine else None


def become(arguments: list[str]) -> NoReturn:
    """The client takes this process's place, so the terminal, signals and exit code are its own."""
    try:
        os.execvp(arguments[0], arguments)
    except OSError as error:
        raise MachineLacks(
            f"Cannot start {arguments[0]}: {error.strerror}.", next_step="Install it, or choose another with --engine."
        ) from None
