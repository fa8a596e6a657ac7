"""Hashes of data that must come out the same on every machine and in every release."""

import hashlib
import json
from pathlib import Path

from pydantic import BaseModel


def digest_of(value: object) -> str:
    """SHA-256 of canonical JSON. A model counts without its defaults, so a new key changes only those who use it."""
    text = json.dumps(value, sort_keys=True, separators=(",", ":"), default=_plain)
    return hashlib.sha256(text.encode()).hexdigest()


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _plain(value: object) -> object:
    if not isinstance(value, BaseModel):
        raise TypeError(f"{type(value).__name__} has no canonical form")
    return value.model_dump(mode="json", exclude_defaults=True, by_alias=True)
