"""gfx803's kernels that are wrong by their own code.

These are warnings, though the faults are certain: an error would untag an image that is built to be compared.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator

from gfxforge.base.words import counted
from gfxforge.binaries.patches.workgroup_mapping import PROCESSOR
from gfxforge.catalog.issues import Severity
from gfxforge.inspect.findings import Finding, Rule
from gfxforge.inspect.reading.file import DeviceCode
from gfxforge.inspect.rules.context import RuleContext

_OVERWRITES = "the workgroup mapping overwrites v0 and v1, which the next instruction still needs"
_LACKS_BIT = "a buffer descriptor lacks bit 27, so later loads may get what was at an address before"


def check(context: RuleContext) -> Iterator[Finding]:
    for path, count, where in _by_directory(context, lambda code: code.overwriting):
        message = f"It has {counted(count, 'Tensile kernel')}{where} whose results are wrong"
        yield _finding(context, Rule.REGISTER_OVERWRITTEN, "rocblas", path, message, _OVERWRITES)
    for path, count, where in _by_directory(context, lambda code: code.stale_reading):
        message = f"It has {counted(count, 'kernel')}{where} that can leave stale cache lines"
        yield _finding(context, Rule.STALE_DESCRIPTOR, "rocblas", path, message, _LACKS_BIT)
    for file in context.tree.files.values():
        if count := file.stale_words_in_source:
            message = f"In {counted(count, 'place')}, the sources of MIOpen's kernels can leave stale cache lines"
            yield _finding(context, Rule.STALE_DESCRIPTOR, "miopen", file.path, message, _LACKS_BIT)


def _by_directory(context: RuleContext, wrong: Callable[[DeviceCode], int]) -> Iterator[tuple[str, int, str]]:
    """A directory or its one such file, the number of wrong kernels, and words for how many files hold them."""
    counts: dict[str, dict[str, int]] = defaultdict(dict)
    for file in context.tree.files.values():
        if not file.fault and (count := sum(map(wrong, file.code.values()))):
            counts[file.directory][file.path] = count
    for directory, files in counts.items():
        if len(files) == 1:
            yield *files.popitem(), ""
        else:
            yield directory, sum(files.values()), f" in {len(files):,} files"


def _finding(context: RuleContext, rule: Rule, component: str, path: str, what: str, why: str) -> Finding:
    issues = [each for each in context.catalog.issues.values() if rule in each.rules]
    issue = next((each for each in issues if each.component == component), None)
    if issue is None:  # a user's recipes have replaced it
        return context.finding(rule, path, f"{what} on {PROCESSOR}: {why}.", "Use a mended build.", Severity.WARNING)
    message = f"{what} on {PROCESSOR} ({issue.id}): {why}."
    return Finding(rule, Severity.WARNING, context.tree.show(path), message, issue.cure, issue.reports)
