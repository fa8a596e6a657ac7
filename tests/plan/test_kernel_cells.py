"""How miopen-kernels and a user's convolutions enter a plan and a Dockerfile."""

import re

import pytest

from gfxforge.base import paths
from gfxforge.image.render import render_cell
from gfxforge.image.render.virtual_gpu import render_virtual_gpu
from gfxforge.inputs.convolutions import parse_convolutions, read_convolutions
from gfxforge.plan import Selection, make_plan
from support import gfxforge, gfxforge_json
from support.planning import write_files

DEFAULT = "gfx803-rocm6.4-debian-no-asm"
WITH_KERNELS = f"{DEFAULT}_with-miopen-kernels"
LISTED = "components/miopen-kernels/convolutions.txt"


@pytest.fixture
def write(tmp_path):
    def written(text, name="list.txt"):
        (tmp_path / name).write_text(text)
        return str(tmp_path / name)

    return written


def given(path):
    return f"miopen-kernels={path}"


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


def test_the_context_has_all_that_is_mounted_and_included():
    context = rendered(arch=["gfx803"], with_=["miopen-kernels"])
    for source in re.findall(r"--mount=source=([^,]+),", context.dockerfile):
        assert any(f"{name}/".startswith(f"{source}/") for name in context.files), source
    headers = re.findall(r'^#include "(.+)"', context.files["suite/precompile/convolve.cpp"].decode(), re.MULTILINE)
    assert headers
    assert {f"suite/precompile/{header}" for header in headers} <= context.files.keys()


def test_the_virtual_gpu_is_compiled_as_for_a_rehearsal():
    """So the engine's cache serves both."""
    context, alone = rendered(arch=["gfx803"], with_=["miopen-kernels"]), render_virtual_gpu("any")
    stages = re.search(r"^FROM .* AS old-archive$.*(?=^FROM scratch$)", alone.dockerfile, re.MULTILINE | re.DOTALL)
    assert stages[0] in context.dockerfile
    assert {name for name, content in alone.files.items() if context.files.get(name) != content} == {"Dockerfile"}
    assert not [name for name in rendered(arch=["gfx803"]).files if name.startswith(("virtual-gpu/", "cards/"))]


def test_a_copy_of_the_released_recipe_still_renders(catalog, tmp_path):
    recipe = catalog.components["miopen-kernels"].model_dump(mode="json", exclude_defaults=True)
    recipe["made_in_image"]["suite_files"] = ["precompile", "standin", "build.sh"]
    recipes = write_files(tmp_path, {"components/miopen-kernels.yaml": recipe})
    flags = ("--arch", "gfx803", "--with", "miopen-kernels", "--recipes", recipes, "--out", tmp_path / "out")
    (cell,) = gfxforge_json("render", *flags)["cells"]
    assert (tmp_path / "out" / cell["id"] / "suite/build.sh").exists()


def test_a_file_adds_the_component_and_sets_the_cell_apart(write):
    first = write("conv -n 1\nconv -n 2\n")
    (cell,) = gfxforge_json("plan", "--arch", "gfx803", "--convolutions", first)["cells"]
    assert re.fullmatch(rf"{WITH_KERNELS}_custom-[0-9a-f]+", cell["id"])
    assert cell_id(arch=["gfx803"], with_=["miopen-kernels"], input=[given(first)]) == cell["id"]
    assert cell_id(arch=["gfx803"], input=[given(write("conv -n 1\nconv -n 3\n", "other.txt"))]) != cell["id"]


def test_only_the_problems_of_a_file_reach_the_build(write):
    plain = write("conv -n 1\nconv -n 2\n")
    logged = write("# $(reboot)\n/home/me/MIOpenDriver conv -n 2 -d /home/me/data\nconv --batchsize 1\n", "log.txt")
    assert rendered(arch=["gfx803"], input=[given(logged)]) == rendered(arch=["gfx803"], input=[given(plain)])
    assert rendered(arch=["gfx803"], input=[given(plain)]).files[LISTED].count(b"\n") == 2


def test_the_id_alone_names_the_cell_but_cannot_build_it(write, tmp_path):
    file = write("conv -n 1\n")
    named = cell_id(arch=["gfx803"], input=[given(file)])
    assert cell_id(cell=[named]) == named
    refused = gfxforge("render", "--cell", named, "--out", tmp_path / "out")
    assert refused.returncode == 2
    assert "--input" in refused.stderr
    assert rendered(cell=[named], input=[given(file)]) == rendered(arch=["gfx803"], input=[given(file)])


@pytest.mark.parametrize(
    ("selectors", "database", "processor", "counts"),
    [
        ({"arch": ["gfx803"]}, "gfx803", "gfx803", {14, 16, 32, 36, 56, 64}),
        ({"arch": ["gfx1030"]}, "gfx1030", "gfx1030", {30, 36, 40}),
        ({"arch": ["gfx1031"], "compatible": True}, "gfx1030", "gfx1031", {18, 20}),
    ],
)
def test_every_card_of_the_target_is_covered(selectors, database, processor, counts):
    context = rendered(**selectors, with_=["miopen-kernels"])
    assert f"make-kdb.sh {database} /gfxforge/cards/*\n" in context.dockerfile
    assert {int(name.split("/")[1]) for name in context.files if name.startswith("cards/")} == counts
    for count in counts:
        facts = context.files[f"cards/{count}/cards/0"].decode().splitlines()
        assert {f"processor {processor}", f"compute_units {count}", f"memory_bytes {512 << 30}"} <= set(facts)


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
def test_convolutions_choose_the_cell_and_the_checks_lines_do_not(write):
    """No test builds these cells, so the refusal shows which one was meant."""
    task, file = ["rehearse", "--arch", "gfx1102", "--only", "miopen"], write("conv -n 1\n")
    assert "_only-miopen is not built" in gfxforge(*task, "--miopen-lines", file).stderr
    assert re.search(r"_only-miopen-kernels_custom-\w+\s+is not built", gfxforge(*task, "--convolutions", file).stderr)


@pytest.mark.parametrize("flags", [("--check", "miopen-lines"), ("--image", "any")])
def test_convolutions_that_were_meant_for_the_check_are_refused(write, flags):
    done = gfxforge("rehearse", "--arch", "gfx803", *flags, "--convolutions", write("conv -n 1\n"))
    assert (done.returncode, "--miopen-lines" in done.stderr) == (2, True)
