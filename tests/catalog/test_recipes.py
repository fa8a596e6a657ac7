"""Loading the shipped recipes, and a user's own over them."""

import shutil

import pytest

from gfxforge.base import paths
from gfxforge.catalog import load_catalog
from support.planning import cell_of, part_of, refusal_of, write_files


@pytest.mark.parametrize(
    ("rocm", "image", "suite", "address", "prefix"),
    [
        ("3.5.1", "ubuntu:18.04", "xenial", "/rocm/apt/3.5.1", "/opt/rocm-3.5.1"),
        ("3.8", "ubuntu:20.04", "xenial", "/rocm/apt/3.8", "/opt/rocm-3.8.0"),
        ("4.5.2", "ubuntu:20.04", "ubuntu", "/rocm/apt/4.5.2", "/opt/rocm-4.5.2"),
        ("5.4.3", "ubuntu:20.04", "focal", "/rocm/apt/5.4.3", "/opt/rocm-5.4.3"),
        ("7.2.4", "ubuntu:24.04", "noble", "/rocm/apt/7.2.4", "/opt/rocm-7.2.4"),
        ("10.2", "ubuntu:24.04", "stable", "/ubuntu2404", "/opt/rocm/core-10.2"),
    ],
)
def test_rules_give_each_release_its_stack(catalog, rocm, image, suite, address, prefix):
    stack = catalog.stacks[f"amd-{rocm}"]
    assert (catalog.bases[stack.base].image, stack.repositories[0].suite, stack.prefix) == (image, suite, prefix)
    assert stack.repositories[0].address.endswith(address)


def test_another_release_is_one_line(tmp_path):
    write_files(tmp_path, {"stacks.yaml": "format: 1\nvendors: [{name: amd, releases: [3.10, 6.3.3]}]\n"})
    cell = cell_of(arch="gfx906", rocm="6.3.3", recipes=tmp_path)
    assert (cell.stack.suite, part_of(cell, "rocblas").recipe.steps.fetch["rocblas"].ref) == ("jammy", "rocm-6.3.3")
    assert "does not compile" in refusal_of(arch="gfx906", rocm="3.10", tensile="host-off", recipes=tmp_path)


def test_a_component_replaces_the_shipped_one_of_its_name(tmp_path, catalog):
    write_files(tmp_path, {"components/any.yaml": {"name": "rocminfo", "title": "Mine"}})
    assert load_catalog([tmp_path]).components["rocminfo"].title == "Mine" != catalog.components["rocminfo"].title


def source(**rule):
    return {"sources/x.yaml": {"component": "rocblas", "rules": [rule]}}


@pytest.mark.parametrize(
    ("files", "words"),
    [
        ({"notes.txt": ""}, "There are no recipes"),
        (
            {"components/x.yaml": "format: 1\nname: x\ntitle: x\nneeds: [hipp]\n"},
            "x.yaml:4: needs: 'hipp' is not in the",
        ),
        ({"components/x.yaml": {"name": "hip", "title": "x", "needs": ["rocblas"]}}, "need each other"),
        ({"components/x.yaml": "format: 2\n"}, "Upgrade gfxforge"),
        (
            {"stacks.yaml": {"vendors": [{"name": "mine", "releases": ["1.0"]}]}},
            "No rule of the vendor mine gives base",
        ),
        (source(optoins={}), "did you mean 'options'?"),
        (source(vendor="adm"), "did you mean 'amd'?"),
        (source(variants=["no-as"]), "did you mean 'no-asm'?"),
        (source(patches=["absent.patch"]), "'absent.patch' is not in the catalog"),
        (source(options={"A": "{target}"}), "unknown placeholder {target}"),
        (source(options={"A": "1\nRUN false"}), "one line of text"),
        (source(remove=["../*"]), "a relative path"),
        (source(fetch={"more": {"archive": "https://example.org/a.tar"}}), "needs its sha256"),
        (source(fetch={"more": {"git": "https://example.org/a"}}), "from nowhere"),
        (source(fetch={"rocblas": {"git": "https://me:secret@example.org/a"}}), "without a password"),
    ],
)
def test_faults_in_recipes(tmp_path, files, words):
    assert words in refusal_of(arch="gfx803", tensile="off", recipes=write_files(tmp_path, files))


def test_all_faults_are_reported_at_once(tmp_path):
    write_files(tmp_path, {"components/a.yaml": {"name": "a"}, "components/b.yaml": {"name": "B", "title": "b"}})
    said = refusal_of(arch="gfx803", recipes=tmp_path)
    assert "a.yaml:1" in said
    assert "b.yaml:1" in said


def test_the_shipped_recipes_pass_the_checks_that_only_users_files_get(tmp_path, catalog):
    copy = shutil.copytree(paths.RECIPES, tmp_path / "recipes")
    assert load_catalog([copy]).issues == catalog.issues
    issue = {"id": "mine", "title": "Mine", "signs": ["(open"], "cause": "x", "cure": "y"}
    broken = write_files(tmp_path / "broken", {"issues.yaml": {"issues": [issue]}})
    assert "signs: must be a regular expression" in refusal_of(arch="gfx803", recipes=broken)
