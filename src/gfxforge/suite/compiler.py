"""Compiles the parts of the suite that a run needs, and keeps them for the next."""

import shutil
import tempfile
from collections.abc import Callable, Iterable
from pathlib import Path

from gfxforge.base import paths
from gfxforge.base.errors import BadInput, Failed
from gfxforge.base.files import locked
from gfxforge.engine import Engine, Image
from gfxforge.engine.building import Build, BuildFailed
from gfxforge.evidence.judge import sources, sources_hash
from gfxforge.image.build.sdk import ensure_sdk
from gfxforge.plan import Cell
from gfxforge.suite.checks import Check
from gfxforge.suite.subject import Subject

Progress = Callable[[str], None]

MOUNT_POINT = "/gfxforge-suite"
RUNNER = "gfxcheck"


def silent(_news: object) -> None:
    """For a caller that wants no progress."""


def compile_suite(engine: Engine, subject: Subject, checks: Iterable[Check], progress: Progress = silent) -> Path:
    """Returns the directory to mount. A module that could not be built has a `.unbuilt` file that says why."""
    checks = list(checks)
    tools = _tools(engine, subject, progress, hipcc=any(check.has_kernels for check in checks))
    home = paths.cache_dir("suite", _short(tools.content_id))
    directory = home / sources_hash()
    parts = {RUNNER: RUNNER}
    parts |= {check.source: check.module(subject.target.name) for check in checks if check.source}
    with locked(home):
        wanted = [part for part, made in parts.items() if not _is_there(directory / made)]
        if wanted:
            progress(f"Compiling the suite for {subject.stack.title if subject.stack else subject.name}")
            with tempfile.TemporaryDirectory(dir=home) as scratch:
                _build(engine, subject, tools, wanted, Path(scratch))
                _adopt(Path(scratch, "out"), directory)
    return directory


def unchecked_name(cell: Cell) -> str:
    """BuildKit compiles only in an image that has a name, and a cell gets its own after the checks."""
    return f"gfxforge-unchecked:{cell.id}"


def unbuilt_reason(directory: Path, check: Check, processor: str) -> str | None:
    note = directory / f"{check.module(processor)}.unbuilt"
    return f"it cannot be compiled without {note.read_text().strip()}" if note.exists() else None


def _tools(engine: Engine, subject: Subject, progress: Progress, *, hipcc: bool) -> Image:
    if subject.sdk_stack is None:
        if subject.cell and not (subject.image.tags or subject.image.digests):
            engine.tag(subject.image.id, unchecked_name(subject.cell))
        return engine.require_image(subject.image.id)
    return engine.require_image(ensure_sdk(engine, subject.catalog, subject.sdk_stack, progress, hipcc=hipcc))


def _is_there(made: Path) -> bool:
    return made.exists() or made.with_name(f"{made.name}.unbuilt").exists()


def _short(digest: str) -> str:
    return digest.rpartition(":")[2][:16]


def _build(engine: Engine, subject: Subject, tools: Image, parts: list[str], scratch: Path) -> None:
    names = (*tools.tags, *tools.digests)
    if not names:
        raise BadInput(
            f"{subject.name} has no name, and BuildKit cannot compile in an image without one.",
            next_step=f"Run `docker tag {subject.name} NAME` and give that.",
        )
    context = scratch / "context"
    for path in sources():
        copy = context / "sources" / path.relative_to(paths.DATA)
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy2(path, copy)
    shutil.copy(paths.DOCKERFILES / "suite" / "Dockerfile", context)
    arguments = {
        "TOOLS": names[0],
        "TOOLS_HASH": _short(tools.content_id),
        "SOURCES_HASH": sources_hash(),
        "GPU_TARGET": subject.target.name if any(part.endswith(".hip") for part in parts) else "",
        "PARTS": " ".join(parts),
    }
    log = paths.state_dir("logs") / f"suite-{_short(tools.content_id)}.log"
    log.unlink(missing_ok=True)
    try:
        engine.build(Build(context, log, arguments=arguments, output=scratch / "out", options=["--network=none"]))
    except BuildFailed as error:
        kind = Failed if subject.stack else BadInput
        message = f"The suite does not compile for {subject.name}: {error.message}"
        raise kind(message, detail=error.detail, next_step=error.next_step) from error


def _adopt(made: Path, directory: Path) -> None:
    """Adds new files, whole, and leaves alone those that another run may be using."""
    for path in sorted(made.rglob("*"), key=lambda path: path.suffix == ".so"):
        place = directory / path.relative_to(made)
        if path.is_file() and not path.is_symlink() and not place.exists():
            place.parent.mkdir(parents=True, exist_ok=True)
            # The image's user may be anyone.
            for opened in (directory, place.parent, path):
                opened.chmod(0o755)
            path.replace(place)
