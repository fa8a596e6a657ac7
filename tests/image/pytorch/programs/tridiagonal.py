"""rocSPARSE's cyclic reduction, at sizes where its stride reaches 128."""

import ctypes as c

import torch

sparse, handle = c.CDLL("librocsparse.so.1"), c.c_void_p()
assert not sparse.rocsparse_create_handle(c.byref(handle))
torch.manual_seed(0)
for rows in (512, 300, 70_000):
    # Weakly dominant, so that far rows still count.
    lower, middle, upper = torch.full((rows,), -1.0), torch.full((rows,), 2.0001), torch.full((rows,), -1.0)
    lower[0] = upper[-1] = 0
    wanted = torch.rand(rows, dtype=torch.float64)
    right = middle * wanted + lower * wanted.roll(1) + upper * wanted.roll(-1)
    arrays = [each.double().cuda() for each in (lower, middle, upper, right)]
    system, size = (handle, rows, 1, *(c.c_void_p(each.data_ptr()) for each in arrays), rows), c.c_size_t()
    assert not sparse.rocsparse_dgtsv_no_pivot_buffer_size(*system, c.byref(size))
    buffer = torch.empty(size.value + 1, dtype=torch.uint8, device="cuda")
    assert not sparse.rocsparse_dgtsv_no_pivot(*system, c.c_void_p(buffer.data_ptr()))
    torch.testing.assert_close(arrays[3].cpu(), wanted, atol=1e-8, rtol=0)
print("the solution is right")
