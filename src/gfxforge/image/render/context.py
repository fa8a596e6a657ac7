"""A Dockerfile with the files that it uses."""

import hashlib
import re
import shutil
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from gfxforge.base.files import files_under
from gfxforge.plan.changes import Tree

# The certificates that an https mirror is checked against. Rendered empty: a build puts in those of its machine.
AUTHORITIES = "authorities.pem"


@dataclass(frozen=True)
class Context:
    files: Mapping[str, bytes]
    # Users' source trees, which may be too large to hold. A file of the context carries the digest of each.
    trees: Mapping[str, Tree] = field(default_factory=dict)
    # Compiled parts, likewise. The Dockerfile names each by its key.
    parts: Mapping[str, Path] = field(default_factory=dict)

    @property
    def dockerfile(self) -> str:
        return self.files["Dockerfile"].decode()

    @property
    def titles(self) -> dict[str, str]:
        """What each stage does, from the comment above it."""
        return {stage: title for title, stage in re.findall(r"^# (.+)\nFROM \S+ AS (\S+)$", self.dockerfile, re.M)}

    def digest(self, *other_inputs: str) -> str:
        digest = hashlib.sha256(repr(other_inputs).encode())
        for name, content in sorted(self.files.items()):
            digest.update(f"{name}\0{len(content)}\0".encode() + content)
        return digest.hexdigest()

    def write(self, directory: Path) -> None:
        for name, content in self.files.items():
            path = directory / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)
            # BuildKit's cache looks at modes, which would otherwise follow the umask.
            path.chmod(0o644)
            for parent in Path(name).parents[:-1]:
                (directory / parent).chmod(0o755)
        for name, package in self.parts.items():
            (directory / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(package, directory / name)
            (directory / name).chmod(0o644)
        for name, tree in self.trees.items():
            shutil.rmtree(directory / name, ignore_errors=True)
            tree.copy_to(directory / name)


@cache
def shipped_files(directory: Path, under: str) -> dict[str, bytes]:
    """A directory of ours as part of a context, without templates."""
    return {
        str(Path(under, name)): content for name, content in files_under(directory).items() if not name.endswith(".j2")
    }
