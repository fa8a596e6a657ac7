"""Runs every rule."""

from collections.abc import Iterator

from gfxforge.catalog.issues import Severity
from gfxforge.inspect.findings import Finding, Rule
from gfxforge.inspect.reading.file import FileKind
from gfxforge.inspect.rules import (
    bitsandbytes,
    copies,
    damage,
    kpacks,
    links,
    miopen,
    packages,
    runtime,
    targets,
    tensile,
    wrong_kernels,
)
from gfxforge.inspect.rules.context import RuleContext
from gfxforge.inspect.rules.kernel_directory import kernel_directories


def run_rules(context: RuleContext) -> list[Finding]:
    """Errors first."""
    return sorted(dict.fromkeys(_findings(context)), key=lambda finding: finding.severity.rank)


def _findings(context: RuleContext) -> Iterator[Finding]:
    tree = context.tree
    archives = kpacks.attach(tree)
    directories = list(kernel_directories(tree))
    spare = bitsandbytes.spare_builds(context)
    yield from damage.check(context)
    yield from packages.check(context)
    yield from wrong_kernels.check(context)
    yield from tensile.check(context, directories)
    yield from targets.check(context, {*archives, *spare, *(file for each in directories for file in each.files)})
    yield from kpacks.check(context)
    yield from runtime.check(context, spare)
    yield from links.check(context, spare)
    yield from copies.check(context, spare)
    yield from bitsandbytes.check(context)
    yield from miopen.check(context)
    if not any(
        file.code or file.fault or file.kpack_reference or file.kind is FileKind.INDEX for file in tree.files.values()
    ):
        cure = "That is no fault in a library that runs on the host, or that compiles its kernels when it runs."
        yield context.finding(Rule.NO_DEVICE_CODE, "/", "It holds no AMD device code.", cure, Severity.NOTE)
