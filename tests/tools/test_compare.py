"""Two cells side by side. The cards in these records are made up."""

import pytest

from support import gfxforge, gfxforge_json
from support.building import DEFAULT_CELL
from support.sample_records import checks, on_card, record, rehearsed, saved

ON, OFF = (f"gfx803-rocm4.0.1-amd-{variant}" for variant in ("full", "host-off"))
BOTH = ("--arch", "gfx803", "--rocm", "4.0.1", "--tensile", "full,host-off")


def emulation(cell, instructions, layer):
    cost = {"vector": instructions, "scratch_bytes": 2500 - instructions}
    ran = [each | {"instructions": instructions, "cost": cost} for each in checks(gemm="emulated", layer=layer)]
    return record("emulate", "emulated" if layer == "emulated" else "failed", cell, stand_in="emulation", checks=ran)


def speed(cell, value, card):
    metrics = [{"name": "sgemm", "value": value, "unit": "GFLOP/s"}]
    timed = [each | {"metrics": metrics} for each in checks(gemm="passed")]
    return on_card("passed", cell, checks=timed, cards=[{"name": card, "real_target": "gfx803"}])


@pytest.fixture
def results(tmp_path):
    runs = [emulation(ON, 1000, "wrong"), emulation(OFF, 2500, "emulated"), speed(ON, 4000, "RX 580")]
    return saved(tmp_path, [*rehearsed(ON), *rehearsed(OFF), *runs, speed(OFF, 9, "RX 550")])


def test_records_alone_give_verdicts_sizes_and_instructions(results):
    found = gfxforge_json("compare", *BOTH, "--results", results)
    assert [(cell["id"], cell["size_bytes"]) for cell in found["cells"]] == [(ON, 825_000_000), (OFF, 825_000_000)]
    assert {"task": "emulate", "status": ["failed", "emulated"]} in found["verdicts"]
    (layer,) = (check for check in found["checks"] if check["name"] == "layer")
    assert (layer["status"], layer["instructions"], found["kernels"]) == (["wrong", "emulated"], [1000, 2500], None)
    lines = [line.split() for line in gfxforge("compare", *BOTH, "--results", results).stdout.splitlines()]
    assert ["layer", "wrong", "emulated"] in lines
    assert ["instructions", "in", "gemm", "1,000", "2,500", "2.5"] in lines
    assert ["vector", "instructions", "1,000", "2,500", "2.5"] in lines
    assert ["bytes", "of", "scratch", "1,500", "0", "0"] in lines
    assert not [line for line in lines if line[:3] == ["instructions", "in", "layer"]]


def test_speeds_are_compared_only_on_one_model_of_card(results):
    assert gfxforge_json("compare", *BOTH, "--results", results)["speeds"] == []
    saved(results, [speed(OFF, 1000, "RX 580")])
    (row,) = gfxforge_json("compare", *BOTH, "--results", results)["speeds"]
    assert (row["card"], row["value"]) == ("RX 580", [4000, 1000])


def test_it_takes_two_cells_of_which_something_is_known(tmp_path):
    assert "the selectors give 1" in gfxforge_json("compare", "--cell", ON, exit_code=2)["error"]["message"]
    unknown = gfxforge_json("compare", *BOTH, "--results", saved(tmp_path, rehearsed(ON)), exit_code=2)["error"]
    assert unknown["next"] == f"Run `build --cell {OFF}` first."


@pytest.mark.slow
def test_the_variants_choose_other_kernels(default_image):
    (full,) = gfxforge_json("build", "--arch", "gfx803", "--tensile", "full", "--only", "rocblas", "--no-check")[
        "cells"
    ]
    found = gfxforge_json("compare", "--cell", f"{full['id']},{DEFAULT_CELL}", "--check", "linear-layer")
    with_assembly, without = found["kernels"]["differing"][0]["kernels"]
    assert (any("_ISA803_" in name for name in with_assembly), any("_ISA803_" in name for name in without)) == (
        True,
        False,
    )
