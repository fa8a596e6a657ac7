"""A cell's image on its way from the builder to the machine with the card."""

from collections.abc import Callable
from itertools import count

from gfxforge.base import labels
from gfxforge.base.errors import Failed
from gfxforge.base.ladder import Task
from gfxforge.catalog.model import Stack
from gfxforge.engine import Engine, Image
from gfxforge.engine.registry import OnLayer, Registry
from gfxforge.evidence import Record, push_record
from gfxforge.evidence.history import History
from gfxforge.image.build.published import inputs_tag
from gfxforge.image.build.sdk import sdk_name
from gfxforge.image.origin import built_image
from gfxforge.plan import Cell

Progress = Callable[[str], None]


def push_cell(registry: Registry, cell: Cell, tags: list[str], progress: Progress) -> Record:
    image = built_image(registry.engine, cell)
    # By this tag `build` finds it.
    tags = [inputs_tag(image.labels[labels.INPUTS]), *tags]
    digests = [registry.push(image, tag, _counting(progress, "sent")) for tag in tags]
    return push_record(cell, image, registry.repository, digests[-1])


def pull_recorded(
    engine: Engine, cell: Cell, history: History, repository: str | None, progress: Progress, name: str = ""
) -> Image:
    """The very image that the records are about, from `repository` or from where they say it was pushed."""
    pushes = [record for record in history.current.records if record.kind is Task.PUSH]
    pushes = [record for record in pushes if record.repository == repository] or pushes
    if not pushes:
        raise Failed(
            f"No record says that the current image of {cell.id} was pushed.",
            next_step="`build` needs no records: it pulls a published image, or else makes one. "
            "For `pull`, give --results the builder's records, or `fetch` those of a release.",
        )
    push = pushes[-1]
    assert push.repository and push.digest
    # A record may come from anyone, so the host that it names gets no password that was meant for another.
    registry = Registry(engine, repository or push.repository, use_login_variables=repository is not None)
    return registry.pull(push.digest, name or cell.image, _counting(progress, "received"), push.content_id)


def pull_latest(registry: Registry, cell: Cell, progress: Progress) -> Image:
    return registry.pull(cell.id, cell.image, _counting(progress, "received"))


def push_sdk(registry: Registry, stack: Stack, progress: Progress) -> None:
    for name, tag in _sdk_tags(stack).items():
        if image := registry.engine.image(name):
            registry.push(image, tag, _counting(progress, "sent"))


def pull_sdk(registry: Registry, stack: Stack, progress: Progress) -> None:
    """A build still replaces one whose inputs have changed since."""
    for name, tag in _sdk_tags(stack).items():
        if digest := registry.digest_of(tag):
            registry.pull(digest, name, _counting(progress, "received"))


def _sdk_tags(stack: Stack) -> dict[str, str]:
    names = (sdk_name(stack, hipcc=hipcc) for hipcc in (False, True))
    return {name: f"sdk-{name.partition(':')[2]}" for name in names}


def _counting(progress: Progress, verb: str) -> OnLayer:
    numbers = count(1)
    return lambda layer: progress(f"  layer {next(numbers)} {verb} ({layer})")
