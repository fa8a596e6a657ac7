"""Copies what is to be kept of a build's output, and fails unless it is whole and for the one target."""

import argparse
import shutil
import sys
from pathlib import Path
from typing import NoReturn

from binaries.cut.audit import audit
from binaries.cut.relabel import Pair, relabel_tree
from binaries.cut.tree import cut_tree
from binaries.errors import Refusal
from binaries.formats.contents import targets_in
from binaries.formats.region import open_region

LICENCES = "usr/share/doc/gfxforge-*/**/*"


def fail(message: str) -> NoReturn:
    sys.exit(f"gfxforge: error: {message}")


def matching(tree: Path, pattern: str) -> list[Path]:
    # Not the links to a library, which may be absolute.
    found = [path for path in tree.glob(pattern) if path.is_file() and not path.is_symlink()]
    return found or fail(f"the build succeeded, but made no {pattern.removeprefix('**/')}")


def keep(made: Path, tree: Path, patterns: list[str]) -> None:
    for path in (path for pattern in (*patterns, LICENCES) for path in made.glob(pattern)):
        if path.is_symlink() or path.is_file():
            place = tree / path.relative_to(made)
            place.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy2(path, place, follow_symlinks=False)


def check(tree: Path, arch: str, expected: list[str], device_code: list[str]) -> None:
    for pattern in expected:
        matching(tree, pattern)
    for path in (path for pattern in device_code for path in matching(tree, pattern)):
        with open_region(path) as region:
            held = {target.processor for target in targets_in(region)}
        if arch not in held:
            fail(f"the build succeeded, but {path.name} has no {arch} code: it has {', '.join(sorted(held)) or 'none'}")
        print(f"{path.name} has {arch} code")
    if faults := audit(tree, arch)[1]:
        fail(f"the build made code for other targets than {arch}: {faults[0].replace(str(tree), '')}")


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("made", type=Path)
    parser.add_argument("tree", type=Path)
    parser.add_argument("--arch", required=True)
    parser.add_argument("--cut", action="store_true")
    parser.add_argument("--giver")
    for flag in ("--keep", "--leave-out", "--expect", "--device-code"):
        parser.add_argument(flag, action="append", default=[])
    options = parser.parse_args()
    try:
        if options.cut:
            cut_tree(options.made, options.tree, options.giver or options.arch, no_asm=False)
        elif options.keep:
            keep(options.made, options.tree, options.keep)
        else:
            shutil.copytree(options.made, options.tree, symlinks=True)
        for path in [path for pattern in options.leave_out for path in matching(options.tree, pattern)]:
            path.unlink(missing_ok=True)
        if options.giver:
            relabel_tree(options.tree, Pair(options.giver, options.arch))
        check(options.tree, options.arch, options.expect, options.device_code)
    except Refusal as refusal:
        fail(str(refusal))


if __name__ == "__main__":
    main()
