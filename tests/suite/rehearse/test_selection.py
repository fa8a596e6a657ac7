"""Every task finds its image, and rehearses it, in one way."""

from contextlib import contextmanager

import pytest

from gfxforge.evidence import read_results
from support import gfxforge, gfxforge_json
from support.building import DEFAULT_CELL

# No test builds it.
OTHER_CELL = "gfx803-rocm6.4-debian-no-asm_without-rocminfo"
QUICK = {"rehearse": ("--check", "runtime"), "inspect": ()}


@contextmanager
def tagged(engine, image, name):
    engine.tag(engine.require_image(image).id, name)
    try:
        yield name
    finally:
        engine.remove_image(name)


@pytest.mark.parametrize("task", ["rehearse", "inspect"])
def test_the_label_and_not_the_tag_says_which_cell_an_image_is(engine, default_image, task, tmp_path):
    flags = ("--results", tmp_path, *QUICK[task])
    with tagged(engine, default_image, f"gfxforge:{OTHER_CELL}") as name:
        refusal = gfxforge_json(task, "--cell", OTHER_CELL, *flags, exit_code=2)["error"]
        assert f"image of {DEFAULT_CELL}" in refusal["detail"]
        gfxforge_json(task, *(["--image"] if task == "rehearse" else []), name, *flags)
    assert [record.cell for record in read_results([tmp_path]).records] == [DEFAULT_CELL]


def test_bisect_rehearses_in_the_mode_and_as_the_user_that_rehearse_would(engine, default_image, tmp_path):
    note = 'echo "$(rocminfo | grep -om1 "gfx90a:[^ ]*") $(id -u):$(id -g) $LD_PRELOAD" >> /out/seen'
    flags = ("--arch", "gfx90a:xnack+", "--mount", f"{tmp_path}:/out:rw", "--", "sh", "-c", note)
    gfxforge("rehearse", "--image", default_image, *flags)
    with tagged(engine, default_image, "gfxforge-test:other-name") as name:
        gfxforge("bisect", "--by", "rehearse", "--image", default_image, "--image", name, *flags)
    first, *others = (tmp_path / "seen").read_text().splitlines()
    assert first.startswith("gfx90a:sramecc+:xnack+ ")
    assert set(others) == {first}


def test_repro_rehearses_in_the_mode_that_is_named(default_image, tmp_path):
    flags = ("--image", default_image, "--arch", "gfx90a:xnack+", "--by", "rehearse", "--check", "rocblas-vector")
    gfxforge_json("repro", *flags, "--out", tmp_path / "report")
    assert "gfx90a:sramecc+:xnack+" in (tmp_path / "report/report.md").read_text()
