"""A user's patches, refs, trees and recipes, and the identity that they give a cell."""

import pytest

from gfxforge.base.errors import BadInput
from gfxforge.image.render import render_cell
from gfxforge.plan import InstallMethod
from support.planning import cell_of, one_line_patch, part_of, refusal_of, write_files

PATCH = one_line_patch("a.cpp", "1", "2")


def id_of(**selectors):
    return cell_of(arch="gfx803", **selectors).id


def test_each_change_gives_another_cell(tmp_path):
    write_files(tmp_path, {"one": PATCH, "two": PATCH.replace("2", "3"), "tree/CMakeLists.txt": ""})
    one, two = f"rocblas={tmp_path}/one", f"rocblas={tmp_path}/two"
    changes = [{"source": "rocblas"}, {"patch": one}, {"patch": two}, {"patch": [one, two]}, {"patch": [two, one]}]
    changes += [{"ref": "rocblas=develop"}, {"ref": "rocblas=main"}, {"tree": f"rocblas={tmp_path}/tree"}]
    cells = [cell_of(arch="gfx803", **change) for change in changes]
    assert len({cell.id for cell in cells}) == len(changes)
    assert {part_of(cell, "rocblas").how for cell in cells} == {InstallMethod.SOURCE}


@pytest.mark.parametrize("saved", [PATCH.encode("utf-16"), PATCH.encode("utf-8-sig"), PATCH.rstrip().encode()])
def test_a_patch_counts_by_what_it_says(tmp_path, saved):
    (tmp_path / "plain").write_text(PATCH)
    (tmp_path / "my fix; $(x).diff").write_bytes(saved)
    assert id_of(patch=f"rocblas={tmp_path}/plain") == id_of(patch=f"rocBLAS={tmp_path}/my fix; $(x).diff")


def test_a_tree_counts_by_its_sources(tmp_path):
    write_files(tmp_path, {"CMakeLists.txt": "", "src/a.cpp": "1"})
    first = id_of(tree=f"rocblas={tmp_path}")
    write_files(tmp_path, {".git/config": "password", "out/CMakeCache.txt": "", "out/a.o": ""})
    assert id_of(tree=f"rocblas={tmp_path}") == first
    write_files(tmp_path, {"src/a.cpp": "2"})
    assert id_of(tree=f"rocblas={tmp_path}") != first


def test_a_tree_that_is_edited_during_the_build_is_not_compiled_as_the_old_one(tmp_path, catalog):
    tree = write_files(tmp_path / "tree", {"a.cpp": "1"})
    (tree / "link").symlink_to("absent")
    context = render_cell(cell_of(arch="gfx803", tree=f"rocblas={tree}"), catalog)
    context.write(tmp_path / "out")
    assert (tmp_path / "out/trees/rocblas/0/a.cpp").read_text() == "1"
    (tree / "a.cpp").write_text("2")
    with pytest.raises(BadInput, match=r"a\.cpp has changed"):
        context.write(tmp_path / "out")


@pytest.mark.parametrize(
    ("fetch", "selectors", "moves"),
    [
        ({"ref": "develop"}, {}, True),
        ({"ref": "0" * 40}, {}, False),
        ({"ref": "develop"}, {"ref": "rocblas=" + "0" * 40}, False),
        ({"ref": "develop"}, {"tree": "rocblas={}"}, False),
        ({"git": "https://mirror.example/rocBLAS", "ref": "{tag}"}, {}, False),
    ],
)
def test_a_branch_in_a_users_rule_is_followed(tmp_path, fetch, selectors, moves):
    write_files(tmp_path, {"sources.yaml": {"component": "rocblas", "rules": [{"fetch": {"rocblas": fetch}}]}})
    given = {flag: value.format(tmp_path) for flag, value in selectors.items()}
    cell = cell_of(arch="gfx803", source="rocblas", recipes=tmp_path, **given)
    assert part_of(cell, "rocblas").recipe.moving == (["rocblas"] if moves else [])


def test_the_plan_says_where_a_changed_tensile_comes_from(tmp_path):
    write_files(tmp_path, {"file": ""})
    by_ref = part_of(cell_of(arch="gfx906", ref="tensile=develop"), "rocblas")
    by_tree = part_of(cell_of(arch="gfx906", tree=f"tensile={tmp_path}"), "rocblas")
    assert "tar.gz and tensile from https://github.com/ROCm/Tensile at develop" in by_ref.reason
    assert "tar.gz and tensile from a local tree" in by_tree.reason


def test_recipes_change_only_the_cells_that_they_touch(tmp_path):
    rule = {"targets": ["gfx803"], "options": {"MINE": "{arch}"}, "without_options": ["RUN_HEADER_TESTING"]}
    write_files(tmp_path, {"sources/mine.yaml": {"component": "rocblas", "rules": [rule]}})
    assert id_of(recipes=tmp_path) == id_of()
    assert cell_of(arch="gfx900", tensile="off", recipes=tmp_path).id == "gfx900-rocm6.4-debian-off"
    changed = cell_of(arch="gfx803", tensile="off", recipes=tmp_path)
    options = part_of(changed, "rocblas").recipe.steps.options
    assert changed.id.startswith("gfx803-rocm6.4-debian-off_custom-")
    assert (options["MINE"], options["GPU_TARGETS"], "RUN_HEADER_TESTING" in options) == ("gfx803", "gfx803", False)
    assert cell_of(cell=changed.id, recipes=tmp_path) == changed


def test_a_changed_cell_can_be_named_but_not_built_without_its_changes(catalog):
    changed = cell_of(arch="gfx803", ref="rocblas=develop")
    assert cell_of(cell=changed.id, ref="rocblas=develop") == changed
    assert "other changes" in refusal_of(cell=changed.id, ref="rocblas=main")
    bare = cell_of(cell=changed.id)
    assert bare.image == changed.image
    with pytest.raises(BadInput, match="does not spell out"):
        render_cell(bare, catalog)


@pytest.mark.parametrize(
    ("selectors", "words"),
    [
        ({"patch": "fix.patch"}, "--patch COMPONENT=FILE"),
        ({"patch": "rocblass={}/notes"}, "Did you mean rocblas?"),
        ({"patch": "rocblas={}/absent"}, "No such file"),
        ({"patch": "rocblas={}/notes"}, "not a patch"),
        ({"patch": "rocblas={}"}, "Is a directory"),
        ({"ref": "rocblas=--upload-pack=x"}, "not a git ref"),
        ({"ref": "rocblas=a b"}, "not a git ref"),
        ({"ref": "rocblas=main", "tree": "rocblas={}"}, "two sources"),
        ({"tree": "rocblas={}/notes"}, "not a directory"),
        ({"ref": "rocblas=main", "without": "rocblas"}, "left out"),
    ],
)
def test_bad_changes(tmp_path, selectors, words):
    (tmp_path / "notes").write_text("to do")
    assert words in refusal_of(arch="gfx803", **{key: value.format(tmp_path) for key, value in selectors.items()})
