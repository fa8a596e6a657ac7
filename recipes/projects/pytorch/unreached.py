"""Fails if a patch has changed a file of the CPU half, which is not compiled, and so would have no effect.

unreached.py SOURCE COMPILED...
"""

import os
import re
import sys
from pathlib import Path


def main(source: Path, compiled: list[str]) -> None:
    debians = "".join(path.read_text() for path in source.glob("debian/patches/*.patch"))
    in_the_binary = set(re.findall(r"^\+\+\+ [^/]+/(\S+)", debians, re.MULTILINE))
    for path in sorted(source.rglob("*")):
        name = str(path.relative_to(source))
        # patch.sh gives this date to all that it changes.
        patched = path.suffix in (".c", ".cc", ".cpp", ".yaml") and path.stat().st_mtime == int(
            os.environ["SOURCE_DATE_EPOCH"]
        )
        reached = re.search("/(cuda|cudnn|hip)/", name) or any(each.endswith(f"/{name}") for each in compiled)
        if patched and not (reached or name in in_the_binary):
            sys.exit(f"A change to {name} would have no effect, as PyTorch's CPU half is Debian's binary.")


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:])
