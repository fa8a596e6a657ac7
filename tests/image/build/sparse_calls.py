"""As blas_calls.py, for rocSPARSE's sorts and scans. rocPRIM's host code sizes those by the card's name."""

import ctypes
import os
from ctypes import byref, c_size_t, c_void_p
from ctypes.util import find_library

hip = ctypes.CDLL(find_library("amdhip64"))
sparse = ctypes.CDLL(find_library("rocsparse"))
handle, kind, *buffers = (c_void_p() for _ in range(9))
assert sparse.rocsparse_create_handle(byref(handle)) == sparse.rocsparse_create_mat_descr(byref(kind)) == 0
for buffer in buffers:
    assert hip.hipMalloc(byref(buffer), c_size_t(1 << 28)) == hip.hipMemset(buffer, 0, c_size_t(1 << 20)) == 0
a, b, c, d, e, f, workspace = buffers


def call(name, *arguments):
    with open(os.environ["GFXFORGE_LAUNCH_LOG"], "a") as log:  # noqa: PTH123
        print("#", name, *(each for each in arguments if isinstance(each, int)), file=log)
    status = getattr(sparse, name)(handle, *arguments)
    assert status == 0, (name, status)


for rows, count in ((30, 200), (3000, 50_000), (100_000, 3_000_000)):
    call("rocsparse_scsr2csc", rows, rows, count, a, b, c, d, e, f, 1, 0, workspace)
    call("rocsparse_csrsort", rows, rows, count, kind, a, b, c, workspace)
    call("rocsparse_csrsort", rows, rows, count, kind, a, b, None, workspace)
    call("rocsparse_csr2ell_width", rows, kind, a, kind, byref(c_size_t()))
    call("rocsparse_snnz", 0, min(rows, 3000), 64, kind, a, rows, b, byref(c_size_t()))
