"""What there is to say of the cards themselves, and of the driver that has or has not accepted them."""

import re

from gfxforge.catalog.chips import override_for
from gfxforge.catalog.issues import Severity
from gfxforge.catalog.values import in_range, version_of
from gfxforge.host import Gpu, Host
from gfxforge.tools.doctor.findings import HostFindings, by_target, label_of

# Of the system's memory, what an integrated GPU can take without starving the rest.
_APU_SHARE = 0.75


def check_driver(findings: HostFindings, host: Host) -> None:
    # A card that is left out matters less beside one that works.
    severity = Severity.WARNING if any(not gpu.integrated for gpu in host.gpus) else Severity.ERROR
    if host.hidden_nodes:
        findings.add("gpus-hidden", count=str(len(host.hidden_nodes)))
    # Which card belongs to a hidden node cannot be told.
    for card in host.unaccepted if len(host.unaccepted) > len(host.hidden_nodes) else ():
        weight = Severity.WARNING if card.integrated and host.gpus else severity
        if card.driver is None:
            findings.add("driver-not-loaded", weight, for_card=f" for {card.label}")
        elif card.driver != "amdgpu":
            findings.add("other-driver", weight, card=card.label, driver=card.driver)
        elif host.kfd_loaded and card.arch and not card.integrated and version_of(card.arch)[0] in (8, 10, 11):
            findings.add("kfd-needs-atomics", weight, card=card.label)
        else:
            findings.add("kfd-declined", weight, card=card.label)
    if not (host.gpus or host.unaccepted or host.hidden_nodes):
        findings.add("wsl" if host.wsl else "no-gpu")


def check_cards(findings: HostFindings, host: Host, used: list[Gpu]) -> None:
    """`used` are the GPUs that images will be built for."""
    from_rocminfo = host.root is None and not host.wsl
    for gpus in by_target([gpu for gpu in host.gpus if gpu.atomics is False]):
        findings.add("hostcall-needs-atomics", Severity.WARNING, gpu=label_of(gpus))
    for gpus in by_target([gpu for gpu in used if gpu.atomics is None and not gpu.integrated and from_rocminfo]):
        findings.add("atomics-unknown", gpu=label_of(gpus))
    for gpu in host.gpus:
        if gpu not in used and gpu.integrated and used:
            indices = ",".join(str(card.index) for card in used)
            nodes = " ".join(filter(None, (card.render_node for card in used)))
            findings.add("integrated-gpu", gpu=label_of([gpu]), indices=indices, nodes=nodes)
        elif gpu not in used:
            findings.add("no-target", Severity.WARNING if used else Severity.ERROR, gpu=gpu.label, arch=gpu.arch)
    if len(groups := by_target(used)) > 1:
        findings.add("mixed-targets", targets=", ".join(gpus[0].arch for gpus in groups))
    for gpus in groups:
        _tell_of_target(findings, gpus[0], host.kernel)
        if gpus[0].integrated and not host.wsl:
            _tell_of_memory_limit(findings, gpus[0], host.memory_bytes)


def _tell_of_memory_limit(findings: HostFindings, gpu: Gpu, system_bytes: int | None) -> None:
    if gpu.memory_bytes and system_bytes:
        gibibytes = int(system_bytes * _APU_SHARE) >> 30
        if gibibytes << 30 > gpu.memory_bytes * 1.1:
            setting = f"ttm.pages_limit={gibibytes << 18}, for {gibibytes} GiB,"
            findings.add("apu-memory-limit", has=f"{gpu.memory_bytes / 2**30:.1f} GiB", setting=setting)


def _tell_of_target(findings: HostFindings, gpu: Gpu, kernel: str | None) -> None:
    target = findings.catalog.targets[gpu.arch]
    if other := findings.catalog.compatible_target(gpu.arch):
        findings.add("two-routes", arch=gpu.arch, other=other, value=override_for(other))
    if "sramecc" in target.features:
        shown = None if gpu.target.xnack is None else f"is {'on' if gpu.target.xnack else 'off'} here"
        findings.add("xnack-mode", arch=gpu.arch, shown=shown)
    release = re.match(r"\d+\.\d+(\.\d+)?", kernel or "", re.ASCII)
    for issue in findings.catalog.issues.values():
        if issue.tell_owners and issue.covers(gpu.arch):
            affected = release and any(in_range(release[0], each) for each in issue.host_kernels)
            findings.add(issue.id, None if affected or not issue.host_kernels else Severity.NOTE)
