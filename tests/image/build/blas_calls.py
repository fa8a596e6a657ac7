"""Runs inside an image, on the virtual GPU: calls rocBLAS widely, and names each call in the launch log."""

import ctypes
import os
from ctypes import byref, c_double, c_float, c_int, c_size_t, c_void_p
from ctypes.util import find_library

N, T, LEFT, UPPER, LOWER, NON_UNIT = 111, 112, 141, 121, 122, 131
F16, F32, BF16 = 150, 151, 168

hip = ctypes.CDLL(find_library("amdhip64"))
blas = ctypes.CDLL(find_library("rocblas"))
handle, a, b, c = (c_void_p() for _ in range(4))
assert blas.rocblas_create_handle(byref(handle)) == 0
for buffer in (a, b, c):
    assert hip.hipMalloc(byref(buffer), c_size_t(1 << 28)) == 0


def call(name, *arguments):
    with open(os.environ["GFXFORGE_LAUNCH_LOG"], "a") as log:  # noqa: PTH123
        print("#", name, *(each for each in arguments if isinstance(each, int)), file=log)
    status = getattr(blas, name)(handle, *arguments)
    assert status == 0, (name, status)


for letter, one in (("s", byref(c_float(1))), ("d", byref(c_double(1)))):
    for n in (32, 500, 4096):
        for op_a, op_b in ((N, N), (N, T), (T, N)):
            call(f"rocblas_{letter}gemm", op_a, op_b, n, n, n, one, a, n, b, n, one, c, n)
        for op in (N, T):
            call(f"rocblas_{letter}gemv", op, n, n, one, a, n, b, 1, one, c, 1)
            call(f"rocblas_{letter}gbmv", op, n, n, 2, 2, one, a, n, b, 1, one, c, 1)
        call(f"rocblas_{letter}axpy", n, one, a, 1, b, 1)
        call(f"rocblas_{letter}ger", n, n, one, a, 1, b, 1, c, n)
        call(f"rocblas_{letter}symv", UPPER, n, one, a, n, b, 1, one, c, 1)
        call(f"rocblas_{letter}syrk", UPPER, N, n, n, one, a, n, one, c, n)
        call(f"rocblas_{letter}trsm", LEFT, LOWER, N, NON_UNIT, n, n, one, a, n, b, n)
        for batch in (1, 300):
            results = (c_double * batch)()
            call(f"rocblas_{letter}dot_strided_batched", n, a, 1, c_size_t(n), b, 1, c_size_t(n), batch, results)

one = byref(c_float(1))
for n in (32, 500, 4096):
    for kind in (F16, BF16):
        for op in (N, T):
            matrices = (a, kind, n, b, kind, n, one, c, kind, n, c, kind, n)
            call("rocblas_gemm_ex", op, N, n, n, n, one, *matrices, F32, c_int(0), 0, 0)
