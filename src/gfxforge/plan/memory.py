"""What this machine remembers of the cells built on it: the flags behind a changed one's ID, and the names given."""

import os
import re
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict, ValidationError

from gfxforge.base import cell_id, paths
from gfxforge.base.errors import BadInput
from gfxforge.base.files import write_atomically

_NAME = r"[a-z0-9][a-z0-9._-]{0,63}"


class ChangeFlags(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True)

    format: Literal[1] = 1
    recipes: tuple[str, ...] = ()
    patch: tuple[str, ...] = ()
    ref: tuple[str, ...] = ()
    tree: tuple[str, ...] = ()
    input: tuple[str, ...] = ()

    @property
    def changes_any(self) -> bool:
        """Besides what the recipes change."""
        return bool(self.patch or self.ref or self.tree or self.input)

    @property
    def words(self) -> list[str]:
        flags = self.model_dump(exclude={"format"})
        return [word for flag, values in flags.items() for value in values for word in (f"--{flag}", value)]

    def absolute(self) -> "ChangeFlags":
        """For use in any directory."""
        pairs = {flag: [text.partition("=") for text in getattr(self, flag)] for flag in ("patch", "tree", "input")}
        files = {flag: tuple(f"{name}={_absolute(path)}" for name, _, path in each) for flag, each in pairs.items()}
        return self.model_copy(update={"recipes": tuple(map(_absolute, self.recipes)), **files})


def _absolute(path: str) -> str:
    return str(Path(os.path.expanduser(path)).absolute())  # noqa: PTH111 - Path's raises for an unknown user


def remember(cell: str, flags: ChangeFlags) -> None:
    text = flags.model_dump_json(indent=1)
    write_atomically(paths.state_dir("cells") / f"{cell}.json", f"{text}\n".encode())


def recall(cell: str) -> ChangeFlags | None:
    """A note that cannot be read is as none: the flags can still be given."""
    if "_custom-" not in cell or not re.fullmatch(cell_id.PATTERN, cell):
        return None
    try:
        return ChangeFlags.model_validate_json((paths.state_dir("cells") / f"{cell}.json").read_bytes())
    except (OSError, ValidationError):
        return None


def read_name(text: str) -> str:
    name = text.strip().lower()
    if not re.fullmatch(_NAME, name) or re.fullmatch(cell_id.PATTERN, name):
        raise BadInput(
            f"{text!r} cannot be a cell's name.",
            next_step="Use up to 64 letters, digits, dots, hyphens and underscores, in another form than an ID.",
        )
    return name


def give_name(name: str, cell: str) -> None:
    """The cell that had it loses it."""
    write_atomically(paths.state_dir("names") / name, f"{cell}\n".encode())


def names() -> dict[str, str]:
    """Each with its cell's ID."""
    files = (path for path in sorted(paths.state_dir("names").iterdir()) if re.fullmatch(_NAME, path.name))
    return {path.name: path.read_text(errors="replace").strip() for path in files if path.is_file()}


def id_of(word: str) -> str:
    """Of an ID, an image's name, or a name that `build` gave. Anything else comes back as it is."""
    plain = word.strip().rpartition(":")[2].lower()
    return plain if re.fullmatch(cell_id.PATTERN, plain) else names().get(plain, word)
