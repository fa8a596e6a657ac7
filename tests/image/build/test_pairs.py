"""A relabelled library launches the same kernels, in the same shapes, as it does on its giver."""

from collections import defaultdict
from pathlib import Path

import pytest

from gfxforge.base.ladder import Task
from gfxforge.catalog import load_catalog
from gfxforge.engine import Mount
from gfxforge.suite.backends import way_of
from gfxforge.suite.checks import named_checks
from gfxforge.suite.options import SuiteOptions
from gfxforge.suite.runner import run_command, run_suite
from gfxforge.suite.subject import image_subject
from support import gfxforge_json

pytestmark = pytest.mark.slow

PAIRS = [(entry, taker) for entry in load_catalog().compatibility if entry.relabel for taker in entry.runs_on]
# On gfx902, ggml multiplies quantised matrices with its own kernels, where gfx900 calls hipBLAS. Its host code and
# gfx900's kernels agree on their sizes, which in a build from source for gfx902 they do not.
KNOWN_DIFFERENCES = {"gfx902": ["llama-ops"]}
CHECKS = {"llama-cpp": "llama-ops", "rocsolver": "rocsolver-*", "rocsparse": "rocsparse-*", "rocfft": "rocfft-*"}


@pytest.fixture(scope="module")
def launches(engine, catalog, tmp_path_factory):
    """For each call, the lines of its launches: kernel, grid, block and shared memory."""

    def of(arch, libraries):
        selectors = ["--arch", arch, "--rocm", "6.4", "--stack", "debian", "--only", ",".join(["rocminfo", *libraries])]
        (cell,) = gfxforge_json("build", *selectors)["cells"]
        assert (cell["status"], cell.get("override")) == ("rehearsed", None)
        out = tmp_path_factory.mktemp(arch)
        mounts = [Mount(Path(__file__).parent, "/tests"), Mount(out, "/out", writable=True)]
        # One size of card for both, since libraries size their grids by it.
        variables = {"GFXFORGE_LAUNCH_LOG": "/out/log", "GFXFORGE_GPU_CUS": "16"}
        options = SuiteOptions(mounts=mounts, environment=variables)
        backend = way_of(Task.REHEARSE).open(
            engine, image_subject(engine, catalog, cell["image"], catalog.targets[arch]), options
        )
        assert run_command(engine, backend, ["python3", "/tests/blas_calls.py"], options).ok
        if "rocsparse" in libraries:
            assert run_command(engine, backend, ["python3", "/tests/sparse_calls.py"], options).ok
        for pattern in (CHECKS[library] for library in libraries if library in CHECKS):
            with (out / "log").open("a") as log:
                print("#", pattern, file=log)
            checks = named_checks([pattern])
            assert run_suite(engine, backend, SuiteOptions(mounts=mounts, environment=variables, checks=checks)).ok
        calls = defaultdict(list)
        for part in (out / "log").read_text().split("# ")[1:]:
            name, *lines = part.splitlines()
            calls[name] += lines
        return calls

    return of


@pytest.mark.parametrize(("entry", "taker"), PAIRS, ids=[taker for _, taker in PAIRS])
def test_the_same_launches_as_on_the_giver(launches, entry, taker):
    # PyTorch's wheel is a download of gigabytes from a server of its own.
    libraries = [name for name in entry.relabel if name != "pytorch"]
    given, taken = launches(entry.giver, libraries), launches(taker, libraries)
    assert given.keys() == taken.keys()
    assert all(given.values())
    assert [name for name in given if given[name] != taken[name]] == KNOWN_DIFFERENCES.get(taker, [])
    if taker == "gfx1032":
        assert any("_ISA1030_" in line for lines in taken.values() for line in lines)
