"""An image's content ID, to which evidence belongs. The engine's own ID differs between stores, and between builds.

An image with the label `labels.IDENTITY` is known by its files and run-time settings, so equal builds share an ID.
The label only picks that method: the files are read here, and nothing that an image says of itself is believed.
Any other image is known by its layers and settings, which is instant, and is what older records hold.
"""

import hashlib
import io
import json
import os
import re
import tarfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, suppress
from dataclasses import asdict, dataclass
from typing import Any

from gfxforge.base import paths
from gfxforge.base.files import write_atomically
from gfxforge.engine.streams import ChunkStream

# What changes how a container runs. Labels, dates and history do not.
_RUN_TIME_KEYS = ("Cmd", "Entrypoint", "Env", "ExposedPorts", "StopSignal", "User", "Volumes", "WorkingDir")
# Engines make these, or mount their own over them, so no container sees the image's.
_ENGINES_OWN = re.compile(
    r"/(|\.dockerenv|run/\.containerenv|etc/(hostname|hosts|mtab|resolv\.conf)|(dev|proc|sys)(/.*)?)", re.DOTALL
)
_CAPABILITY = "SCHILY.xattr.security.capability"


@dataclass(frozen=True)
class Files:
    digest: str
    size_bytes: int


def id_by_layers(layers: Sequence[str], config: Mapping[str, Any]) -> str:
    return _digest({"layers": layers, "config": _settings(config)})


def id_by_files(files: Files, config: Mapping[str, Any]) -> str:
    settings = _settings(config)
    # Builders differ in the order of variables, and in whether they spell out the usual directory.
    settings["Env"] = dict(entry.partition("=")[::2] for entry in settings.get("Env", ()))
    return _digest({"files": files.digest, "config": {"WorkingDir": "/", **settings}})


def files_of(layers: Sequence[str], export: Callable[[], AbstractContextManager[Iterator[bytes]]]) -> Files:
    """Reads them once. The engine names layers by their content, so the same layers hold the same files."""
    note = paths.cache_dir("identities") / f"{_digest(layers).removeprefix('sha256:')}.json"
    with suppress(OSError, ValueError, TypeError):
        return Files(**json.loads(note.read_bytes()))
    with export() as chunks:
        entries = list_files(chunks)
    files = Files(_digest(entries), sum(entry["size"] for entry in entries.values()))
    write_atomically(note, json.dumps(asdict(files)).encode(), durable=False)
    return files


def list_files(chunks: Iterator[bytes]) -> dict[str, dict[str, Any]]:
    """All about each path of a tar stream but its dates. A hard link counts as a copy, as some engines make it one."""
    entries: dict[str, dict[str, Any]] = {}
    with tarfile.open(fileobj=io.BufferedReader(ChunkStream(chunks), 1 << 20), mode="r|", bufsize=1 << 16) as archive:
        for member in archive:
            entries[_path(member.name)] = (
                entries[_path(member.linkname)] if member.islnk() else _describe(archive, member)
            )
    return {path: entry for path, entry in entries.items() if not _ENGINES_OWN.fullmatch(path)}


def _describe(archive: tarfile.TarFile, member: tarfile.TarInfo) -> dict[str, Any]:
    content = hashlib.sha256()
    if member.isreg() and (file := archive.extractfile(member)):
        while block := file.read(1 << 20):
            content.update(block)
    return {
        "type": "file" if member.isreg() else member.type.decode(),
        "mode": 0 if member.issym() else member.mode & 0o7777,
        "owner": (member.uid, member.gid),
        "size": member.size,
        "content": content.hexdigest(),
        "target": member.linkname,
        "device": (member.devmajor, member.devminor),
        "capability": member.pax_headers.get(_CAPABILITY),
    }


def _path(name: str) -> str:
    return os.path.normpath("/" + name.lstrip("/"))


def _settings(config: Mapping[str, Any]) -> dict[str, Any]:
    return {key: config[key] for key in _RUN_TIME_KEYS if config.get(key)}


def _digest(content: object) -> str:
    return "sha256:" + hashlib.sha256(json.dumps(content, sort_keys=True, separators=(",", ":")).encode()).hexdigest()
