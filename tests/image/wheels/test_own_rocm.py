"""PyTorch's recipe, on a wheel that is laid out as PyTorch's and holds Debian's real libraries."""

import json
import shutil
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from gfxforge.engine.building import Build
from support import build_image, gfxforge, gfxforge_json
from support.building import build_dockerfile, shell
from support.loopback import serving
from support.planning import write_files

pytestmark = pytest.mark.slow
# A wheel holds no links, so PyTorch drops the versions from the files' names, and leaves the SONAMEs.
LAY_OUT = """
FROM {image} AS laid-out
RUN apt-get update && apt-get install --yes patchelf
WORKDIR /out/torch/lib
RUN cp -rL /usr/lib/x86_64-linux-gnu/rocblas . && \
    for name in amdhip64.so.6 hsa-runtime64.so.1 roctx64.so.4 rocblas.so.4; do \
      cp -L /usr/lib/x86_64-linux-gnu/lib$name lib${{name%.*}}; \
    done && \
    patchelf --set-rpath '$ORIGIN' *.so && \
    for name in amdhip64.so.6 hsa-runtime64.so.1 roctx64.so.4; do \
      patchelf --replace-needed lib$name lib${{name%.*}} *.so; \
    done && \
    cp librocblas.so libtorch_hip.so && \
    mkdir -p hipblaslt/library && printf '\\200' >hipblaslt/library/hipblasltExtOpLibrary.dat
RUN cd /tmp && apt-get download libmiopen1 && dpkg-deb --extract libmiopen1_*.deb . && \
    cp -L usr/lib/x86_64-linux-gnu/libMIOpen.so.1 /out/torch/lib/libMIOpen.so
FROM scratch
COPY --from=laid-out /out /
"""
OWN = "import ctypes\nblas = ctypes.CDLL(__path__[0] + '/lib/librocblas.so')\n"
BOTH = "import ctypes\nctypes.CDLL('libamdhip64.so.6')\n" + OWN
SUM = """
import ctypes as c, torch
hip = c.CDLL(torch.__path__[0] + "/lib/libamdhip64.so")
handle, x, total = c.c_void_p(), c.c_void_p(), c.c_float()
assert not torch.blas.rocblas_create_handle(c.byref(handle)) and not hip.hipMalloc(c.byref(x), c.c_size_t(400))
hip.hipMemcpy(x, (c.c_float * 100)(*range(100)), c.c_size_t(400), 1)
assert not torch.blas.rocblas_sasum(handle, 100, x, 1, c.byref(total))
print("sum", total.value)
"""


@pytest.fixture(scope="module")
def selectors_with(engine, catalog, tmp_path_factory):
    """Serves the wheel with this module in it, and returns the selectors of a cell that takes it."""
    root = tmp_path_factory.mktemp("wheel")
    write_files(
        root, {"context/Dockerfile": LAY_OUT.format(image=build_image("--arch", "gfx1030", "--only", "rocblas"))}
    )
    engine.build(Build(root / "context", root / "log", output=root / "tree"))
    facts = {
        "METADATA": "Metadata-Version: 2.1\nName: torch\nVersion: 2.9.1\n",
        "WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: false\nTag: py3-none-any\n",
        "RECORD": "",
    }
    write_files(root / "tree/torch-2.9.1.dist-info", facts)

    def publish(name, module):
        (root / "tree/torch/__init__.py").write_text(module)
        (root / name / "torch").mkdir(parents=True)
        shutil.move(
            shutil.make_archive(root / name, "zip", root / "tree"), root / name / "torch/torch-2.9.1-py3-none-any.whl"
        )
        wheels = {"index": f"http://127.0.0.1:{server.server_port}/{name}", "requirements": ["torch==2.9.1"]}
        # This wheel has no rocSOLVER, whose mends would fail the build.
        of_solver = (issue for issue in catalog.issues.values() if issue.component == "rocsolver")
        issues = [issue.model_dump(mode="json", exclude_defaults=True) | {"mends": []} for issue in of_solver]
        sources = {"component": "pytorch", "rules": [{"wheels": wheels}]}
        recipes = write_files(root / f"{name}-recipes", {"sources.yaml": sources, "issues.yaml": {"issues": issues}})
        return "--arch", "gfx1032", "--only", "pytorch", "--recipes", recipes

    with serving(ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=root))) as server:
        yield publish


@pytest.fixture(scope="module")
def cell(engine, selectors_with):
    selectors = selectors_with("own", OWN)
    image = build_image(*selectors)
    yield image, selectors
    engine.remove_image(image)


def test_a_program_computes_on_the_relabelled_wheel(cell):
    done = gfxforge("emulate", *cell[1], "--", "python3", "-c", SUM)
    assert done.returncode == 0, done.stdout + done.stderr
    assert "sum 4950.0" in done.stderr


def test_pip_is_told_to_keep_the_wheel(engine, cell):
    assert shell(engine, cell[0], "cat $(pip config --global get install.constraint)") == "torch==2.9.1\n"


def test_the_wheels_miopen_is_mended(engine, cell):
    listed = json.loads(shell(engine, cell[0], "cat /usr/share/gfxforge/mends/pytorch.json"))["mends"]
    changed = {(mend["issue"], Path(change["file"]).name) for mend in listed for change in mend["changes"]}
    assert changed == {("miopen-batch-norm", "libMIOpen.so"), ("miopen-product", "libMIOpen.so")}
    assert int(shell(engine, cell[0], "grep -ac GFXFORGE_AT /opt/gfxforge/python/torch/lib/libMIOpen.so")) > 0


def test_a_cells_checks_reach_the_libraries_in_its_wheel(cell):
    (run,) = gfxforge_json("emulate", *cell[1], "--check", "linear-layer,hipblas-gemm")["runs"]
    found = {check["name"]: check for check in run["checks"] if check["on_wheel"]}
    assert (found["linear-layer"]["status"], found["hipblas-gemm"]["status"]) == ("emulated", "skipped")
    assert found["linear-layer"]["kernels"]


@pytest.mark.parametrize(("task", "status"), [("rehearse", "rehearsed"), ("emulate", "emulated")])
def test_the_suite_runs_in_an_image_whose_only_rocm_is_the_wheels(engine, cell, tmp_path, task, status):
    dockerfile = f"""FROM {cell[0]} AS moved
RUN mv /opt/gfxforge/python/torch /usr/lib/python3/dist-packages/ && \
    cd /usr/lib/x86_64-linux-gnu && rm -r /usr/share/gfxforge libamdhip64.so* libhsa-runtime64.so* && ldconfig
FROM scratch
COPY --from=moved / /
"""
    image = build_dockerfile(engine, tmp_path, dockerfile)
    try:
        flags = ("--image", image, "--arch", "gfx1032", "--check", "runtime,linear-layer,hipblas-gemm")
        (run,) = gfxforge_json(task, *flags)["runs"]
    finally:
        engine.remove_image(image)
    found = {check["name"]: check["status"] for check in run["checks"]}
    assert found == {"runtime": status, "linear-layer": status, "hipblas-gemm": "skipped"}


def test_a_module_that_loads_two_runtimes_fails_the_build(selectors_with):
    done = gfxforge("build", *selectors_with("both", BOTH), "--no-check")
    assert done.returncode == 1
    assert "importing torch loads two copies of libamdhip64" in done.stderr
