"""hipBLASLt's three files that are not named for a target, and so are overwritten when two builds are overlaid."""

import posixpath
import re
from collections.abc import Iterator

from gfxforge.base.words import counted
from gfxforge.binaries.formats import tensile
from gfxforge.binaries.targets import TargetId, is_named_for_another
from gfxforge.catalog.issues import Severity
from gfxforge.inspect.findings import REINSTALL, Finding, Rule, some
from gfxforge.inspect.reading.file import File
from gfxforge.inspect.rules.context import RuleContext
from gfxforge.inspect.rules.kernel_directory import KernelDirectory
from gfxforge.inspect.rules.targets import in_order, processors_of

_TRANSFORM_NAME = re.compile(r"hipblasltTransform.*\.hsaco")
_ONE_BUILD = "Take all of hipBLASLt's files from one build that covers every target you need; do not overlay builds."


def check(
    context: RuleContext, directory: KernelDirectory, place: str, device: TargetId, shards: dict[str, File | None]
) -> Iterator[Finding]:
    def named(pattern: re.Pattern[str]) -> File | None:
        for each in (place, directory.path):
            for name in filter(pattern.fullmatch, context.tree.names_in(each)):
                if not is_named_for_another(name, device.processor) and (file := context.tree.file(f"{each}/{name}")):
                    return file
        return None

    chosen = context.tree.environment.get("HIPBLASLT_EXT_OP_LIBRARY_PATH")
    yield from _check_extops(context, place, device, context.tree.file(chosen) if chosen else named(tensile.EXTOP_NAME))
    yield from _check_transform(context, place, device.processor, named(_TRANSFORM_NAME))
    if (mapping := named(tensile.MAPPING_NAME)) and mapping.mapping is not None:
        wrong = sorted(
            name
            for name, file in shards.items()
            if file and file.index and file.index.first_solution not in (None, mapping.mapping.get(name))
        )
        if wrong:
            files = f"{counted(len(wrong), 'file')} of {device.processor}"
            message = f"It is from another build: it misplaces {files}, such as {some(wrong[:1])}."
            yield context.finding(Rule.EXTOP_MISMATCH, mapping.path, message, _ONE_BUILD)


def _check_extops(context: RuleContext, place: str, device: TargetId, index: File | None) -> Iterator[Finding]:
    processor, uses = device.processor, "so hipblasltExtAMax, Softmax and LayerNorm fail"
    if index is None:
        path = posixpath.join(place, "hipblasltExtOpLibrary.dat")
        yield context.finding(Rule.EXTOP_MISSING, path, f"hipblasltExtOpLibrary.dat is missing, {uses}.", REINSTALL)
    elif index.extops is not None and processor not in index.extops:
        held = some(in_order(set(index.extops)), 24) or "no target"
        message = f"It is from another build: it lists {held} and not {processor}, {uses}."
        yield context.finding(Rule.EXTOP_MISMATCH, index.path, message, _ONE_BUILD)
    elif index.extops is not None:
        for name, kernels in index.extops[processor].items():
            path = posixpath.join(index.directory, name)
            file = context.tree.file(path) or context.tree.file(posixpath.join(place, name))
            if file is None:
                yield context.finding(Rule.EXTOP_MISSING, path, f"{some([name])} is missing, {uses}.", REINSTALL)
            elif not file.fault and (lacking := sorted(kernels - file.kernels_for(device))):
                message = f"It is from another build than {index.name}, which names {some(lacking)} in it."
                yield context.finding(Rule.EXTOP_MISMATCH, file.path, message, _ONE_BUILD)


def _check_transform(context: RuleContext, place: str, processor: str, file: File | None) -> Iterator[Finding]:
    """Warnings: Debian's own hipBLASLt 7.1 has this file for one target only, and its GEMMs work."""
    if file is None:
        path = posixpath.join(place, "hipblasltTransform.hsaco")
        message = "hipblasltTransform.hsaco is missing, so hipblasLtMatrixTransform fails."
        yield context.finding(Rule.EXTOP_MISSING, path, message, _ONE_BUILD, Severity.WARNING)
    elif not file.fault and not file.serves(processor):
        message = f"It has code only for {some(processors_of(file))}, so hipblasLtMatrixTransform fails on {processor}."
        yield context.finding(Rule.EXTOP_MISMATCH, file.path, message, _ONE_BUILD, Severity.WARNING)
