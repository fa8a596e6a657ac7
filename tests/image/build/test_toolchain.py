"""The toolchain image serves a project that was written for AMD's layout."""

from pathlib import Path

import pytest

from gfxforge.base import paths
from gfxforge.engine import Mount
from gfxforge.image.build.sdk import ensure_sdk
from support import build_image, gfxforge, gfxforge_json
from support.building import shell

PROJECT = Mount(Path(__file__).with_name("project"), "/project")
USE_OPT_ROCM = """
    cd /tmp
    cmake -S /project -B build -G Ninja
    cmake --build build
    test -f /opt/rocm/include/rocblas/rocblas.h -a -f /opt/rocm/amdgcn/bitcode/ocml.bc
    test -d /opt/rocm/lib/rocblas/4.4.1/library
    printf '#include <hip/hip_runtime.h>\\n__global__ void k(float* x) { *x = sinf(*x); }\\nint main() {}\\n' >k.hip
    ROCM_PATH=/opt/rocm /opt/rocm/bin/hipcc --offload-arch=gfx803 k.hip -o by-hipcc
    /opt/rocm/llvm/bin/clang++ --offload-arch=gfx803 --hip-link k.hip -o by-clang
    grep -al amdhsa--gfx803 by-hipcc by-clang
"""


def check(said):
    assert "ROCm 6.4.3" in said
    assert said.endswith("by-hipcc\nby-clang\n")


def test_opt_rocm_is_laid_out(engine, catalog):
    sdk = ensure_sdk(engine, catalog, catalog.stacks["sid"], print)
    # The compiler image has the headers of rocBLAS without its code.
    script = """
        sh /dockerfiles/components/toolchain/setup.sh
        cd /usr/lib/x86_64-linux-gnu; grep -ohE 'librocblas.so[.0-9]+' cmake/rocblas/* | xargs touch
        mkdir -p rocblas/4.4.1/library
    """
    check(shell(engine, sdk, script + USE_OPT_ROCM, mounts=[PROJECT, Mount(paths.DOCKERFILES, "/dockerfiles")]))


@pytest.mark.slow
def test_the_toolchain_image_has_git_and_opt_rocm(engine):
    (cell,) = gfxforge_json("build", "--arch", "gfx803", "--with", "toolchain")["cells"]
    assert cell["status"] == "rehearsed"
    check(shell(engine, cell["image"], "git init --quiet /tmp/git" + USE_OPT_ROCM, mounts=[PROJECT]))


@pytest.mark.slow
def test_the_toolchain_of_rocm_5_7_compiles_a_program_that_computes(engine, tmp_path):
    image = build_image("--arch", "gfx803", "--rocm", "5.7", "--only", "toolchain")
    script = """
        test -f /opt/rocm/amdgcn/bitcode/ocml.bc
        hipcc --offload-arch=gfx803 /project/roots.hip -o /out/by-hipcc
        ROCM_PATH=/opt/rocm /opt/rocm/bin/hipcc --offload-arch=gfx803 /project/roots.hip -o /out/by-opt-rocm
    """
    shell(engine, image, script, mounts=[PROJECT, Mount(tmp_path, "/out", writable=True)])
    flags = ["--image", image, "--arch", "gfx803", "--mount", f"{tmp_path}:/out"]
    done = gfxforge("emulate", *flags, "--", "sh", "-ec", "/out/by-hipcc; /out/by-opt-rocm")
    assert done.returncode == 0, done.stdout + done.stderr
    assert done.stderr.count("0 2 4 6\n") == 2
