import hashlib
import json

import pytest

from gfxforge.base.digests import digest_of
from gfxforge.catalog.model import Package
from support import gfxforge_json
from support.planning import cell_of
from support.sample_records import rehearsed, saved

VENDOR = """
format: 1
vendors:
  - name: my-lab
    releases: [6.4.4]
    rules:
      - base: debian-trixie
        tools_base: debian-trixie
        prefix: /opt/rocm
        repositories: [{address: "https://lab.example/apt", key: "https://lab.example/key", fingerprint: "%s"}]
"""
COMPONENT = "format: 1\nname: hip\ntitle: HIP\nvendors: [{vendor: my-lab, packages: [lab-hip]}]\n"


@pytest.mark.parametrize(
    ("text", "vendor", "tensile", "runs_on"),
    [
        ("gfx803-rocm6.4-debian-no-asm", "debian", "no-asm", "gfx803"),
        ("gfx803-rocm6.4-debian-a-variant-of-mine_only-hip", "debian", "a-variant-of-mine", "gfx803"),
        ("gfx803-rocm4.0.1-some-body-host-off", "some-body", "host-off", "gfx803"),
        ("gfx1030-rocm6.4-debian-full_with-llama-cpp.miopen_for-gfx1031_custom-12", "debian", "full", "gfx1031"),
    ],
)
def test_an_id_is_read_and_written_back(catalog, text, vendor, tensile, runs_on):
    name = catalog.cell_id(text)
    assert (name.vendor, name.tensile, name.runs_on, str(name)) == (vendor, tensile, runs_on, text)


def test_a_vendor_may_have_a_hyphen(tmp_path):
    (tmp_path / "stacks.yaml").write_text(VENDOR % ("A" * 40))
    (tmp_path / "components.yaml").write_text(COMPONENT)
    own = ("--recipes", tmp_path)
    (cell,) = gfxforge_json("plan", "--arch", "gfx803", "--stack", "my-lab", "--only", "hip", *own)["cells"]
    assert gfxforge_json("plan", "--cell", cell["id"], *own)["cells"] == [cell]

    results = saved(tmp_path / "results", rehearsed(cell["id"]))
    gfxforge_json("matrix", "--results", results, "--out", tmp_path / "site", *own)
    (entry,) = (each for each in json.loads((tmp_path / "site/matrix.json").read_text())["cells"] if each["ever_built"])
    assert (entry["stack"], entry["tensile"], entry["status"]) == ("my-lab", "no-asm", "rehearsed")


def test_a_new_key_of_a_recipe_changes_only_the_ids_of_those_who_use_it():
    class Renamed(Package):
        newer: int = 0

    before, unused, used = map(digest_of, (Package(name="ab"), Renamed(name="ab"), Renamed(name="ab", newer=1)))
    assert before == unused != used


def test_the_hash_of_a_change_is_that_of_its_canonical_json():
    expected = hashlib.sha256(b'[["rocblas",{"ref":"develop"}]]').hexdigest()[:10]
    assert cell_of(arch="gfx906", ref="rocblas=develop").id.endswith(f"_custom-{expected}")
