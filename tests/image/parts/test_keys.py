"""What a part's key follows, and what it does not."""

import pytest

from gfxforge.catalog import load_catalog
from gfxforge.image.render import render_cell
from gfxforge.image.render.source import Supply, sources_of
from support.planning import one_line_patch, plan_of, write_files

ROCBLAS = {"arch": "gfx803", "rocm": "5.7", "tensile": "full", "source": "rocblas"}


def build_of(name, supply=None, **selectors):
    plan = plan_of(**selectors)
    return next(each for each in sources_of(plan.cells[0], plan.catalog, supply).compiles if each.name == name)


def test_one_part_serves_every_cell_that_needs_it():
    cells = ({}, {"only": "llama-cpp"}, {"tensile": "no-asm"}, {"with_": "toolchain"}, {"source": "rocblas"})
    assert len({build_of("llama-cpp", arch="gfx1201", **each).key for each in cells}) == 1


def test_what_changes_the_compile_changes_the_key(tmp_path):
    rule = {"component": "rocblas", "rules": [{"options": {"MINE": "ON"}}]}
    packages = {"component": "rocblas", "rules": [{"build_packages": ["libfmt-dev"]}]}
    files = {"fix": one_line_patch("a", "1", "2"), "a/sources.yaml": rule, "b/sources.yaml": packages, "tree/file": ""}
    write_files(tmp_path, files)
    changes = [{}, {"arch": "gfx906"}, {"rocm": "6.4"}, {"tensile": "no-asm"}, {"tensile": "off"}]
    changes += ({"patch": f"{name}={tmp_path}/fix"} for name in ("rocblas", "tensile"))
    changes += ({"tree": f"{name}={tmp_path}/tree"} for name in ("rocblas", "tensile"))
    changes += ({"recipes": tmp_path / name} for name in "ab")
    changes += [{"ref": "tensile=" + "0" * 40}, {"supply": Supply(pins={"rocblas": "a commit"})}]
    assert len({build_of("rocblas", **ROCBLAS | change).key for change in changes}) == len(changes)


def test_what_is_done_to_the_output_does_not(tmp_path):
    rule = {"expects": ["**/more"], "job_mb": 9000, "leave_out": ["**/less"]}
    write_files(tmp_path, {"sources.yaml": {"component": "rocblas", "rules": [rule]}})
    assert build_of("rocblas", **ROCBLAS, recipes=tmp_path).key == build_of("rocblas", **ROCBLAS).key


def test_a_key_holds_the_keys_of_its_needs():
    keys = {build_of("llama-cpp", arch="gfx1201", ref=f"rocblas={digit * 40}").key for digit in "01"}
    assert len(keys | {build_of("llama-cpp", arch="gfx1201").key}) == 3


def test_a_key_follows_the_version_of_a_cut_library_that_is_linked(tmp_path, catalog):
    rocblas = catalog.components["rocblas"].model_dump(mode="json", exclude_defaults=True)
    keys = []
    for version in ("6.4.4", "6.4.5"):
        rocblas["stacks"]["sid"]["packages"][0]["version"] = version
        recipes = write_files(tmp_path / version, {"components/rocblas.yaml": rocblas})
        keys.append(build_of("hipblas", arch="gfx803", source="hipblas", recipes=recipes).key)
    assert keys[0] == build_of("hipblas", arch="gfx803", source="hipblas").key != keys[1]


@pytest.mark.parametrize("name", ["hip", "rocr"])
def test_the_runtime_is_one_part_for_all_targets(name):
    builds = [build_of(name, arch=arch, rocm="6.4", source=name) for arch in ("gfx803", "gfx906", "gfx1100")]
    assert ({each.key for each in builds}, builds[0].target) == ({builds[0].key}, None)


def test_a_patch_to_the_runtime_compiles_nothing_else_again(tmp_path):
    write_files(tmp_path, {"fix": one_line_patch("a", "1", "2")})
    patched = build_of("llama-cpp", arch="gfx1150", patch=f"hip={tmp_path}/fix")
    assert patched.key == build_of("llama-cpp", arch="gfx1150").key


def test_a_patch_keeps_the_build_tree_and_a_target_does_not(tmp_path):
    write_files(tmp_path, {"fix": one_line_patch("a", "1", "2")})
    plain, patched, other = (
        build_of("rocblas", **ROCBLAS | each).tree_name
        for each in ({}, {"patch": f"rocblas={tmp_path}/fix"}, {"arch": "gfx906"})
    )
    assert plain == patched != other


def test_a_cell_whose_part_is_at_hand_installs_no_compiler(tmp_path):
    (cell,) = plan_of(**ROCBLAS).cells
    supplied = render_cell(cell, load_catalog(), supply=Supply({"rocblas": tmp_path / "part.deb"}))
    assert "hipcc" in render_cell(cell, load_catalog()).dockerfile
    assert "hipcc" not in supplied.dockerfile
    assert build_of("rocblas", **ROCBLAS).key in supplied.dockerfile


@pytest.mark.parametrize(
    ("selectors", "place"),
    [
        ({"rocm": "5.7"}, "rocblas/tensile"),
        ({"rocm": "6.4.4", "stack": "amd"}, "tensile"),
        ({"rocm": "7.2.4", "stack": "amd"}, "rocblas/shared/tensile"),
    ],
)
def test_a_patch_to_tensile_starts_where_that_stack_has_it(tmp_path, selectors, place):
    write_files(tmp_path, {"fix": one_line_patch("Tensile/Code.py", "1", "2")})
    words = build_of("rocblas", arch="gfx906", patch=f"Tensile={tmp_path}/fix", **selectors).patching
    assert words[-3:] == ["--patch", "001-fix", f"/gfxforge/source/{place}"]
