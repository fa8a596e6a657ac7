"""Reduces with the library of CuPy's wheel for ROCm 4.0, and prints what the GPU says."""

import ctypes as c
import os

COUNT, SUM, MINIMUM, MAXIMUM, INT32 = 100_000, 0, 1, 2, 4
c.CDLL("/wheel/old-python.so", os.RTLD_GLOBAL)
hip, cub = c.CDLL("libamdhip64.so.4"), c.CDLL("/wheel/cub.so", os.RTLD_LAZY)


def managed(count):
    address = c.c_void_p()
    assert hip.hipMallocManaged(c.byref(address), c.c_size_t(4 * count), 1) == 0
    return (c.c_int32 * count).from_address(address.value)


given, result, workspace = managed(COUNT), managed(COUNT), managed(COUNT)
given[:] = [number % 101 - 40 for number in range(COUNT)]
reduce = cub._Z17cub_device_reducePvRmS_S_iP12ihipStream_tii
for operation in (SUM, MINIMUM, MAXIMUM):
    reduce(workspace, c.byref(c.c_size_t(4 * COUNT)), given, result, COUNT, None, operation, INT32)
    assert hip.hipDeviceSynchronize() == 0
    print("result", result[0])
