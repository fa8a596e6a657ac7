"""`run` and `validate` find the image that was built."""

from contextlib import ExitStack
from types import SimpleNamespace

import pytest

from gfxforge.host import read_host
from gfxforge.image import built
from gfxforge.image.built import SeveralFit
from gfxforge.plan import Selection
from gfxforge.tools.run import RunOptions
from gfxforge.tools.run.choice import choose_cell
from support import gfxforge, gfxforge_json
from support.sample_hosts import sample_host
from support.tiny_images import tiny_cell_image

DEFAULT = "gfx1031-rocm6.4-debian-full"
BOTH = f"{DEFAULT}_with-python.whisper-cpp"
TOOLCHAIN = f"{DEFAULT}_with-toolchain"
POSING = "gfx1030-rocm6.4-debian-full_for-gfx1031"
OTHER_CARD = "gfx1030-rocm6.4-debian-full"


@pytest.fixture
def chosen(catalog, tmp_path, monkeypatch):
    """On an engine that holds just these cells, which the real one may not."""

    def choose(cells, command=(), *, host="rx6700xt", gpu=None, on_paper=False, **selectors):
        monkeypatch.setattr(built, "built_cells", lambda _: cells)
        engine = SimpleNamespace(image=lambda name: name.removeprefix("gfxforge:") in cells)
        machine, notes = read_host(catalog, sample_host(host, tmp_path)), []
        options = RunOptions(command, gpu=gpu, on_paper=on_paper)
        cell = choose_cell(Selection(**selectors), machine, engine, options, notes.append)
        assert all(cell.id in note for note in notes)
        return cell.id

    return choose


@pytest.mark.parametrize(
    ("cells", "command", "selectors", "expected"),
    [
        ([BOTH, OTHER_CARD], [], {}, BOTH),
        ([BOTH], [], {"arch": ["RX 6700 XT"], "with_": ["whisper"]}, BOTH),
        ([POSING, OTHER_CARD], [], {}, POSING),
        ([DEFAULT, BOTH], ["llama-server"], {}, DEFAULT),
        ([DEFAULT, BOTH, TOOLCHAIN], ["whisper-cli"], {}, BOTH),
        ([DEFAULT, BOTH], ["./whisper-cli"], {}, DEFAULT),
        ([DEFAULT, BOTH], ["hipcc"], {}, DEFAULT),
        ([BOTH, TOOLCHAIN], [], {"with_": ["pip"]}, BOTH),
        ([BOTH, "gfx1031-rocm1.0-gone-full"], [], {}, BOTH),
        ([BOTH], [], {"host": "cpu-only", "gpu": "none"}, BOTH),
        ([BOTH, OTHER_CARD], ["pip"], {"host": "cpu-only", "gpu": "none"}, BOTH),
        ([BOTH, TOOLCHAIN], [], {"on_paper": True}, DEFAULT),
    ],
)
def test_the_one_image_that_fits_is_taken(chosen, cells, command, selectors, expected):
    assert chosen(cells, command, **selectors) == expected


@pytest.mark.parametrize(
    "selectors",
    [
        {"with_": ["toolchain"]},
        {"without": ["miopen"]},
        {"only": ["rocblas"]},
        {"source": ["rocblas"]},
        {"rocm": ["7.2"]},
        {"stack": "amd"},
        {"tensile": ["off"]},
        {"compatible": True},
        {"cell": [DEFAULT]},
        {"arch": ["gfx1030"]},
    ],
    ids=str,
)
def test_no_image_is_taken_against_a_selector(chosen, selectors):
    assert chosen([BOTH], ["whisper-cli"], **selectors) == chosen([], **selectors) != BOTH


def test_of_several_the_user_chooses(chosen):
    with pytest.raises(SeveralFit) as refusal:
        chosen([BOTH, TOOLCHAIN, OTHER_CARD])
    assert refusal.value.detail.splitlines() == [f"--cell {BOTH}", f"--cell {TOOLCHAIN}"]


def test_both_tasks_on_the_real_engine(engine, tmp_path):
    """--with amd-smi keeps out the machine's real images."""
    first, second = (f"gfx906-rocm6.4-debian-full_with-amd-smi.{name}" for name in ("python", "whisper-cpp"))
    host = {"env": {"GFXFORGE_HOST_ROOT": str(sample_host("radeon-vii", tmp_path, devices=True))}}
    flags = ("--with", "amd-smi")
    with ExitStack() as images:
        images.enter_context(tiny_cell_image(engine, first))
        assert gfxforge_json("run", "--print", *flags, **host)["image"] == f"gfxforge:{first}"
        # The image is empty, so this check can only fail.
        done = gfxforge("validate", *flags, "--check", "python-venv", "--results", tmp_path / "results", **host)
        assert f"Validation of gfxforge:{first}" in done.stderr, done.stderr

        images.enter_context(tiny_cell_image(engine, second))
        assert gfxforge_json("run", "--print", *flags, "--", "whisper-cli", **host)["image"] == f"gfxforge:{second}"
        for task in ("run", "validate"):
            done = gfxforge(task, *flags, **host)
            assert (done.returncode, f"--cell {first}" in done.stderr, second in done.stderr) == (2, True, True)
