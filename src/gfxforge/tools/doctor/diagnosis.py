"""Puts all checks of a host together."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from gfxforge.base.errors import BadInput, MachineLacks
from gfxforge.catalog import Catalog
from gfxforge.catalog.issues import Severity
from gfxforge.catalog.spelling.versions import read_version
from gfxforge.explain import IssueMatch, explain_chunks
from gfxforge.host import EngineKind, Host, gpu_access, present_targets
from gfxforge.host.rocminfo import read_rocminfo
from gfxforge.tools.doctor.cards import check_cards, check_driver
from gfxforge.tools.doctor.environment import check_variables, effective_target
from gfxforge.tools.doctor.faults import check_doorbells, tell_of_faults
from gfxforge.tools.doctor.findings import HostFindings
from gfxforge.tools.doctor.machine import check_cpu, check_devices, check_engine
from gfxforge.tools.doctor.next_commands import commands_for, route_for
from gfxforge.tools.doctor.settings import check_settings


@dataclass(frozen=True)
class Diagnosis:
    host: Host
    # The gravest first.
    findings: tuple[IssueMatch, ...]
    targets: tuple[str, ...]
    # Tasks with their flags, without the program's name.
    commands: tuple[str, ...]
    engine: EngineKind | None = None
    engine_version: str | None = None
    # What any container needs, where the device nodes could be seen.
    container_flags: tuple[str, ...] = ()
    # Those of the findings that the images of `commands` take care of.
    handled: tuple[IssueMatch, ...] = ()

    @property
    def ready(self) -> bool:
        """Nothing is known to stand in the way. Only `validate` shows that a card works."""
        usable = any(gpu.arch in self.targets for gpu in self.host.gpus)
        return usable and all(finding.severity is not Severity.ERROR for finding in self.findings)

    @property
    def must_compile(self) -> bool:
        return any(finding.rule == "long-build" for finding in self.findings)

    def to_json(self, program: str) -> dict[str, Any]:
        return {
            "ready": self.ready,
            "gpus": [gpu.to_json() | {"effective_arch": effective_target(self.host, gpu)} for gpu in self.host.gpus],
            "unaccepted": [card.to_json() for card in self.host.unaccepted],
            "targets": list(self.targets),
            "host": self.host.to_json() | {"engine": self.engine, "engine_version": self.engine_version},
            "container_flags": list(self.container_flags),
            "findings": [finding.to_json() for finding in self.findings],
            "next": [f"{program} {command}" for command in self.commands],
        }


def diagnose_host(
    host: Host, catalog: Catalog, *, rocm: str | None = None, engine: EngineKind | None = None, ask_engine: bool = True
) -> Diagnosis:
    """`engine` is taken for granted. Without it, `ask_engine` says whether this machine's is the host's."""
    findings, version = HostFindings(catalog), None
    if engine is None and ask_engine:
        engine, version = check_engine(findings)
    check_driver(findings, host)
    check_cpu(findings, host)
    return _conclude(findings, host, rocm, engine, version)


def diagnose_rocminfo(text: str, name: str, catalog: Catalog, *, rocm: str | None = None) -> Diagnosis:
    listing, findings = read_rocminfo(text, catalog), HostFindings(catalog)
    errors = [finding for finding in explain_chunks([text], catalog).findings if finding.severity is Severity.ERROR]
    if not (listing.recognised or errors):
        raise BadInput(
            f"{name} is {'not the output of rocminfo' if text.strip() else 'empty'}.",
            next_step="Save it with `rocminfo > rocminfo.txt 2>&1`. For other logs, use `explain`.",
        )
    findings.matches += errors
    if listing.host.wsl and not any(error.rule.startswith("wsl") for error in errors):
        findings.add("wsl")
    elif not errors and not listing.host.gpus:
        findings.add("no-gpu-listed")
    if not errors and not listing.complete:
        findings.add("rocminfo-cut-off")
    return _conclude(findings, listing.host, rocm, None, None)


def _conclude(
    findings: HostFindings, host: Host, rocm: str | None, engine: EngineKind | None, version: str | None
) -> Diagnosis:
    release = None if rocm is None else read_version(rocm)
    if rocm is not None and release is None:
        raise BadInput(f"{rocm!r} is not a ROCm version.", next_step="Give one such as 6.4.")
    targets: list[str] = []
    with suppress(BadInput):
        targets = present_targets(host, findings.catalog)
    used = [gpu for gpu in host.gpus if gpu.arch in targets]
    check_cards(findings, host, used)
    check_settings(findings, host, used)
    check_variables(findings, host)
    check_devices(findings, host, used, engine or EngineKind.DOCKER)
    flags: list[str] = []
    if used and host.devices is not None:
        with suppress(MachineLacks):
            flags = gpu_access(host, used, engine or EngineKind.DOCKER).flags()
    routes = list(filter(None, (route_for(findings, arch, rocm) for arch in targets)))
    commands = [line for route in routes for line in commands_for(*route, runnable=bool(used) and not host.wsl)]
    cells = {cell.runs_on: cell for _, cell in routes}
    for arch in dict.fromkeys(gpu.arch for gpu in used):
        tell_of_faults(findings, arch, cells.get(arch))
    check_doorbells(findings, host, release, cells)
    ranked = sorted(findings.matches, key=lambda finding: (finding.severity.rank, finding.symptom))
    return Diagnosis(
        host,
        tuple(ranked),
        tuple(targets),
        tuple(commands or ["targets"]),
        engine,
        version,
        tuple(flags),
        tuple(findings.handled),
    )
