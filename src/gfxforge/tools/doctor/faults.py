"""What is wrong with a kind of card, weighed by what the image that `build` makes for it leaves of that."""

import re
from collections.abc import Mapping

from gfxforge.catalog.issues import Severity
from gfxforge.catalog.values import version_of
from gfxforge.host import Gpu, Host
from gfxforge.plan import Cell
from gfxforge.plan.faults import meaning_for_owners
from gfxforge.tools.doctor.findings import HostFindings, by_target, label_of

_FIRST_VEGA_GENERATION = 9
_VEGA_DOORBELL = 2
_FIRST_ROCM_WITHOUT_OLD_DOORBELLS = (7,)


def tell_of_faults(findings: HostFindings, arch: str, cell: Cell | None) -> None:
    catalog = findings.catalog
    support = catalog.targets[arch].amd_support
    if not catalog.compatible_target(arch) and re.search(r"delisted|last in|deprecated|never", support):
        (findings.add_handled if cell else findings.add)("unsupported-by-amd", arch=arch, support=support)
    of_card = " ".join(f"{fault.title}." for fault in catalog.card_faults(arch))
    if cell and (left := cell.known_faults(catalog)):
        titles = " ".join(f"{fault.title}. {meaning_for_owners(fault, cell)}".rstrip() for fault in left)
        findings.add("known-faults", arch=arch, titles=f"The image that `build` makes does not cure this: {titles}")
    elif of_card:
        (findings.add_handled if cell else findings.add)("known-faults", arch=arch, titles=of_card)


def check_doorbells(
    findings: HostFindings, host: Host, rocm: tuple[int, ...] | None, cells: Mapping[str, Cell]
) -> None:
    """`cells` are by the target of their cards."""
    for gpus in by_target([gpu for gpu in host.gpus if _has_old_doorbell(gpu)]):
        cell = cells.get(gpus[0].arch)
        if rocm is not None and rocm >= _FIRST_ROCM_WITHOUT_OLD_DOORBELLS:
            findings.add("old-doorbell", Severity.ERROR, gpu=label_of(gpus))
        elif cell and cell.stack.version_key < _FIRST_ROCM_WITHOUT_OLD_DOORBELLS:
            findings.add_handled("old-doorbell", gpu=label_of(gpus))
        else:
            findings.add("old-doorbell", Severity.WARNING, gpu=label_of(gpus))


def _has_old_doorbell(gpu: Gpu) -> bool:
    if gpu.doorbell_type is None:
        return gpu.arch.startswith("gfx") and version_of(gpu.arch)[0] < _FIRST_VEGA_GENERATION
    return gpu.doorbell_type < _VEGA_DOORBELL
