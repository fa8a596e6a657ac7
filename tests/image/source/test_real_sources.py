"""Upstream's own sources, compiled to the end. From an empty cache, this takes hours."""

import pytest

from support import gfxforge, gfxforge_json
from support.planning import one_line_patch, write_files

pytestmark = pytest.mark.slow


@pytest.mark.parametrize(
    "selectors",
    [
        # With MIOpen, which links to functions that upstream compiles only with Tensile.
        ("--arch", "gfx803", "--tensile", "off"),
        ("--arch", "gfx803", "--rocm", "5.7", "--only", "rocblas", "--source", "rocblas"),
        # Debian's package lacks it, and one of Debian's patches would send it to gfx1010's kernels.
        ("--arch", "gfx1012", "--rocm", "5.7", "--only", "rocblas"),
        ("--arch", "gfx803", "--only", "rocblas", "--source", "hip,rocr"),
        ("--arch", "gfx803", "--rocm", "5.7", "--only", "hipblas", "--source", "hipblas,rocsolver"),
        ("--arch", "gfx803", "--only", "rocrand,rocsolver", "--source", "rocrand,rocsolver"),
        ("--arch", "gfx90a", "--only", "blaspp"),
        ("--arch", "gfx90a", "--rocm", "7.2", "--only", "composable-kernel"),
    ],
    ids=["rocblas", "tensile", "unpackaged", "runtime", "solver-5.7", "solver-6.4", "blaspp", "composable-kernel"],
)
def test_the_cell_is_rehearsed(engine, selectors):
    (cell,) = gfxforge_json("build", *selectors)["cells"]
    assert cell["status"] == "rehearsed"


def test_a_program_runs_on_the_patched_runtime(engine, tmp_path):
    hip = '            return "{}";'
    rocr = '      *status_string = "HSA_STATUS_SUCCESS: {}";'
    patches = {
        "hip": one_line_patch("hipamd/src/hip_error.cpp", hip.format("no error"), hip.format("our HIP")),
        "rocr": one_line_patch(
            "runtime/hsa-runtime/core/runtime/hsa.cpp",
            rocr.format("The function has been executed successfully."),
            rocr.format("our ROCr"),
        ),
    }
    write_files(tmp_path, patches)
    selectors = ["--arch", "gfx803", "--only", "rocminfo", *(f"--patch={name}={tmp_path / name}" for name in patches)]
    program = """
import ctypes as c
hip, rocr, memory, text = c.CDLL("libamdhip64.so.6"), c.CDLL("libhsa-runtime64.so.1"), c.c_void_p(), c.c_char_p()
hip.hipGetErrorString.restype = c.c_char_p
hip.hipMalloc(c.byref(memory), c.c_size_t(64))
rocr.hsa_status_string(0, c.byref(text))
print(hip.hipGetErrorString(hip.hipMemset(memory, 0, c.c_size_t(64))), text.value)
"""
    try:
        assert gfxforge_json("build", *selectors, "--emulate")["cells"][0]["status"] == "emulated"
        done = gfxforge("emulate", *selectors, "--", "python3", "-c", program)
    finally:
        gfxforge("clean", *selectors)
    assert "b'our HIP' b'HSA_STATUS_SUCCESS: our ROCr'" in done.stdout + done.stderr


def test_ggml_gets_a_target_that_its_package_lacks(engine, tmp_path):
    gfxforge_json("build", "--arch", "gfx1031", "--only", "llama-cpp", "--source", "llama-cpp", "--export", tmp_path)
    (library,) = tmp_path.rglob("libggml-hip.so")
    assert [file["targets"] for file in gfxforge_json("inspect", library, "--arch", "gfx1031")["files"]] == [
        ["gfx1031"]
    ]
