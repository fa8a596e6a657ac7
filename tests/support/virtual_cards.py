"""Gives `validate` the virtual GPU for its cards. Run as a module, this is the `gfxforge` command with that backend."""

import os
from dataclasses import dataclass, replace
from pathlib import Path

from gfxforge.base.ladder import Task
from gfxforge.cli.invoke.program import main
from gfxforge.engine import Mount
from gfxforge.evidence.report import Card
from gfxforge.host import read_host
from gfxforge.suite.backends import WAYS
from gfxforge.suite.backends.cards import Cards
from gfxforge.suite.backends.virtual_gpu import VirtualGpu
from support import CHECKOUT, gfxforge_json

# Where containers find the directory of the library that is preloaded beside the virtual GPU.
MOUNT_POINT = "/beside-the-gpu"
_LIBRARY = "LIBRARY_BESIDE_THE_GPU"
# A card has no checker, so the checks must find each fault by themselves.
_AS_A_CARD = {"GFXFORGE_EMULATOR_CHECKER": "0", "GFXFORGE_EMULATOR_ASYNC": "0"}


@dataclass(frozen=True)
class VirtualCards(Cards):
    """GFXFORGE_GPU_COUNT and its kin choose the cards. With GFXFORGE_EMULATOR=0 they compute nothing."""

    gpu: VirtualGpu | None = None
    library: Path | None = None

    @classmethod
    def read_host(cls, catalog, options):
        return read_host(catalog)

    @classmethod
    def require_fit(cls, host, catalog, selected, options):
        """The cards are made to fit."""

    @classmethod
    def open(cls, engine, subject, options, other_targets=()):
        gpu, library = VirtualGpu.open(engine, subject, options), os.environ[_LIBRARY]
        cards = tuple(Card(name="virtual", real_target=str(card)) for card in gpu.cards(options.environment, 1))
        return cls(subject, gpu.access, cards, gpu=gpu, library=Path(library) if library else None)

    def prepare(self, engine, say):
        return [*self.gpu.prepare(engine, say), *([Mount(self.library.parent, MOUNT_POINT)] if self.library else [])]

    def container(self, container, check, *, computes):
        variables = {**_AS_A_CARD, **container.environment}
        computes = variables.get("GFXFORGE_EMULATOR") != "0"
        container = self.gpu.container(replace(container, environment=variables), None, computes=computes)
        if not self.library:
            return container
        # In front, so that the virtual GPU takes its calls for a program's.
        preload = f"{MOUNT_POINT}/{self.library.name} {container.environment['LD_PRELOAD']}"
        return replace(container, environment={**container.environment, "LD_PRELOAD": preload})


def on_virtual_cards(task, *arguments, library="", exit_code=0):
    """The JSON of a task."""
    env = {"PYTHONPATH": str(CHECKOUT / "tests"), _LIBRARY: str(library)}
    return gfxforge_json(task, *arguments, exit_code=exit_code, env=env, module=__name__)


if __name__ == "__main__":
    WAYS[Task.VALIDATE] = replace(WAYS[Task.VALIDATE], device=VirtualCards)
    main()
