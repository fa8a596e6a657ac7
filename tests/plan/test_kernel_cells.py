"""How miopen-kernels and a user's convolutions enter a plan and a Dockerfile."""

import re

import pytest

from gfxforge.base import paths
from gfxforge.catalog.convolutions import parse_convolutions, read_convolutions
from gfxforge.image.render import render_cell
from gfxforge.plan import Selection, make_plan
from support import gfxforge, gfxforge_json

DEFAULT = "gfx803-rocm6.4-debian-no-asm"
WITH_KERNELS = f"{DEFAULT}_with-miopen-kernels"
LISTED = "components/miopen-kernels/convolutions.txt"


@pytest.fixture
def write(tmp_path):
    def written(text, name="list.txt"):
        (tmp_path / name).write_text(text)
        return str(tmp_path / name)

    return written


def cell_id(**selectors):
    return make_plan(Selection(**selectors)).cells[0].id


def rendered(**selectors):
    plan = make_plan(Selection(**selectors))
    return render_cell(plan.cells[0], plan.catalog)


def test_the_component_is_opt_in():
    assert "miopen-kernels" not in rendered(arch=["gfx803"]).dockerfile
    context = rendered(arch=["gfx803"], with_=["miopen-kernels"])
    assert "COPY --from=files-miopen-kernels" in context.dockerfile
    assert parse_convolutions(context.files[LISTED].decode(), LISTED) == read_convolutions(paths.DOCKERFILES / LISTED)


def test_the_context_has_every_header_of_ours_that_its_sources_include():
    files = rendered(arch=["gfx803"], with_=["miopen-kernels"]).files
    wanted = {
        str((directory / header).relative_to(paths.DATA))
        for name, content in files.items()
        for header in re.findall(r'^#include ["<](.+)[">]', content.decode(), re.MULTILINE)
        for directory in ((paths.DATA / name).parent, paths.SUITE, paths.EMULATOR / "include")
        if (directory / header).is_file()
    }
    assert "emulator/include/gfxemu.h" in wanted
    assert wanted - files.keys() == set()


def test_a_file_adds_the_component_and_sets_the_cell_apart(write):
    first = write("conv -n 1\nconv -n 2\n")
    (cell,) = gfxforge_json("plan", "--arch", "gfx803", "--convolutions", first)["cells"]
    assert re.fullmatch(rf"{WITH_KERNELS}_custom-[0-9a-f]+", cell["id"])
    assert cell_id(arch=["gfx803"], with_=["miopen-kernels"], convolutions=first) == cell["id"]
    assert cell_id(arch=["gfx803"], convolutions=write("conv -n 1\nconv -n 3\n", "other.txt")) != cell["id"]


def test_only_the_problems_of_a_file_reach_the_build(write):
    plain = write("conv -n 1\nconv -n 2\n")
    logged = write("# $(reboot)\n/home/me/MIOpenDriver conv -n 2 -d /home/me/data\nconv --batchsize 1\n", "log.txt")
    assert rendered(arch=["gfx803"], convolutions=logged) == rendered(arch=["gfx803"], convolutions=plain)
    assert rendered(arch=["gfx803"], convolutions=plain).files[LISTED].count(b"\n") == 2


def test_the_id_alone_names_the_cell_but_cannot_build_it(write, tmp_path):
    file = write("conv -n 1\n")
    named = cell_id(arch=["gfx803"], convolutions=file)
    assert cell_id(cell=[named]) == named
    refused = gfxforge("render", "--cell", named, "--out", tmp_path / "out")
    assert refused.returncode == 2
    assert "--convolutions" in refused.stderr
    assert rendered(cell=[named], convolutions=file) == rendered(arch=["gfx803"], convolutions=file)


@pytest.mark.parametrize(
    ("selectors", "ending"),
    [
        ({"arch": ["gfx803"]}, "gfx803 14 16 32 36 56 64"),
        ({"arch": ["gfx1030"]}, "gfx1030 30 36 40"),
        ({"arch": ["gfx1031"], "compatible": True}, "gfx1030 18 20"),
    ],
)
def test_every_card_of_the_target_is_covered(selectors, ending):
    assert f"make-kdb.sh {ending}\n" in rendered(**selectors, with_=["miopen-kernels"]).dockerfile


@pytest.mark.parametrize(
    ("text", "selectors", "told"),
    [
        ("conv -n 1\nconv -n many\n", ["--arch", "gfx803"], "list.txt:2: "),
        ("conv -n 1\n", ["--arch", "gfx803", "--without", "miopen"], "needed by miopen-kernels"),
        ("conv -n 1\n", ["--arch", "gfx803", "--rocm", "5.7", "--stack", "debian"], "--rocm 6.4"),
        ("conv -n 1\n", ["--arch", "gfx90a", "--stack", "amd"], "only with Debian's MIOpen"),
    ],
)
def test_refusals(write, text, selectors, told):
    done = gfxforge("plan", *selectors, "--convolutions", write(text))
    assert done.returncode == 2
    assert told in done.stderr


@pytest.mark.usefixtures("engine")
def test_a_file_to_check_chooses_the_cell_only_beside_the_component(write):
    """No test builds these cells, so the refusal shows which one was meant."""
    given = ["rehearse", "--arch", "gfx1102", "--only", "miopen", "--convolutions", write("conv -n 1\n")]
    assert "_only-miopen is not built" in gfxforge(*given).stderr
    assert re.search(
        r"_only-miopen-kernels_custom-\w+\s+is not built", gfxforge(*given, "--with", "miopen-kernels").stderr
    )
