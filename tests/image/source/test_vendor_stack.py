"""Fetch, patch, configure, compile and install, for real, from servers on loopback."""

import json
import shutil

import pytest

from support import gfxforge, gfxforge_json
from support.building import shell
from support.local_vendor import commit, git
from support.planning import one_line_patch, write_files

pytestmark = pytest.mark.slow

SOURCE = "library/src/describe.cpp"


def build(*arguments):
    """With no checks, which would rightly fail an imitation of rocBLAS."""
    return gfxforge_json("build", *arguments, "--no-check")["cells"]


def failure(*arguments, exit_code=1):
    return gfxforge_json("build", *arguments, "--no-check", exit_code=exit_code)["error"]["message"]


def described(engine, cell):
    return shell(engine, cell["image"], "LD_PRELOAD=librocblas.so.0 /bin/true").strip()


def reword(directory, words):
    (directory / SOURCE).write_text((directory / SOURCE).read_text().replace("as released", words))


@pytest.fixture
def checkout(vendor, tmp_path):
    git(tmp_path, "clone", "--branch", "rocm-4.0.0", vendor.root / "git/rocblas", "my source")
    return tmp_path / "my source"


def test_tensile_host_on_and_off_are_built_side_by_side(engine, selectors):
    def ever_built():
        cells = gfxforge_json("plan", *selectors("all"))["cells"]
        return {part["ever_built"] for cell in cells for part in cell["components"] if part["how"] == "source"}

    assert ever_built() == {False}
    cells = build(*selectors("all"))
    assert {cell["tensile"]: described(engine, cell) for cell in cells} == {
        "full": "as released, host, hip.yaml+r9nano.yaml+vega20.yaml",
        "no-asm": "as released, host, hip.yaml",
        "host-off": "as released, old client, hip.yaml+r9nano.yaml+vega20.yaml",
    }
    assert "Permission is granted" in shell(engine, cells[0]["image"], "cat /usr/share/doc/gfxforge-rocblas/copyright")
    assert ever_built() == {True}


def test_a_patch_a_ref_and_a_tree_each_make_a_cell_of_their_own(engine, selectors, vendor, checkout, tmp_path):
    reword(checkout, "changed")
    (tmp_path / "my fix.patch").write_text(git(checkout, "diff") + "\n")
    commit(checkout)
    git(checkout, "push", "origin", "HEAD:refs/heads/mine")
    flags = {"--patch": tmp_path / "my fix.patch", "--ref": "mine", "--tree": checkout}
    cells = [cell for flag, value in flags.items() for cell in build(*selectors(), flag, f"rocblas={value}")]
    assert [described(engine, cell).partition(",")[0] for cell in cells] == ["changed"] * 3
    assert len({cell["id"] for cell in cells + gfxforge_json("plan", *selectors())["cells"]}) == 4


def test_export_writes_the_library_and_no_image(engine, selectors, tmp_path):
    (cell,) = gfxforge_json("build", *selectors(), "--export", tmp_path / "out")["cells"]
    (library,) = (tmp_path / "out" / cell["id"]).rglob("librocblas.so.0")
    assert [file["targets"] for file in gfxforge_json("inspect", library)["files"]] == [["gfx803"]]
    assert engine.image(f"gfxforge:{cell['id']}") is None


def test_a_locked_build_refuses_a_branch_that_has_moved(engine, selectors, checkout, tmp_path):
    git(checkout, "push", "origin", "HEAD:refs/heads/moving")
    chosen, lock = [*selectors(), "--ref", "rocblas=moving"], tmp_path / "my.lock"
    gfxforge_json("lock", *chosen, "--out", lock)
    (inputs,) = json.loads(lock.read_text())["cells"].values()
    assert inputs["sources"]["rocblas"].endswith(git(checkout, "rev-parse", "HEAD"))
    assert len(inputs["packages"]["rocm-dev"].split()[1]) == 64
    (cell,) = build(*chosen, "--locked", lock)

    reword(checkout, "moved")
    moved = commit(checkout)
    git(checkout, "push", "origin", "HEAD:refs/heads/moving")
    refused = gfxforge("build", *chosen, "--locked", lock)
    assert refused.returncode == 2
    assert moved in refused.stderr
    assert described(engine, cell).startswith("as released")


@pytest.mark.parametrize(
    ("rule", "words"),
    [
        ({"options": {"BUILD_WITH_NOTHING": "ON"}}, "would change nothing: BUILD_WITH_NOTHING"),
        ({"options": {"AMDGPU_TARGETS": "gfx900"}}, "has no device code for gfx803; it has gfx900"),
        ({"remove": ["library/absent*"]}, "this source has no such files"),
        ({"fetch": {"rocblas": {"ref": "rocm-0.0"}}}, "has no tag, branch or commit rocm-0.0"),
    ],
    ids=["unused option", "another target", "nothing to remove", "no such tag"],
)
def test_a_recipe_that_does_not_do_what_it_says_fails(selectors, rule, words):
    assert words in failure(*selectors(rule=rule))


@pytest.mark.parametrize(
    ("old", "words"), [("#include <hip/hip_runtime.h>", "changes nothing"), ("#include <other.h>", "does not apply")]
)
def test_a_patch_that_changes_nothing_fails(selectors, tmp_path, old, words):
    (tmp_path / "idle.patch").write_text(f"--- a/{SOURCE}\n+++ b/{SOURCE}\n@@ -1 +1 @@\n-{old}\n+{old}\n")
    assert f"idle.patch {words}" in failure(*selectors(), "--patch", f"rocblas={tmp_path}/idle.patch")


def test_a_later_patch_that_does_not_apply_fails_before_anything_is_compiled(selectors, vendor, tmp_path):
    chosen = [*selectors(rule={"environment": {"NEVER_CACHED": tmp_path.parent.name}}), "--only", "hipblas"]
    rule = {"fetch": {"hipblas": {"git": f"{vendor.address}/git/rocblas"}}}
    write_files(tmp_path / "recipes", {"sources/hipblas.yaml": {"component": "hipblas", "rules": [rule]}})
    (tmp_path / "stale.patch").write_text(one_line_patch(SOURCE, "not there", "new"))
    done = gfxforge("build", *chosen, "--patch", f"hipblas={tmp_path}/stale.patch", "--no-check")
    assert (done.returncode, "stale.patch does not apply" in done.stderr) == (1, True)
    assert "Compile rocBLAS" not in done.stderr


def test_a_project_that_is_installed_first_is_found(engine, selectors, vendor, tmp_path):
    lists = "cmake_minimum_required(VERSION 3.16)\nproject(words NONE)\ninstall(FILES ${WHICH}.h DESTINATION include)\n"
    words = vendor.add_repository(write_files(tmp_path / "words", {"CMakeLists.txt": lists, "first.h": "\n"}))
    rule = {
        "fetch": {"words": {"git": f"{vendor.address}/git/words", "ref": commit(words)}},
        "install_first": {"words": "-DWHICH=first"},
        "options": {"CMAKE_CXX_FLAGS": "-include first.h"},
    }
    (cell,) = build(*selectors(rule=rule))
    assert described(engine, cell).startswith("as released")


def test_a_compilers_error_is_shown(selectors, checkout):
    (checkout / SOURCE).write_text("int broken = undeclared;\n")
    assert "undeclared" in failure(*selectors(), "--tree", f"rocblas={checkout}")


def test_an_archive_with_another_checksum_is_refused(selectors, vendor, checkout):
    shutil.make_archive(vendor.root / "rocblas", "gztar", checkout)
    archive = {"archive": f"{vendor.address}/rocblas.tar.gz", "sha256": "0" * 64}
    assert "and the recipe expects 0000" in failure(*selectors(rule={"fetch": {"rocblas": archive}}))


def test_a_repository_with_another_key_is_refused(selectors):
    assert "is not the key AAAA" in failure(*selectors(fingerprint="A" * 40))
