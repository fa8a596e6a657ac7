"""Archives and compressed files inside the input. Each is read, or named as not read."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from gfxforge.base.errors import BadInput
from gfxforge.base.words import counted
from gfxforge.binaries.errors import FormatError
from gfxforge.binaries.formats.region import Region
from gfxforge.catalog.issues import Severity
from gfxforge.inspect.findings import Finding, Rule, some
from gfxforge.inspect.inspection import Inspection
from gfxforge.inspect.reading.archives import ARCHIVE_NAME, archive_members, decompressed, other_format
from gfxforge.inspect.reading.file import File
from gfxforge.inspect.reading.limits import MAX_DEPTH, MAX_INNER_ARCHIVES, Budget
from gfxforge.inspect.reading.members import Member
from gfxforge.inspect.reading.scan import Scanner
from gfxforge.inspect.rules.context import RuleContext

_LAYER = re.compile(r"/blobs/sha256/\w+|/\w+/layer\.tar|/[0-9a-f]{64}\.tar")
_PACKAGE = (".whl", ".conda", ".deb", ".rpm")


@dataclass
class Nesting:
    """How far one input's archives have been opened."""

    depth: int = 0
    opened: int = 0


@dataclass
class InnerArchives:
    """Stands before the scanner. Each archive is judged by itself, as it would be if it were given alone."""

    context: RuleContext
    scanner: Scanner
    inspect: Callable[[str, Iterator[Member]], Inspection]
    # None in a whole system, where only what is installed counts.
    nesting: Nesting | None
    inspections: list[Inspection] = field(default_factory=list)
    _unread: list[Finding] = field(default_factory=list)

    def scan(self, path: str, region: Region, budget: Budget) -> File | None:
        if self.nesting is None:
            return self.scanner.scan(path, region, budget)
        name = self.context.tree.show(path)
        try:
            region = decompressed(name, region, budget)
            if members := archive_members(name, region, budget):
                self._open(path, members, self.nesting)
            elif form := other_format(region):
                self._name(path, f"gfxforge does not read {form}.", "Unpack it, and inspect the directory.")
            elif ARCHIVE_NAME.fullmatch(path):
                self._name(path, "It is empty, cut off or no archive at all.", "Download or build it again.")
            else:
                return self.scanner.scan(path, region, budget)
        except FormatError:
            # The outer archive is cut off. The scanner says so for this file.
            return self.scanner.scan(path, region, budget)
        except BadInput as refusal:
            self._name(path, refusal.message, refusal.next_step or "Inspect it by itself.")
        return None

    def findings(self) -> Iterator[Finding]:
        yield from self._unread
        for inspection in self.inspections:
            yield from (each for each in inspection.findings if each.rule is not Rule.NO_DEVICE_CODE)
        if self.nesting is None and (paths := sorted(p for p in self.context.tree.regular if p.endswith(_PACKAGE))):
            shown = some(map(self.context.tree.show, paths))
            message = f"Only what is installed was read, and not {counted(len(paths), 'package file')}: {shown}."
            yield self.context.finding(Rule.ARCHIVE_UNREAD, "/", message, "Inspect each by itself.", Severity.NOTE)

    @property
    def hold_nothing(self) -> bool:
        """Whether they are known to hold no device code."""
        return not self._unread and all(
            any(each.rule is Rule.NO_DEVICE_CODE for each in inspection.findings) for inspection in self.inspections
        )

    def _open(self, path: str, members: Iterator[Member], nesting: Nesting) -> None:
        if _LAYER.fullmatch(path):
            self._name(path, "It is a layer of a saved image.", "`docker load` the image, and inspect it by its name.")
        elif nesting.depth == MAX_DEPTH or nesting.opened == MAX_INNER_ARCHIVES:
            limit = f"Only {MAX_INNER_ARCHIVES:,} archives are opened, to a depth of {MAX_DEPTH}."
            self._name(path, limit, "Inspect it by itself.")
        else:
            nesting.opened += 1
            nesting.depth += 1
            try:
                self.inspections.append(self.inspect(self.context.tree.show(path), members))
            finally:
                nesting.depth -= 1

    def _name(self, path: str, reason: str, cure: str) -> None:
        message = f"It was not read, so the verdict does not cover it. {reason}"
        self._unread.append(self.context.finding(Rule.ARCHIVE_UNREAD, path, message, cure, Severity.WARNING))
