"""Reads a host from /sys, /proc and /dev, of this machine or under another root."""

import os
import re
import struct
from pathlib import Path

from gfxforge.base.errors import BadInput
from gfxforge.binaries.targets import TargetId
from gfxforge.catalog import Catalog
from gfxforge.catalog.chips import chip_with_id, is_integrated, processor_of_kfd
from gfxforge.host.facts import KFD, DeviceNode, Gpu, Host, PciCard, pci_address
from gfxforge.host.naming import describe_chip, name_in_libdrm

ROOT_VARIABLE = "GFXFORGE_HOST_ROOT"

_NODES = "sys/class/kfd/kfd/topology/nodes"
_PCI = "sys/bus/pci/devices"
_AMD = 0x1002
# Display controllers, and the processing accelerators that Instinct cards are.
_GPU_CLASSES = (0x03, 0x12)
_SRAM_ECC = 0x04000000
_NO_ATOMICS = 0b1100
_ACL_USER = 2
_MAX_FILE_BYTES = 1 << 20
_GPU_VARIABLES = re.compile(r"HSA_OVERRIDE_GFX_VERSION(_\d+)?|HSA_XNACK|(HIP|ROCR|CUDA)_VISIBLE_DEVICES")


def read_host(catalog: Catalog, root: str | Path | None = None) -> Host:
    """Without `root`, reads the one that GFXFORGE_HOST_ROOT names, or else this machine."""
    top = Path(root or os.environ.get(ROOT_VARIABLE) or "/").resolve()
    if top != Path("/") and not (top / "sys").is_dir():
        raise BadInput(
            f"{root or top} is not the root of a host: it has no sys directory.",
            next_step="Give a directory that holds a copy of /sys/class/kfd and /sys/bus/pci/devices.",
        )
    nodes = {int(path.name): _numbers(path / "properties") for path in _numbered(top / _NODES)}
    cpus = {number for number, facts in nodes.items() if facts.get("cpu_cores_count")}
    gpu_nodes = [number for number, facts in nodes.items() if facts.get("simd_count")]
    gpus = tuple(_gpu(top, index, node, nodes[node], cpus, catalog) for index, node in enumerate(gpu_nodes))
    cpuinfo, kernel = _text(top / "proc/cpuinfo"), _text(top / "proc/sys/kernel/osrelease")
    flags, memory = _field(cpuinfo, "flags"), _field(_text(top / "proc/meminfo"), "MemTotal") or ""
    kibibytes = memory.removesuffix(" kB")
    return Host(
        root=top,
        gpus=gpus,
        unaccepted=tuple(card for card in _pci_cards(top, catalog) if not _has_node(card, gpus)),
        hidden_nodes=tuple(number for number, facts in nodes.items() if not facts),
        kfd_loaded=bool(nodes),
        devices=_device_nodes(top),
        kernel=kernel or None,
        driver=_text(top / "sys/module/amdgpu/version") or None,
        cwsr=_any_on(top / "sys/module/amdgpu/parameters/cwsr_enable"),
        cpu=_field(cpuinfo, "model name"),
        cpu_flags=frozenset(flags.split()) if flags else None,
        memory_bytes=int(kibibytes) << 10 if kibibytes.isdecimal() else None,
        selinux=_text(top / "sys/fs/selinux/enforce") == "1",
        wsl="microsoft" in kernel.lower() or (top / "dev/dxg").exists(),
        environment={name: value for name, value in os.environ.items() if _GPU_VARIABLES.fullmatch(name)},
    )


def _gpu(root: Path, index: int, node: int, facts: dict[str, int], cpus: set[int], catalog: Catalog) -> Gpu:
    directory = root / _NODES / str(node)
    address = pci_address(facts.get("location_id", 0), facts.get("domain", 0))
    chip = chip_with_id(facts.get("device_id"), catalog)
    # Kernels before 5.15 have no gfx_target_version.
    processor = processor_of_kfd(facts.get("gfx_target_version", 0)) or (chip.target if chip else "unknown")
    target = catalog.targets.get(processor)
    capability = facts.get("capability")
    has_ecc = capability is not None and target is not None and "sramecc" in target.features
    units = facts["simd_count"] // facts["simd_per_cu"] if facts.get("simd_per_cu") else None
    integrated = node in cpus or is_integrated(processor, catalog)
    banks = (_numbers(bank / "properties") for bank in _numbered(directory / "mem_banks"))
    links = [_numbers(link / "properties") for link in _numbered(directory / "io_links")]
    flags = [link["flags"] for link in links if link.get("node_to") in cpus and link.get("flags", 0) & 1]
    minor = facts.get("drm_render_minor", 0)
    device = root / _PCI / address
    clocks = re.findall(r"\b(\d{1,6})\s*mhz", _text(device / "pp_dpm_mclk"), re.IGNORECASE | re.ASCII)
    return Gpu(
        index=index,
        node=node,
        target=TargetId(processor, sramecc=bool((capability or 0) & _SRAM_ECC) if has_ecc else None),
        name=_model(root, address, facts.get("device_id", 0)) or describe_chip(chip, units, catalog),
        chip=chip.name if chip else None,
        compute_units=units,
        wave_size=facts.get("wave_front_size"),
        memory_bytes=sum(bank.get("size_in_bytes", 0) for bank in banks) or None,
        integrated=integrated,
        reserved_bytes=_number(device / "mem_info_vram_total") if integrated else None,
        atomics=not any(flag & _NO_ATOMICS for flag in flags) if flags else None,
        doorbell_type=None if capability is None else capability >> 12 & 3,
        render_node=f"/dev/dri/renderD{minor}" if minor >= 128 else None,
        pci_address=address if "location_id" in facts else None,
        device_id=facts.get("device_id"),
        hive_id=facts.get("hive_id") or None,
        highest_memory_mhz=max(map(int, clocks), default=None),
        aspm=_any_on(device / "link/l0s_aspm", device / "link/l1_aspm"),
        reports_cwsr_size="cwsr_size" in facts,
    )


def _model(root: Path, address: str, device_id: int) -> str | None:
    device = root / _PCI / address
    table = _text(root / "usr/share/libdrm/amdgpu.ids")
    return name_in_libdrm(table, device_id, _number(device / "revision")) or _text(device / "product_name") or None


def _pci_cards(root: Path, catalog: Catalog) -> list[PciCard]:
    cards = []
    for device in sorted((root / _PCI).glob("*")):
        if _number(device / "vendor") == _AMD and (_number(device / "class") or 0) >> 16 in _GPU_CLASSES:
            device_id = _number(device / "device") or 0
            chip = chip_with_id(device_id, catalog)
            name = _model(root, device.name, device_id) or describe_chip(chip, None, catalog)
            arch, integrated = (chip.target, chip.integrated) if chip else (None, False)
            cards.append(PciCard(device.name, device_id, name, arch, integrated, _driver(device)))
    return cards


def _driver(device: Path) -> str | None:
    if (device / "driver").is_symlink():
        return (device / "driver").readlink().name
    # A copy of sysfs may have lost its links, but only amdgpu makes this file.
    return "amdgpu" if (device / "mem_info_vram_total").exists() else None


def _has_node(card: PciCard, gpus: tuple[Gpu, ...]) -> bool:
    # The partitions of one Instinct card have nodes that differ in the function number alone.
    return any((gpu.pci_address or "")[:-1] == card.address[:-1] for gpu in gpus)


def _device_nodes(root: Path) -> dict[str, DeviceNode] | None:
    if not (root / "dev").is_dir():
        return None
    found = {}
    for path in (root / KFD[1:], *sorted((root / "dev/dri").glob("renderD*"))):
        try:
            status = path.stat()
        except OSError:
            continue
        name = f"/{path.relative_to(root)}"
        found[name] = DeviceNode(name, status.st_uid, status.st_gid, status.st_mode & 0o777, _named_users(path))
    return found


def _named_users(path: Path) -> frozenset[int]:
    """The kernel keeps an access control list as a version, then a tag, rights and an ID for each entry."""
    try:
        entries = struct.iter_unpack("<HHI", os.getxattr(path, "system.posix_acl_access")[4:])
    except OSError:
        return frozenset()
    return frozenset(user for tag, rights, user in entries if tag == _ACL_USER and rights & 0o6 == 0o6)


def _numbered(directory: Path) -> list[Path]:
    return sorted((path for path in directory.glob("*") if path.name.isdecimal()), key=lambda path: int(path.name))


def _text(path: Path) -> str:
    """Empty where a file is absent or may not be read, as a hidden GPU's files may not."""
    try:
        if not path.is_file():
            return ""
        with path.open("rb") as file:
            return file.read(_MAX_FILE_BYTES).decode(errors="replace").strip()
    except OSError:
        return ""


def _number(path: Path) -> int | None:
    try:
        return int(_text(path), 0)
    except ValueError:
        return None


def _any_on(*switches: Path) -> bool | None:
    known = [value for value in map(_number, switches) if value is not None]
    return any(known) if known else None


def _numbers(path: Path) -> dict[str, int]:
    pairs = re.findall(r"^(\w+) (\d{1,20})\s*$", _text(path), re.MULTILINE | re.ASCII)
    return {name: int(value) for name, value in pairs}


def _field(text: str, name: str) -> str | None:
    match = re.search(rf"^{name}\s*: *(.+)$", text, re.MULTILINE)
    return match[1].strip() if match else None
