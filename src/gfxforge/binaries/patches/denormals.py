"""Starts a kernel in the mode that keeps fp32 denormals, where its compiler chose to flush them to zero."""

import struct
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from .code import Change, CodeObject, Mend, mend_code

# COMPUTE_PGM_RSRC1 in a kernel's descriptor, and its FLOAT_DENORM_MODE_32.
_RSRC1 = 48
_WORD = struct.Struct("<I")
_KEEP = 3 << 16


def mend(path: Path, mend: Mend) -> list[Change]:
    return mend_code(path, partial(_keep_denormals, mend))


def _keep_denormals(mend: Mend, code: CodeObject) -> Iterator[Change]:
    for kernel, _ in code.kernels_named(mend["kernels"]):
        (word,) = _WORD.unpack_from(kernel.descriptor.read(), _RSRC1)
        if word & _KEEP != _KEEP:
            code.writes[kernel.descriptor.start + _RSRC1] = _WORD.pack(word | _KEEP)
            yield {"kernel": kernel.name}
