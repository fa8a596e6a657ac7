"""Debian's MIOpen compiles its kernels in our images."""

import json

import pytest

from gfxforge.engine import Container
from support import build_image, gfxforge
from support.building import build_dockerfile, shell
from support.miopen import STRANGER, convolve, ran
from support.planning import write_files

LINE = "conv -n 2 -c 8 -k 16 -H 14 -W 14 -p 1 -q 1 -F 1"
HIP_KERNEL, OPENCL_KERNEL, DIRECT_FORWARD_KERNEL = "naive_conv", "Im2d2Col", "MIOpenConvUni"


def compiles_both_languages(result):
    return ran(result, HIP_KERNEL) and ran(result, OPENCL_KERNEL)


def test_a_user_without_a_home_compiles_kernels(engine, catalog, default_image):
    assert compiles_both_languages(convolve(engine, catalog, default_image, LINE, user=STRANGER))


def test_the_solver_that_faults_gfx803_is_off(engine, catalog, default_image):
    quick = {"MIOPEN_DEBUG_CONV_DIRECT_NAIVE_CONV_FWD": "0"}
    assert not ran(convolve(engine, catalog, default_image, LINE, **quick), DIRECT_FORWARD_KERNEL)
    turned_on = convolve(engine, catalog, default_image, LINE, MIOPEN_DEBUG_CONV_DIRECT_OCL_FWD="1", **quick)
    assert ran(turned_on, DIRECT_FORWARD_KERNEL)


def test_miopen_knows_every_setting_that_we_make(engine, catalog, default_image):
    """It would ignore a misspelt one."""
    library = "/usr/lib/x86_64-linux-gnu/libMIOpen.so.1"
    known = shell(engine, default_image, f"grep -aoE 'MIOPEN_[A-Z0-9_]+' {library}").split()
    settings = catalog.components["miopen"].environment + catalog.components["miopen-kernels"].environment
    # The second is an older release's spelling.
    assert {setting.name for setting in settings} - set(known) == {"HIPRTC_COMPILE_OPTIONS_APPEND", "MIOPEN_RNNFWD_exp"}


@pytest.mark.parametrize("path", ["/usr/bin/clang++-21", "/bin/clang++-21"])
def test_the_compiler_tells_others_how_to_get_a_real_one(engine, default_image, path):
    done = engine.run(Container(default_image, [path, "--version"]))
    assert done.exit_code == 127
    assert "apt-get install clang-21" in done.stderr


@pytest.mark.slow
def test_installing_clang_gives_a_compiler_and_keeps_the_cure(engine, catalog, default_image, tmp_path):
    install = "RUN apt-get update && apt-get install --yes --no-install-recommends clang-21"
    derived = build_dockerfile(engine, tmp_path, f"FROM {default_image}\n{install}\n")
    try:
        program = "#include <iostream>\nint main() { std::cout << 6 * 7; }"
        assert shell(engine, derived, f"echo '{program}' >a.cpp; clang++-21 a.cpp; ./a.out") == "42"
        assert compiles_both_languages(convolve(engine, catalog, derived, LINE))
    finally:
        engine.remove_image(derived)


@pytest.mark.slow
@pytest.mark.parametrize("user", [None, STRANGER])
def test_rocm_7_compiles_kernels(engine, catalog, user):
    image = build_image("--arch", "gfx1100", "--rocm", "7.2", "--without", "llama-cpp")
    assert compiles_both_languages(convolve(engine, catalog, image, LINE, arch="gfx1100", user=user))


@pytest.mark.slow
@pytest.mark.parametrize(("arch", "rocm"), [("gfx803", "6.4"), ("gfx1201", "7.2")])
def test_each_mended_fault_shows_without_its_mend(engine, catalog, tmp_path, arch, rocm):
    faults = {
        issue.checks[0]: issue for issue in catalog.issues.values() if issue.component == "miopen" and issue.mends
    }
    faults = {check: issue for check, issue in faults.items() if issue.covers(arch)}
    unmended = [issue.model_dump(mode="json", exclude_defaults=True) | {"mends": []} for issue in faults.values()]
    recipes = write_files(tmp_path, {"issues.yaml": {"issues": unmended}})

    def outcomes(*more):
        selectors = ("--arch", arch, "--rocm", rocm, "--only", "miopen", *more)
        build_image(*selectors)
        done = gfxforge("emulate", *selectors, "--check", ",".join(faults), "--results", tmp_path / "results", "--json")
        (run,) = json.loads(done.stdout)["runs"]
        return {check["name"]: check["status"] for check in run["checks"]}

    stale = {"miopen-reduce": "hazard"} if arch == "gfx803" else {}
    assert outcomes("--recipes", recipes) == {"miopen-batch-norm": "wrong", "miopen-product": "wrong", **stale}
    assert outcomes() == dict.fromkeys(faults, "emulated")
