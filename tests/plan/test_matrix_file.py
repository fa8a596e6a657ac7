import pytest

from gfxforge.base import paths
from support.planning import plan_of, refusal_of


@pytest.fixture
def matrix(tmp_path):
    def write(text):
        (tmp_path / "matrix.yaml").write_text(text)
        return tmp_path / "matrix.yaml"

    return write


def test_axes_multiply_and_exclude_does_not_reach_include(matrix):
    plan = plan_of(
        matrix=matrix("""
arch: [gfx803, gfx906]
rocm: [6.4, 7.2]
exclude: [{arch: gfx906, rocm: 6.4}]
include: [{arch: gfx906, rocm: 6.4, tensile: off}, {arch: gfx1031, compatible: yes}, {arch: RX 580}]
""")
    )
    assert [cell.id for cell in plan.cells] == [
        "gfx803-rocm6.4-debian-no-asm",
        "gfx906-rocm7.2-debian-full",
        "gfx906-rocm6.4-debian-off",
        "gfx1030-rocm6.4-debian-full_for-gfx1031",
    ]
    assert [item.id for item in plan.unsupported] == ["gfx803-rocm7.2-debian-no-asm"]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("arch: gfx803\ntensil: full\n", "matrix.yaml:2: unknown key 'tensil'; did you mean 'tensile'?"),
        ("arch:\n  - gfx803\n  - gfx9999\n", "matrix.yaml:3:"),
        ("include:\n  - {rocm: 6.4}\n", "matrix.yaml:2: no target is named"),
        ("arch: gfx803\nexclude: [{}]\n", "would exclude every cell"),
        ("arch: gfx803\nexclude: [{arch: gfx803}]\n", "leave no cell"),
        ("format: 2\narch: gfx803\n", "Upgrade gfxforge"),
    ],
)
def test_faults_name_their_line(matrix, text, words):
    assert words in refusal_of(matrix=matrix(text))


def test_the_shipped_matrix_has_a_cell_for_each_family_of_failures():
    cells = plan_of(matrix=paths.MATRIX).cells
    assert {"gfx803-rocm4.0.1-amd-full", "gfx803-rocm4.0.1-amd-host-off"} <= {cell.id for cell in cells}
    for arch, needed in [
        ("gfx90a", ["blaspp"]),
        ("gfx908", ["miopen"]),
        ("gfx942", ["bitsandbytes", "hipblaslt", "rocwmma"]),
        ("gfx90a", ["aitemplate"]),
    ]:
        assert any(cell.arch == arch and all(map(cell.has, needed)) for cell in cells), needed
