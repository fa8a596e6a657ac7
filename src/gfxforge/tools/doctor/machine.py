"""What stands between a container and the GPU: the engine, the device nodes, the CPU and the disk."""

import os
from collections.abc import Sequence

from gfxforge.base.errors import GfxforgeError
from gfxforge.catalog.issues import Severity
from gfxforge.engine import Engine
from gfxforge.host import DeviceNode, EngineKind, Gpu, Host
from gfxforge.host.facts import KFD
from gfxforge.tools.doctor.findings import HostFindings

# The compiler image, the largest packages while they are unpacked, and the image itself.
ENOUGH_DISK_BYTES = 12 * 10**9


def check_engine(findings: HostFindings) -> tuple[EngineKind | None, str | None]:
    """This machine's engine, and its version."""
    try:
        engine = Engine.connect()
        kind, version = engine.kind, engine.facts.version
    except GfxforgeError as error:
        findings.add("no-engine", problem=error.message.rstrip("."), advice=error.next_step)
        return None, None
    if engine.facts.in_virtual_machine:
        findings.add("engine-in-vm")
    try:
        _ = engine.builder
    except GfxforgeError as error:
        findings.add("no-builder", problem=error.message.rstrip("."), advice=error.next_step)
    if (free := engine.free_bytes()) is not None and free < ENOUGH_DISK_BYTES:
        findings.add("low-disk", free=f"{free / 1e9:.1f} GB")
    return kind, version


def check_cpu(findings: HostFindings, host: Host) -> None:
    if host.cpu_flags and (lacking := [flag.upper() for flag in ("avx", "f16c") if flag not in host.cpu_flags]):
        findings.add("old-cpu", Severity.WARNING, lacks=f"lacks {' and '.join(lacking)}")


def check_devices(findings: HostFindings, host: Host, gpus: Sequence[Gpu], kind: EngineKind) -> None:
    if host.devices is None or not gpus:
        return
    for path in filter(None, dict.fromkeys((KFD, *(gpu.render_node for gpu in gpus)))):
        if path not in host.devices:
            findings.add("device-missing", path=path)
        elif advice := _how_to_open(host.devices[path], kind):
            findings.add("device-permission", who=f"A container of {kind.replace('-', ' ')}", path=path, advice=advice)


def _how_to_open(node: DeviceNode, kind: EngineKind) -> str | None:
    """None if the container's user can open it already."""
    if node.opens_for(os.getuid(), kind.groups_held(node.group)):
        return None
    if kind is EngineKind.ROOTLESS_DOCKER:
        return (
            "Rootless Docker drops your groups, so you need access in person: "
            f"`sudo setfacl -m u:$USER:rw {node.path}`. A udev rule makes that last."
        )
    if node.opens_for(os.getuid(), [node.group]):
        return f"Join its group: `sudo usermod -aG {node.group} $USER`, then log in again."
    return f"Its mode is {node.mode:04o}. Give it to the group render with mode 0660, by a udev rule."
