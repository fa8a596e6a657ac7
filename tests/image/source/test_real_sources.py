"""Upstream's own sources, compiled to the end. From an empty cache, this takes hours."""

import pytest

from support import gfxforge_json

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
        ("--arch", "gfx90a", "--only", "blaspp"),
        ("--arch", "gfx90a", "--rocm", "7.2", "--only", "composable-kernel"),
    ],
    ids=["rocblas", "tensile", "unpackaged", "runtime", "blaspp", "composable-kernel"],
)
def test_the_cell_is_rehearsed(engine, selectors):
    (cell,) = gfxforge_json("build", *selectors)["cells"]
    assert cell["status"] == "rehearsed"


def test_ggml_gets_a_target_that_its_package_lacks(engine, tmp_path):
    gfxforge_json("build", "--arch", "gfx1031", "--only", "llama-cpp", "--source", "llama-cpp", "--export", tmp_path)
    (library,) = tmp_path.rglob("libggml-hip.so")
    assert [file["targets"] for file in gfxforge_json("inspect", library, "--arch", "gfx1031")["files"]] == [
        ["gfx1031"]
    ]
