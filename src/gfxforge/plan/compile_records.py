"""Records of compiles that ran to the end. They alone say which recipes have been built, and what that took."""

import hashlib
from collections.abc import Iterable, Iterator
from datetime import date
from pathlib import Path
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from gfxforge.base import paths
from gfxforge.base.errors import BadInput
from gfxforge.base.files import write_atomically
from gfxforge.catalog.values import Name, StackName, TargetName
from gfxforge.plan.recipe import Recipe

SHIPPED = paths.RECIPES / "compiled"
Count = Annotated[int, Field(ge=0)]


class Usage(BaseModel):
    """As dockerfiles/scripts/compile.sh measures it."""

    model_config = ConfigDict(frozen=True, defer_build=True)

    jobs: Count
    seconds: Count
    cpu_seconds: Count
    job_mb: Count
    disk_mb: Count
    # Files that the compiler ran for, and files that came from ccache or from the last build tree.
    compiled: Count
    reused: Count

    @property
    def share_compiled(self) -> float:
        return self.compiled / (self.compiled + self.reused) if self.reused else 1


class Compile(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True)

    format: Literal[1] = 1
    component: Name
    stack: StackName
    arch: TargetName
    recipe: str
    # With a user's patch, ref or tree, which proves nothing about the recipe as it stands.
    changed: bool
    date: date
    usage: Usage | None = None


def own_directory() -> Path:
    return paths.state_dir("compiled")


def save(record: Compile) -> None:
    """A compile that a builder had cached reports the same figures again, and is not recorded twice."""
    digest = hashlib.sha256(record.model_dump_json(exclude={"date"}).encode()).hexdigest()[:12]
    path = own_directory() / f"{record.component}-{record.stack}-{record.arch}-{digest}.json"
    if not path.exists():
        write_atomically(path, f"{record.model_dump_json(indent=1)}\n".encode())


def load_compile_records(directories: Iterable[Path] | None = None) -> list[Compile]:
    """By default those that come with gfxforge, and this machine's."""
    return sorted(_read((SHIPPED, own_directory()) if directories is None else directories), key=lambda each: each.date)


def compiles_of(recipe: Recipe, history: Iterable[Compile]) -> list[Compile]:
    """For any target. A recipe that has been edited since has another digest, and so none."""
    return [each for each in history if each.recipe == recipe.digest and not each.changed]


def _read(directories: Iterable[Path]) -> Iterator[Compile]:
    for path in (path for directory in directories for path in sorted(directory.glob("*.json"))):
        try:
            yield Compile.model_validate_json(path.read_bytes())
        except ValidationError as error:
            if any(fault["loc"] == ("format",) for fault in error.errors()):
                raise BadInput(
                    f"{path} is in a newer format than this gfxforge reads.", next_step="Upgrade it."
                ) from None
            raise BadInput(f"{path} is not a record of a compile.", next_step="Delete it.") from None
