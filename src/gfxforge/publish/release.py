"""Attaches the matrix's files to a release. Each attempt starts from what GitHub has, so any can be repeated."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from urllib.parse import quote

from gfxforge.base.errors import BadInput, Failed
from gfxforge.publish.github import GitHub, GitHubRefused, Unsure
from gfxforge.publish.matrix.site import FILES

# Tells a draft that an interrupted run left from one that a person is still writing.
_OURS = "<!-- gfxforge publish -->"
_NOTES = f"The compatibility matrix is `index.html` and `matrix.md`; `records.zip` holds its evidence.\n\n{_OURS}"
_INCOMING = "incoming-"

Json = dict[str, Any]


def read_site(directory: Path) -> dict[str, bytes]:
    if missing := [name for name in FILES if not (directory / name).is_file()]:
        raise BadInput(f"{directory} has no {missing[0]}.", next_step=f"Run `matrix --out {directory}` first.")
    return {name: (directory / name).read_bytes() for name in FILES}


def find_release(github: GitHub, tag: str) -> Json | None:
    """Asking by tag does not find a draft."""
    drafts = (release for release in github.listing("releases") if release["tag_name"] == tag)
    return github.find(f"releases/tags/{quote(tag)}") or next(drafts, None)


def _worth_another_look(error: BaseException) -> bool:
    """`send` has already repeated all but a POST. A name that is taken means that another run came between."""
    raced = isinstance(error, GitHubRefused) and "already_exists" in error.detail
    return raced or (isinstance(error, Unsure) and error.may_repeat)


@dataclass
class Publication:
    github: GitHub
    tag: str
    files: Mapping[str, bytes]
    prerelease: bool = False
    # Changes nothing. With no token it reads nothing either, and takes the release to be new.
    dry_run: bool = False
    # The calls that change something.
    calls: list[str] = field(default_factory=list)
    # For each file: uploaded, replaced or unchanged.
    outcomes: dict[str, str] = field(default_factory=dict)

    def publish(self) -> Json:
        if not self.github.token and not self.dry_run:
            raise BadInput("There is no token.", next_step="Set GITHUB_TOKEN to one with `contents: write`.")
        return self.github.retrying(_worth_another_look)(self._attempt)

    def _attempt(self) -> Json:
        release = (find_release(self.github, self.tag) if self.github.token else None) or self._create()
        assets = self.github.listing(f"releases/{release['id']}/assets") if release["id"] != "ID" else ()
        present = {asset["name"]: asset for asset in assets}
        for name, content in self.files.items():
            self._attach(release, name, content, present.get(name), present.get(_INCOMING + name))
        ours, changes = _OURS in (release["body"] or ""), {}
        # A person's own pre-release stays one.
        if self.prerelease != release["prerelease"] and (self.prerelease or ours):
            changes["prerelease"] = self.prerelease
        if release["draft"] and ours:
            changes["draft"] = False
        if not changes:
            return release
        # A draft loses its tag to a change that does not name it.
        return release | self._change("PATCH", f"releases/{release['id']}", json={"tag_name": self.tag, **changes})

    def _create(self) -> Json:
        # GitHub would make a mistyped tag, at the head of the default branch.
        if self.github.token and not self.github.find(f"git/ref/tags/{quote(self.tag)}"):
            raise BadInput(f"{self.github.repository} has no tag {self.tag}.", next_step="Push the tag first.")
        # A draft until it is complete: nobody sees half of it, and an immutable release takes no files later.
        wanted = {"tag_name": self.tag, "name": self.tag, "body": _NOTES, "draft": True, "prerelease": self.prerelease}
        imagined = {**wanted, "id": "ID", "upload_url": "UPLOAD_URL", "html_url": None}
        return imagined | self._change("POST", "releases", json=wanted)

    def _attach(self, release: Json, name: str, content: bytes, old: Json | None, incoming: Json | None) -> None:
        if old and old["state"] != "uploaded":
            self._delete(old)
            old = None
        current = old is not None and self._holds(old, content)
        if incoming and (current or not self._holds(incoming, content)):
            self._delete(incoming)
            incoming = None
        if current:
            self.outcomes.setdefault(name, "unchanged")
        elif old or incoming:
            self.outcomes[name] = "replaced"
            # The old file stays until the new one has arrived whole.
            incoming = incoming or self._upload(release, _INCOMING + name, content, FILES[name])
            if old:
                self._delete(old)
            self._change("PATCH", f"releases/assets/{incoming['id']}", json={"name": name})
        else:
            self.outcomes[name] = "uploaded"
            self._upload(release, name, content, FILES[name])

    def _holds(self, asset: Json, content: bytes) -> bool:
        if asset["state"] != "uploaded" or asset["size"] != len(content):
            return False
        # Old assets and old servers have no digest.
        if digest := asset.get("digest"):
            return bool(digest == f"sha256:{hashlib.sha256(content).hexdigest()}")
        return download(self.github, asset) == content

    def _upload(self, release: Json, name: str, content: bytes, media_type: str) -> Json:
        if release.get("immutable"):
            raise Failed(f"The release {self.tag} is immutable.", next_step="Publish under a new tag.")
        url = f"{release['upload_url'].partition('{')[0]}?name={quote(name)}"
        asset = self._call("POST", url, data=content, headers={"Content-Type": media_type})
        if asset and not self._holds(asset, content):
            raise Unsure(f"{name} did not arrive whole.", next_step="Run this again.", may_repeat=True)
        return asset or {"id": "ID"}

    def _delete(self, asset: Json) -> None:
        try:
            self._change("DELETE", f"releases/assets/{asset['id']}")
        except GitHubRefused as refusal:
            if refusal.status != 404:
                raise

    def _change(self, method: str, path: str, **options: Any) -> Json:
        return self._call(method, self.github.url(path), **options)

    def _call(self, method: str, url: str, **options: Any) -> Json:
        self.calls.append(f"{method} {url}")
        if self.dry_run:
            return {}
        response = self.github.send(method, url, **options)
        return dict(self.github.decoded(response)) if response.content else {}


def download(github: GitHub, asset: Json) -> bytes:
    return github.send("GET", github.url(f"releases/assets/{asset['id']}"), download=True).content
