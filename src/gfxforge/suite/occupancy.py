"""How many waves of a kernel fit on a SIMD, by the limits of LLVM's AMDGPU back end."""

from dataclasses import dataclass

from gfxforge.host.virtual_gpu import VirtualCard

_SIMDS = 4
# The scalar registers of a SIMD before RDNA, which gives every wave all that it can name.
_SGPRS = 800


@dataclass(frozen=True)
class Needs:
    """Of one launch."""

    threads: int
    lanes: int
    lds_bytes: int
    vgprs: int
    sgprs: int


def occupancy(needs: Needs, card: VirtualCard) -> int:
    is_rdna = card.generation.startswith("rdna")
    registers, granule = _vector_registers(card, needs.lanes)
    limits = [card.reported.waves_per_simd, registers // (granule * _parts(max(needs.vgprs, 1), granule))]
    if needs.sgprs and not is_rdna:
        limits.append(_SGPRS // needs.sgprs)
    if needs.lds_bytes:
        # RDNA's four SIMDs are two compute units.
        workgroups = (card.target.lds_kib << 10) * (2 if is_rdna else 1) // needs.lds_bytes
        limits.append(_parts(workgroups * _parts(needs.threads, needs.lanes), _SIMDS))
    return max(min(limits), 1)


def _vector_registers(card: VirtualCard, lanes: int) -> tuple[int, int]:
    """How many a SIMD has for waves of this size, and how many it gives out at a time."""
    if not card.generation.startswith("rdna"):
        return (256, 4) if card.generation in ("gcn3", "vega", "cdna1") else (512, 8)
    registers = 1536 if card.target.large_register_file else 1024
    granule = 8 if card.generation == "rdna1" else registers // 64
    return registers * 32 // lanes, granule * 32 // lanes


def _parts(count: int, size: int) -> int:
    return -(-count // size)
