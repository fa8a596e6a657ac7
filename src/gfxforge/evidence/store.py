"""Directories of records. They merge by copying files, and may nest."""

import json
import os
import re
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from pathlib import Path

from pydantic import ValidationError

from gfxforge.base import paths
from gfxforge.base.errors import BadInput
from gfxforge.base.files import write_atomically
from gfxforge.evidence.evidence import Evidence, in_order
from gfxforge.evidence.record import FORMAT, Record

LARGEST_RECORD = 8 << 20
# As much as a wrong time zone makes.
_CLOCKS_MAY_DIFFER = timedelta(days=1)


class NewerFormat(BadInput):
    pass


@dataclass
class Loaded:
    records: list[Record] = field(default_factory=list)
    # For each file that was skipped, why.
    damaged: dict[Path, str] = field(default_factory=dict)


class Results:
    def __init__(self, directory: str | Path | None = None) -> None:
        self.directory = Path(directory).expanduser() if directory else paths.state_dir("results")
        if self.directory.exists() and not self.directory.is_dir():
            raise BadInput(f"{self.directory} is not a directory.", next_step="Give --results a directory of records.")

    def writable(self) -> "Results":
        """Raises now, and not after a long run, if its record could not be kept."""
        place = next(path for path in (self.directory, *self.directory.absolute().parents) if path.exists())
        try:
            tempfile.TemporaryFile(dir=place).close()
        except OSError as error:
            raise BadInput(
                f"Cannot write records to {self.directory}: {error.strerror}.", next_step="Give --results another."
            ) from None
        return self

    def save(self, record: Record, *, replacing: Path | None = None) -> Path:
        """`replacing` is the file of an earlier state of the same run."""
        path = self.directory / file_name(record)
        write_atomically(path, record_text(record).encode())
        if replacing and replacing != path:
            replacing.unlink(missing_ok=True)
        return path

    def evidence(self, content_id: str) -> Evidence:
        """Opens only the files that are named for this image. One that cannot be read proves nothing."""
        mark = f".{_short(content_id)}."
        found = _readable(path for path in _record_files(self.directory) if mark in path.name)
        return Evidence({record.id: record for record in found if record.content_id == content_id}.values())

    def is_current(self, cell: str, content_id: str) -> bool:
        """Whether the cell's newest build record is of this image. Reads one file, or a few of the same second."""
        builds = [
            (path.name[len(cell) + 1 :].partition(".")[0], path)
            for path in _record_files(self.directory)
            if path.name.startswith(f"{cell}.") and re.match(r"\d{8}T\d{6}Z\.build\.", path.name[len(cell) + 1 :])
        ]
        last_second = max((moment for moment, _ in builds), default=None)
        newest = in_order(_readable(path for moment, path in builds if moment == last_second))
        return bool(newest) and newest[-1].content_id == content_id


def _readable(files: Iterable[Path]) -> Iterator[Record]:
    for path in files:
        with suppress(ValueError, NewerFormat):
            yield read_record(path)


def file_name(record: Record) -> str:
    image = _short(record.content_id) if record.content_id else "no-image"
    return f"{record.cell or record.arch}.{record.when:%Y%m%dT%H%M%SZ}.{record.kind}.{image}.{record.id}.json"


def record_text(record: Record) -> str:
    return record.model_dump_json(indent=1, exclude_defaults=True) + "\n"


def read_results(directories: Iterable[str | Path]) -> Loaded:
    """Every record under the directories, once, oldest first."""
    records: dict[str, Record] = {}
    damaged: dict[Path, str] = {}
    for name in directories:
        if not name or not (directory := Results(name).directory).exists():
            raise BadInput(f"There is no directory {str(name)!r}.", next_step="Name a directory that holds records.")
        for path in _record_files(directory, damaged):
            try:
                record = read_record(path)
            except ValueError as error:
                damaged[path] = str(error)
            else:
                records[record.id] = record
    return Loaded(in_order(records.values()), dict(sorted(damaged.items())))


def read_record(path: Path) -> Record:
    """Raises ValueError, with the reason, if the file is damaged or its date cannot be true."""
    try:
        if not path.is_file():
            raise ValueError("not a regular file")
        with path.open("rb") as file:
            content = file.read(min(os.fstat(file.fileno()).st_size, LARGEST_RECORD + 1))
    except OSError as error:
        raise ValueError(error.strerror) from error
    record = parse_record(content, str(path))
    # It would outrank every true record until that day.
    if record.date > (now := datetime.now(UTC)) + _CLOCKS_MAY_DIFFER:
        raise ValueError(f"it is dated {record.when:%Y-%m-%d}, and today is {now:%Y-%m-%d}, so a clock is wrong")
    return record


def parse_record(content: bytes, source: str) -> Record:
    if len(content) > LARGEST_RECORD:
        raise ValueError("too large for a record")
    # An editor may have added a byte order mark, or saved UTF-16.
    text = content.decode(json.detect_encoding(content))
    try:
        record = Record.model_validate_json(text, strict=True)
    except ValidationError as error:
        faults = error.errors(include_url=False)
    else:
        if doubt := record.doubt_about(record.status):
            raise ValueError(f"it says {record.status}, but {doubt}")
        return record
    for fault in faults:
        if fault["loc"] == ("format",) and type(fault["input"]) is int and fault["input"] > FORMAT:
            raise NewerFormat(
                f"{source} has format {fault['input']}, and this gfxforge reads only format {FORMAT}.",
                next_step="Upgrade gfxforge, or move the file away.",
            )
    where = ".".join(map(str, faults[0]["loc"]))
    raise ValueError((f"{where}: " if where else "") + faults[0]["msg"].removeprefix("Value error, "))


def _record_files(directory: Path, unread: dict[Path, str] | None = None) -> Iterator[Path]:
    """Follows links, and enters each directory once. `unread` gets what may hold records but cannot be opened."""
    unread, pending, seen = {} if unread is None else unread, [directory], set()
    while pending:
        parent = pending.pop()
        try:
            if (real := parent.resolve(strict=True)) in seen:
                continue
            seen.add(real)
            entries = sorted(os.scandir(parent), key=lambda entry: entry.name)
        except (OSError, RuntimeError) as error:
            unread[parent] = getattr(error, "strerror", None) or "its links go round in a circle"
            continue
        for entry in (entry for entry in entries if not entry.name.startswith(".")):
            # A link that leads nowhere may have led to a directory.
            if not os.path.isfile(entry) if entry.is_symlink() else entry.is_dir():  # noqa: PTH113 (Path.is_file may raise)
                pending.append(Path(entry))
            elif entry.name.lower().endswith(".json"):
                yield Path(entry)


def _short(content_id: str) -> str:
    return content_id.removeprefix("sha256:")[:12]
