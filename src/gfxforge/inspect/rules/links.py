"""Libraries, symbol versions and symbols that the loader would not find."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property

from gfxforge.base.words import counted
from gfxforge.binaries.errors import FormatError
from gfxforge.catalog.issues import Severity
from gfxforge.inspect.findings import REINSTALL, Finding, Rule, some
from gfxforge.inspect.reading.file import File, FileKind
from gfxforge.inspect.rules.context import RuleContext
from gfxforge.inspect.rules.loader import NeededLibrary, Process
from gfxforge.inspect.rules.releases import describe

_CARRIED_BY_WHEEL = re.compile(r"-[0-9a-f]{8}\.so")
_ROCM_SYMBOL = re.compile(r"_*(hip|roc|hsa_|amd_comgr|amdsmi_|rsmi_|miopen|nccl)")
_PYTHON_SYMBOL = re.compile(r"_?Py")


def check(context: RuleContext, spare: set[File]) -> Iterator[Finding]:
    users = [file for file in context.loader.rocm_users if file not in spare]
    programs = [file for file in context.tree.files.values() if context.is_cell and _is_packaged_program(file)]
    processes = [context.loader.process(file) for file in (*users, *programs)]
    yield from _check_libraries(context, processes)
    for process in processes:
        yield from _check_versions(context, process)
    yield from _Symbols(context, users).check()


def _is_packaged_program(file: File) -> bool:
    return (
        file.kind is FileKind.PROGRAM and file.path.startswith(("/usr/bin/", "/usr/lib/gfxforge/")) and not file.fault
    )


def _check_libraries(context: RuleContext, processes: list[Process]) -> Iterator[Finding]:
    tree = context.tree
    lacking: dict[tuple[str, File | None], dict[File, NeededLibrary]] = defaultdict(dict)
    external = set()
    for process in processes:
        root = process.files[0]
        # A plug-in's host has loaded libraries of its own by then.
        stands_alone = tree.is_system and (root.kind is FileKind.PROGRAM or context.loader.is_on_path(root))
        for need in process.needs:
            if need.found is None and not (tree.is_system or _is_carried(context, need.name)):
                external.add(need.name)
            elif need.found is None or (need.off_path and stands_alone):
                lacking[need.name, need.found][need.user] = need
    for (name, found), by_user in lacking.items():
        first, *others = by_user
        message = f"It needs {name}, which " + (
            f"the loader will not find at {tree.show(found.path)}." if found else f"{_absence(context, name)}."
        )
        if others:
            message += f" So {'does' if len(others) == 1 else 'do'} {some(file.name for file in others)}."
        cure = f"Install the package that holds {name}, from the release that this file was built for."
        if found:
            cure = f"Run ldconfig, with {found.directory} listed in /etc/ld.so.conf.d, or add that to LD_LIBRARY_PATH."
        yield context.finding(Rule.LIBRARY_MISSING, first.path, message, cure)
    if external:
        message = f"These libraries must come from elsewhere, and were not checked: {some(sorted(external), 24)}."
        yield context.finding(
            Rule.LIBRARY_EXTERNAL, "/", message, "Inspect the image that it is installed in.", Severity.NOTE
        )


def _is_carried(context: RuleContext, name: str) -> bool:
    """Whether a package that is no whole system plainly meant to bring this library itself."""
    tree = context.tree
    beside = (path for path in tree.paths_named(name) if "/" not in tree.links.get(path, "/"))
    return bool(_CARRIED_BY_WHEEL.search(name) and len(tree.regular) > 1) or any(beside)


def _absence(context: RuleContext, name: str) -> str:
    tree = context.tree
    if link := next((path for path in tree.paths_named(name) if path in tree.links), None):
        return f"is a link to {some([tree.links[link]])}, and that is missing or no library"
    stem = name.partition(".so")[0] + ".so"
    others = [describe(tree, file) for file in tree.files.values() if file.linkage and file.name.startswith(stem)]
    return "is missing" + (f"; there is only {some(others)}" if others else "")


def _versions_lacking(process: Process, user: File) -> Iterator[tuple[File, str]]:
    for library, version in user.linkage.versions_needed.values() if user.linkage else ():
        provider = process.by_name.get(library)
        defined = provider.linkage.versions_defined if provider and provider.linkage else None
        # The loader accepts a library with no versions at all.
        if provider and defined and version not in defined.values():
            yield provider, version


def _check_versions(context: RuleContext, process: Process) -> Iterator[Finding]:
    for user in process.files:
        wanted = defaultdict(list)
        for provider, version in _versions_lacking(process, user):
            wanted[provider].append(version)
        for provider, versions in wanted.items():
            newest = max(versions, key=_numbers)
            family = newest.rstrip("0123456789.")
            defined = provider.linkage.versions_defined.values() if provider.linkage else ()
            best = max((each for each in defined if each.rstrip("0123456789.") == family), key=_numbers, default=None)
            message = (
                f"It needs {some(sorted(versions, key=_numbers, reverse=True))}, "
                f"and {describe(context.tree, provider)} "
                + (f"goes only up to {best}." if best and _numbers(best) < _numbers(newest) else "lacks that.")
            )
            cure = "It was built for a newer system. Build it on this one, or use a base as new as its own."
            yield context.finding(Rule.SYMBOL_VERSION_MISSING, user.path, message, cure)


def _numbers(version: str) -> list[int]:
    return [int(number) for number in re.findall(r"[0-9]{1,9}", version)]


class _Symbols:
    """Each library's table is read once, and only the symbols that someone wants are kept."""

    def __init__(self, context: RuleContext, users: list[File]) -> None:
        self._context = context
        self._users = users
        self._exported: dict[File, dict[str, set[str | None]]] = {}
        self._damaged: dict[File, str] = {}

    def check(self) -> Iterator[Finding]:
        for user in self._users:
            yield from self._check(user)
        for file, why in self._damaged.items():
            yield self._context.finding(Rule.FILE_DAMAGED, file.path, f"Its symbol table is damaged: {why}.", REINSTALL)

    @cached_property
    def _wanted(self) -> set[str]:
        return {name for user in self._users for name, _ in self._imports(user)}

    def _imports(self, file: File) -> list[tuple[str, str | None]]:
        try:
            return file.linkage.imports() if file.linkage else []
        except FormatError as error:
            self._damaged[file] = str(error)
            return []

    def _exports(self, file: File) -> dict[str, set[str | None]]:
        if file not in self._exported:
            self._exported[file] = {}
            try:
                self._exported[file] = file.linkage.exports(self._wanted) if file.linkage else {}
            except FormatError as error:
                self._damaged[file] = str(error)
        return self._exported[file]

    def _check(self, user: File) -> Iterator[Finding]:
        context, process = self._context, self._context.loader.process(user)
        versions = user.linkage.versions_needed.values() if user.linkage else ()
        reported = {version for _, version in _versions_lacking(process, user)}
        # Where a library is absent, only a symbol whose version names one that is present can be judged.
        present = {version for library, version in versions if _is_sound(process.by_name.get(library))}
        missing = [
            (name, version)
            for name, version in self._imports(user)
            if version not in reported and (process.is_whole or version in present) and not _PYTHON_SYMBOL.match(name)
        ]
        for file in process.files:
            if missing:
                defined = self._exports(file)
                missing = [(name, version) for name, version in missing if not _satisfies(defined.get(name), version)]
        if not missing or self._damaged.keys() & set(process.files):
            return
        missing.sort(key=lambda symbol: not _ROCM_SYMBOL.match(symbol[0]))
        names = [f"{name}@{version}" if version else name for name, version in missing]
        message = f"No library that it loads defines {counted(len(names), 'symbol')}: {some(names)}."
        certain = user.kind is FileKind.PROGRAM or any(version or _ROCM_SYMBOL.match(name) for name, version in missing)
        cure = "Its libraries are not those that it was built with. Take them all from one release."
        if not certain:
            cure += " If it is a plug-in, its host may define them."
        # Debian's own plug-in for a program that the cell lacks, such as UCX's for its benchmark.
        is_idle = context.is_cell and user.path.startswith("/usr/lib/") and not (user.code or user.rocm_library)
        yield context.finding(
            Rule.SYMBOL_MISSING,
            user.path,
            message + self._where_else(process, missing[0][0]),
            cure,
            Severity.ERROR if certain else Severity.NOTE if is_idle else Severity.WARNING,
        )

    def _where_else(self, process: Process, symbol: str) -> str:
        tree = self._context.tree
        loaded = {file.rocm_library: file for file in process.files[1:] if file.rocm_library}
        for other in self._context.loader.rocm_users:
            if other.rocm_library in loaded and other not in process.files and symbol in self._exports(other):
                used = describe(tree, loaded[other.rocm_library])
                return f" It loads {used}, not {describe(tree, other)}, which has {symbol}."
        return f" It loads {some(describe(tree, file) for file in loaded.values())}." if loaded else ""


def _is_sound(file: File | None) -> bool:
    return file is not None and file.linkage is not None and not file.fault


def _satisfies(defined: set[str | None] | None, version: str | None) -> bool:
    return defined is not None and (version is None or version in defined or None in defined)
