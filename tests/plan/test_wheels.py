"""Which wheel a cell takes, and what comes with it."""

from types import SimpleNamespace

import pytest

from gfxforge.image.render import render_cell
from gfxforge.image.render.source import sources_of
from gfxforge.suite.checks import named_checks
from gfxforge.suite.options import SuiteOptions
from gfxforge.suite.rules import plan_wheel_checks
from gfxforge.suite.subject import cell_subject
from support.planning import cell_of, one_line_patch, part_of, plan_of, refusal_of, write_files


@pytest.mark.parametrize(
    ("arch", "name", "stack"),
    [
        ("gfx908", "pytorch", "sid"),
        ("gfx1201", "pytorch", "experimental"),
        ("gfx1030", "bitsandbytes", "sid"),
        ("gfx942", "bitsandbytes", "experimental"),
        ("gfx90a", "cupy", "experimental"),
    ],
)
def test_a_wheel_stays_on_debian_and_compiles_nothing(arch, name, stack):
    cell = cell_of(arch=arch, only=name)
    assert (cell.stack.name, {part.how for part in cell.included}) == (stack, {"package"})


@pytest.mark.parametrize(("arch", "giver"), [("gfx1032", "gfx1030"), ("gfx1103", "gfx1102")])
def test_pytorch_is_relabelled_where_its_wheel_lacks_the_target(catalog, arch, giver):
    cell = cell_of(arch=arch, with_="pytorch")
    assert part_of(cell, "pytorch").giver == giver
    assert f"--giver={giver}" in render_cell(cell, catalog).dockerfile


def test_a_wheels_own_code_comes_first():
    assert part_of(cell_of(arch="gfx1102", only="pytorch"), "pytorch").giver is None


@pytest.mark.parametrize(
    "selectors",
    [
        *({"arch": arch, "with_": "pytorch"} for arch in ("gfx803", "gfx900", "gfx906", "gfx1010")),
        {"arch": "gfx1012", "with_": "pytorch", "compatible": True},
        {"arch": "gfx1100", "source": "pytorch"},
    ],
    ids=str,
)
def test_pytorch_is_compiled_against_the_images_libraries(selectors):
    cell = cell_of(**selectors)
    assert ([part.name for part in cell.from_recipes], cell.stack.name) == (["pytorch"], "sid")
    assert (part_of(cell, "pytorch").how, part_of(cell, "pytorch").brings) == ("source", ())
    assert all(map(cell.has, ("rocblas", "miopen", "rocsolver", "rocsparse", "rocfft")))


@pytest.mark.parametrize("arch", ["gfx906", "gfx1103"])
def test_a_wheel_whose_rocblas_lacks_the_target_is_not_offered(arch):
    said = refusal_of(arch=arch, rocm="7.2", stack="debian", only="pytorch")
    assert f"has no {arch} kernels, and it is compiled only on Debian's ROCm 6.4" in said


def test_one_compile_of_pytorch_serves_every_tensile_variant_and_follows_its_project(tmp_path):
    def key(**selectors):
        plan = plan_of(arch="gfx803", with_="pytorch", **selectors)
        return sources_of(plan.cells[0], plan.catalog).compiles[0].key

    mine = {"projects/pytorch/CMakeLists.txt": "project(mine)", "issues.yaml": {"issues": []}}
    assert key() == key(tensile="full") == key(tensile="repaired") != key(recipes=write_files(tmp_path, mine))


def test_no_library_is_compiled_that_the_wheel_brings():
    selectors = {"arch": "gfx1150", "rocm": "7.2", "stack": "debian"}
    cell = cell_of(**selectors, with_="pytorch")
    assert {part.name for part in cell.included} == {"hip", "rocminfo", "pytorch"}
    assert part_of(cell, "rocblas").reason.startswith("PyTorch brings its own rocBLAS")
    assert cell_of(cell=cell.id) == cell
    asked = cell_of(**selectors, with_="pytorch,rocblas")
    assert part_of(asked, "rocblas").how == "source"
    assert cell_of(cell=asked.id) == asked


def test_bitsandbytes_runs_on_pytorchs_rocm(catalog):
    cell = cell_of(arch="gfx942", only="bitsandbytes")
    assert {part.name for part in cell.included} == {"hip", "pytorch", "bitsandbytes"}
    subject = cell_subject(catalog, cell, SimpleNamespace(labels={}))
    plain, own = named_checks(["runtime,bitsandbytes"])
    assert subject.wheel_for(plain) is None
    assert subject.wheel_for(own).runtime.endswith("/torch/lib/libamdhip64.so")


def test_the_libraries_that_a_wheel_brings_are_checked_in_the_wheel(catalog):
    def on_wheel(**selectors):
        subject = cell_subject(catalog, cell_of(arch="gfx90a", **selectors), SimpleNamespace(labels={}))
        planned = plan_wheel_checks(named_checks(["runtime,rocblas-gemm,llama-ops"]), subject, SuiteOptions())
        return [(each.check.name, each.skip_reason) for each in planned]

    assert on_wheel(only="pytorch") == on_wheel(with_="pytorch") == [("rocblas-gemm", "")]
    assert on_wheel() == []


def test_two_rocms_never_share_an_image():
    assert "could load both" in refusal_of(arch="gfx1100", rocm="7.2", with_="cupy,bitsandbytes")


def test_a_module_with_no_kernels_may_stand_beside_pytorch(tmp_path):
    rule = {"cmake": False, "wheels": {"from_pypi": ["six==1.17.0"]}, "python_module": "six"}
    files = {"components.yaml": {"name": "six", "title": "six"}, "sources.yaml": {"component": "six", "rules": [rule]}}
    assert cell_of(arch="gfx1100", only="six,pytorch", recipes=write_files(tmp_path, files)).has("six")


def test_a_change_compiles_what_would_be_a_wheel(tmp_path):
    selectors = {"arch": "gfx942", "rocm": "6.4.4", "stack": "amd", "with_": "bitsandbytes"}
    rule = {"component": "bitsandbytes", "rules": [{"options": {"MINE": "ON"}}]}
    write_files(tmp_path, {"mine/sources.yaml": rule, "fix.patch": one_line_patch("file", "old", "new")})
    assert part_of(cell_of(**selectors), "bitsandbytes").how == "package"
    changes = {"source": "bitsandbytes", "patch": f"bitsandbytes={tmp_path}/fix.patch", "recipes": tmp_path / "mine"}
    for flag, value in changes.items():
        cell = cell_of(**selectors, **{flag: value})
        assert (part_of(cell, "bitsandbytes").how, cell.has("hipblaslt")) == ("source", True)
        assert cell.id != cell_of(**selectors).id


def test_a_users_compile_of_pytorch_takes_the_wheels_place_and_may_stand_beside_cupy(tmp_path):
    rule = {"fetch": {"pytorch": {"git": "https://git.example/pytorch", "ref": "main"}}, "python_module": "torch"}
    write_files(tmp_path, {"sources.yaml": {"component": "pytorch", "rules": [rule]}})
    pytorch = part_of(cell_of(arch="gfx90a", only="pytorch,cupy", recipes=tmp_path), "pytorch")
    assert (pytorch.how, pytorch.recipe.steps.wheels, pytorch.brings) == ("source", None, ())
    on_sid = part_of(cell_of(arch="gfx803", only="pytorch", recipes=tmp_path), "pytorch").recipe
    assert (list(on_sid.steps.fetch), on_sid.patches, on_sid.project) == (["pytorch"], (), {})


def test_a_users_rule_about_a_wheel_adds_to_the_wheels(tmp_path):
    write_files(tmp_path, {"sources.yaml": {"component": "pytorch", "rules": [{"run_packages": ["python3-yaml"]}]}})
    pytorch = part_of(cell_of(arch="gfx90a", only="pytorch", recipes=tmp_path), "pytorch")
    assert (pytorch.how, "python3-yaml" in pytorch.recipe.steps.run_packages) == ("package", True)
