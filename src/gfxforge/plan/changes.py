"""What a user changes in a component: --patch, --ref, --tree and --convolutions."""

import hashlib
import os
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from gfxforge.base.errors import BadInput
from gfxforge.base.textfile import encoding_of
from gfxforge.catalog import Catalog
from gfxforge.catalog.convolutions import ConvolutionList
from gfxforge.catalog.spelling import read_component
from gfxforge.catalog.values import GIT_REF

_MAX_PATCH_BYTES = 256 << 20


@dataclass(frozen=True)
class Patch:
    name: str
    content: bytes = field(repr=False)

    def __repr__(self) -> str:
        """Part of a cell's identity, which must not depend on what the file is called."""
        return hashlib.sha256(self.content).hexdigest()


@dataclass(frozen=True)
class Tree:
    path: Path = field(repr=False)
    # Relative to `path`: files and links.
    files: tuple[str, ...] = field(repr=False)
    digest: str


@dataclass(frozen=True)
class Change:
    patches: tuple[Patch, ...] = ()
    ref: str | None = None
    tree: Tree | None = None
    convolutions: ConvolutionList | None = None

    @property
    def of_source(self) -> bool:
        return bool(self.patches or self.ref or self.tree)


Changes = Mapping[str, Change]


def read_changes(patch: Iterable[str], ref: Iterable[str], tree: Iterable[str], catalog: Catalog) -> Changes:
    patches = _pairs("patch", "FILE", patch, catalog)
    origins: dict[str, Change] = {}
    for flag, pairs in (("ref", _pairs("ref", "REF", ref, catalog)), ("tree", _pairs("tree", "DIR", tree, catalog))):
        for name, value in pairs:
            if name in origins:
                raise BadInput(f"{name} is given two sources.", next_step="Keep one --ref or --tree for it.")
            origins[name] = Change(ref=_read_ref(value)) if flag == "ref" else Change(tree=_read_tree(value))
    changes = {}
    for name in sorted({*origins, *(name for name, _ in patches)}):
        origin = origins.get(name, Change())
        own = tuple(_read_patch(value) for each, value in patches if each == name)
        changes[name] = Change(own, origin.ref, origin.tree)
    return changes


def with_convolutions(changes: Changes, path: str | None, catalog: Catalog) -> Changes:
    if path is None:
        return changes
    name = catalog.convolution_taker
    change = replace(changes.get(name, Change()), convolutions=ConvolutionList.read(path))
    return {**changes, name: change}


def _pairs(flag: str, kind: str, texts: Iterable[str], catalog: Catalog) -> list[tuple[str, str]]:
    pairs = []
    for text in texts:
        name, _, value = text.partition("=")
        if not name or not value:
            raise BadInput(
                f"--{flag} {text} does not name both a component and a value.",
                next_step=f"Write --{flag} COMPONENT={kind}, with rocblas, say, as the component.",
            )
        pairs.append((read_component(name.strip(), catalog), value))
    return pairs


def _read_ref(text: str) -> str:
    if not re.fullmatch(GIT_REF, text) or "{" in text or "}" in text:
        raise BadInput(f"{text!r} is not a git ref.", next_step="Give a tag, a branch or a full commit hash.")
    return text


def _read_patch(text: str) -> Patch:
    path = Path(os.path.expanduser(text))  # noqa: PTH111 - Path's raises for an unknown user
    try:
        with path.open("rb") as file:
            content = file.read(_MAX_PATCH_BYTES + 1)
    except OSError as error:
        raise BadInput(f"Cannot read the patch {path}: {error.strerror}.", next_step="Check the path.") from None
    # PowerShell saves `git diff > FILE` as UTF-16. Bytes of an old code page must stay, to match the source's.
    if encoding_of(content) == "utf_16":
        content = content.decode("utf_16").encode()
    content = content.removeprefix(b"\xef\xbb\xbf")
    if len(content) > _MAX_PATCH_BYTES or not re.search(rb"^(@@ -[0-9]|rename from )", content, re.MULTILINE):
        raise BadInput(
            f"{path} is not a patch that changes a file.", next_step="Make one with `git diff` at the source's top."
        )
    return Patch(re.sub(r"[^A-Za-z0-9._-]", "_", path.name)[-80:], content.removesuffix(b"\n") + b"\n")


def _read_tree(text: str) -> Tree:
    root = Path(os.path.expanduser(text)).absolute()  # noqa: PTH111
    if not root.is_dir():
        raise BadInput(f"{root} is not a directory.", next_step="Give the top of the component's source.")
    files = tuple(sorted(_source_files(root, "")))
    if not files:
        raise BadInput(f"There is no source in {root}.", next_step="Give the top of the component's source.")
    digest = hashlib.sha256()
    for name in files:
        path = root / name
        if path.is_symlink():
            content = f"link {path.readlink()}"
        else:
            with path.open("rb") as file:
                content = f"{bool(path.stat().st_mode & 0o100)} {hashlib.file_digest(file, 'sha256').hexdigest()}"
        digest.update(os.fsencode(f"{name}\0{content}\0"))
    return Tree(root, files, digest.hexdigest())


def _source_files(root: Path, under: str) -> Iterator[str]:
    """Without git's own files, which may hold a password, and without the user's CMake build directories."""
    for entry in os.scandir(root / under):
        if entry.name == ".git":
            continue
        if entry.is_symlink() or entry.is_file():
            yield under + entry.name
        elif entry.is_dir() and not Path(entry.path, "CMakeCache.txt").exists():
            yield from _source_files(root, f"{under}{entry.name}/")
