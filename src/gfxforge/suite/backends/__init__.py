"""Where checks run: on a virtual GPU, which computes or does not, or on real cards."""

import secrets
from collections.abc import Callable

from gfxforge.base.errors import BadInput
from gfxforge.base.ladder import RUNGS, Task
from gfxforge.catalog import load_catalog
from gfxforge.engine import Engine
from gfxforge.image.selection import select_images
from gfxforge.plan import Selection
from gfxforge.suite.backends import cards, virtual_gpu
from gfxforge.suite.backends.base import Backend, Way
from gfxforge.suite.backends.matching import NoMatchingCard
from gfxforge.suite.backends.scheduler import card_by_card, in_order, two_at_a_time
from gfxforge.suite.options import SuiteOptions
from gfxforge.suite.subject import subject_of

__all__ = ["WAYS", "Backend", "open_backends", "way_of"]

WAYS = {
    Task.REHEARSE: Way(
        RUNGS[Task.REHEARSE],
        virtual_gpu.VirtualGpu,
        in_order,
        runs_by_default=lambda check: "quick" in check.flags,
        earned=virtual_gpu.rehearsed,
        computes=False,
    ),
    Task.EMULATE: Way(
        RUNGS[Task.EMULATE],
        virtual_gpu.VirtualGpu,
        two_at_a_time,
        runs_by_default=lambda check: not check.is_extra,
        earned=virtual_gpu.emulated,
        # Only a pass on the same data answers a failure.
        seed=lambda: 1,
        small_sizes=True,
        slowness=5,
    ),
    Task.VALIDATE: Way(
        RUNGS[Task.VALIDATE],
        cards.Cards,
        card_by_card,
        runs_by_default=lambda check: "long" not in check.flags,
        earned=cards.passed,
        seed=lambda: secrets.randbits(32),
    ),
}


def way_of(task: Task) -> Way:
    if task not in WAYS:
        raise BadInput(f"`{task}` runs no checks.", next_step=f"Those that do are {', '.join(WAYS)}.")
    return WAYS[task]


def open_backends(
    task: Task, selection: Selection, image: str | None, options: SuiteOptions, warn: Callable[[str], None]
) -> tuple[Engine, list[Backend]]:
    """One for each selected image and target. Faults of the request come first, then those of the machine."""
    way, catalog = way_of(task), load_catalog(selection.recipes)
    device = way.device
    selected = device.distinct(select_images(selection, image, lambda catalog: device.read_host(catalog, options)))
    host, engine = device.read_host(catalog, options), Engine.connect()
    targets = [each.target.processor for each in selected if not each.cell]
    backends, refusals = [], []
    for each in selected:
        try:
            if each.cell and not engine.image(each.name):
                device.require_fit(host, catalog, each, options)
            backends.append(way.open(engine, subject_of(engine, catalog, each), options, targets))
        except NoMatchingCard as refusal:
            refusals.append(refusal)
    # A matrix serves many machines. What was asked for by name must not be passed over.
    if refusals and not (selection.matrix and backends):
        raise refusals[0]
    if refusals:
        warn(f"{len(refusals)} of {len(selected)} cells are left out: this machine has no card for them.")
    return engine, backends
