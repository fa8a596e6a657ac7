"""An image's files against what dpkg recorded when it installed them."""

import json
import posixpath
from collections.abc import Iterator

from gfxforge.base.words import counted
from gfxforge.catalog.issues import Severity
from gfxforge.inspect.findings import REINSTALL, Finding, Rule, some
from gfxforge.inspect.reading.scan import MANIFEST
from gfxforge.inspect.reading.tree import FileTree, InputKind
from gfxforge.inspect.rules.context import RuleContext

_INFO = "/var/lib/dpkg/info"
# Slim images leave out documentation and the like on purpose.
_RUN_FROM = ("/usr/bin/", "/usr/lib/", "/usr/libexec/", "/opt/")


def check(context: RuleContext) -> Iterator[Finding]:
    """Others replace and prune ROCm's files on purpose, so only in an image of ours is that an error."""
    tree = context.tree
    if tree.form is not InputKind.IMAGE:
        return
    severity = Severity.ERROR if context.is_cell else Severity.WARNING
    ours = _packages_of_components(tree)
    diverted = set((tree.text("/var/lib/dpkg/diversions") or "").splitlines()[::3])
    for name in (name for name in tree.names_in(_INFO) if name.endswith(".md5sums")):
        package = name.removesuffix(".md5sums").partition(":")[0]
        lines = (line.partition("  ") for line in (tree.text(f"{_INFO}/{name}") or "").splitlines())
        recorded = {f"/{path}": checksum for checksum, _, path in lines if f"/{path}" not in diverted}
        files = {path: file for path in recorded if (file := tree.file(path))}
        changed = [path for path, file in files.items() if file.md5 not in (None, recorded[path]) and not file.fault]
        if changed:
            message = f"It differs from the file that {package} installed, by dpkg's checksum.{_others(changed)}"
            yield context.finding(Rule.FILE_CHANGED, changed[0], message, REINSTALL, severity)
        if package in ours or any(file.is_rocm for file in files.values()):
            missing = [path for path in recorded if path.startswith(_RUN_FROM) and not tree.exists(path)]
            if missing := [path for path in missing if "/share/" not in path]:
                message = f"{package} installed it, and it is gone.{_others(missing)}"
                yield context.finding(Rule.FILE_MISSING, missing[0], message, REINSTALL, severity)


def _others(paths: list[str]) -> str:
    others = [posixpath.basename(path) for path in paths[1:]]
    return f" So it is with {counted(len(others), 'more file')}: {some(others, 8)}." if others else ""


def _packages_of_components(tree: FileTree) -> set[str]:
    try:
        manifest = json.loads(tree.text(MANIFEST) or "")
        return {package["name"] for component in manifest["components"] for package in component["packages"]}
    except (ValueError, LookupError, TypeError, RecursionError):
        return set()
