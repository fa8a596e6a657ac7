"""Recognises the workgroup mapping of Tensile's gfx803 kernels where it destroys registers that are in use.

gfx803 has no s_mul_hi_u32, so the mapping multiplies in v0 and v1, which hold each thread's place in a matrix.
Tensile writes the mapping from one template. This is that template's signature, so finding it takes no disassembler.
"""

import re

PROCESSOR = "gfx803"
SIZE = 27 * 4
# Where the two multiplications start.
MULTIPLICATIONS = (0, 15 * 4)

_MULTIPLY = rb"""
    \x02\x00\x7e                        # v_mov_b32 v0, sA, after the byte that holds A
    \x01\x00\x86\xd2 \x00.\x00\x00      # v_mul_hi_u32 v1, v0, sB
    \x01\x05.\x7e                       # v_readfirstlane_b32 sC, v1
    \x01\x00\x85\xd2 \x00.\x00\x00      # v_mul_lo_u32 v1, v0, sB
    \x01\x05.\x7e                       # v_readfirstlane_b32 sD, v1
"""
# Scalar arithmetic or a comparison, with no literal. It neither branches nor touches a vector register.
_SCALAR = rb"(?: [^\xff][^\xff] (?: .[\x80-\x95\xbe] | [\x00-\x0f]\xbf ) )"
_READ = rb"""(?:
      [\x00\x01]\x03.[\x7e\x7f]                     # v_mov_b32 vN, v0 or v1
    | .\x00\x85\xd2 [\x00-\x7f][\x00\x02]\x02\x00   # v_mul_lo_u32 vN, sE, v0 or v1
)"""
_SIGNATURE = re.compile(_MULTIPLY + _SCALAR + b"{8} ." + _MULTIPLY + _SCALAR + b"{5}" + _READ, re.DOTALL | re.VERBOSE)


def find_overwrite(code: bytes) -> int | None:
    """The offset of a mapping that leaves its scratch values in v0 and v1 for the very next instruction to read."""
    return next((match.start() - 1 for match in _SIGNATURE.finditer(code) if match.start() % 4 == 1), None)
