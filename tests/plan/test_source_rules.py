"""What the shipped source rules add up to, release by release."""

import pytest

from planning import cell_of, part_of, plan_of


def steps_of(name, **selectors):
    return part_of(cell_of(stack="amd", **selectors), name).recipe.steps


def test_tensile_host_on_and_off_side_by_side():
    recipes = {
        cell.tensile: part_of(cell, "rocblas").recipe
        for cell in plan_of(arch="gfx803", rocm="4.0.1", tensile="all").cells
    }
    hosts = {variant: recipe.steps.options["BUILD_WITH_TENSILE_HOST"] for variant, recipe in recipes.items()}
    assert hosts == {"full": "ON", "no-asm": "ON", "host-off": "OFF"}
    assert [variant for variant, recipe in recipes.items() if recipe.patches] == ["host-off"]
    assert not recipes["full"].steps.remove


@pytest.mark.parametrize(
    ("rocm", "variables"),
    [
        ("3.5.1", {"Tensile_ARCHITECTURE"}),
        ("4.0.1", {"Tensile_ARCHITECTURE"}),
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


def test_without_tensile_its_source_is_not_fetched():
    cell = cell_of(arch="gfx803", tensile="off")
    assert list(part_of(cell, "rocblas").recipe.steps.fetch) == ["rocblas"]


def test_every_recipe_demands_something_of_its_output(catalog):
    for name in catalog.sources:
        recipe = part_of(cell_of(arch="gfx90a", stack="amd", only=name), name).recipe
        assert recipe.steps.expects or recipe.steps.device_code, name
