"""Runs this directory's tests on the engines that people have today, each made for the purpose."""

import subprocess
import sys
from xml.etree import ElementTree

import pytest

from support import CHECKOUT, as_root, build_image, require_tool
from support.building import SMALL_CELL

# The report goes to standard output, since nothing that the private user writes outlasts the engine.
TESTS = '"$0" -m pytest -p no:cacheprovider --basetemp ~/tmp --junit-xml ~/report "$@" tests/engine >&2 && cat ~/report'


def image_built_on(engine, *options):
    command = [CHECKOUT / "ci/with-engine.sh", engine, "sh", "-c", TESTS, sys.executable, *options]
    done = subprocess.run(command, cwd=CHECKOUT, stdin=subprocess.DEVNULL, capture_output=True, text=True)
    assert done.returncode == 0, f"On {engine}:\n{done.stderr[-20000:]}"
    return ElementTree.fromstring(done.stdout).find(".//property[@name='image']").get("value")


def images_built_on(engines, *options):
    require_tool("mmdebstrap")
    as_root()
    # One at a time, as each takes several gigabytes of disk.
    return {image_built_on(engine, *options) for engine in engines}


@pytest.fixture
def built_here(engine):
    image = engine.require_image(build_image("--cell", SMALL_CELL))
    return f"{image.content_id} of {image.size_bytes} bytes"


@pytest.mark.heavy
def test_docker_and_podman_build_and_rehearse_the_same_image_as_this_machines_engine(built_here):
    assert images_built_on(("containerd", "podman"), "-k", "test_build_tells_its_steps_and_rehearses") == {built_here}


@pytest.mark.slow
def test_every_engine_does_every_task(built_here):
    assert images_built_on(("containerd", "rootless", "podman")) == {built_here}


@pytest.mark.parametrize("arguments", [(), ("podman",), ("docker", "true")])
def test_wrong_usage(arguments):
    done = subprocess.run([CHECKOUT / "ci/with-engine.sh", *arguments], capture_output=True, text=True)
    assert (done.returncode, done.stderr[:6]) == (2, "Usage:")
