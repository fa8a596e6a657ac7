"""The parts that this machine has, each in a directory of its key."""

import re
import shutil
import tarfile
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Literal

from debian.arfile import ArError
from debian.debfile import DebFile
from pydantic import AwareDatetime, BaseModel, ConfigDict, ValidationError

from gfxforge.base import paths
from gfxforge.base.digests import digest_of, file_digest
from gfxforge.base.errors import Failed
from gfxforge.base.files import locked
from gfxforge.catalog.values import Name, Sha256, StackName, TargetName
from gfxforge.plan.compile_records import Usage

PACKAGE, DESCRIPTION = "part.deb", "part.json"
SHOWN_DIGITS = 16


class BadPart(Failed):
    """It is damaged, or is not the part that was asked for."""


class Inputs(BaseModel):
    """What a key is the hash of. Only what is shown has a name here."""

    model_config = ConfigDict(frozen=True, extra="allow", defer_build=True)

    component: Name
    # None for a part that serves every target.
    target: TargetName | None
    stack: StackName


class Description(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True)

    format: Literal[1] = 1
    inputs: Inputs
    sha256: Sha256
    date: AwareDatetime
    usage: Usage | None = None

    @property
    def key(self) -> str:
        return digest_of(self.inputs.model_dump())


@dataclass(frozen=True)
class StoredPart:
    directory: Path
    description: Description

    @property
    def package(self) -> Path:
        return self.directory / PACKAGE


def name_of(inputs: Inputs, key: str) -> str:
    """For people, and as its tag in a registry."""
    return f"part-{inputs.component[:40]}-{inputs.stack[:24]}-{inputs.target or 'any'}-{key[:SHOWN_DIGITS]}"


def describe(directory: Path, inputs: dict[str, Any], usage: Usage | None) -> None:
    """Completes a part that has just been compiled."""
    description = Description(
        inputs=Inputs.model_validate(inputs),
        sha256=file_digest(directory / PACKAGE),
        date=datetime.now(UTC).replace(microsecond=0),
        usage=usage,
    )
    (directory / DESCRIPTION).write_text(description.model_dump_json(indent=1) + "\n")


def checked(directory: Path, key: str, where: str) -> StoredPart:
    """Raises BadPart unless the description has this key, and the package is the one that was compiled for it."""

    def refuse(reason: str) -> BadPart:
        return BadPart(f"{where} is refused: {reason}.", next_step="`build` compiles the part anew.")

    try:
        description = Description.model_validate_json((directory / DESCRIPTION).read_bytes())
        found = file_digest(directory / PACKAGE)
    except FileNotFoundError as error:
        raise refuse(f"it has no {Path(error.filename).name}") from None
    except ValidationError as error:
        newer = any(fault["loc"] == ("format",) for fault in error.errors())
        raise refuse("its format is newer than this gfxforge" if newer else f"its {DESCRIPTION} is damaged") from None
    if description.key != key:
        raise refuse(f"it is another part, {name_of(description.inputs, description.key)}")
    if found != description.sha256:
        raise refuse(f"its package is damaged: the SHA-256 is {found}, and was {description.sha256}")
    if _key_in(directory / PACKAGE) != key:
        raise refuse("its package was not compiled for this key")
    return StoredPart(directory, description)


def _key_in(package: Path) -> str | None:
    try:
        with package.open("rb") as file:
            return DebFile(fileobj=file).debcontrol().get("Gfxforge-Key")
    except (ArError, tarfile.TarError, OSError, ValueError):
        return None


@dataclass(frozen=True)
class PartStore:
    # By default, in gfxforge's cache.
    root: Path | None = None

    def directory(self, *names: str) -> Path:
        path = (self.root or paths.cache_dir("compiles")).joinpath(*names)
        path.mkdir(parents=True, exist_ok=True)
        return path

    def package_of(self, key: str) -> Path:
        """Where it is, or will be."""
        return self.directory("parts") / key / PACKAGE

    def keys(self) -> list[str]:
        names = (path.name for path in self.directory("parts").iterdir())
        return sorted(name for name in names if re.fullmatch(r"[0-9a-f]{64}", name))

    def find(self, key: str) -> StoredPart | None:
        directory = self.package_of(key).parent
        return checked(directory, key, f"The part in {directory}") if directory.exists() else None

    def remove(self, key: str) -> None:
        shutil.rmtree(self.package_of(key).parent, ignore_errors=True)

    @contextmanager
    def draft(self, key: str) -> Iterator[Path]:
        """An empty directory for `add`. Runs take turns at a key, and what a killed one left is removed."""
        place = self.directory("drafts", key)
        with locked(place):
            for leftover in place.iterdir():
                shutil.rmtree(leftover, ignore_errors=True)
            with tempfile.TemporaryDirectory(dir=place) as scratch:
                (draft := Path(scratch, "part")).mkdir()
                yield draft

    def add(self, draft: Path, key: str, where: str) -> StoredPart:
        description = checked(draft, key, where).description
        # Another run may have pulled the same a moment ago, and be reading it now.
        with suppress(BadPart):
            if (present := self.find(key)) and present.description == description:
                return present
        self.remove(key)
        return StoredPart(draft.rename(self.package_of(key).parent), description)
