"""clang 21's fault on RDNA 3 is cured wherever an image can compile, and other compiles see nothing of the cure."""

from pathlib import Path

import pytest

from gfxforge.base import paths
from gfxforge.engine import Mount
from gfxforge.image.build.sdk import ensure_sdk
from gfxforge.image.render import render_cell
from gfxforge.image.render.sdk import render_sdk
from support import build_image, gfxforge
from support.building import shell
from support.planning import cell_of

WAYS = ("ccache", "clang", "clang-opencl", "cmake", "comgr-opencl", "hipcc", "hiprtc", "save-temps")
SOURCES = [Mount(Path(__file__).with_name("halves"), "/halves"), Mount(paths.SUITE / "kernels", "/kernels")]
# In one directory with the configuration files put aside, and then with them back.
COMPILE_TWICE = """
    cd /out
    export CCACHE_DIR=/tmp/ccache
    g++ -D__HIP_PLATFORM_AMD__ /halves/compile.cpp -lhiprtc -lamd_comgr -o compile
    g++ -D__HIP_PLATFORM_AMD__ /halves/run.cpp -lamdhip64 -o run
    mkdir work uncured cured
    cd work
    tar cPf /tmp/cure.tar --remove-files /usr/lib/llvm-21/bin/*.cfg /usr/llvm /etc/ccache.conf
    sh /halves/compile.sh
    mv *.co ../uncured
    tar xPf /tmp/cure.tar
    sh /halves/compile.sh
    mv *.co ../cured
    cd ..
    rm -rf work
    chmod -R a+rwX .
"""


def test_every_stage_that_can_compile_is_configured_and_only_on_clang_21(catalog):
    def count(context):
        return context.dockerfile.count("sh /gfxforge/scripts/configure-clang.sh 21 'gfx1100 ")

    # The image itself, and the stage that compiles its llama.cpp, whose cache another target keeps.
    assert count(render_cell(cell_of(arch="gfx1100", rocm="6.4", source="llama-cpp"), catalog)) == 2
    assert count(render_cell(cell_of(arch="gfx1150", rocm="6.4"), catalog)) == 1
    assert count(render_sdk(catalog.stacks["sid"], catalog)) == 1
    assert count(render_cell(cell_of(arch="gfx1100", rocm="7.2"), catalog)) == 0


def test_other_targets_and_the_host_see_nothing_of_it(engine, catalog):
    script = """
        cd /tmp
        echo '__attribute__((global)) void k() {}' >k.hip
        echo 'int main() {}' | clang-21 -x c -Wall - 2>&1
        echo 'kernel void k() {}' | clang-21 -x cl -target amdgcn-amd-amdhsa -mcpu=gfx803 -c - -o k.o 2>&1
        for target in gfx803 gfx1201 gfx1102; do
            hipcc --offload-arch=$target -c k.hip -### 2>&1 | grep -c -e real-true16 -e warning: || true
        done
    """
    assert shell(engine, ensure_sdk(engine, catalog, catalog.stacks["sid"], print), script) == "0\n0\n1\n"


def test_the_compiler_that_miopen_runs_is_configured(engine, default_image):
    script = """
        /usr/bin/clang++-21 -x hip --hip-link -O3 -DHIP_PACKAGE_VERSION_FLAT=1 --cuda-gpu-arch=gfx1100 \
            --cuda-device-only -c /dev/null -### 2>&1
    """
    assert '"-target-feature" "-real-true16"' in shell(engine, default_image, script)


@pytest.mark.slow
def test_every_way_to_compile_is_wrong_without_the_cure_and_right_with_it(engine, tmp_path):
    image = build_image("--arch", "gfx1100", "--only", "toolchain")
    shell(engine, image, COMPILE_TWICE, mounts=[*SOURCES, Mount(tmp_path, "/out", writable=True)])
    verdicts = {f"uncured/{way}.co": "wrong" for way in WAYS} | {f"cured/{way}.co": "right" for way in WAYS}
    flags = ["--image", image, "--arch", "gfx1100", "--mount", f"{tmp_path}:/out", "--workdir", "/out"]
    done = gfxforge("emulate", *flags, "--", "./run", *verdicts)
    assert done.returncode == 0, done.stdout + done.stderr
    assert "".join(f"{file} is {verdict}\n" for file, verdict in verdicts.items()) in done.stderr
