"""Which libraries come from AMD's packages, and which are compiled."""

import pytest

from gfxforge.image.render import render_cell
from gfxforge.plan import Cell
from gfxforge.plan.request import ComponentChoice
from gfxforge.plan.selectors import DEFAULT, cells_for
from support.planning import cell_of, one_line_patch, part_of, refusal_of, write_files


def compiled(**selectors):
    return [part.name for part in cell_of(stack="amd", **selectors).compiled]


def test_gfx950_has_a_default_whose_libraries_are_all_packages():
    cell = cell_of(arch="gfx950")
    assert (cell.id, {part.name for part in cell.compiled} - {"llama-cpp"}) == ("gfx950-rocm7.2.4-amd-full", set())
    assert (
        part_of(cell_of(arch="gfx950", rocm="10.2"), "rocblas").packaging.packages[0].name == "amdrocm-blas10.2-gfx950"
    )
    assert cell_of(arch="gfx950", rocm="7.2").stack.vendor == "debian"


@pytest.mark.parametrize(
    ("selectors", "names"),
    [
        ({"arch": "gfx803", "rocm": "4.0.1", "tensile": "full"}, ["rocblas"]),
        ({"arch": "gfx803", "rocm": "4.0.1", "tensile": "host-off"}, ["rocblas"]),
        ({"arch": "gfx803", "rocm": "4.0.1", "tensile": "no-asm"}, []),
        ({"arch": "gfx803", "rocm": "5.7.1", "tensile": "full"}, []),
        ({"arch": "gfx803", "rocm": "5.7.1", "tensile": "off"}, ["rocblas"]),
        ({"arch": "gfx942", "rocm": "6.4.4", "only": "miopen", "source": "miopen"}, ["miopen"]),
        ({"arch": "gfx906", "rocm": "6.4.4", "only": "hipblas"}, ["rocblas", "rocsolver", "hipblas"]),
    ],
)
def test_only_what_no_package_holds_is_compiled(selectors, names):
    assert compiled(**selectors) == names


def test_a_patch_or_a_users_rule_is_compiled_and_adds_only_its_hash_to_the_id(tmp_path):
    files = {"a.patch": one_line_patch("a", "b", "c")}
    files |= {"sources.yaml": {"component": "rocblas", "rules": [{"options": {"MINE": "ON"}}]}}
    write_files(tmp_path, files)
    for change in ({"patch": f"rocblas={tmp_path}/a.patch"}, {"recipes": tmp_path}):
        cell = cell_of(arch="gfx90a", stack="amd", rocm="5.7.1", **change)
        assert [part.name for part in cell.compiled] == ["rocblas"]
        assert cell.id.startswith("gfx90a-rocm5.7.1-amd-full_custom-")


def test_no_package_depends_on_a_library_that_has_none(catalog):
    """apt would bring the vendor's, with no code for the target, beside the compiled one."""
    for stack in (stack for stack in catalog.stacks.values() if stack.repositories):
        for target in catalog.targets.values():
            cell = next(cells_for(target, [stack], DEFAULT, ComponentChoice(), catalog))
            for part in cell.included if isinstance(cell, Cell) else ():
                assert (
                    part.how == "source"
                    or not part.release
                    or all(part_of(cell, need).packaging for need in part.needs)
                ), (
                    cell.id,
                    part.name,
                )


def dockerfile(catalog, **selectors):
    return render_cell(cell_of(stack="amd", **selectors), catalog).dockerfile


def test_the_hipblaslt_that_rocblas_links_is_never_installed_whole(catalog):
    def repacks(**selectors):
        lines = dockerfile(catalog, rocm="6.4.4", **selectors).splitlines()
        return [line.partition("repack.sh ")[2] for line in lines if "repack.sh hipblaslt" in line]

    assert repacks(arch="gfx942") == repacks(arch="gfx942", without="hipblaslt") == ["hipblaslt '' '' --arch gfx942"]
    assert repacks(arch="gfx1030") == ["hipblaslt '' 'opt/rocm-*/lib/hipblaslt/library'"]
    assert repacks(arch="gfx942", source="hipblaslt", only="hipblaslt,rocblas") == []


def test_a_library_that_shares_its_package_overwrites_it(catalog):
    cell = cell_of(arch="gfx950", rocm="10.2", source="rocblas")
    assert part_of(cell, "rocblas").replaced is None
    assert "amdrocm-blas10.2-gfx950, amdrocm-blas-host10.2'" in render_cell(cell, catalog).dockerfile


def test_a_users_library_with_a_wrong_placeholder_is_refused(tmp_path):
    library = {"component": "rocblas", "targets": ["gfx942"], "packages": ["rocblas-{gpu}"]}
    write_files(tmp_path, {"stacks.yaml": {"vendors": [{"name": "amd", "libraries": [library]}]}})
    assert "'rocblas-{gpu}'" in refusal_of(arch="gfx942", stack="amd", recipes=tmp_path)
