"""What each card gets with no selector but its name."""

import pytest

from gfxforge.binaries.targets import GENERIC_MEMBERS
from gfxforge.catalog import load_catalog
from gfxforge.plan import compile_records
from gfxforge.plan.compile_records import SHIPPED, compiles_of, load_compile_records
from support import CHECKOUT, gfxforge_json
from support.planning import cell_of, part_of, refusal_of, write_files


def test_the_shipped_matrix_has_every_targets_default_cell(catalog):
    listed = {cell["id"] for cell in gfxforge_json("plan", "--matrix", CHECKOUT / "matrix.yaml")["cells"]}
    assert {cell_of(arch=arch).id for arch in catalog.targets} <= listed


def test_only_gfx950_compiles_by_a_recipe_that_was_never_built(catalog):
    records = load_compile_records([SHIPPED])
    cells = [cell_of(arch=arch) for arch in catalog.targets]
    assert [cell.arch for cell in cells if any(not compiles_of(part.recipe, records) for part in cell.compiled)] == [
        "gfx950"
    ]
    assert all(cell.has("llama-cpp") for cell in cells)


def test_a_relabelled_cell_is_native_and_names_its_giver():
    (cell,) = gfxforge_json("plan", "--arch", "RX 6600")["cells"]
    given = {part["name"]: (part["how"], part["giver"]) for part in cell["components"] if "giver" in part}
    assert given == dict.fromkeys(("rocblas", "llama-cpp"), ("package", "gfx1030"))
    assert (cell["id"], "override" in cell) == ("gfx1032-rocm6.4-debian-full", False)


def test_a_packages_own_code_comes_first():
    cell = cell_of(arch="gfx1103")
    assert (part_of(cell, "hipblaslt").giver, part_of(cell, "rocblas").giver) == (None, "gfx1102")
    assert not cell.compiled
    assert part_of(cell_of(arch="gfx1151"), "rocblas").giver is None


def test_a_library_that_tells_the_two_apart_is_compiled():
    part = part_of(cell_of(arch="gfx1150"), "llama-cpp")
    assert (part.how, part.giver) == ("source", None)
    assert "RDNA3.5" in part.reason


@pytest.mark.parametrize(
    ("selectors", "cell_id", "how"),
    [
        ({"arch": "gfx90c"}, "gfx90c-rocm6.4-debian-full", "package"),
        ({"arch": "gfx90c", "source": "rocblas"}, "gfx90c-rocm6.4-debian-off", "source"),
        ({"cell": "gfx90c-rocm6.4-debian-off"}, "gfx90c-rocm6.4-debian-off", "source"),
        ({"arch": "gfx1031", "source": "rocblas"}, "gfx1031-rocm6.4-debian-full_source-rocblas", "source"),
        ({"arch": "gfx1031", "compatible": True}, "gfx1030-rocm6.4-debian-full_for-gfx1031", "package"),
    ],
)
def test_the_other_ways_remain(selectors, cell_id, how):
    cell = cell_of(**selectors)
    assert (cell.id, part_of(cell, "rocblas").how) == (cell_id, how)


def test_a_default_that_is_compiled_on_request_is_skipped_until_asked_for():
    skipped = part_of(cell_of(arch="gfx942"), "hipblaslt")
    assert skipped.how == "skipped"
    assert skipped.reason.endswith("never built; --with hipblaslt compiles it")
    asked = cell_of(arch="gfx942", with_="hipblaslt")
    assert (asked.id, part_of(asked, "hipblaslt").how) == ("gfx942-rocm7.2-debian-full_with-hipblaslt", "source")
    assert cell_of(arch="gfx942", without="hipblaslt").id == cell_of(arch="gfx942").id


def test_what_links_to_functions_that_need_tensile_stays_out_of_an_image_without_it():
    cell = {"arch": "gfx803", "rocm": "5.7", "stack": "debian"}
    assert [part.name for part in cell_of(**cell, tensile="off").included] == ["hip", "rocblas", "rocminfo"]
    assert "only with Tensile" in refusal_of(**cell, tensile="off", with_="hipblas")
    assert cell_of(**cell, tensile="no-asm").has("hipblas")


def test_a_default_image_holds_the_same_whatever_was_compiled_before(tmp_path, monkeypatch):
    monkeypatch.setattr(compile_records, "SHIPPED", tmp_path)
    write_files(tmp_path, {"sources.yaml": {"component": "llama-cpp", "rules": [{"options": {"ONE_MORE": "ON"}}]}})
    assert cell_of(arch="gfx1201").has("llama-cpp")
    assert cell_of(arch="gfx1201", recipes=tmp_path).has("llama-cpp")


def test_every_giver_and_taker_lie_in_one_of_llvms_families(catalog):
    for entry in catalog.compatibility:
        assert any({*entry.code, *entry.runs_on} <= set(family) for family in GENERIC_MEMBERS.values()), entry


@pytest.mark.parametrize("card", ["gfx900", "gfx902", "gfx906", "gfx90c"])
def test_no_vega_card_runs_the_code_of_cdna(catalog, card):
    assert [code for code in ("gfx900", "gfx908", "gfx90a") if catalog.runs(card, code)] == ["gfx900"]


def test_a_new_target_is_one_file(tmp_path):
    target = {"name": "gfx909", "family": "GCN5 APU", "wave_size": 64, "amd_support": "never"}
    cards = [{"name": "Raven 2", "compute_units": 3}]
    pair = {"code": ["gfx900"], "runs_on": ["gfx909"], "grounds": "the same features", "relabel": ["rocblas"]}
    write_files(tmp_path, {"targets.yaml": {"targets": [target | {"cards": cards}], "compatibility": [pair]}})
    assert part_of(cell_of(arch="gfx909", only="rocblas", recipes=tmp_path), "rocblas").giver == "gfx900"
    assert load_catalog([tmp_path]).compatible_target("gfx909") == "gfx900"


def test_a_target_may_name_its_compatible_one_itself(tmp_path):
    target = {"name": "gfx909", "family": "GCN5 APU", "wave_size": 64, "amd_support": "never"}
    target |= {"cards": [{"name": "Raven 2", "compute_units": 3}], "compatible_with": "gfx900"}
    catalog = load_catalog([write_files(tmp_path, {"targets.yaml": {"targets": [target]}})])
    assert (catalog.runs("gfx909", "gfx900"), catalog.relabelling("gfx909")) == (True, None)
    assert cell_of(arch="gfx909", compatible=True, recipes=tmp_path).arch == "gfx900"


def test_a_pair_that_names_no_target_is_refused(tmp_path):
    pair = {"code": ["gfx1039"], "runs_on": ["gfx1031"], "grounds": "none"}
    assert "'gfx1039' is not in the catalog" in refusal_of(
        arch="gfx1031", recipes=write_files(tmp_path, {"targets.yaml": {"compatibility": [pair]}})
    )
