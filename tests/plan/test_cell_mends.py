"""Which mends a cell gets, however its libraries enter it."""

import json
import re
import tarfile

import pytest

from gfxforge.base import paths
from gfxforge.catalog import load_catalog
from gfxforge.image.render import render_cell
from support import CHECKOUT
from support.planning import cell_of, plan_of, refusal_of, write_files

MIOPEN = {"miopen-batch-norm", "miopen-product"}


def mends_by_stage(**selectors):
    """The issues that each stage mends, from the files that the Dockerfile mounts."""
    plan = plan_of(**selectors)
    context = render_cell(plan.cells[0], plan.catalog)
    stages = re.findall(r"AS (\S+)\nRUN (?:.*\\\n)*?.*source=(mends/[^,]+),", context.dockerfile)
    return {stage: {mend["issue"] for mend in json.loads(context.files[path])["mends"]} for stage, path in stages}


@pytest.mark.parametrize(
    ("selectors", "stage"),
    [
        ({"rocm": "6.4"}, "repack-libmiopen1"),
        ({"rocm": "7.2"}, "repack-libmiopen1"),
        ({"rocm": "6.4.4", "stack": "amd"}, "repack-miopen-hip"),
        ({"rocm": "6.4", "source": "miopen"}, "built-miopen"),
        ({"rocm": "6.4", "only": "pytorch"}, "built-pytorch"),
    ],
)
def test_a_mend_reaches_packages_compiles_and_wheels(selectors, stage):
    assert mends_by_stage(**{"arch": "gfx1100", "only": "miopen", **selectors})[stage] >= MIOPEN


def test_the_settings_of_a_library_reach_the_copy_in_a_wheel():
    plan = plan_of(arch="gfx908", only="pytorch")
    dockerfile = render_cell(plan.cells[0], plan.catalog).dockerfile
    assert "ENV MIOPEN_DEBUG_CONV_DIRECT_OCL_FWD=" in dockerfile
    # That one is for what Debian leaves out of its build.
    assert "MIOPEN_DEBUG_GCN_ASM_KERNELS" not in dockerfile


@pytest.mark.parametrize(
    ("rocm", "tensile", "mended", "left"),
    [
        ("6.4", "full", set(), {"gfx803-assembly-gemm", "gfx803-workgroup-mapping"}),
        ("6.4", "repaired", {"gfx803-assembly-gemm", "gfx803-workgroup-mapping"}, set()),
        ("5.7", "full", set(), {"gfx803-assembly-gemm"}),
        ("5.7", "repaired", {"gfx803-assembly-gemm"}, set()),
        ("6.4", "no-asm", set(), set()),
    ],
)
def test_only_repaired_changes_tensiles_kernels(catalog, rocm, tensile, mended, left):
    selectors = {"arch": "gfx803", "rocm": rocm, "tensile": tensile, "only": "rocblas"}
    assert set().union(*mends_by_stage(**selectors).values()) == mended | {
        "rocblas-trsm-conjugate",
        "rocblas-geam-ex-overrun",
        "gfx803-check-numerics",
    }
    assert {fault.id for fault in cell_of(**selectors).known_faults(catalog)} == left


def test_no_library_in_a_default_image_has_a_known_fault(catalog):
    cells = (cell_of(arch=arch) for arch in catalog.targets)
    faults = {cell.id: cell.known_faults(catalog) for cell in cells}
    assert len(faults) > 25
    assert [(cell, fault.id) for cell, left in faults.items() for fault in left if fault.component] == []


def test_a_fault_that_no_mend_covers_is_named(catalog):
    cell = cell_of(arch="gfx950", stack="amd", rocm="10.2", only="miopen")
    assert {fault.id for fault in cell.known_faults(catalog)} >= MIOPEN


def test_the_users_own_source_is_not_mended_and_its_faults_are_named(catalog):
    selectors = {"arch": "gfx1100", "stack": "amd", "rocm": "6.4.4", "only": "miopen", "ref": "miopen=develop"}
    assert "built-miopen" not in mends_by_stage(**selectors)
    assert {fault.id for fault in cell_of(**selectors).known_faults(catalog)} == MIOPEN


def test_the_last_releases_recipes_lose_no_cure(tmp_path):
    """Its gfx803-address-reuse named another component, and its HIP had no settings."""
    with tarfile.open(CHECKOUT / "tests/released/stored/98c0613/recipes.tar.gz") as stored:
        names = ("issues/gfx803.yaml", "components/hip.yaml")
        recipes = write_files(tmp_path, {name: stored.extractfile(f"recipes/{name}").read().decode() for name in names})
    assert mends_by_stage(arch="gfx803", recipes=recipes) == mends_by_stage(arch="gfx803")
    assert cell_of(arch="gfx803", recipes=recipes).id == cell_of(arch="gfx803").id
    plan = plan_of(arch="gfx1033", recipes=recipes)
    assert "ENV HSA_DISABLE_IMAGE=" in render_cell(plan.cells[0], plan.catalog).dockerfile


def test_the_manuals_mend_makes_a_cell_of_its_own(tmp_path):
    example = re.search(r"```yaml\n(.*?)```", (CHECKOUT / "docs/mends.md").read_text(), re.S)[1]
    recipes = write_files(tmp_path, {"issues.yaml": example})
    assert "_custom-" in cell_of(arch="gfx906", recipes=recipes).id
    assert "_custom-" not in cell_of(arch="gfx906", only="rocblas", recipes=recipes).id
    assert "short-unroll" in mends_by_stage(arch="gfx906", recipes=recipes)["repack-libmiopen1"]


@pytest.mark.parametrize(("own", "is_kept"), [({}, True), ({"mends": []}, False)])
def test_a_copy_of_an_issue_keeps_the_shipped_mends_unless_it_gives_its_own(tmp_path, own, is_kept):
    issue = {"id": "miopen-product", "title": "Mine", "component": "miopen", "cause": "x", "cure": "y", **own}
    recipes = write_files(tmp_path, {"issues.yaml": {"issues": [issue]}})
    assert ("miopen-product" in mends_by_stage(arch="gfx906", recipes=recipes)["repack-libmiopen1"]) == is_kept


def test_recipes_that_were_stored_before_there_were_mends_make_the_same_cells(tmp_path):
    rocsolver = (paths.RECIPES / "components/rocsolver.yaml").read_text()
    stored = {
        "components/rocsolver.yaml": rocsolver.replace("cut: true", "cut: true, add_barriers: true"),
        "tensile.yaml": (paths.RECIPES / "tensile.yaml").read_text().replace("    drops_assembly: true\n", ""),
    }
    recipes = write_files(tmp_path, stored)
    assert cell_of(arch="gfx803", only="rocsolver", recipes=recipes).id == cell_of(arch="gfx803", only="rocsolver").id
    assert load_catalog([recipes]).tensile["no-asm"].drops_assembly


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("within:", "withn:", "issues.yaml:12: unknown key 'withn'; did you mean 'within'?"),
        ("kind: text", "kind: txet", "issues.yaml:9: "),
        ("hint(4)", r"hint(\7)", "put does not suit find"),
        ("[libMIOpen.so*]", "['a; rm']", "issues.yaml:11: files: must be a file's name"),
        ("    component: miopen\n", "", "mends need the `component`"),
        ("component: miopen", "component: miopn", "'miopn' is not in the catalog; did you mean 'miopen'?"),
        ('rocm: ">=6.4"', "variants: [repared]", "'repared' is not in the catalog; did you mean 'repaired'?"),
    ],
)
def test_a_mistake_in_a_mend_is_named_with_its_line(tmp_path, old, new, said):
    example = re.search(r"```yaml\n(.*?)```", (CHECKOUT / "docs/mends.md").read_text(), re.S)[1]
    assert said in refusal_of(arch="gfx906", recipes=write_files(tmp_path, {"issues.yaml": example.replace(old, new)}))
