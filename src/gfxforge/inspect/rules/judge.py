"""Runs every rule."""

from collections.abc import Iterator

from gfxforge.catalog.issues import Severity
from gfxforge.inspect.findings import Finding, Rule
from gfxforge.inspect.reading.file import Kind
from gfxforge.inspect.reading.tree import Form
from gfxforge.inspect.rules import bitsandbytes, copies, damage, kpacks, links, miopen, runtime, targets, tensile
from gfxforge.inspect.rules.case import Case
from gfxforge.inspect.rules.kernel_directory import kernel_directories


def judge(case: Case) -> list[Finding]:
    """Errors first."""
    return sorted(dict.fromkeys(_findings(case)), key=lambda finding: finding.severity.rank)


def _findings(case: Case) -> Iterator[Finding]:
    tree = case.tree
    archives = kpacks.attach(tree)
    directories = list(kernel_directories(tree))
    spare = bitsandbytes.spare_builds(case)
    yield from damage.check(case)
    yield from tensile.check(case, directories)
    yield from targets.check(case, {*archives, *spare, *(file for each in directories for file in each.files)})
    yield from kpacks.check(case)
    yield from runtime.check(case, spare)
    yield from links.check(case, spare)
    yield from copies.check(case, spare)
    yield from bitsandbytes.check(case)
    yield from miopen.check(case)
    if not any(
        file.code or file.fault or file.kpack_reference or file.kind is Kind.INDEX for file in tree.files.values()
    ):
        cure = "That is no fault in a library that runs on the host, or that compiles its kernels when it runs."
        if tree.form is Form.DIRECTORY and any(path.endswith((".whl", ".deb")) for path in tree.regular):
            cure = "The packages in it were not opened. Inspect each by its own path."
        yield case.finding(Rule.NO_DEVICE_CODE, "/", "It holds no AMD device code.", cure, Severity.NOTE)
