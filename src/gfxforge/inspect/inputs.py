"""Inspects an image, a directory, an archive or a single file."""

import os
import stat
from collections.abc import Iterable, Iterator
from contextlib import closing, nullcontext
from dataclasses import replace
from pathlib import Path

from gfxforge.base import labels
from gfxforge.base.errors import BadInput
from gfxforge.binaries.formats.region import open_region
from gfxforge.binaries.targets import TargetId, processor_in_name
from gfxforge.catalog import Catalog
from gfxforge.catalog.chips import processor_of_override
from gfxforge.catalog.issues import Severity
from gfxforge.catalog.spelling import read_targets
from gfxforge.engine import Engine, Image
from gfxforge.image.origin import origin_of
from gfxforge.inspect.findings import Finding, Rule
from gfxforge.inspect.inner import InnerArchives, Nesting
from gfxforge.inspect.inspection import InspectedFile, Inspection, TargetCode
from gfxforge.inspect.libraries import kernels_in, remember
from gfxforge.inspect.reading.archives import (
    ARCHIVE_NAME,
    COMPRESSED_NAME,
    archive_members,
    decompressed,
    other_format,
    tar_members,
)
from gfxforge.inspect.reading.file import File, FileKind
from gfxforge.inspect.reading.limits import Budget
from gfxforge.inspect.reading.members import Member, RegularFile, directory_members
from gfxforge.inspect.reading.name_store import NameStore
from gfxforge.inspect.reading.scan import Scanner
from gfxforge.inspect.reading.tree import LOADERS, FileTree, InputKind
from gfxforge.inspect.rules.all_rules import run_rules
from gfxforge.inspect.rules.context import RuleContext
from gfxforge.inspect.rules.targets import in_order

_OVERRIDE = "HSA_OVERRIDE_GFX_VERSION"


def inspect_image(
    engine: Engine, catalog: Catalog, name: str, arch: str | None = None, image: Image | None = None
) -> Inspection:
    """With no target, an image of ours is judged as the one that it was built for. `image` may not have `name` yet."""
    image = image or engine.require_image(name)
    origin = origin_of(engine, image)
    if arch is None and origin and origin.arch in catalog.targets:
        arch = origin.arch
    asked = _devices(arch, catalog)
    posed = processor_of_override(image.environment.get(_OVERRIDE, ""))
    devices, overridden = asked, []
    if posed and (others := [device.processor for device in asked if device.processor != posed]):
        devices = (TargetId(posed),)
        fits = all(catalog.compatible_target(other) == posed for other in others)
        message = f"The image sets {_OVERRIDE}, so {', '.join(others)} poses as {posed}, and was judged as that. " + (
            "AMD does not support this." if fits else f"The code of {posed} is not known to run there."
        )
        cure = f"Use a build for {others[0]}, and unset the variable."
        overridden = [Finding(Rule.TARGET_OVERRIDDEN, Severity.WARNING if fits else Severity.ERROR, "/", message, cure)]
    tree = FileTree(name, InputKind.IMAGE, image.environment)
    with engine.export(image.id) as chunks:
        found = inspect_members(RuleContext(tree, catalog, devices, origin is not None), tar_members(name, chunks))
    if len(asked) == 1:
        remember(image.content_id, str(asked[0]), found.kernels)
    judged = (_excused(finding, image, catalog) for finding in found.findings)
    findings = sorted([*overridden, *judged], key=lambda finding: finding.severity.rank)
    return replace(found, arch=_spelt(asked), findings=tuple(findings), content_id=image.content_id)


def _excused(finding: Finding, image: Image, catalog: Catalog) -> Finding:
    """A cell may hold a library that has nothing for its target, because another links it. AMD's rocBLAS does so."""
    if labels.CELL not in image.labels or finding.rule not in (Rule.TARGET_MISSING, Rule.INDEX_MISSING):
        return finding
    for name, component in catalog.components.items():
        only_linked = f"/lib{name}.so" in finding.path and f"{labels.COMPONENT}.{name}.origin" not in image.labels
        limits = (limit for limit in component.limits if limit.targets or limit.except_targets)
        if only_linked and any(limit.covers(image.labels.get(labels.ARCH, "")) for limit in limits):
            return replace(finding, severity=Severity.NOTE)
    return finding


def inspect_path(catalog: Catalog, path: Path, arch: str | None = None) -> Inspection:
    name, devices = str(path), _devices(arch, catalog)
    mode = path.stat().st_mode
    if stat.S_ISDIR(mode):
        context = RuleContext(FileTree(name, InputKind.DIRECTORY), catalog, devices)
        is_system = any(os.path.lexists(path / loader[1:]) for loader in LOADERS)
        return inspect_members(context, directory_members(path), None if is_system else Nesting())
    if not stat.S_ISREG(mode):
        raise BadInput(f"{name} is neither a file nor a directory.", next_step="Save it to a file, and inspect that.")
    with open_region(path) as stored:
        budget = Budget(stored.size)
        region = decompressed(name, stored, budget)
        if members := archive_members(name, region, budget):
            tree = FileTree(name, InputKind.ARCHIVE)
            found = inspect_members(RuleContext(tree, catalog, devices), members, Nesting())
            if "/manifest.json" in tree.regular and not found.files:
                raise BadInput(f"{name} is a saved image.", next_step="`docker load` it, and inspect it by its name.")
            return found
        if form := other_format(region):
            raise BadInput(f"gfxforge does not read {form}, such as {name}.", next_step="Unpack it, and inspect that.")
        if ARCHIVE_NAME.fullmatch(name):
            raise BadInput(f"{name} is empty, cut off or no archive at all.", next_step="Download or build it again.")
        # The real name may give the release, as in libamdhip64.so.6.4.43484.
        plain_name = COMPRESSED_NAME.sub("", path.resolve().name if ".so" in path.name else path.name)
        member = RegularFile(f"/{plain_name}", lambda: nullcontext(region), budget)
        found = inspect_members(RuleContext(FileTree(name, InputKind.FILE), catalog, devices), [member])
    if not found.files:
        raise BadInput(
            f"{name} is " + ("in no format that can hold AMD device code." if region.size else "empty."),
            next_step="Name a 64-bit Linux library or program, a code object, a Tensile index or a package.",
        )
    return found


def _devices(arch: str | None, catalog: Catalog) -> tuple[TargetId, ...]:
    return () if arch is None else tuple(read_targets(arch, catalog))


def _spelt(devices: tuple[TargetId, ...]) -> str | None:
    return ",".join(map(str, devices)) or None


def inspect_members(context: RuleContext, members: Iterable[Member], nesting: Nesting | None = None) -> Inspection:
    """With no `nesting`, archives among the members are not opened."""
    tree = context.tree

    def inspect_inner(name: str, inner_members: Iterator[Member]) -> Inspection:
        return inspect_members(replace(context, tree=FileTree(name, InputKind.INNER_ARCHIVE)), inner_members, nesting)

    def hashed(file: File) -> bool:
        return tree.form is InputKind.IMAGE and (file.is_rocm or (context.is_cell and file.linkage is not None))

    with closing(NameStore()) as name_store:
        processors = {device.processor for device in context.devices}
        scanner = Scanner(name_store, processors, alone=tree.form is InputKind.FILE, hashed=hashed)
        inner = InnerArchives(context, scanner, inspect_inner, nesting)
        tree.read(members, inner.scan)
        findings = [each for each in run_rules(context) if each.rule is not Rule.NO_DEVICE_CODE or inner.hold_nothing]
        is_counted = tree.form is InputKind.IMAGE and len(context.devices) == 1
        kernels = kernels_in(tree.files.values(), context.devices[0]) if is_counted else {}
    findings = sorted([*findings, *inner.findings()], key=lambda finding: finding.severity.rank)
    files = [_describe(tree, file) for _, file in sorted(tree.files.items()) if _is_listed(tree, file)]
    files += (file for inspection in inner.inspections for file in inspection.files)
    return Inspection(tree.name, _spelt(context.devices), tuple(files), tuple(findings), kernels=kernels)


def _is_listed(tree: FileTree, file: File) -> bool:
    of_interest = file.code or file.fault or file.rocm_library or file.kpack_reference
    return bool(of_interest) or file.kind is FileKind.INDEX or tree.form is InputKind.FILE


def _describe(tree: FileTree, file: File) -> InspectedFile:
    by_name = {} if file.fault else {str(target): code for target, code in file.code.items()}
    code = tuple(
        TargetCode(name, by_name[name].size, by_name[name].objects, tuple(sorted(by_name[name].versions)))
        for name in in_order(set(by_name))
    )
    targets = set(by_name) | set(file.extops or ())
    if file.index:
        targets = set(file.index.processors or filter(None, [processor_in_name(file.name)]))
    return InspectedFile(
        tree.show(file.path),
        file.kind.value,
        file.size,
        tuple(in_order(targets)),
        code,
        bool(file.compression_versions),
    )
