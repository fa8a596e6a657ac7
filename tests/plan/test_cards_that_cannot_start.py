"""Cards on which a stack's runtime would abort, crash or find no device get a cure, or another stack."""

import os
import subprocess

import pytest

from gfxforge.catalog import load_catalog
from gfxforge.image.render import render_cell
from support.planning import cell_of, plan_of, refusal_of

PLATFORM = "Platform #0: AMD Accelerated Parallel Processing\n"


@pytest.mark.parametrize("selectors", [{}, {"compatible": True}, {"rocm": "5.7"}, {"rocm": "7.2"}], ids=str)
@pytest.mark.parametrize(("arch", "off"), [("gfx1033", True), ("gfx1035", True), ("gfx1036", True), ("gfx1032", False)])
def test_rdna2_apus_start_without_textures(catalog, selectors, arch, off):
    dockerfile = render_cell(cell_of(arch=arch, only="hip", **selectors), catalog).dockerfile
    assert ('ENV HSA_DISABLE_IMAGE="1"' in dockerfile) == off


def test_opencl_on_gfx803_takes_the_stack_that_lists_the_card():
    assert cell_of(arch="gfx803", with_="opencl").stack.rocm == "5.7"
    assert "--arch gfx803 --rocm 5.7" in refusal_of(arch="gfx803", only="opencl", rocm="6.4")
    assert cell_of(arch="gfx906", with_="opencl").stack.rocm == "6.4"


@pytest.mark.parametrize(
    ("listed", "good"),
    [
        (PLATFORM + " `-- Device #0: gfx803\n", True),
        (PLATFORM, False),
        (PLATFORM + "Platform #1: rusticl\n `-- Device #0: llvmpipe\n", False),
        ("", False),
    ],
)
def test_the_opencl_check_wants_a_device(tmp_path, listed, good):
    (tmp_path / "clinfo").write_text('#!/bin/sh\nprintf %s "$LISTED"\n')
    (tmp_path / "clinfo").chmod(0o755)
    (check,) = load_catalog().components["opencl"].checks
    environment = {"PATH": f"{tmp_path}:{os.defpath}", "LISTED": listed}
    assert (subprocess.run(check.command, env=environment, capture_output=True).returncode == 0) == good


@pytest.mark.parametrize(
    "selectors", [{"rocm": "6.4"}, {"rocm": "6.4", "only": "hip"}, {"rocm": "6.4", "stack": "amd"}]
)
def test_gfx1151_is_refused_a_runtime_that_crashes_on_it(selectors):
    said = refusal_of(arch="gfx1151", **selectors)
    assert "programs crash" in said
    assert "--rocm 7.2" in said


def test_gfx1151_has_no_quick_way_through_rocm_6():
    assert "--compatible does not apply" in refusal_of(arch="gfx1151", compatible=True)
    assert cell_of(arch="gfx1150", compatible=True).stack.rocm == "6.4"
    assert {cell.stack.rocm for cell in plan_of(arch="gfx1151").cells} == {"7.2"}


def test_a_bc250_image_names_the_fault_that_it_cannot_cure(catalog):
    for compatible in (False, True):
        faults = cell_of(arch="gfx1013", compatible=compatible).known_faults(catalog)
        assert "gfx1013-compute-queue" in {fault.id for fault in faults}
