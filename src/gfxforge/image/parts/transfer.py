"""A part on its way through a registry, as an image with nothing else in it."""

import io
import os
import re
import shutil
import tarfile
import tempfile
from collections.abc import Sequence
from pathlib import Path

from gfxforge.base import checkout
from gfxforge.engine import Engine
from gfxforge.engine.registry import NotInRegistry, Registry, read_repository
from gfxforge.engine.streams import ChunkStream
from gfxforge.image.parts.store import DESCRIPTION, PACKAGE, Inputs, PartStore, StoredPart, name_of

VARIABLE = "GFXFORGE_PARTS"
NOWHERE = "none"
_FILES = (DESCRIPTION, PACKAGE)


def read_repositories(given: Sequence[str]) -> tuple[str, ...] | None:
    """Those that the user names, by flag or else by variable. None if they say nothing."""
    return named_repositories(given or [os.environ.get(VARIABLE, "")])


def named_repositories(given: Sequence[str]) -> tuple[str, ...] | None:
    words = [word for text in given for word in re.findall(r"[^\s,]+", text)]
    return tuple(read_repository(word) for word in words if word.lower() != NOWHERE) if words else None


def own_repository() -> str | None:
    """Where the workflows of the GitHub repository that this checkout came from publish, unless they are told else."""
    found = re.fullmatch(r"https://github\.com/([\w.-]+/[\w.-]+)", checkout.source())
    return f"ghcr.io/{found[1].lower()}" if found else None


def registries_for(engine: Engine, named: Sequence[str] | None, cell_id: str) -> list[Registry]:
    """The project's own cannot have what a user has changed, and is not asked for it. Nor does it get the login."""
    if named is not None:
        return [Registry(engine, repository) for repository in named]
    own = own_repository()
    return [Registry(engine, own, use_login_variables=False)] if own and "_custom-" not in cell_id else []


def push_part(registry: Registry, part: StoredPart) -> str:
    """Returns its name there."""
    tag = name_of(part.description.inputs, part.description.key)
    with tempfile.TemporaryFile(dir=part.directory.parent.parent) as file:
        with tarfile.open(fileobj=file, mode="w") as archive:
            for name in _FILES:
                # With no date and no owner, so that a second push sends nothing.
                entry = tarfile.TarInfo(name)
                entry.size = (part.directory / name).stat().st_size
                with (part.directory / name).open("rb") as content:
                    archive.addfile(entry, content)
        file.seek(0)
        image = registry.engine.import_image(file, _local_name(tag))
    try:
        registry.push(image, tag, lambda _: None)
    finally:
        registry.engine.remove_image(_local_name(tag))
    return f"{registry.repository}:{tag}"


def pull_part(registry: Registry, store: PartStore, inputs: Inputs, key: str) -> StoredPart | None:
    """None if the registry has no such part."""
    tag = name_of(inputs, key)
    with store.draft(key) as draft:
        try:
            image = registry.pull(tag, _local_name(tag), lambda _: None)
        except NotInRegistry:
            return None
        try:
            with registry.engine.export(image.id) as chunks:
                _unpack(io.BufferedReader(ChunkStream(chunks), 1 << 20), draft)
        finally:
            registry.engine.remove_image(_local_name(tag))
        return store.add(draft, key, f"{registry.repository}:{tag}")


def _unpack(stream: io.BufferedIOBase, directory: Path) -> None:
    """Only our two files, whatever else the image holds."""
    with tarfile.open(fileobj=stream, mode="r|") as archive:
        for member in archive:
            name = member.name.removeprefix("./")
            if name in _FILES and member.isreg() and (content := archive.extractfile(member)):
                with (directory / name).open("wb") as file:
                    shutil.copyfileobj(content, file)


def _local_name(tag: str) -> str:
    return f"gfxforge-part:{tag}"
