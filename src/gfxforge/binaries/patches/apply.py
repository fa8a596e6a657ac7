"""Applies a cell's mends to an unpacked package, and lists in it what they changed."""

import json
import os
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from pathlib import Path

from ..errors import FormatError, Refusal
from ..walk import regular_files
from . import (
    barriers,
    buffer_descriptors,
    denormals,
    grid_limit,
    one_wave,
    repair,
    replacement,
    saturation,
    shared_mean,
    text,
    twin,
    vector_sign,
)
from .code import Change, Mend
from .stock import keeping_stock

LISTS = Path("usr/share/gfxforge/mends")
_FORMAT = 1
_KINDS: dict[str, Callable[[Path, Mend], list[Change]]] = {
    "text": text.mend,
    "barrier": barriers.mend,
    "replacement": replacement.mend,
    "twin": twin.mend,
    "saturation": saturation.mend,
    "shared-mean": shared_mean.mend,
    "vector-sign": vector_sign.mend,
    "workgroup-mapping": repair.mend,
    "buffer-descriptors": buffer_descriptors.mend,
    "one-wave": one_wave.mend,
    "denormals": denormals.mend,
    "grid-limit": grid_limit.mend,
}


def apply_mends(root: Path, mends: Sequence[Mend], package: str) -> None:
    root = root.resolve()
    # A file with several names is mended once.
    files = list({path.stat().st_ino: path for path in regular_files(root) if _is_named(path, mends)}.values())
    (root / LISTS).mkdir(parents=True, exist_ok=True)
    listed = [_apply(mend, root, files, package) for mend in mends if not mend.get("tunes")]
    # These come last, so that the stock library that is kept has every cure.
    tunings = [mend for mend in mends if mend.get("tunes")]
    with ExitStack() as stack:
        for path in (path for path in files if _is_named(path, tunings)):
            stack.enter_context(keeping_stock(path, root / LISTS))
        listed += (_apply(mend, root, files, package) for mend in tunings)
    (root / LISTS / f"{package}.json").write_text(json.dumps({"format": _FORMAT, "mends": listed}, indent=1) + "\n")


def _apply(mend: Mend, root: Path, files: Sequence[Path], package: str) -> Change:
    named = [path for path in files if _is_named(path, [mend])]
    changes = [{"file": f"/{path.relative_to(root)}", **change} for path in named for change in _mend_file(path, mend)]
    if not changes and (named or not mend["if_present"]):
        where = ", ".join(mend["files"])
        cause = f"matches nothing in {where}" if named else f"finds no {where}"
        raise Refusal(
            f"the mend of {mend['issue']} {cause} of {package}. "
            "If this version does not have the fault, turn the mend off with --recipes, as docs/mends.md shows"
        )
    print(f"mended {mend['issue']} in {len(changes):,} places")
    return {"issue": mend["issue"], "kind": mend["kind"], "why": mend["why"], "changes": changes}


def _is_named(path: Path, mends: Sequence[Mend]) -> bool:
    return any(path.match(pattern) for mend in mends for pattern in mend["files"])


def _mend_file(path: Path, mend: Mend) -> list[Change]:
    status = path.stat()
    try:
        changes = _KINDS[mend["kind"]](path, mend)
    except (Refusal, FormatError) as error:
        raise Refusal(f"cannot mend {mend['issue']} in {path.name}: {error}") from error
    os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))
    return changes
