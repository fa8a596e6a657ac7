"""AMD's stack with the shipped recipes, but for its addresses and its base."""

import json
from pathlib import Path

import pytest

from gfxforge.image.build.sdk import ensure_sdk
from support.local_vendor import Vendor, commit, git
from support.loopback import serving

UPSTREAM = Path(__file__).parent / "upstream"
# Packages of the recipes that Debian lacks, or that the imitations do not use.
EMPTY = """libtinfo5 libelf1 libmsgpack-dev gfortran kmod python3-pip python3-setuptools python3-venv python3-wheel
    rocblas rocsolver hipblas"""


@pytest.fixture(scope="module")
def vendor(tmp_path_factory):
    with serving(Vendor(tmp_path_factory.mktemp("vendor"))) as server:
        compiler = {"opt/rocm-4.0.1/bin/hipcc": '#!/bin/sh\nunset ROCM_PATH\nexec /usr/bin/hipcc "$@"\n'}
        server.add_archive("apt/4.0.1", "xenial", {"rocm-dev": compiler} | {name: {} for name in EMPTY.split()})
        tensile, rocblas = (server.add_repository(UPSTREAM / name) for name in ("tensile", "rocblas"))
        (rocblas / "tensile_tag.txt").write_text(commit(tensile) + "\n")
        # Only the commit that rocBLAS names will do.
        (tensile / "Tensile.cmake").unlink()
        commit(tensile)
        commit(rocblas)
        git(rocblas, "tag", "rocm-4.0.0")
        yield server


@pytest.fixture
def selectors(engine, catalog, vendor, tmp_path):
    """Returns those of rocBLAS for gfx803. `rule` is one more for its source, and keywords change the repository."""
    base = {"name": "ubuntu-focal", "image": ensure_sdk(engine, catalog, catalog.stacks["sid"], print), "suite": "sid"}
    before = {tag for image in engine.client.images.list("gfxforge") for tag in image.tags}

    def make(tensile="host-off", rule=None, **changes):
        repository = {"address": f"{vendor.address}/apt/{{rocm}}", "suite": "xenial", "key": f"{vendor.address}/key"}
        repository |= {"fingerprint": vendor.fingerprint} | changes
        fetch = {name: {"git": f"{vendor.address}/git/{name}"} for name in ("rocblas", "tensile")}
        files = {
            "stacks": {"bases": [base], "vendors": [{"name": "amd", "rules": [{"repositories": [repository]}]}]},
            "sources": {"component": "rocblas", "rules": [{"fetch": fetch}, rule or {}]},
        }
        recipes = tmp_path / "recipes"
        recipes.mkdir(exist_ok=True)
        for kind, content in files.items():
            (recipes / f"{kind}.yaml").write_text(json.dumps({"format": 1, **content}))
        return ["--arch", "gfx803", "--rocm", "4.0.1", "--tensile", tensile, "--only", "rocblas", "--recipes", recipes]

    yield make
    for tag in {tag for image in engine.client.images.list("gfxforge") for tag in image.tags} - before:
        if "-rocm4.0.1-amd-" in tag:
            engine.remove_image(tag)
