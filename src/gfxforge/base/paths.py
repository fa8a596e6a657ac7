"""Where gfxforge finds its own data, and where it keeps what it makes."""

import os
import tempfile
from pathlib import Path

import platformdirs

from gfxforge.base.errors import MachineLacks

PACKAGE = Path(__file__).resolve().parents[1]
# A wheel carries the data inside the package; a checkout has it at the top.
DATA = PACKAGE / "data" if (PACKAGE / "data").is_dir() else PACKAGE.parents[1]
RECIPES = DATA / "recipes"
DOCKERFILES = DATA / "dockerfiles"
SUITE = DATA / "suite"
EMULATOR = DATA / "emulator"
VIRTUAL_GPU = DATA / "virtual-gpu"
MATRIX = DATA / "matrix.yaml"


def virtual_gpu_sources() -> list[Path]:
    """Only what makes the library: a checkout's directories also hold tests, and perhaps a build."""
    patterns = ("CMakeLists.txt", "*.map", "include/*", "src/**/*")
    own = (path for top in (VIRTUAL_GPU, EMULATOR) for pattern in patterns for path in top.glob(pattern))
    shared = (SUITE / "harness" / name for name in ("activity.hpp", "journal.hpp"))
    return sorted(path for path in (*own, *shared) if path.is_file())


def default_matrix() -> Path:
    """The working directory's, or else gfxforge's own."""
    return own if (own := Path(MATRIX.name)).exists() else MATRIX


def cache_dir(*parts: str) -> Path:
    """A directory for things that can be made again, created if need be."""
    return _own_directory(Path(platformdirs.user_cache_dir("gfxforge")), "cache", parts)


def state_dir(*parts: str) -> Path:
    """A directory for logs and results, created if need be."""
    return _own_directory(Path(platformdirs.user_state_dir("gfxforge")), "state", parts)


def _own_directory(usual: Path, kind: str, parts: tuple[str, ...]) -> Path:
    chosen = os.environ.get("GFXFORGE_HOME")
    try:
        if chosen:
            return _made(Path(chosen).absolute().joinpath(kind, *parts))
        try:
            return _made(usual.joinpath(*parts))
        except OSError:
            return _made(_private_temp().joinpath(kind, *parts))
    except OSError as error:
        raise MachineLacks(
            f"Cannot create {error.filename}: {error.strerror}.",
            next_step="Set GFXFORGE_HOME to a directory that you can write to.",
        ) from error


def _made(path: Path) -> Path:
    path.mkdir(parents=True, exist_ok=True)
    return path


def _private_temp() -> Path:
    """For users without a writable home. Its name can be guessed, so it must prove to be ours."""
    path = Path(tempfile.gettempdir()) / f"gfxforge-{os.getuid()}"
    path.mkdir(mode=0o700, exist_ok=True)
    if path.lstat().st_uid != os.getuid():
        raise PermissionError(1, "it belongs to another user", str(path))
    return path
