"""The `doctor` task."""

import shlex
from collections.abc import Iterator

from gfxforge.base.errors import BadInput, MachineLacks
from gfxforge.base.textfile import read_text
from gfxforge.catalog import load_catalog
from gfxforge.cli.flags.building import DoctorFlags
from gfxforge.cli.output import Output, program
from gfxforge.cli.tasks.explain import show_finding
from gfxforge.host import EngineKind, Gpu, Host, read_host
from gfxforge.tools.doctor import Diagnosis, diagnose_host, diagnose_rocminfo

_ROCMINFO_BYTES = 4 << 20


def doctor(out: Output, flags: DoctorFlags) -> int:
    if flags.root is not None and flags.rocminfo is not None:
        raise BadInput("--root and --rocminfo each describe a whole host.", next_step="Give one of the two.")
    catalog = load_catalog(flags.recipes)
    kind = None if flags.engine is None else EngineKind.named(flags.engine)
    if flags.rocminfo is None:
        found = diagnose_host(
            read_host(catalog, flags.root), catalog, rocm=flags.rocm, engine=kind, ask_engine=flags.root is None
        )
    else:
        name = "Standard input" if flags.rocminfo == "-" else flags.rocminfo
        found = diagnose_rocminfo(read_text(flags.rocminfo, _ROCMINFO_BYTES), name, catalog, rocm=flags.rocm)
    out.document(found.to_json(program()))
    _show(out, found)
    return 0 if found.ready else MachineLacks.exit_code


def _show(out: Output, found: Diagnosis) -> None:
    host = found.host
    for gpu in host.gpus:
        out.say(f"GPU {gpu.index}: {gpu.target}, {gpu.name}", "bold")
        out.say(f"  {', '.join(_facts(gpu, host))}")
    for card in host.unaccepted:
        out.say(f"On the PCI bus, but not usable: {card.label}", "bold")
    engine = found.engine and " ".join(filter(None, (found.engine, found.engine_version)))
    facts = {"Linux": host.kernel, "amdgpu module": host.driver, "CPU": host.cpu, "engine": engine}
    if known := [f"{name} {value}" for name, value in facts.items() if value]:
        out.say(f"Host: {'; '.join(known)}")
    if host.root and host.gpus and host.devices is None:
        out.say("This root has no /dev, so the rights on the devices are unknown.", "dim")
    for finding in found.findings:
        if finding not in found.handled:
            out.say()
            show_finding(out, finding, finding.severity)
    if found.handled:
        out.say("\nThe image that `build` makes takes care of these. They matter in other images; --json says why.")
        for finding in found.handled:
            out.say(f"  - {finding.message}.", "dim")
    if found.container_flags:
        engine_program = found.engine.program if found.engine else "docker"
        out.say(f"\nAny other image needs: {engine_program} run {shlex.join(found.container_flags)} IMAGE")
    if found.ready:
        ready = f"Ready for {', '.join(found.targets)}"
        if found.must_compile:
            ready += ", after a long compile"
        style = "yellow" if found.must_compile else "green"
        out.say(f"\n{ready}. Only `validate` shows that a card computes right.", style)
    else:
        out.say("\nNot ready: " + ("see the errors above." if host.gpus else "no GPU is usable."), "red")
    out.say("Next:", "bold")
    for line in found.commands:
        out.say(f"  {program()} {line}")


def _facts(gpu: Gpu, host: Host) -> Iterator[str]:
    yield "integrated" if gpu.integrated else "discrete"
    if gpu.chip and gpu.chip not in gpu.name:
        yield gpu.chip
    if gpu.compute_units:
        yield f"{gpu.compute_units} CUs"
    if gpu.memory_bytes:
        aside = f" ({gpu.reserved_bytes >> 20} MiB set aside)" if gpu.reserved_bytes else ""
        yield f"{gpu.memory_bytes / 2**30:.0f} GiB" + (f" shared with the system{aside}" if gpu.integrated else "")
    if gpu.wave_size:
        yield f"wavefront {gpu.wave_size}"
    if gpu.node is not None:
        yield f"node {gpu.node}"
    if gpu.render_node:
        yield gpu.render_node.rpartition("/")[2]
    if gpu.hive_id:
        yield f"in an xGMI hive of {sum(other.hive_id == gpu.hive_id for other in host.gpus)}"
    if not (gpu.integrated or host.wsl):
        state = {True: "available", False: "missing", None: "unknown"}[gpu.atomics]
        yield f"PCIe atomics {'inferred from its being listed' if gpu.atomics and host.root is None else state}"
