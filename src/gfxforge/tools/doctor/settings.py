"""Settings of the driver and the firmware under which cards are known to go wrong."""

from collections.abc import Sequence

from gfxforge.catalog.issues import Severity
from gfxforge.host import Gpu, Host
from gfxforge.tools.doctor.findings import HostFindings, by_target, label_of


def check_settings(findings: HostFindings, host: Host, used: Sequence[Gpu]) -> None:
    def subject_to(rule: str) -> list[Gpu]:
        return [gpu for gpu in used if findings.catalog.issues[rule].covers(gpu.arch)]

    for gpus in by_target(subject_to("cwsr-off") if host.cwsr is False else []):
        findings.add("cwsr-off", gpu=label_of(gpus))
    for gpus in by_target([gpu for gpu in subject_to("aspm-on") if gpu.aspm]):
        findings.add("aspm-on", gpu=label_of(gpus))
    for gpu in subject_to("memory-overclocked"):
        _check_memory_clock(findings, gpu)
    # With CWSR off, nothing is saved.
    for gpu in subject_to("gfx1151-host-kernel") if host.cwsr is not False and not host.wsl else ():
        if gpu.reports_cwsr_size is None:
            findings.add("gfx1151-host-kernel", Severity.NOTE)
        elif not gpu.reports_cwsr_size:
            findings.add("gfx1151-host-kernel", lacks="lacks")


def _check_memory_clock(findings: HostFindings, gpu: Gpu) -> None:
    """Models share a PCI ID, so the fastest one with as many compute units sets the bound."""
    alike = (card for card in findings.catalog.targets[gpu.arch].cards if card.compute_units == gpu.compute_units)
    rated = max((card.memory_mhz for card in alike if card.memory_mhz), default=None)
    if rated and gpu.highest_memory_mhz and gpu.highest_memory_mhz > rated:
        findings.add("memory-overclocked", gpu=label_of([gpu]), has=str(gpu.highest_memory_mhz), rated=str(rated))
