"""Where this copy of gfxforge came from, as git or its installer tells it. An answer is empty where neither does."""

import json
import re
import subprocess
from functools import cache
from pathlib import Path
from urllib.parse import unquote

from gfxforge.base import paths

# https://LOGIN@HOST/PATH, ssh://git@HOST/PATH or git@HOST:PATH.
_REMOTE = re.compile(
    r"(?:https://(?:[^/]*@)?(?P<web>[\w.-]+(?::\d+)?)/|(?:ssh://)?[\w.-]+@(?P<ssh>[\w.-]+)(?::\d+/|[:/]))"
    r"(?P<path>[\w./~-]+?)(?:\.git)?/?",
    re.ASCII,
)


def web_address(remote: str) -> str:
    """Without any login. A remote that is a local path has none."""
    match = _REMOTE.fullmatch(remote)
    return f"https://{match['web'] or match['ssh']}/{match['path']}" if match else ""


def is_installed() -> bool:
    """Then its command is `gfxforge`, and there is no `./inv`."""
    return paths.DATA.parent == paths.PACKAGE


@cache
def source() -> str:
    return _installed_from(paths.PACKAGE.parent) if is_installed() else _origin(paths.DATA)


@cache
def revision() -> str:
    """The commit, with `-dirty` after it if files differ from it."""
    return _git(paths.DATA, "describe", "--always", "--dirty", "--abbrev=64", "--exclude=*")


def _installed_from(site_packages: Path) -> str:
    """pip and uv note the repository or the directory that they installed from (PEP 610). A wheel names none."""
    try:
        note = json.loads(next(site_packages.glob("gfxforge-*.dist-info/direct_url.json")).read_bytes())
        url: str = note["url"]
    except (StopIteration, OSError, ValueError, KeyError):
        return ""
    if url.startswith("file:///"):
        return _origin(Path(unquote(url.removeprefix("file://"))))
    return web_address(url) if "vcs_info" in note else ""


def _origin(directory: Path) -> str:
    return web_address(_git(directory, "config", "--get", "remote.origin.url"))


def _git(directory: Path, *arguments: str) -> str:
    try:
        # Or git would answer for a repository that merely holds this copy.
        if not (directory / ".git").exists():
            return ""
        done = subprocess.run(["git", "-C", directory, *arguments], capture_output=True, text=True, check=True)
    except (OSError, subprocess.CalledProcessError):
        return ""
    return done.stdout.strip()
