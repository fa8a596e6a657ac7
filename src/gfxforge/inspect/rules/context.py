"""What the rules work on."""

import itertools
import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

from gfxforge.base.words import counted
from gfxforge.binaries.targets import FEATURES, TargetId
from gfxforge.catalog import Catalog
from gfxforge.catalog.chips import override_for
from gfxforge.catalog.issues import Severity, filled
from gfxforge.inspect.findings import Finding, Rule, some
from gfxforge.inspect.reading.tree import FileTree
from gfxforge.inspect.rules.loader import Loader


@dataclass(frozen=True)
class RuleContext:
    tree: FileTree
    catalog: Catalog
    # With none, the input is only checked against itself.
    devices: tuple[TargetId, ...]
    # gfxforge built it, so all its programs are there for the GPU's sake.
    is_cell: bool = False

    @cached_property
    def loader(self) -> Loader:
        return Loader(self.tree)

    @cached_property
    def _descriptors_are_mended(self) -> bool:
        codes = [code for file in self.tree.files.values() for code in file.code.values()]
        return any(code.mended for code in codes) and not any(code.stale_reading for code in codes)

    def finding(self, rule: Rule, path: str, message: str, cure: str, severity: Severity = Severity.ERROR) -> Finding:
        issues = (issue for issue in self.catalog.issues.values() if rule in issue.rules and not issue.targets)
        reports = dict.fromkeys(report for issue in issues for report in issue.reports)
        return Finding(rule, severity, self.tree.show(path), message, cure, tuple(reports))

    def modes(self, device: TargetId) -> list[TargetId]:
        """Every mode that the device may be in."""
        target = self.catalog.targets.get(device.processor)
        settings = (
            (False, True)
            if getattr(device, name) is None and (not target or name in target.features)
            else [getattr(device, name)]
            for name in FEATURES
        )
        return [TargetId(device.processor, *mode) for mode in itertools.product(*settings)]

    def modes_served(self, device: TargetId, held: Collection[TargetId]) -> list[TargetId]:
        return [mode for mode in self.modes(device) if any(target.fits(mode) for target in held)]

    def check_modes(
        self, path: str, device: TargetId, served: list[TargetId], held: Iterable[TargetId]
    ) -> Iterator[Finding]:
        """For code that is for the right processor."""
        modes = self.modes(device)
        if len(served) == len(modes):
            return
        own = sorted({str(target) for target in held if target.serves(device.processor)})
        cure = f"Build it for plain {device.processor}, which fits every mode."
        if (
            len(xnack := {target.xnack for target in held if target.serves(device.processor)}) == 1
            and None not in xnack
        ):
            cure += f" Or run with HSA_XNACK={int(True in xnack)}."
        if not served:
            message = f"Its code is for {some(own, 4)}, and the runtime will not load that on {device}."
            yield self.finding(Rule.TARGET_FEATURES, path, message, cure)
            return
        # xnack is off unless it is asked for.
        usual = all(mode in served for mode in modes if not mode.xnack)
        others = [mode for mode in modes if mode not in served]
        message = f"Its code is for {some(own, 4)}, so it does not load on {some(others, 4)}."
        yield self.finding(Rule.TARGET_FEATURES, path, message, cure, Severity.NOTE if usual else Severity.WARNING)

    def cure_for_missing(self, processor: str, held: Collection[str], library: str | None = None) -> str:
        component = self.catalog.components.get((library or "").lower())
        for limit in component.limits if component else ():
            if (limit.targets or limit.except_targets) and limit.covers(processor):
                return f"{limit.reason}. {limit.instead}".replace("{arch}", processor).strip()
        cure = f"Use a build for {processor}: `gfxforge plan --arch {processor}` shows the way."
        if (other := self.catalog.compatible_target(processor)) and other in held:
            cure += (
                f" Its {other} code also runs there under "
                f"HSA_OVERRIDE_GFX_VERSION={override_for(other)}, which AMD does not support."
            )
        return cure

    def check_kernels(self, path: str, processor: str, kernels: Collection[str]) -> Iterator[Finding]:
        """Against the known issues of the catalog."""
        for issue in self.catalog.issues.values():
            # A mended kernel keeps its name.
            is_mended = Rule.STALE_DESCRIPTOR in issue.rules and self._descriptors_are_mended
            if issue.kernels and issue.covers(processor) and not (issue.found_by_reading or is_mended):
                pattern = re.compile(issue.kernels)
                if bad := sorted(name for name in kernels if pattern.search(name)):
                    title, cure = (filled(text, {"arch": processor}) for text in (issue.title, issue.cure))
                    message = f"{title} ({issue.id}): {counted(len(bad), 'such kernel')} can run on {processor}."
                    shown = self.tree.show(path)
                    yield Finding(Rule.KNOWN_BAD_KERNELS, Severity.WARNING, shown, message, cure, issue.reports)
