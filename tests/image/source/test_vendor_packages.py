"""AMD's packages taken and cut, from a signed repository on loopback that holds Debian's real libraries."""

import hashlib
from pathlib import Path

import pytest

from gfxforge.engine import Container, Mount
from gfxforge.image.build.base import ensure_base
from gfxforge.image.build.progress import Progress
from support import gfxforge_json
from support.building import build_dockerfile, shell
from support.local_vendor import Vendor
from support.loopback import serving
from support.planning import write_files

pytestmark = pytest.mark.slow

PACKER = Path(__file__).with_name("pack_as_amd.sh")


@pytest.fixture(scope="module")
def base(engine, catalog):
    return ensure_base(engine, catalog.bases["debian-trixie"], None, Progress())


@pytest.fixture(scope="module")
def debs(engine, base, request):
    """Kept between runs, as they take minutes to make."""
    directory = request.config.cache.mkdir(f"amd-{hashlib.sha256(PACKER.read_bytes()).hexdigest()[:12]}")
    if not (directory / "whole").exists():
        mounts = [Mount(directory, "/out", writable=True), Mount(PACKER, "/pack.sh")]
        done = engine.run(Container(base, ["sh", "/pack.sh"], mounts=mounts, network="host"))
        assert done.exit_code == 0, done.stderr[-2000:]
        (directory / "whole").touch()
    return sorted(directory.glob("*.deb"))


@pytest.fixture(scope="module")
def selectors(base, debs, tmp_path_factory):
    with serving(Vendor(tmp_path_factory.mktemp("vendor"))) as server:
        server.publish("apt/5.7.1", "jammy", debs)
        repository = {"address": f"{server.address}/apt/{{rocm}}", "suite": "jammy", "key": f"{server.address}/key"}
        stacks = {
            "bases": [{"name": "ubuntu-jammy", "image": base, "suite": "trixie"}],
            "vendors": [
                {"name": "amd", "rules": [{"repositories": [repository | {"fingerprint": server.fingerprint}]}]}
            ],
        }
        recipes = write_files(tmp_path_factory.mktemp("recipes"), {"stacks.yaml": stacks})
        yield ["--arch", "gfx803", "--stack", "amd", "--rocm", "5.7.1", "--without", "miopen", "--recipes", recipes]


@pytest.fixture(scope="module")
def cell(engine, selectors):
    (built,) = gfxforge_json("build", *selectors)["cells"]
    yield built
    engine.remove_image(built["image"])


def test_the_cell_is_built_inspected_and_rehearsed_with_no_compile(engine, cell):
    assert (cell["status"], {part["how"] for part in cell["components"]}) == ("rehearsed", {"package", "skipped"})
    # Its results say nothing of the shipped cell, which was never built.
    assert "_custom-" in cell["id"]
    assert engine.image(f"gfxforge-unchecked:{cell['id']}") is None


def test_only_the_target_is_left_and_apt_is_content(engine, cell):
    files = gfxforge_json("inspect", cell["image"])["files"]
    assert {target for file in files for target in file["targets"]} == {"gfx803"}
    assert all(file["path"].startswith("/opt/rocm-5.7.1/lib/") for file in files)
    assert {"librocblas.so.0.1", "librocsolver.so.0.1"} <= {Path(file["path"]).name for file in files}
    said = shell(engine, cell["image"], "apt-get check >/dev/null; dpkg-query --show gfxforge-rocblas")
    assert said.split() == ["gfxforge-rocblas", "3.1.0.50701-98~22.04"]


def test_the_library_checks_are_compiled_and_run(cell, selectors):
    (run,) = gfxforge_json("rehearse", *selectors, "--check", "linear-layer,rocblas-gemm,hipblas-gemm")["runs"]
    assert {check["status"] for check in run["checks"]} == {"rehearsed"}
    assert any(kernel.startswith("Cijk_") for check in run["checks"] for kernel in check["kernels"])


def test_the_cell_is_emulated(cell, selectors):
    (run,) = gfxforge_json("emulate", *selectors)["runs"]
    assert (run["status"], run["whole"]) == ("emulated", True)
    assert {"linear-layer", "gemm-sweep"} < {check["name"] for check in run["checks"] if check["status"] == "emulated"}


def test_a_required_check_that_cannot_be_compiled_fails(engine, cell, selectors, tmp_path):
    dockerfile = f"FROM {cell['image']}\nRUN rm -r /opt/rocm/include/rocblas*\n"
    image = build_dockerfile(engine, tmp_path, dockerfile)
    try:
        arguments = ["--image", image, "--arch", "gfx803", "--check", "linear-layer", *selectors[-2:]]
        (run,) = gfxforge_json("rehearse", *arguments, exit_code=1)["runs"]
    finally:
        engine.remove_image(image)
    (check,) = run["checks"]
    assert (check["status"], check["detail"]) == ("failed", "it cannot be compiled without rocblas/rocblas.h")
