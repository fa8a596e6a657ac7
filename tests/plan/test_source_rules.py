"""What the shipped source rules add up to, release by release."""

import pytest

from support import gfxforge, gfxforge_json
from support.planning import cell_of, part_of, plan_of, refusal_of


def steps_of(name, **selectors):
    return part_of(cell_of(stack="amd", source=name, **selectors), name).recipe.steps


def test_tensile_host_on_and_off_side_by_side():
    parts = {
        cell.tensile: part_of(cell, "rocblas") for cell in plan_of(arch="gfx803", rocm="4.0.1", tensile="all").cells
    }
    on, off = (
        parts[variant].recipe.steps.model_dump(exclude={"expects", "device_code"}) for variant in ("full", "host-off")
    )
    assert (on["options"].pop("BUILD_WITH_TENSILE_HOST"), off["options"].pop("BUILD_WITH_TENSILE_HOST")) == (
        "ON",
        "OFF",
    )
    assert (on.pop("patches"), off.pop("patches")) == ((), ("rocblas-4.0-old-client.patch",))
    assert on == off
    assert parts["no-asm"].how == "package"


@pytest.mark.parametrize(
    ("rocm", "variables"),
    [
        ("3.5.1", {"Tensile_ARCHITECTURE", "AMDGPU_TARGETS"}),
        ("4.0.1", {"Tensile_ARCHITECTURE", "AMDGPU_TARGETS"}),
        ("4.5.2", {"Tensile_ARCHITECTURE", "AMDGPU_TARGETS"}),
        ("5.4.3", {"AMDGPU_TARGETS"}),
        ("6.2.4", {"AMDGPU_TARGETS"}),
        ("6.4.4", {"GPU_TARGETS"}),
        ("10.2", {"GPU_TARGETS"}),
    ],
)
def test_rocblas_gets_the_target_in_the_variable_that_it_reads(rocm, variables):
    options = steps_of("rocblas", arch="gfx900", rocm=rocm).options
    assert {name for name, value in options.items() if value == "gfx900"} == variables
    assert ("BUILD_WITH_TENSILE_HOST" in options) == (rocm[0] in "34")


@pytest.mark.parametrize(("rocm", "lazy"), [("5.7.1", "OFF"), ("6.2.4", None)])
def test_a_target_without_tuned_logic_still_gets_a_library(rocm, lazy):
    steps = steps_of("rocblas", arch="gfx1010", rocm=rocm)
    assert (
        steps.options.get("Tensile_LAZY_LIBRARY_LOADING") == steps.options.get("Tensile_SEPARATE_ARCHITECTURES") == lazy
    )
    assert "**/Kernels.so-000-gfx1010*.hsaco" in steps.device_code


@pytest.mark.parametrize(
    ("name", "rocm", "repository", "ref", "directory"),
    [
        ("rocblas", "3.8", "rocBLAS", "rocm-3.8.0", None),
        ("rocblas", "6.4.4", "rocBLAS", "rocm-6.4.4", None),
        ("rocblas", "7.2.4", "rocm-libraries", "rocm-7.2.4", "projects/rocblas"),
        ("hipblaslt", "6.4.4", "hipBLASLt", "rocm-6.4.4", None),
        ("hipblaslt", "10.2", "rocm-libraries", "therock-10.2", "projects/hipblaslt"),
    ],
)
def test_repositories_and_tags_move(name, rocm, repository, ref, directory):
    steps = steps_of(name, arch="gfx90a" if name == "hipblaslt" else "gfx906", rocm=rocm)
    assert (steps.fetch[name].git.rpartition("/")[2], steps.fetch[name].ref, steps.directory) == (
        repository,
        ref,
        directory,
    )


def test_gfx90a_is_compiled_for_both_xnack_modes():
    assert steps_of("rocblas", arch="gfx90a", rocm="5.4.3").options["AMDGPU_TARGETS"] == "gfx90a:xnack+;gfx90a:xnack-"


@pytest.mark.parametrize("arch", ["gfx1032", "gfx1034", "gfx1035", "gfx1150"])
def test_tensile_is_not_compiled_for_a_target_that_it_does_not_know(arch):
    assert "Tensile" in refusal_of(arch=arch, stack="amd", rocm="6.4.4", tensile="full")


@pytest.mark.parametrize(("rocm", "boost"), [("6.4.4", True), ("10.2", False)])
def test_miopen_gets_what_configuring_asks_for(rocm, boost):
    steps = steps_of("miopen", arch="gfx942", rocm=rocm)
    assert ("bzip2" in steps.build_packages, steps.remove) == (True, ())
    assert ("Boost_USE_STATIC_LIBS" in steps.options, "MIOPEN_STANDALONE_BUILD" in steps.options) == (boost, not boost)


def test_plan_says_where_a_build_is_weaker_than_amds():
    said = gfxforge("plan", "--arch", "gfx942", "--rocm", "6.4.4", "--stack", "amd", "--source", "miopen").stdout
    assert "MIOpen lacks Composable Kernel" in " ".join(said.split())
    (cell,) = gfxforge_json("plan", "--arch", "gfx1010", "--source", "rocblas")["cells"]
    assert [part["name"] for part in cell["components"] if "tuned kernels" in str(part.get("lacks"))] == ["rocblas"]


@pytest.mark.parametrize("stack", ["sid", "experimental"])
def test_debians_stacks_get_the_tools_that_upstream_looks_for(catalog, stack):
    cell = cell_of(arch="gfx90a", stack=stack, source="miopen,hipblaslt")
    miopen, hipblaslt = (part_of(cell, name).recipe.steps for name in ("miopen", "hipblaslt"))
    assert "bzip2" in miopen.build_packages
    # Only on 7.2 does the image give hiprtc its headers.
    assert (miopen.options.get("MIOPEN_USE_COMGR") == "OFF") == (stack == "sid")
    assert hipblaslt.links["amdclang++"].rpartition("/")[0] in hipblaslt.environment["PATH"].split(":")


def test_every_compiler_has_rocms_cmake_modules_which_projects_would_download(catalog):
    for name, packaging in catalog.components["toolchain"].stacks.items():
        assert catalog.stacks[name].version_key >= (7, 14) or "rocm-cmake" in {each.name for each in packaging.packages}


def test_without_tensile_its_source_is_not_fetched():
    cell = cell_of(arch="gfx803", tensile="off")
    assert list(part_of(cell, "rocblas").recipe.steps.fetch) == ["rocblas"]


def test_every_recipe_demands_something_of_its_output(catalog):
    for name in catalog.sources:
        stack = "sid" if name in ("hip", "rocr", "pytorch", "llama-upstream") else "amd"
        recipe = part_of(cell_of(arch="gfx90a", stack=stack, only=name, source=name), name).recipe
        assert recipe.steps.expects or recipe.steps.device_code, name
