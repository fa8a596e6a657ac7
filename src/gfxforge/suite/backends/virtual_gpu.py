"""Runs an image's own runtime on a virtual GPU. That never yields `passed`."""

import tempfile
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

from gfxforge.base import paths
from gfxforge.base.errors import BadInput, suggest
from gfxforge.base.files import locked
from gfxforge.binaries.targets import TargetId
from gfxforge.engine import Container, Engine, Mount
from gfxforge.evidence.cost import KernelCost
from gfxforge.evidence.record import COMMAND
from gfxforge.evidence.report import Run
from gfxforge.host import gpu_access, read_host
from gfxforge.host.virtual_gpu import LIBRARY, VirtualCard, card_files
from gfxforge.image.build.sdk import builder_as_before
from gfxforge.image.build.virtual_gpu import compile_virtual_gpu, compiled_virtual_gpu, stack_for_virtual_gpu
from gfxforge.image.render import Context
from gfxforge.suite.backends.base import Device
from gfxforge.suite.checks import Check
from gfxforge.suite.compiler import Progress
from gfxforge.suite.options import SuiteOptions
from gfxforge.suite.subject import Subject
from gfxforge.suite.tallies import costs_of

LIBRARY_MOUNT_POINT = "/gfxforge-gpu"
FILES_MOUNT_POINT = "/gfxforge-cards"
# Checks that walk the devices get more than one to walk.
SEVERAL_DEVICES = 2

_TARGET = "GFXFORGE_GPU_TARGET"
_MOST_CARDS = 64
_CHECKER = "GFXFORGE_EMULATOR_CHECKER"
# The runtime's own settings, by which the checker sees what it would otherwise hide.
_RUNTIME = {
    # Each allocation has pages of its own, and a MiB of nothing after them.
    "HSA_DISABLE_FRAGMENT_ALLOCATOR": "1",
    "HSA_SVM_GUARD_PAGES": "256",
    # Streams that shared a queue would be in order by chance.
    "GPU_MAX_HW_QUEUES": "128",
}


@dataclass(frozen=True)
class VirtualGpu(Device):
    is_virtual = True

    card: VirtualCard
    # The first of those that the user has named in its place.
    named: VirtualCard | None = None

    @classmethod
    def open(cls, engine: Engine, subject: Subject, options: SuiteOptions, other_targets: Sequence[str] = ()) -> Self:
        # No devices, but what it takes for mounts to work here.
        device = cls(
            subject, gpu_access(read_host(subject.catalog), (), engine.kind), _card_for(subject, subject.modes)
        )
        # A bad setting is refused before anything is compiled.
        first = device.cards(options.environment, 1)[0]
        return replace(device, named=first) if options.environment.get(_TARGET) else device

    @property
    def where(self) -> str:
        return f"as {self._target_id()}"

    def prepare(self, engine: Engine, say: Progress) -> list[Mount]:
        if not (directory := compiled_virtual_gpu()):
            catalog = self.subject.catalog
            say("Compiling the virtual GPU")
            stack = self.subject.sdk_stack or stack_for_virtual_gpu(catalog)
            directory = compile_virtual_gpu(builder_as_before(engine, catalog, stack, say))
        return [Mount(directory, LIBRARY_MOUNT_POINT)]

    def cards(self, variables: Mapping[str, str], usual_count: int) -> list[VirtualCard]:
        """As the variables of docs/virtual-gpu.md change them."""
        kinds = [self._named_card(word) for word in variables.get(_TARGET, "").split(",") if word]
        if len(kinds) > _MOST_CARDS:
            raise BadInput(f"{_TARGET} names {len(kinds)} cards.", next_step=f"Name up to {_MOST_CARDS}.")
        count = max(len(kinds), _number(variables, "GFXFORGE_GPU_COUNT", 1, _MOST_CARDS) or usual_count)
        units = _number(variables, "GFXFORGE_GPU_CUS", 1, 512)
        memory = _number(variables, "GFXFORGE_GPU_MEMORY", 64 << 20, 1 << 39)
        return [
            replace(card, multiprocessors=units or card.multiprocessors, memory_bytes=memory or card.memory_bytes)
            for card in ((kinds or [self.card]) * count)[:count]
        ]

    def container(self, container: Container, check: Check | None, *, computes: bool) -> Container:
        container, image = super().container(container, check, computes=computes), self.subject.image
        cards = self.cards(container.environment, SEVERAL_DEVICES if check and check.takes_all_devices else 1)
        # The user may turn the checker off, but the image may not.
        variables = {**_RUNTIME, _CHECKER: "1", **container.environment}
        theirs = {**image.environment, **variables}.get("LD_PRELOAD", "")
        variables |= {
            "GFXFORGE_GPU_FILES": FILES_MOUNT_POINT,
            "GFXFORGE_EMULATOR": str(int(computes)),
            "LD_PRELOAD": f"{LIBRARY_MOUNT_POINT}/{LIBRARY} {theirs}".strip(),
        }
        mounts = [*container.mounts, Mount(_written(cards), FILES_MOUNT_POINT)]
        return replace(container, environment=variables, mounts=mounts)

    def costs_of(self, tallies: Iterable[Mapping[str, Any]], *, computes: bool) -> list[KernelCost]:
        return costs_of(tallies, self.named or self.card, computes=computes)

    def describe(self, run: Run) -> None:
        run.target_id = self._target_id()

    def is_as_shipped(self, run: Run, options: SuiteOptions) -> bool:
        usual = not (options.mounts or options.environment or options.user or options.workdir)
        return usual and self.card == _card_for(self.subject, None)

    def _target_id(self) -> str:
        """As the runtime names it, which under an override is not the card's own name."""
        return str(self.named or replace(self.card, target=self.subject.target))

    def _named_card(self, word: str) -> VirtualCard:
        catalog, named = self.subject.catalog, TargetId.parse(word.strip())
        if named is None or named.processor not in catalog.targets:
            raise BadInput(f"{_TARGET} names {word!r}.", next_step=suggest(word, catalog.targets))
        return VirtualCard.of(catalog.targets[named.processor], catalog, named)


def _card_for(subject: Subject, modes: TargetId | None) -> VirtualCard:
    """A cell under an override meets the card that it is for."""
    cell = subject.cell
    overridden = cell.override_for if cell and cell.target == subject.target else None
    return VirtualCard.of(overridden or subject.target, subject.catalog, modes)


def _number(variables: Mapping[str, str], name: str, least: int, most: int) -> int | None:
    text = variables.get(name, "")
    if text and not (text.isascii() and text.isdecimal() and len(text) < 19 and least <= int(text) <= most):
        raise BadInput(f"{name} is {text!r}.", next_step=f"Give a whole number from {least} to {most}.")
    return int(text) if text else None


def _written(cards: Sequence[VirtualCard]) -> Path:
    files, home = Context(card_files(cards)), paths.cache_dir("cards")
    directory = home / files.digest()[:16]
    with locked(home):
        if not directory.exists():
            with tempfile.TemporaryDirectory(dir=home) as scratch:
                files.write(made := Path(scratch, "files"))
                made.chmod(0o755)
                made.rename(directory)
    return directory


def rehearsed(run: Run, options: SuiteOptions) -> tuple[bool, str]:
    return True, "every kernel that was chosen exists; no numbers were computed"


def emulated(run: Run, options: SuiteOptions) -> tuple[bool, str]:
    judged = "the program ran to its end" if run.checks[0].name == COMMAND else "every answer was right"
    if options.environment.get(_CHECKER, "1") != "1":
        return False, f"{judged}, but nothing looked for hazards"
    return True, f"{judged} on the emulator, with no {'other ' if run.suppressed else ''}hazard; nothing ran on a GPU"
