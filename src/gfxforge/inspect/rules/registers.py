"""Kernels that destroy registers which they still need."""

from collections import defaultdict
from collections.abc import Iterator

from gfxforge.binaries.patches.workgroup_mapping import PROCESSOR
from gfxforge.catalog.issues import Severity
from gfxforge.inspect.findings import Finding, Rule, counted
from gfxforge.inspect.reading.file import File
from gfxforge.inspect.rules.context import RuleContext


def check(context: RuleContext) -> Iterator[Finding]:
    """A warning, though the fault is certain: an error would cost the image its tag, and it is built to be compared."""
    by_directory: dict[str, list[File]] = defaultdict(list)
    for file in context.tree.files.values():
        if not file.fault and any(code.overwriting for code in file.code.values()):
            by_directory[file.directory].append(file)
    issue = next(each for each in context.catalog.issues.values() if Rule.REGISTER_OVERWRITTEN in each.rules)
    for directory, files in by_directory.items():
        count = sum(code.overwriting for file in files for code in file.code.values())
        where = f" in {len(files):,} files" if files[1:] else ""
        message = (
            f"It has {counted(count, 'Tensile kernel')}{where} whose results are wrong on {PROCESSOR} ({issue.id}): "
            "the workgroup mapping overwrites v0 and v1, which the next instruction still needs."
        )
        path = context.tree.show(directory if files[1:] else files[0].path)
        yield Finding(Rule.REGISTER_OVERWRITTEN, Severity.WARNING, path, message, issue.cure, issue.reports)
