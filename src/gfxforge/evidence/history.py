"""The records of one cell, over all the images that it has had."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property

from gfxforge.base.ladder import Status, Task, height
from gfxforge.evidence.evidence import Evidence, in_order
from gfxforge.evidence.record import Record


class History:
    """The image that was pushed last speaks for the cell, since others can get that one. With no push, the last built.

    So a user's own build does not displace the published image, and a late run does not bring an old one back.
    """

    def __init__(self, records: Iterable[Record] = ()) -> None:
        self.records = in_order(records)
        by_image: dict[str | None, list[Record]] = defaultdict(list)
        for record in self.records:
            by_image[record.content_id].append(record)
        pushes, builds = ([each for each in self.records if each.kind is task] for task in (Task.PUSH, Task.BUILD))
        self._chosen_by = next(reversed(pushes or builds or self.records), None)
        self.content_id = self._chosen_by.content_id if self._chosen_by else None
        self.current = Evidence(by_image.pop(self.content_id, ()))
        # Newest first. The builds that left no image count as one.
        self.others = [Evidence(group) for group in reversed(by_image.values())]

    def of(self, content_id: str | None) -> Evidence:
        found = (evidence for evidence in (self.current, *self.others) if evidence.content_id == content_id)
        return next(found, Evidence(()))

    @cached_property
    def beside(self) -> list[Evidence]:
        """The other images that were built or run after the current one took its place."""
        since = self._chosen_by
        return [evidence for evidence in self.others if since and evidence.records[-1].date > since.date]

    @cached_property
    def stale(self) -> Evidence | None:
        """The other image that was tested furthest, unless the current one has been tested as far."""
        furthest = max(self.others, key=_depth, default=None)
        return furthest if furthest and _depth(furthest) > _depth(self.current) else None

    @cached_property
    def failed_runs(self) -> list[Record]:
        """Of every image, whatever came later."""
        return [record for record in self.records if record.failed]

    @property
    def ever_built(self) -> bool:
        return any(record.content_id for record in self.records)


def histories(records: Iterable[Record]) -> dict[str, History]:
    """By cell. Records of images that gfxforge did not build belong to none."""
    by_cell = defaultdict(list)
    for record in records:
        if record.cell:
            by_cell[record.cell].append(record)
    return {cell: History(group) for cell, group in sorted(by_cell.items())}


def _depth(evidence: Evidence) -> int:
    return height(Status.PASSED if evidence.on_hardware else evidence.reached)
