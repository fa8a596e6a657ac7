"""Which programs a target has, and how far each one's own checks have come."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

from gfxforge.base.ladder import Status, height
from gfxforge.catalog import Catalog
from gfxforge.plan import Unsupported
from gfxforge.plan.request import ComponentChoice
from gfxforge.plan.selectors import DEFAULT, cells_for
from gfxforge.publish.matrix.model import Entry, TargetRow
from gfxforge.suite.checks import Check, all_checks

# The components that owners come for. The rest are listed only where an image has them.
APPLICATIONS = {
    "llama-cpp": "chat and an OpenAI-style API",
    "whisper-cpp": "speech to text",
    "pytorch": "Python models",
}


@dataclass(frozen=True)
class Proof:
    status: Status
    label: str
    note: str


@dataclass(frozen=True)
class Program:
    title: str
    use: str
    proof: Proof
    # Where the best image lacks it: the cell that has it, or else the selectors that would make one.
    other: Entry | None = None
    selectors: str = ""


class Programs:
    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        self._checks: Mapping[str, Check] = {check.name: check for check in all_checks(catalog)}

    def applications(self, row: TargetRow, best: Entry) -> Iterator[Program]:
        for name, use in APPLICATIONS.items():
            title = self._catalog.components[name].title
            # A cell that has failed is named only if no other has the program.
            others = [entry for entry in row.listed if entry.has(name) and entry.history.records]
            if best.has(name):
                yield Program(title, use, self.proof(best, name))
            elif others:
                other = max(others, key=lambda entry: (height(self.proof(entry, name).status), row.merit(entry)))
                yield Program(title, use, self.proof(other, name), other)
            else:
                yield self._unbuilt(row, name)

    def libraries(self, entry: Entry) -> dict[Proof, list[str]]:
        """The image's other components, best proved first, but for tools that compute nothing, such as rocminfo."""
        groups = defaultdict(list)
        for part in entry.components:
            own = [check for check in self._checks.values() if _is_about(check, part.name)]
            if entry.has(part.name) and part.name not in APPLICATIONS and (not own or any(map(_computes, own))):
                known = self._catalog.components.get(part.name)
                groups[replace(self.proof(entry, part.name), note="")].append(known.title if known else part.name)
        return dict(sorted(groups.items(), key=lambda group: -height(group[0].status)))

    def proof(self, entry: Entry, component: str) -> Proof:
        """An image's status says nothing of a component whose checks were skipped."""
        if entry.evidence.failures:
            return Proof(Status.FAILED, entry.label, "Its image has failed a check.")
        if entry.status is Status.UNTESTED:
            return Proof(Status.UNTESTED, Status.UNTESTED, "Planned for this image, which has no record.")
        good = [
            (record.rung.status, check)
            for record in entry.evidence.verdicts
            for ran in record.checks
            if ran.status.is_good and (check := self._checks.get(ran.name.partition(" [GPU")[0]))
            if _is_about(check, component)
        ]
        if not good:
            return Proof(Status.BUILT, "not checked", "It is in the image, and no check of it is on record.")
        status, check = max(good, key=lambda pair: (_computes(pair[1]), height(pair[0])))
        if not _computes(check):
            return Proof(Status.BUILT, "only started", f"Checked only this: {check.summary}")
        # A check's summary tells of right numbers, which a rehearsal does not compute.
        if status is Status.REHEARSED:
            return Proof(status, status, "The kernels that its check chose exist. No numbers were computed.")
        return Proof(status, status, f"Checked: {check.summary}")

    def _unbuilt(self, row: TargetRow, name: str) -> Program:
        assert row.target
        catalog, choice = self._catalog, ComponentChoice(with_=frozenset({name}))
        cell = next(cells_for(row.target, list(catalog.stacks.values()), DEFAULT, choice, catalog))
        title, use = catalog.components[name].title, APPLICATIONS[name]
        if isinstance(cell, Unsupported):
            return Program(title, use, Proof(Status.UNSUPPORTED, Status.UNSUPPORTED, cell.error.message))
        proof = Proof(Status.UNTESTED, Status.UNTESTED, "No listed image with it is on record.")
        return Program(title, use, proof, selectors=f"--with {name}")


def _is_about(check: Check, component: str) -> bool:
    """A check that links no library is named for its Python package, or else is one of the runtime."""
    if check.needs:
        return component in (check.needs[:1] if check.program else check.needs)
    return component in ("hip", check.name.partition("-")[0])


def _computes(check: Check) -> bool:
    return not check.program or check.program.launches_kernels
