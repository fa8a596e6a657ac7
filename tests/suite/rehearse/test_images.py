"""Rehearsals of real images: sound ones, and ones with a planted fault."""

import re
import sys
from contextlib import contextmanager
from pathlib import Path
from subprocess import run as run_program

import pytest

from gfxforge.base.ladder import Task
from gfxforge.evidence import Results
from gfxforge.image.build.builder import Builder
from gfxforge.image.build.runner import run_context
from gfxforge.image.render.templates import render_context
from support import build_image, gfxforge_json, no_compile

LIBRARIES = "/usr/lib/x86_64-linux-gnu"
TENSILE = f"{LIBRARIES}/rocblas/*/library"
LINEAR_LAYER = "f32 TN 1x32x2 beta 1"
ASSEMBLY = re.compile("_KLA(_|$)")


def rehearse(image, *flags, exit_code=0):
    (run,) = gfxforge_json("rehearse", "--image", image, *flags, exit_code=exit_code)["runs"]
    return run


def checks_of(run):
    return {check["name"]: check for check in run["checks"]}


def kernels_by_call(run):
    return {(check["name"], step["name"]): step["kernels"] for check in run["checks"] for step in check["steps"]}


@contextmanager
def changed(engine, image, script, volumes=None):
    """The image after a shell script has run in it."""
    container = engine.client.containers.run(image, ["sh", "-ec", script], detach=True, volumes=volumes)
    try:
        assert container.wait()["StatusCode"] == 0, container.logs()
        made = container.commit().id
    finally:
        container.remove(force=True)
    try:
        yield made
    finally:
        engine.remove_image(made)


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    return tmp_path_factory.mktemp("results")


@pytest.fixture(scope="module")
def sound(default_image, results):
    (run,) = gfxforge_json("rehearse", "--arch", "gfx803", "--results", results)["runs"]
    return run


def test_the_default_image_is_rehearsed_and_never_passed(sound, default_image):
    assert (sound["image"], sound["arch"], sound["status"]) == (default_image, "gfx803", "rehearsed")
    checks = checks_of(sound)
    for name in ("rocblas-gemm", "rocblas-vector", "hipblas-gemm", "miopen-conv", "llama-ops"):
        assert checks[name]["status"] == "rehearsed"
        assert checks[name]["kernels"]
    assert (checks["hipblaslt-matmul"]["status"], checks["hipblaslt-matmul"]["required"]) == ("skipped", False)
    assert [step["name"].split()[-1] for step in checks["miopen-conv"]["steps"]] == [
        "forward",
        "backward-data",
        "backward-weights",
    ]


def test_the_rehearsal_is_recorded_under_the_content_id(sound, results):
    assert len(list(results.iterdir())) == 1
    evidence = Results(results).evidence(sound["content_id"])
    assert evidence.latest(Task.REHEARSE).status == "rehearsed"


def test_no_asm_chooses_no_assembly_kernel(sound):
    calls = kernels_by_call(sound)
    assert calls["rocblas-gemm", LINEAR_LAYER]
    assert not [kernel for kernels in calls.values() for kernel in kernels if ASSEMBLY.search(kernel)]
    assert sound["warnings"] == []


def test_the_image_fails_as_another_target(default_image):
    run = rehearse(default_image, "--arch", "gfx1030", "--check", "rocblas-*", exit_code=1)
    checks = checks_of(run)
    assert "rocBLAS has no kernels for gfx1030" in checks["rocblas-gemm"]["detail"]
    assert "librocblas.so.4 has no code for gfx1030, only for gfx803" in checks["rocblas-vector"]["detail"]


@pytest.mark.parametrize(
    ("script", "check", "named"),
    [
        pytest.param(
            f"rm {TENSILE}/TensileLibrary_Type_BB_HPA_Contraction_l_Alik_Bljk_Cijk_Dijk_fallback.dat",
            "rocblas-gemm",
            r"Type_BB_HPA_\w+_fallback\.dat is missing, and is needed by bf16/f32 TN",
            id="deleted fallback file",
        ),
        pytest.param(
            f"truncate -s 0 {TENSILE}/TensileLibrary_Type_DD_Contraction_l_Ailk_Bljk_Cijk_Dijk_fallback_gfx803.hsaco",
            "rocblas-gemm",
            r"f64 NN .*Type_DD_\w+_gfx803\.hsaco is empty",
            id="emptied code object",
        ),
        pytest.param(f"rm {LIBRARIES}/libsqlite3.so*", "miopen-conv", r"libsqlite3\.so", id="deleted dependency"),
        pytest.param(f"rm {LIBRARIES}/libhsa-runtime64.so*", "runtime", r"libhsa-runtime64\.so", id="deleted runtime"),
        pytest.param(f"rm {LIBRARIES}/libhipblas.so*", "hipblas-gemm", r"no libhipblas\.so", id="deleted library"),
        pytest.param(
            f"sed -i --follow-symlinks s/amdhsa--gfx803/amdhsa--gfx906/g {LIBRARIES}/librocblas.so.4",
            "rocblas-vector",
            r"librocblas\.so\.4 has no code for gfx803, only for gfx906",
            id="another target's library",
        ),
    ],
)
def test_a_planted_fault_is_caught_and_named(engine, default_image, script, check, named):
    with changed(engine, default_image, script) as image:
        run = rehearse(image, "--check", check, exit_code=1)
    assert run["status"] == "failed"
    assert re.search(named, run["reason"]), run["reason"]


def test_a_step_pattern_that_matches_nothing_is_no_success(default_image):
    run = rehearse(default_image, "--check", "rocblas-gemm", "--step", "f128 *", exit_code=1)
    assert run["status"] == "untested"
    assert "no step matches f128 *" in run["reason"]


def test_an_image_without_rocm_is_refused(engine, default_image):
    with changed(engine, default_image, f"rm {LIBRARIES}/libamdhip64.so*; ldconfig") as broken:
        image = engine.client.containers.create(broken, "true", labels={"io.gfxforge.cell": ""})
        foreign = image.commit().id
        image.remove()
        try:
            error = gfxforge_json("rehearse", "--image", foreign, "--arch", "gfx803", exit_code=2)["error"]
        finally:
            engine.remove_image(foreign)
    assert "has no HIP runtime" in error["message"]


@pytest.fixture(scope="module")
def plain_image(engine, catalog):
    """Debian's packages as `apt-get install` leaves them, with every target and no label of ours."""
    stack = catalog.stacks["sid"]
    names = ["librocblas4", "libhipblas2", "llama.cpp-tools", "libggml0-backend-hip"]
    values = {"stack": stack, "base_image": catalog.bases[stack.base].image, "names": names, "labels": {"plain": "apt"}}
    context, builder = render_context("baseline.Dockerfile.j2", {}, **values), Builder(engine, catalog)
    image = run_context(engine, context, "plain", builder.arguments(context, stack), builder.progress)
    yield image
    engine.remove_image(image)


def test_an_image_built_on_a_cell_is_no_evidence_for_the_cell(engine, default_image):
    with changed(engine, default_image, "touch /mine") as derived:
        assert rehearse(derived, "--check", "runtime")["cell"] is None
    assert default_image.endswith(rehearse(default_image, "--check", "runtime")["cell"])


@pytest.mark.slow
def test_full_chooses_an_assembly_kernel_for_the_linear_layer_and_warns(engine):
    run = rehearse(build_image("--arch", "gfx803", "--tensile", "full"), "--check", "rocblas-gemm,gemm-large")
    assert any(map(ASSEMBLY.search, kernels_by_call(run)["rocblas-gemm", LINEAR_LAYER]))
    assert any("_WGM8" in kernel and ASSEMBLY.search(kernel) for kernel in checks_of(run)["gemm-large"]["kernels"])
    assert LINEAR_LAYER in run["warnings"][0]
    assert "no-asm" in run["warnings"][0]


@pytest.mark.slow
def test_plain_packages_fail_as_gfx1031(plain_image):
    run = rehearse(plain_image, "--arch", "gfx1031", "--check", "rocblas-gemm", exit_code=1)
    assert "rocBLAS has no kernels for gfx1031" in run["reason"]


@pytest.mark.slow
@pytest.mark.parametrize("arch", ["gfx803", "gfx90a"])
def test_cut_libraries_choose_the_same_kernels_as_uncut_ones(plain_image, arch):
    flags = ["--arch", arch, "--check", "rocblas-*,gemm-*,hipblas-gemm,llama-ops,linear-layer,dense-training,speed"]
    cut = kernels_by_call(rehearse(build_image("--arch", arch, "--tensile", "full"), *flags))
    assert len(cut) > 700
    assert cut == kernels_by_call(rehearse(plain_image, *flags))


@pytest.mark.slow
def test_a_real_library_of_another_target_is_caught(engine, default_image, tmp_path):
    other, volumes = build_image("--arch", "gfx90a"), {str(tmp_path): {"bind": "/swap"}}
    engine.client.containers.run(other, ["cp", f"{LIBRARIES}/librocblas.so.4", "/swap"], remove=True, volumes=volumes)
    with changed(engine, default_image, f"cp /swap/librocblas.so.4 {LIBRARIES}", volumes) as image:
        run = rehearse(image, "--check", "rocblas-vector", exit_code=1)
    assert "librocblas.so.4 has no code for gfx803, only for gfx90a" in run["reason"]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("arch", "rocm"), [("gfx803", "6.4"), ("gfx90a", "6.4"), ("gfx803", "5.7"), ("gfx1100", "7.2")]
)
def test_every_check_compiles_and_rehearses(engine, arch, rocm):
    run = rehearse(build_image("--arch", arch, "--rocm", rocm, *no_compile(rocm)), "--long")
    assert run["status"] == "rehearsed"
    assert not [check["name"] for check in run["checks"] if "cannot be compiled" in check["detail"]]


@pytest.mark.slow
def test_llama_cpp_runs_a_model_with_all_layers_offloaded(default_image, tmp_path):
    model = tmp_path / "smollm2.gguf"
    run_program([sys.executable, Path(__file__).with_name("make_model.py"), model], check=True)
    command = [
        "llama-completion",
        "-m",
        "/m.gguf",
        "-ngl",
        "99",
        "-no-cnv",
        "-n",
        "8",
        "-p",
        "The capital of France is",
    ]
    (check,) = rehearse(default_image, "--mount", f"{model}:/m.gguf", "--", *command)["checks"]
    for operation in ("mul_mat_vec_q", "rms_norm", "rope"):
        assert any(operation in kernel for kernel in check["kernels"])
    assert checks_of(rehearse(default_image, "--check", "runtime", "--model", model))["llama-model"]["kernels"]
