"""Which cells the selectors stand for, and which they refuse."""

import pytest

from gfxforge.plan import InstallMethod
from support import gfxforge, gfxforge_json
from support.planning import cell_of, part_of, plan_of, refusal_of


@pytest.mark.parametrize(
    ("selectors", "reason", "cure"),
    [
        (["--arch", "gfx803", "--with", "hipblaslt"], "hipBLASLt has no gfx803 kernels", "rocBLAS and hipBLAS do"),
        (["--arch", "gfx803", "--rocm", "7.2"], "older than Vega", "--arch gfx803 --rocm 6.4"),
        (["--arch", "gxf803"], "gxf803", "gfx803"),
        (
            ["--arch", "gfx803", "--rocm", "6.4", "--tensile", "host-off"],
            "removed in ROCm 5.0",
            "no-asm, or --tensile off",
        ),
    ],
)
def test_a_refusal_exits_2_with_the_reason_and_what_would_work(selectors, reason, cure):
    error = gfxforge_json("plan", *selectors, exit_code=2)["error"]
    assert reason in error["message"]
    assert cure in error["next"]


@pytest.mark.parametrize(
    ("selectors", "cell_id"),
    [
        ({"arch": "gfx803"}, "gfx803-rocm6.4-debian-no-asm"),
        ({"arch": "RX 6800"}, "gfx1030-rocm6.4-debian-full"),
        # Packages on a newer stack beat a compile on the preferred one.
        ({"arch": "gfx1201"}, "gfx1201-rocm7.2-debian-full"),
        ({"arch": "gfx1031"}, "gfx1031-rocm6.4-debian-full"),
        ({"arch": "gfx950"}, "gfx950-rocm7.2.4-amd-full"),
        ({"arch": "gfx90c"}, "gfx90c-rocm6.4-debian-full"),
        ({"arch": "gfx906", "rocm": "6.4.4"}, "gfx906-rocm6.4-debian-full"),
        ({"arch": "gfx906", "rocm": "6.4", "stack": "amd"}, "gfx906-rocm6.4.4-amd-full"),
        ({"arch": "gfx803", "stack": "amd"}, "gfx803-rocm6.4.4-amd-no-asm"),
        ({"arch": "gfx906", "stack": "amd"}, "gfx906-rocm10.2-amd-full"),
        ({"arch": "gfx803", "rocm": "3.8.0"}, "gfx803-rocm3.8-amd-no-asm"),
    ],
)
def test_the_best_stack_that_serves_is_chosen(selectors, cell_id):
    assert cell_of(**selectors).id == cell_id


def test_every_target_has_a_default_cell(catalog):
    assert [cell.arch for cell in plan_of(arch=list(catalog.targets)).cells] == list(catalog.targets)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ({}, {"with_": "rocblas,hipblas"}),
        ({}, {"without": "hipblaslt"}),
        ({"without": "hipblas"}, {"without": "llama.cpp,hipblas"}),
        ({"only": "rocblas"}, {"only": "hip rocblas"}),
        ({"only": "hip"}, {"only": "hip", "tensile": "full"}),
        ({"tensile": "off"}, {"tensile": "off", "source": "rocblas"}),
        ({"with_": "blaspp"}, {"source": "blaspp"}),
    ],
)
def test_one_image_has_one_id(one, other):
    assert cell_of(arch="gfx803", **one).id == cell_of(arch="gfx803", **other).id


@pytest.mark.parametrize(
    "selectors",
    [
        {"arch": "gfx906", "rocm": "all", "tensile": "all"},
        {"arch": "gfx90a", "with_": "rocsolver,blaspp", "without": "miopen", "source": "rocblas"},
        {"arch": "gfx90a", "only": "bitsandbytes"},
        {"arch": "gfx90a", "source": "hipblas"},
        {"arch": "gfx1100", "rocm": "7.2", "with_": "llama-cpp"},
        {"arch": "gfx1031", "compatible": True, "only": "rocblas"},
    ],
)
def test_an_id_selects_its_own_cell(selectors):
    for cell in plan_of(**selectors).cells:
        assert cell_of(cell=cell.id) == cell == cell_of(cell=cell.image)


def test_packages_and_sources_mix_and_come_after_what_they_need():
    cell = cell_of(arch="gfx1150", with_="rocsolver")
    assert {part.name for part in cell.included if part.how is InstallMethod.SOURCE} == {"rocsolver", "llama-cpp"}
    assert part_of(cell, "miopen").how is InstallMethod.PACKAGE
    names = [part.name for part in cell.included]
    assert all(names.index(need) < names.index(part.name) for part in cell.included for need in part.needs)


def test_a_library_that_another_opens_is_built_or_accounted_for():
    assert "--with rocsolver" in part_of(cell_of(arch="gfx1031"), "rocsolver").reason
    assert part_of(cell_of(arch="gfx1031", rocm="7.2"), "rocsolver").how is InstallMethod.SOURCE
    assert part_of(cell_of(arch="gfx1031", stack="amd", rocm="6.4.4"), "rocsolver").how is InstallMethod.SOURCE


def test_what_a_stack_packages_for_no_target_is_compiled():
    cell = cell_of(arch="gfx1100", rocm="7.2")
    assert [part.name for part in cell.compiled] == ["llama-cpp"]
    assert cell_of(cell=f"{cell.id}_with-llama-cpp") == cell
    assert not cell_of(arch="gfx1100", rocm="7.2", without="llama-cpp").compiled


def test_the_quick_way_is_offered_and_labelled():
    (slow,) = gfxforge_json("plan", "--arch", "gfx1150")["cells"]
    (quick,) = gfxforge_json("plan", "--arch", "gfx1150", "--compatible")["cells"]
    assert slow["quick_way"] == quick["id"] == "gfx1102-rocm6.4-debian-full_for-gfx1150"
    assert (quick["arch"], quick["runs_on"], quick["override"]) == ("gfx1102", "gfx1150", "11.0.2")
    assert "source" not in {part["how"] for part in quick["components"]}
    assert "AMD does not support" in gfxforge("plan", "--cell", quick["id"]).stdout


@pytest.mark.parametrize(
    ("selectors", "words"),
    [
        ({}, "No target is named"),
        ({"arch": "gfx803", "compatible": True}, "It is for gfx902, gfx90c"),
        (
            {"arch": "gfx803", "with_": "miopen", "without": "rocblas"},
            "rocblas is left out, but is also needed by miopen",
        ),
        ({"arch": "gfx803", "without": "hip"}, "No component is left"),
        ({"arch": "gfx803", "tensile": "fast"}, "not a Tensile variant"),
        ({"arch": "gfx803", "stack": "nvidia"}, "not a stack"),
        ({"arch": "gfx803", "rocm": "5.7", "source": "hip"}, "no recipe compiles HIP runtime"),
        ({"arch": "gfx803", "rocm": "4.0.1", "tensile": "off"}, "no matrix product without Tensile"),
        ({"arch": "gfx90c", "tensile": "full", "source": "rocblas"}, "--tensile off, or --compatible"),
        ({"arch": "gfx1100", "rocm": "4.5.2"}, "ROCm knows gfx1100 from 5.5"),
        ({"arch": "gfx803", "with_": "bitsandbytes"}, "wheel has no gfx803 code, and it is compiled only on AMD"),
        ({"arch": "gfx90a", "stack": "trixie", "with_": "pytorch"}, "--arch gfx90a --rocm 6.4"),
        ({"arch": "gfx906", "with_": "ck"}, "would succeed and make nothing"),
        ({"arch": "gfx1030", "with_": "rocwmma"}, "matrix instructions"),
        ({"arch": "gfx803", "cell": "gfx803-rocm6.4-debian-full"}, "cannot go with it"),
        ({"cell": "gfx803"}, "not a cell ID"),
        ({"cell": "gfx803-rocm6.4-debian-full_for-gfx1031"}, "cannot run the code of gfx803"),
    ],
)
def test_refusals(selectors, words):
    assert words in refusal_of(**selectors)


def test_targets_says_what_packages_serve():
    rows = gfxforge_json("targets", "--arch", "gfx803,gfx1150")["targets"]
    assert [(row["rocm"], row["compiles"]) for row in rows] == [(["5.7", "6.4"], []), ([], ["llama-cpp"])]


@pytest.mark.parametrize(
    ("word", "advice"),
    [
        *((word, "Valid: ") for word in ("directml", "rccl", "mivisionx")),
        ("rocbals", "Did you mean rocblas?"),
        ("hipcc", "It is a program of toolchain."),
    ],
)
def test_only_a_close_component_is_suggested(word, advice):
    assert gfxforge("plan", "--arch", "gfx803", "--with", word).stderr.splitlines()[1].strip().startswith(advice)


def test_an_alternative_gives_what_was_asked_for():
    assert "This would work" not in gfxforge("plan", "--arch", "gfx803", "--with", "hipblaslt").stderr
    said = gfxforge("plan", "--arch", "gfx803", "--tensile", "host-off", "--with", "miopen,rocsolver").stderr
    assert "--arch gfx803 with no other selector" not in said
