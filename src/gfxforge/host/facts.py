"""What is known of a host. None always means "not known", never "no"."""

from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from gfxforge.binaries.targets import TargetId

KFD = "/dev/kfd"


def pci_address(location: int, domain: int = 0) -> str:
    return f"{domain:04x}:{location >> 8:02x}:{location >> 3 & 31:02x}.{location & 7}"


@dataclass(frozen=True)
class Gpu:
    """A GPU that the kernel's compute driver, KFD, has accepted."""

    # Counts GPUs from 0, as HIP_VISIBLE_DEVICES does. `node` counts CPUs too.
    index: int
    node: int | None
    # The real target, whatever HSA_OVERRIDE_GFX_VERSION says.
    target: TargetId
    name: str
    chip: str | None = None
    compute_units: int | None = None
    wave_size: int | None = None
    memory_bytes: int | None = None
    # An integrated GPU's memory is the system's, of which this much is set aside for it.
    integrated: bool = False
    reserved_bytes: int | None = None
    atomics: bool | None = None
    doorbell_type: int | None = None
    render_node: str | None = None
    pci_address: str | None = None
    device_id: int | None = None
    hive_id: int | None = None
    highest_memory_mhz: int | None = None
    # Sysfs tells only where the firmware leaves PCIe power saving to Linux.
    aspm: bool | None = None
    # Whether the kernel tells the runtime how much room a wave's saved state takes.
    reports_cwsr_size: bool | None = None
    # The target that rocminfo showed, where that is not the chip's own.
    shown_as: str | None = None

    @property
    def arch(self) -> str:
        return self.target.processor

    @property
    def label(self) -> str:
        return f"GPU {self.index} ({self.name}, {self.arch})"

    def to_json(self) -> dict[str, Any]:
        plain = ("index", "node", "name", "chip", "compute_units", "wave_size", "memory_bytes", "integrated")
        plain_too = ("reserved_bytes", "atomics", "render_node", "pci_address")
        return {
            "arch": self.arch,
            "target_id": str(self.target),
            **{key: getattr(self, key) for key in plain + plain_too},
            "pci_id": f"1002:{self.device_id:04x}" if self.device_id else None,
            "hive": str(self.hive_id) if self.hive_id else None,
        }


@dataclass(frozen=True)
class PciCard:
    """An AMD GPU on the bus."""

    address: str
    device_id: int
    name: str
    arch: str | None
    integrated: bool = False
    driver: str | None = None

    @property
    def label(self) -> str:
        facts = filter(None, (f"1002:{self.device_id:04x}", self.arch))
        return f"{self.name} [{', '.join(facts)}] at {self.address.removeprefix('0000:')}"

    def to_json(self) -> dict[str, Any]:
        return {
            "arch": self.arch,
            "name": self.name,
            "pci_id": f"1002:{self.device_id:04x}",
            "pci_address": self.address,
            "driver": self.driver,
        }


@dataclass(frozen=True)
class DeviceNode:
    path: str
    owner: int
    group: int
    mode: int
    # Those whom an access control list lets read and write.
    named_users: frozenset[int] = frozenset()

    def opens_for(self, user: int, groups: Collection[int]) -> bool:
        shift = 6 if user == self.owner else 3 if self.group in groups else 0
        return user == 0 or user in self.named_users or self.mode >> shift & 0o6 == 0o6


@dataclass(frozen=True)
class Host:
    # None when the facts come from rocminfo's output.
    root: Path | None
    gpus: tuple[Gpu, ...] = ()
    # Cards on the bus for which KFD shows no node.
    unaccepted: tuple[PciCard, ...] = ()
    # Nodes that may not be read, as in a container that was not given that GPU.
    hidden_nodes: tuple[int, ...] = ()
    kfd_loaded: bool | None = None
    # By path. None if there is no /dev to look at.
    devices: dict[str, DeviceNode] | None = None
    kernel: str | None = None
    # The version of AMD's out-of-tree module. The kernel's own amdgpu has none.
    driver: str | None = None
    # Whether amdgpu saves and restores running waves, for which it installs its trap handler.
    cwsr: bool | None = None
    cpu: str | None = None
    cpu_flags: frozenset[str] | None = None
    memory_bytes: int | None = None
    selinux: bool = False
    wsl: bool = False
    environment: dict[str, str] = field(default_factory=dict)

    @property
    def is_this_machine(self) -> bool:
        return self.root == Path("/")

    def to_json(self) -> dict[str, Any]:
        """Holds no user name, host name or serial number."""
        return {"kernel": self.kernel, "driver": self.driver, "cpu": self.cpu, "memory_bytes": self.memory_bytes}
