"""What the checker's tests share."""

import pytest
from gfxemu import Refusal, Status
from kernels import device_with, words

# One of each memory model.
FAMILIES = ("gfx803", "gfx90a", "gfx942", "gfx1030", "gfx1100", "gfx1201")
SHARED = "LDS volatile u32 s[128]; "
UNDEFINED = 'u32 u; asm volatile("" : "=v"(u)); '


def findings_in(device, call, *arguments, **options):
    """Those that the call adds. It must say so if there are any."""
    before = len(device.findings)
    try:
        call(*arguments, **options)
        refused = None
    except Refusal as refusal:
        refused = refusal
    assert refused is None or refused.status == Status.FINDING, refused
    assert (refused is None) == (len(device.findings) == before)
    return device.findings[before:]


def findings_of(body, target, groups=1, data=None, **options):
    """Of workgroups of 128 work-items, on `data` or a word for each."""
    data = words(128 * groups) if data is None else data
    with device_with(body, target, **options) as device:
        return findings_in(device, device.launch, "k", data, grid=(128 * groups,), block=(128,))


def kinds(findings):
    return {each.kind for each in findings}


def named(names, cases):
    """Parametrizes a test with a dictionary of cases."""
    return pytest.mark.parametrize(names, cases.values(), ids=list(cases))
