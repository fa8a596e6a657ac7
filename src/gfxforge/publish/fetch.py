"""Brings back the records that a release carries, or that earlier nights left."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import islice

from gfxforge.base.errors import BadInput
from gfxforge.evidence import Record
from gfxforge.evidence.archive import ARCHIVE_NAME, unpack
from gfxforge.publish.github import GitHub
from gfxforge.publish.release import Json, download, find_release

_NIGHTS = 30


@dataclass(frozen=True)
class Fetched:
    # None for the records of nights.
    tag: str | None
    records: list[Record]
    damaged: dict[str, str]


def fetch_tag(github: GitHub, tag: str) -> Fetched:
    release = find_release(github, tag)
    if fetched := release and _records_of(github, release):
        return fetched
    raise BadInput(f"{github.repository} has no release {tag} with records.", next_step="Leave --tag out for the last.")


def fetch_latest(github: GitHub, before: str | None) -> Fetched | None:
    """Of the newest full release that has any. A pre-release is one that the gate did not let through."""
    return next(filter(None, (_records_of(github, release) for release in _newest_first(github, before))), None)


def fetch_nights(github: GitHub, targets: Collection[str]) -> Fetched:
    """For each target, what its cards found on the last night that they ran."""
    records: list[Record] = []
    damaged: dict[str, str] = {}
    wanted = set(targets)
    # Only a schedule is sure to have run the default branch's code: a pull request could upload anything.
    nights = github.listing("actions/workflows/matrix.yml/runs", "workflow_runs", event="schedule", status="completed")
    for night in islice(nights, _NIGHTS):
        if not wanted:
            break
        # Each attempt has its own, as records-TARGET-ATTEMPT.
        names = {f"records-{target}": target for target in wanted}
        for artifact in github.listing(f"actions/runs/{night['id']}/artifacts", "artifacts"):
            if not artifact["expired"] and (target := names.get(artifact["name"].rpartition("-")[0])):
                url = github.url(f"actions/artifacts/{artifact['id']}/zip")
                # Unlike a release's asset, it is refused to a client that asks for bytes.
                content = github.send("GET", url, download=True, headers={"Accept": "application/json"}).content
                found, unread = unpack(content, artifact["name"])
                records += found
                damaged |= unread
                wanted.discard(target)
    return Fetched(None, records, damaged)


def _newest_first(github: GitHub, before: str | None) -> Iterator[Json]:
    published = [release for release in github.listing("releases") if not release["draft"]]
    published.sort(key=lambda release: (release["published_at"], release["id"]), reverse=True)
    tags = [release["tag_name"] for release in published]
    start = tags.index(before) + 1 if before in tags else 0
    return (release for release in published[start:] if not release["prerelease"])


def _records_of(github: GitHub, release: Json) -> Fetched | None:
    for asset in github.listing(f"releases/{release['id']}/assets"):
        if asset["name"] == ARCHIVE_NAME and asset["state"] == "uploaded":
            tag = release["tag_name"]
            return Fetched(tag, *unpack(download(github, asset), f"{ARCHIVE_NAME} of {tag}"))
    return None
