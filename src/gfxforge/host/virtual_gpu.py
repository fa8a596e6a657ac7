"""The files by which a runtime finds virtual GPUs: the driver's part of /dev and /sys, and what virtual-gpu/ reads."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import mode
from typing import Self

from gfxforge.binaries.targets import PROCESSORS, TargetId
from gfxforge.catalog import Catalog
from gfxforge.catalog.chips import Reported, is_integrated, nearest, reported_by
from gfxforge.catalog.model import Target

# Enough for any card's largest cases. Memory that nothing touches costs the host nothing.
MEMORY_BYTES = 64 << 30
LIBRARY = "libgfxforge-gpu.so"

_TOPOLOGIES = ("sys/devices/virtual/kfd/kfd/topology", "sys/class/kfd/kfd/topology")
_FIRST_GPU_ID = 1000
_FIRST_RENDER_NODE = 128
_FIRST_SIMD = 0x80001000
_PCIE = 2
_PRIVATE_HEAP = 2


@dataclass(frozen=True)
class VirtualCard:
    target: Target
    reported: Reported
    # The runtime's own copy kernels run in a rehearsal too, so a target that names none gets its neighbour's.
    generation: str
    integrated: bool
    # As HIP counts them.
    multiprocessors: int
    sramecc: bool
    xnack: bool
    memory_bytes: int = MEMORY_BYTES

    @classmethod
    def of(cls, target: Target, catalog: Catalog, modes: TargetId | None = None) -> Self:
        """Like most of the target's cards, and in the modes in which they start unless others are given."""
        reported, modes = reported_by(target, catalog), modes or TargetId(target.name)
        generations = {name: each.generation for name, each in catalog.targets.items() if each.generation}
        return cls(
            target,
            reported,
            target.generation or generations[nearest(target, generations)],
            is_integrated(target.name, catalog),
            target.multiprocessors(mode(card.compute_units for card in target.cards)),
            sramecc="sramecc" in target.features and modes.sramecc is not False,
            xnack="xnack" in target.features and (reported.xnack if modes.xnack is None else modes.xnack),
        )

    def __str__(self) -> str:
        return str(TargetId(self.target.name, **{name: getattr(self, name) for name in self.target.features}))


def card_files(cards: Sequence[VirtualCard]) -> dict[str, bytes]:
    """By their paths. The first node of the topology is the CPU, and every GPU is a peer of every other."""
    files = {
        "dev/kfd": "",
        "sys/module/amdgpu/initstate": "live\n",
        "machines": _lines({str(number): name for number, name in PROCESSORS.items()}),
    }
    topology = {
        "generation_id": "1\n",
        "system_properties": _lines({"platform_oem": 0, "platform_id": 0, "platform_rev": 0}),
        **_cpu_node(max(MEMORY_BYTES, *(card.memory_bytes for card in cards))),
    }
    for index, card in enumerate(cards):
        files[f"dev/dri/renderD{_FIRST_RENDER_NODE + index}"] = ""
        files[f"cards/{index}"] = _lines(_for_library(card, index))
        topology |= _gpu_node(card, index, len(cards))
    files |= {f"{top}/{name}": text for top in _TOPOLOGIES for name, text in topology.items()}
    return {name: text.encode() for name, text in files.items()}


def _lines(facts: Mapping[str, int | str]) -> str:
    return "".join(f"{key} {value if isinstance(value, str) else int(value)}\n" for key, value in facts.items())


def _for_library(card: VirtualCard, index: int) -> dict[str, int | str]:
    target = card.target
    return {
        "gpu_id": _FIRST_GPU_ID + index,
        "name": f"gfxforge virtual GPU ({target.name})",
        "processor": target.name,
        "generation": card.generation,
        "generation_is_guessed": target.generation is None,
        "major": target.gfx_version[0],
        "lds_bytes": target.lds_kib << 10,
        "compute_units": card.multiprocessors,
        "memory_bytes": card.memory_bytes,
        "family": card.reported.family,
        "address_config": int(card.reported.address_config, 16),
        "integrated": card.integrated,
        "sram_ecc": card.sramecc,
        "has_xnack": "xnack" in target.features,
        "starts_with_xnack": card.xnack,
    }


def _cpu_node(memory_bytes: int) -> dict[str, str]:
    """It has no link to a GPU, as with a small BAR. So the runtime reads a card's memory by copies, which we see."""
    counts = {"cpu_cores_count": 1, "simd_count": 0, "mem_banks_count": 1, "caches_count": 0, "io_links_count": 0}
    return {
        "nodes/0/gpu_id": "0\n",
        "nodes/0/properties": _lines({**counts, "p2p_links_count": 0, "cpu_core_id_base": 0}),
        "nodes/0/mem_banks/0/properties": _lines({"heap_type": 0, "size_in_bytes": memory_bytes, "width": 64}),
    }


def _gpu_node(card: VirtualCard, index: int, count: int) -> dict[str, str]:
    node, peers = index + 1, [other + 1 for other in range(count) if other != index]
    files = {
        "gpu_id": f"{_FIRST_GPU_ID + index}\n",
        "properties": _lines(_properties(card, index) | {"p2p_links_count": len(peers)}),
        "mem_banks/0/properties": _lines(
            {"heap_type": _PRIVATE_HEAP, "size_in_bytes": card.memory_bytes, "width": 256, "mem_clk_max": 1000}
        ),
        "io_links/0/properties": _link(node, 0, weight=20),
        **{f"p2p_links/{number}/properties": _link(node, peer, weight=40) for number, peer in enumerate(peers)},
    }
    for level, kib in enumerate((16, card.reported.l2_kib), 1):
        cache = {"processor_id_low": _FIRST_SIMD, "level": level, "size": kib, "cache_line_size": 64, "type": 9}
        files[f"caches/{level - 1}/properties"] = _lines(cache)
    return {f"nodes/{node}/{name}": text for name, text in files.items()}


def _link(source: int, target: int, weight: int) -> str:
    link = {"type": _PCIE, "node_from": source, "node_to": target, "weight": weight}
    return _lines(link | {"max_bandwidth": 16000, "flags": 1})


def _properties(card: VirtualCard, index: int) -> dict[str, int]:
    target, reported = card.target, card.reported
    major, minor, stepping = target.gfx_version
    rdna = major >= 10
    # Four SIMDs make a compute unit, or from RDNA on a pair of them, which is what HIP counts.
    units = card.multiprocessors * (2 if rdna else 1)
    # The runtime divides the units among these, so a card with fewer units than its chip's gets fewer.
    dies = reported.dies if units % reported.dies == 0 and units >= reported.shader_engines else 1
    engines = reported.shader_engines if units >= reported.shader_engines * reported.arrays else 1
    arrays = engines * reported.arrays
    watch_points, doorbell_kind = 0x280, 2 if major >= 9 else 1
    capability = watch_points | doorbell_kind << 12 | reported.revision << 22 | card.sramecc << 26 | reported.svm << 27
    return {
        "cpu_cores_count": 0,
        "simd_count": card.multiprocessors * 4,
        "mem_banks_count": 1,
        "caches_count": 2,
        "io_links_count": 1,
        "simd_id_base": _FIRST_SIMD,
        "max_waves_per_simd": reported.waves_per_simd,
        "lds_size_in_kb": target.lds_kib,
        "num_gws": 64 if reported.gws else 0,
        "wave_front_size": target.wave_size,
        "array_count": arrays,
        "simd_arrays_per_engine": reported.arrays,
        "cu_per_simd_array": -(-units // arrays),
        "simd_per_cu": 2 if rdna else 4,
        "max_slots_scratch_cu": 32,
        "gfx_target_version": major * 10000 + minor * 100 + stepping,
        "vendor_id": 0x1002,
        "device_id": int(reported.pci_id, 16),
        "location_id": (index + 1) << 8,
        "domain": 0,
        "drm_render_minor": _FIRST_RENDER_NODE + index,
        "hive_id": 0,
        "num_sdma_engines": 1 if card.integrated else 2,
        "num_sdma_xgmi_engines": 0,
        "num_sdma_queues_per_engine": 8 if major >= 9 else 2,
        "num_cp_queues": 24,
        "max_engine_clk_fcompute": reported.mhz,
        "local_mem_size": 0,
        "fw_version": reported.firmware,
        "capability": capability,
        "sdma_fw_version": reported.sdma_firmware,
        "unique_id": 0,
        "num_xcc": dies,
    }
