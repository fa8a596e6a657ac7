"""What a user changes in a component: --patch, --ref, --tree and --input."""

import hashlib
import os
import re
import shutil
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from gfxforge.base.digests import file_digest
from gfxforge.base.errors import BadInput
from gfxforge.base.textfile import encoding_of
from gfxforge.catalog import Catalog
from gfxforge.catalog.spelling import read_component
from gfxforge.catalog.values import GIT_REF
from gfxforge.inputs.convolutions import ConvolutionList
from gfxforge.plan.memory import ChangeFlags

_MAX_PATCH_BYTES = 256 << 20


@dataclass(frozen=True)
class Patch:
    name: str
    content: bytes = field(repr=False)
    # The directory of the source at which its paths start, if that is not the component's own.
    place: str = ""

    @property
    def digest(self) -> str:
        return hashlib.sha256(self.content).hexdigest()


@dataclass(frozen=True)
class Tree:
    path: Path = field(repr=False)
    # Files and links, relative to `path`, each with what it held when it was read.
    files: Mapping[str, str] = field(repr=False)
    digest: str

    def copy_to(self, directory: Path) -> None:
        """Hours may have passed since it was read, and a later edit must not be compiled under its digest."""
        for name, content in self.files.items():
            copy = directory / name
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy2(self.path / name, copy, follow_symlinks=False)
            if _content_of(copy) != content:
                raise BadInput(
                    f"{self.path / name} has changed since this command began.",
                    next_step="Run it again; what was compiled is kept. Keep logs outside the tree.",
                )


@dataclass(frozen=True)
class Change:
    patches: tuple[Patch, ...] = ()
    ref: str | None = None
    tree: Tree | None = None
    input: ConvolutionList | None = None
    # Of the projects that are compiled with it, such as Tensile.
    bundled: Mapping[str, "Change"] = field(default_factory=dict)

    @property
    def of_source(self) -> bool:
        return bool(self.patches or self.ref or self.tree or self.bundled)

    def to_json(self) -> dict[str, object]:
        """What it does, whatever its files are called."""
        facts = {
            "patches": [patch.digest for patch in self.patches],
            "ref": self.ref,
            "tree": self.tree and self.tree.digest,
            "input": self.input and self.input.digest,
            "bundled": {name: change.to_json() for name, change in self.bundled.items()},
        }
        return {key: value for key, value in facts.items() if value}


Changes = Mapping[str, Change]


def read_changes(flags: ChangeFlags, catalog: Catalog) -> Changes:
    changes: defaultdict[str, Change] = defaultdict(Change)
    for flag, kind, texts in (("ref", "REF", flags.ref), ("tree", "DIR", flags.tree)):
        for name, value in _pairs(flag, kind, texts, catalog):
            if name in changes:
                raise BadInput(f"{name} is given two sources.", next_step="Keep one --ref or --tree for it.")
            changes[name] = Change(ref=_read_ref(value)) if flag == "ref" else Change(tree=_read_tree(value))
    for name, value in _pairs("patch", "FILE", flags.patch, catalog):
        changes[name] = replace(changes[name], patches=(*changes[name].patches, _read_patch(value)))
    for name, value in _pairs("input", "FILE", flags.input, catalog):
        if changes[name].input:
            raise BadInput(f"{name} is given two input files.", next_step="Join them into one.")
        changes[name] = replace(changes[name], input=_read_input(name, value, catalog))
    for name in sorted(changes.keys() - catalog.components.keys()):
        owner = catalog.bundled[name]
        changes[owner] = replace(changes[owner], bundled={**changes[owner].bundled, name: changes.pop(name)})
    return dict(changes)


def _read_input(name: str, path: str, catalog: Catalog) -> ConvolutionList:
    takers = [each.name for each in catalog.components.values() if each.made_in_image and each.made_in_image.input]
    if name not in takers:
        raise BadInput(f"{name} takes no input file.", next_step=f"--input is for {', '.join(takers)}.")
    return ConvolutionList.read(path)


def _pairs(flag: str, kind: str, texts: Iterable[str], catalog: Catalog) -> list[tuple[str, str]]:
    pairs = []
    for text in texts:
        name, _, value = text.partition("=")
        if not name or not value:
            raise BadInput(
                f"--{flag} {text} does not name both a component and a value.",
                next_step=f"Write --{flag} COMPONENT={kind}, with rocblas, say, as the component.",
            )
        word = name.strip().lower()
        pairs.append((word if word in catalog.bundled else read_component(name.strip(), catalog), value))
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
    files = {name: _content_of(root / name) for name in sorted(_source_files(root, ""))}
    if not files:
        raise BadInput(f"There is no source in {root}.", next_step="Give the top of the component's source.")
    digest = hashlib.sha256()
    for name, content in files.items():
        digest.update(os.fsencode(f"{name}\0{content}\0"))
    return Tree(root, files, digest.hexdigest())


def _content_of(path: Path) -> str:
    if path.is_symlink():
        return f"link {path.readlink()}"
    return f"{bool(path.stat().st_mode & 0o100)} {file_digest(path)}"


def _source_files(root: Path, under: str) -> Iterator[str]:
    """Without git's own files, which may hold a password, and without the user's CMake build directories."""
    for entry in os.scandir(root / under):
        if entry.name == ".git":
            continue
        if entry.is_symlink() or entry.is_file():
            yield under + entry.name
        elif entry.is_dir() and not Path(entry.path, "CMakeCache.txt").exists():
            yield from _source_files(root, f"{under}{entry.name}/")
