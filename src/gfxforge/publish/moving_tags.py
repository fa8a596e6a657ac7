"""A target's tag, such as :gfx803, which moves only to an image with evidence at least as good.

The evidence for the tagged image lies beside it in the registry, as :gfx803-records, so any machine can judge.
"""

import io
import tarfile
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace

from gfxforge.base.errors import Failed
from gfxforge.base.ladder import Status, Task, height
from gfxforge.engine.registry import Registry
from gfxforge.evidence import Record
from gfxforge.evidence.archive import ARCHIVE_NAME, pack, unpack
from gfxforge.evidence.history import History
from gfxforge.plan import Plan
from gfxforge.plan.cell import REPOSITORY
from gfxforge.publish.images import pull_recorded
from gfxforge.publish.matrix import Entry, TargetRow, make_matrix


@dataclass(frozen=True)
class MovingTag:
    tag: str
    moved: bool
    reason: str
    # What the tag names afterwards, if that is known.
    cell: str | None = None
    digest: str | None = None


def move_tag(
    registry: Registry,
    plan: Plan,
    target: str,
    records: Sequence[Record],
    progress: Callable[[str], None],
    *,
    force: bool = False,
) -> MovingTag:
    kept = _fetch_records(registry, target)
    row = make_matrix(plan, {record.id: record for record in (*kept, *records)}.values()).row(target)
    assert row
    digest = registry.digest_of(target)
    holder, best = _holder(row, digest), _best_pushed(row, registry.repository)
    if best is None:
        wanted = f" of {row.default}" if row.best and row.is_sound_default(row.best) else ""
        obstacle: str | None = f"no image{wanted} was pushed there that has not failed"
    elif holder and holder.history.content_id == best.history.content_id:
        obstacle = f"it already names the best image, of {holder.id}"
    else:
        obstacle = _obstacle(row, best, holder) if digest and not force else None
    if best is None or obstacle:
        if holder and {record.id for record in _proof(holder)} != {record.id for record in kept}:
            _store_records(registry, target, _proof(holder))
        warning = f"; {holder.id}, which it names, has failed" if holder and holder.status is Status.FAILED else ""
        return MovingTag(target, False, f"{obstacle}{warning}", holder.id if holder else None, digest)

    # First, and for both images, so that an interrupted move leaves the tag with its evidence.
    proof = [*(_proof(holder) if holder else ()), *_proof(best)]
    _store_records(registry, target, proof)
    digest = _tag(registry, best, target, progress)
    if not any(record.digest == digest for record in proof):
        # Another engine compresses the same layers differently.
        push = _pushes(best, registry.repository)[-1]
        _store_records(registry, target, [*proof, Record.model_validate(push.to_json() | {"digest": digest})])
    return MovingTag(target, True, f"{best.id} is {best.status}", best.id, digest)


def _pushes(entry: Entry, repository: str) -> list[Record]:
    return [each for each in entry.evidence.records if each.kind is Task.PUSH and each.repository == repository]


def _best_pushed(row: TargetRow, repository: str) -> Entry | None:
    sound = (entry for entry in row.candidates if entry.status is not Status.FAILED and not entry.name.choice("custom"))
    return max((entry for entry in sound if _pushes(entry, repository)), key=row.merit, default=None)


def _holder(row: TargetRow, digest: str | None) -> Entry | None:
    """The tagged image's cell, as if it had had no other image."""
    for entry in row.entries:
        for record in entry.history.records:
            if digest and record.digest == digest:
                return replace(entry, history=History(entry.history.of(record.content_id).records))
    return None


def _obstacle(row: TargetRow, best: Entry, holder: Entry | None) -> str | None:
    if holder is None:
        return "no record tells what the image that it names has proved; --force moves it"
    if holder.status is Status.FAILED or holder.expected_failure:
        return None
    # Another cell only stood in for the default one, which takes the tag back once `build` has checked it.
    if best.id != holder.id and row.is_sound_default(best) and height(best.status) >= height(Status.REHEARSED):
        return None
    if height(best.status) < height(holder.status):
        return f"its image of {holder.id} is {holder.status}, and the new one of {best.id} only {best.status}"
    # A cell that has left the matrix file has no claim beyond its evidence and its components.
    has_claim = holder.is_listed or row.is_sound_default(holder)
    is_better = row.merit(holder) > row.merit(best) if has_claim else best.is_partial > holder.is_partial
    return f"its image of {holder.id} is a better choice than {best.id}" if is_better else None


def _proof(entry: Entry) -> list[Record]:
    pushes = {record.digest: record for record in entry.evidence.records if record.kind is Task.PUSH}
    return [*entry.evidence.verdicts, *pushes.values()]


def _tag(registry: Registry, entry: Entry, target: str, progress: Callable[[str], None]) -> str:
    assert entry.cell
    engine = registry.engine
    own = engine.image(entry.image)
    if own and own.content_id == entry.history.content_id:
        return registry.push(own, target, _quiet)
    # Under a name of its own, so that the user's build of the cell keeps its tag.
    name = f"{REPOSITORY}-moving:{target}"
    image = pull_recorded(engine, entry.cell, entry.history, registry.repository, progress, name)
    try:
        return registry.push(image, target, _quiet)
    finally:
        engine.remove_image(name)


def _store_records(registry: Registry, target: str, records: Iterable[Record]) -> None:
    content, layer = pack(records), io.BytesIO()
    with tarfile.open(fileobj=layer, mode="w") as archive:
        member = tarfile.TarInfo(ARCHIVE_NAME)
        member.size = len(content)
        archive.addfile(member, io.BytesIO(content))
    name = f"{REPOSITORY}-moving:{target}-records"
    image = registry.engine.import_image(layer.getvalue(), name)
    try:
        registry.push(image, f"{target}-records", _quiet)
    finally:
        registry.engine.remove_image(name)


def _fetch_records(registry: Registry, target: str) -> list[Record]:
    tag = f"{target}-records"
    if not registry.digest_of(tag):
        return []
    name, source = f"{REPOSITORY}-moving:{tag}", f"{registry.repository}:{tag}"
    registry.pull(tag, name, _quiet)
    try:
        with registry.engine.export(name, f"/{ARCHIVE_NAME}") as chunks:
            layer = io.BytesIO(b"".join(chunks))
    finally:
        registry.engine.remove_image(name)
    with tarfile.open(fileobj=layer) as archive:
        file = archive.extractfile(ARCHIVE_NAME)
        records, damaged = unpack(file.read() if file else b"", source)
    if damaged:
        raise Failed(f"{source} holds a damaged record.", next_step="Delete that tag, then run `promote --force`.")
    return records


def _quiet(_layer: str) -> None:
    """These transfers take a moment: the layers are tiny, or the registry has them."""
