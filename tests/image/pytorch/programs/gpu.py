"""What the compiled PyTorch must get right beside its operators. The arguments name the cases, or else all run."""

import ctypes
import sys

import torch
import torchvision
from torch.testing import assert_close


def agree(function, *inputs, **tolerance):
    assert_close(function(*(each.cuda() for each in inputs)), function(*inputs), check_device=False, **tolerance)


def dlpack_says_rocm():
    tensor = torch.arange(6.0, device="cuda")
    pointer_of = ctypes.pythonapi.PyCapsule_GetPointer
    pointer_of.restype, pointer_of.argtypes = ctypes.c_void_p, [ctypes.py_object, ctypes.c_char_p]
    capsule = tensor.__dlpack__()
    # The kind of device follows the data's address. 10 is kDLROCM.
    assert ctypes.c_int.from_address(pointer_of(capsule, b"dltensor") + 8).value == 10 == tensor.__dlpack_device__()[0]
    back = torch.from_dlpack(capsule)
    assert (back.device, back.data_ptr()) == (tensor.device, tensor.data_ptr())


def functions_that_are_not_inlined():
    agree(torch.maximum, torch.randn(1000).half(), torch.randn(1000))
    agree(torch.special.zeta, torch.rand(100).half() + 2, torch.rand(100) + 1)


def dynamic_lds_after_static():
    agree(lambda x: x.mode().values, torch.tensor([1, 2, 2, 3, 3, 3, 0.5]).half())


def sorts_of_more_than_one_block():
    values = torch.cat([torch.randint(900, (4900,)), torch.full((100,), 7)])
    agree(lambda x: x.mode().values, values.half())
    agree(lambda x: x.sort(stable=True), values.float())
    agree(lambda x: x.unique(dim=0), values.view(-1, 2))
    agree(lambda x: x.nonzero(), values % 3)


def rows_of_whole_waves():
    agree(lambda x: torch.nn.functional.layer_norm(x, (320,)), torch.randn(7, 320))
    agree(lambda x: x.topk(50), torch.randperm(5000).float())
    agree(lambda x, at: x.index_put((at,), x, accumulate=True), torch.rand(1000), torch.randint(1000, (1000,)))
    agree(lambda x: x.log_softmax(1), torch.randn(2, 9672))
    backward = torch.ops.aten.embedding_dense_backward
    agree(lambda x, at: backward(x, at, 20, -1, False), torch.randn(31, 64), torch.randint(20, (31,)))


def products_of_integers():
    a, b = (torch.randint(-9, 9, shape, dtype=torch.int8) for shape in ((24, 16), (16, 8)))
    assert torch._int_mm(a.cuda(), b.cuda()).tolist() == (a.int() @ b.int()).tolist()


def what_is_absent_raises():
    square = torch.ones(8, 8, device="cuda")
    for library in ("hipblaslt", "ck"):
        torch.backends.cuda.preferred_blas_library(library)
        try:
            square @ square
        except RuntimeError as error:
            print(error)
        else:
            raise AssertionError(f"{library} did not raise")
    torch.backends.cuda.preferred_blas_library("cublas")
    assert (square @ square).sum() == 512


def torchvision_has_its_gpu_operators():
    corners = torch.rand(70, 2) * 8
    boxes, image = torch.cat([corners, corners + 1 + torch.rand(70, 2) * 6], 1), torch.randn(1, 4, 16, 16)
    agree(lambda each, scores: torchvision.ops.nms(each, scores, 0.4), boxes, torch.rand(70))
    for pool in ("roi_align", "roi_pool", "ps_roi_align", "ps_roi_pool"):
        agree(lambda x, each, pool=pool: getattr(torchvision.ops, pool)(x, [each], 2), image, boxes[:5])
    weights = torch.randn(1, 18, 14, 14), torch.randn(2, 4, 3, 3)
    agree(torchvision.ops.deform_conv2d, image, *weights, atol=1e-4, rtol=0)


def torchscript_fuses():
    @torch.jit.script
    def scripted(x):
        return (x * 2 + 1).relu() * x

    x = torch.randn(100)
    for _ in range(4):
        assert_close(scripted(x.cuda()).cpu(), (x * 2 + 1).relu() * x)


def streams_and_events():
    stream, event = torch.cuda.Stream(), torch.cuda.Event()
    with torch.cuda.stream(stream):
        x = torch.ones(100).pin_memory().to("cuda", non_blocking=True) * 3
        event.record()
    event.wait()
    total = x.sum()
    torch.accelerator.synchronize()
    assert total == 300


CASES = [
    each for name, each in dict(globals()).items() if getattr(each, "__module__", "") == __name__ and name != "agree"
]
for case in CASES:
    if case.__name__ in sys.argv or len(sys.argv) == 1:
        torch.manual_seed(0)
        case()
        print(case.__name__, "is right", flush=True)
