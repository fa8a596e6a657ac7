"""What keeps a component out of a cell."""

from collections.abc import Iterable
from dataclasses import dataclass

from gfxforge.catalog.model import Limit
from gfxforge.plan.request import Request


@dataclass(frozen=True)
class Obstacle:
    reason: str
    instead: str = ""
    # The component that the user left out, if that is the cause.
    left_out: str | None = None


def first_limit(limits: Iterable[Limit], request: Request) -> Obstacle | None:
    arch = request.target.name
    for limit in limits:
        if limit.applies(arch, request.stack, request.tensile):
            return Obstacle(limit.reason.replace("{arch}", arch), limit.instead.replace("{arch}", arch))
    return None
