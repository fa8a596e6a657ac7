"""Follows every reference of a Tensile index, forming file names as the library does."""

import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from gfxforge.base.words import counted
from gfxforge.binaries.targets import TargetId, processor_in_name
from gfxforge.catalog.issues import Severity
from gfxforge.inspect.findings import REINSTALL, Finding, Rule, some
from gfxforge.inspect.reading.file import File
from gfxforge.inspect.reading.indexes import IndexContents
from gfxforge.inspect.reading.name_store import names_in
from gfxforge.inspect.reading.tree import InputKind
from gfxforge.inspect.rules import hipblaslt
from gfxforge.inspect.rules.context import RuleContext
from gfxforge.inspect.rules.kernel_directory import (
    INDEX_SUFFIXES,
    KernelDirectory,
    directories_searched,
    is_overridden,
    path_variable,
)
from gfxforge.inspect.rules.targets import in_order

_ABORTS = "it stops at its first call: Cannot read TensileLibrary.dat."
_XNACK_SUFFIXES = ("", "-xnack-", "-xnack+")
_SHARD = re.compile(r".*Type_(4xi8|I8|[A-Z]8?N?)[^_]*_.*?_?A(ilk|lik)(C?)_B(ljk|jlk)(C?)_.*")
_TYPES = {
    "S": "fp32",
    "D": "fp64",
    "H": "fp16",
    "B": "bf16",
    "C": "complex fp32",
    "Z": "complex fp64",
    "I8": "int8",
    "4xi8": "int8",
}


def check(context: RuleContext, directories: list[KernelDirectory]) -> Iterator[Finding]:
    yield from _check_libraries(context, directories)
    for directory in directories:
        if not is_overridden(directory):
            for device in context.devices or map(TargetId, in_order(directory.processors)):
                yield from _check_directory(context, directory, device)
    if context.tree.form is InputKind.FILE:
        for file in context.tree.files.values():
            if file.index:
                yield from _check_lone_index(context, file, file.index)


def _check_libraries(context: RuleContext, directories: list[KernelDirectory]) -> Iterator[Finding]:
    """A rocBLAS that was built without Tensile names no directory, and needs none."""
    tree = context.tree
    places = {place for directory in directories for place in directory.places}
    for file in context.loader.rocm_users if tree.form is not InputKind.FILE else ():
        if file.rocm_library in ("rocblas", "hipblaslt") and file.opens:
            searched = directories_searched(tree, file)
            if not places.intersection(map(tree.resolve, searched)):
                variable = path_variable(file.rocm_library)
                where = (
                    f"{searched[0]}, which {variable} names"
                    if tree.environment.get(variable)
                    else tree.show(searched[0])
                )
                message = f"It looks for its Tensile kernels in {where}, and there are none."
                severity = Severity.ERROR if tree.is_system else Severity.WARNING
                yield context.finding(Rule.INDEX_MISSING, file.path, message, REINSTALL, severity)


def _check_lone_index(context: RuleContext, file: File, index: IndexContents) -> Iterator[Finding]:
    held = index.processors or set(filter(None, [processor_in_name(file.name)]))
    for processor in [device.processor for device in context.devices] or in_order(set(held)):
        rows = index.choices_for(processor)
        if not rows or processor_in_name(file.name) not in (None, processor):
            message = f"It is an index for {some(in_order(set(held)), 24)}, not for {processor}."
            yield context.finding(Rule.TARGET_MISSING, file.path, message, context.cure_for_missing(processor, held))
        else:
            yield from context.check_kernels(
                file.path, processor, {name for row in rows for name in names_in(row.assembly) + names_in(row.source)}
            )


def _check_directory(context: RuleContext, directory: KernelDirectory, device: TargetId) -> Iterator[Finding]:
    processor, held = device.processor, in_order(directory.processors)
    if not any(TargetId(each).serves(processor) for each in held):
        if not held and any(file.fault for file in directory.files):
            return
        message = f"{directory.title} has no Tensile kernels for {processor}" + (
            f", only for {some(held, 24)}." if held else "."
        )
        if not directory.master_in(directory.path, processor):
            message += f" With no TensileLibrary_lazy_{processor}.dat, {_ABORTS}"
        yield context.finding(
            Rule.TARGET_MISSING, directory.path, message, context.cure_for_missing(processor, held, directory.library)
        )
        return
    for place in directory.places_for(processor):
        mode = device
        if place.endswith(_XNACK_SUFFIXES[1:]):
            mode = TargetId(processor, device.sramecc, place.endswith("+"))
        if not mode.fits(device):
            continue
        if master := directory.master_in(place, processor):
            walk = _Walk(context, directory, place, mode, master)
            yield from walk.check()
            if directory.title == "hipBLASLt":
                yield from hipblaslt.check(context, directory, place, mode, walk.shards)
        elif "generic" not in processor:
            message = (
                f"{directory.title} has code for {processor} but no index, TensileLibrary_lazy_{processor}.dat, "
                f"so {_ABORTS}"
            )
            cure = (
                f"{REINSTALL} Before ROCm 6.2, a target with no tuned kernels gets an index only with lazy loading off."
            )
            yield context.finding(Rule.INDEX_MISSING, place, message, cure)


def _operation(shard: str) -> str:
    """What a shard serves, as in "bf16 GEMM (TN)"."""
    match = _SHARD.fullmatch(shard[:400])
    if not match:
        return "some GEMMs"
    kind, a, a_conjugate, b, b_conjugate = match.groups()
    transposes = (a_conjugate or ("N" if a == "ilk" else "T")) + (b_conjugate or ("N" if b == "ljk" else "T"))
    return f"{_TYPES.get(kind, 'fp8')} GEMM ({transposes})"


@dataclass
class _Walk:
    """One master index, for one device."""

    context: RuleContext
    directory: KernelDirectory
    place: str
    device: TargetId
    master: str
    shards: dict[str, File | None] = field(default_factory=dict)
    _selectable: set[str] = field(default_factory=set)
    _modes: list[TargetId] = field(default_factory=list)

    def check(self) -> Iterator[Finding]:
        context, processor = self.context, self.device.processor
        master = context.tree.file(self.master)
        if master is None or master.index is None:
            return
        if not master.index.choices_for(processor):
            held = in_order(set(master.index.processors))
            message = f"It is an index for {some(held)}, and chooses nothing on {processor}."
            yield context.finding(Rule.TARGET_MISSING, self.master, message, context.cure_for_missing(processor, held))
            return
        names = [name for name in context.tree.names_in(self.place) if processor_in_name(name) == processor]
        modules = [name for name in names if name.endswith((".co", ".hsaco"))]
        # The modes that the build was made for. Source kernels have a file for each; assembly has one for all.
        held_code = {
            target
            for file in self._files([name for name in modules if name.endswith(".hsaco")] or modules)
            for target in file.code
            if target.serves(processor)
        }
        self._modes = context.modes_served(self.device, held_code) if held_code else context.modes(self.device)
        if held_code:
            yield from context.check_modes(self.place, self.device, self._modes, held_code)
        helpers = [name for name in modules if name.startswith("Kernels.so-")]
        yield from self._check_code(self.master, helpers, f"Kernels.so-000-{processor}.hsaco", set(), "most GEMMs")

        pending = [(self.master, master.index, "")]
        while pending:
            path, index, shard = pending.pop()
            yield from self._check_index(path, index, shard, modules)
            for row in index.choices_for(processor):
                for named in (each for each in names_in(row.shards) if each not in self.shards):
                    found = next(filter(context.tree.exists, (self._at(named + each) for each in INDEX_SUFFIXES)), None)
                    file = self.shards[named] = context.tree.file(found) if found else None
                    if found is None:
                        suffix = self.master[self.master.index(".", self.master.rindex("/")) :]
                        yield self._missing(path, named + suffix, _operation(named))
                    elif file and file.index:
                        pending.append((found, file.index, named))
        yield from context.check_kernels(self.master, processor, self._selectable)

    def _check_index(self, path: str, index: IndexContents, shard: str, modules: list[str]) -> Iterator[Finding]:
        processor = self.device.processor
        rows = index.choices_for(processor)
        assembly = {name for row in rows for name in names_in(row.assembly)}
        source = {name for row in rows for name in names_in(row.source)}
        self._selectable |= assembly | source
        if undefined := sum(row.undefined for row in rows):
            message = f"It can choose {counted(undefined, 'solution')} that it does not define."
            yield self.context.finding(Rule.INDEX_KERNEL_MISSING, path, message, REINSTALL)
        if not shard:
            # Without lazy loading, the library opens every code object that is named for the processor.
            if assembly and not any(name.endswith(".co") for name in modules):
                yield self._missing(path, f"TensileLibrary_{processor}.co", "its assembly kernels")
                assembly = set()
            if not any(name.startswith("Kernels.so-") for name in modules):
                source = set()  # reported already
            if assembly or source:
                yield from self._check_code(path, modules, "", assembly | source, "some GEMMs")
            return
        if assembly:
            yield from self._check_code(path, [f"{shard}.co"], f"{shard}.co", assembly, _operation(shard))
        if source:
            stem = f"{shard}_{processor}" if "fallback" in shard and not processor_in_name(shard) else shard
            names = [f"{stem}{suffix}.hsaco" for suffix in _XNACK_SUFFIXES]
            yield from self._check_code(path, names, names[0], source, _operation(shard))

    def _check_code(
        self, index: str, names: list[str], usual: str, kernels: set[str], operation: str
    ) -> Iterator[Finding]:
        files = self._files(names)
        if any(file.fault or not file.serves(self.device.processor) for file in files):
            return  # the rules for damage and for labels say what is wrong with it
        lacking: set[str] = set()
        unserved = []
        for mode in self._modes:
            if fitting := [file for file in files if any(target.fits(mode) for target in file.code)]:
                lacking |= kernels.difference(*(file.kernels_for(mode) for file in fitting)) if kernels else set()
            else:
                unserved.append(mode)
        if unserved and usual:
            if files and usual.endswith(".co"):
                served = [mode for mode in self.context.modes(self.device) if mode not in unserved]
                yield from self.context.check_modes(files[0].path, self.device, served, files[0].code)
            else:
                variant = f"-xnack{'+' if unserved[0].xnack else '-'}.hsaco" if files else ".hsaco"
                yield self._missing(index, usual.replace(".hsaco", variant), operation)
        if lacking:
            message = (
                f"For {operation} it can choose {counted(len(lacking), 'kernel')} missing from "
                f"{some(file.name for file in files)}: {some(sorted(lacking), 1)}."
            )
            cure = f"The index and the code are from different builds. {REINSTALL}"
            yield self.context.finding(Rule.INDEX_KERNEL_MISSING, index, message, cure)

    def _at(self, name: str) -> str:
        return f"{self.place.rstrip('/')}/{name}"

    def _files(self, names: list[str]) -> list[File]:
        return [file for name in names if (file := self.context.tree.file(self._at(name)))]

    def _missing(self, index: str, name: str, operation: str) -> Finding:
        user, processor = posixpath.basename(index), self.device.processor
        message = f"{some([name])} is missing. {user} needs it for {operation} on {processor}."
        cure = REINSTALL + (" Files named fallback serve every target." if "fallback" in name else "")
        return self.context.finding(Rule.INDEX_FILE_MISSING, self._at(name), message, cure)
