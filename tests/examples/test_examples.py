"""The files of examples/, on real images."""

import json
import re
import subprocess

import pytest

from gfxforge.plan import Selection, make_plan
from support import CHECKOUT, build_image, require_tool

EXAMPLES = CHECKOUT / "examples"
RUNTIME = "/usr/lib/x86_64-linux-gnu/libhsa-runtime64.so.1"


def output_of(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stderr[-3000:]
    return done.stdout


@pytest.mark.slow
def test_apptainers_rocm_flag_leaves_the_images_libraries_in_use(engine, tmp_path, monkeypatch):
    apptainer, image = require_tool("apptainer"), build_image("--arch", "gfx803", "--only", "rocminfo")
    monkeypatch.setenv("APPTAINER_CACHEDIR", str(tmp_path / "cache"))
    folder = tmp_path / "rocm"
    output_of(apptainer, "build", "--sandbox", "--build-arg", f"IMAGE={image}", folder, EXAMPLES / "apptainer.def")

    def from_the_host(*flags):
        libraries = output_of(apptainer, "exec", "--userns", "--rocm", *flags, folder, "ldd", RUNTIME)
        return re.findall(r"(\S+) => /\.singularity\.d/libs/", libraries)

    assert from_the_host() == []
    # As in an image that was converted without the example.
    assert "libdrm.so.2" in from_the_host("--env", "LD_LIBRARY_PATH=/none")


def devcontainer():
    return json.loads(re.sub(r"(?m)^\s*//.*", "", (EXAMPLES / "devcontainer.json").read_text()))


def test_the_examples_name_the_images_that_build_makes():
    plain, toolchain = (make_plan(Selection(arch=["gfx803"], with_=more)).cells[0] for more in ([], ["toolchain"]))
    assert devcontainer()["image"] == toolchain.image
    assert f"IMAGE={plain.image}\n" in (EXAMPLES / "apptainer.def").read_text()


@pytest.mark.slow
def test_the_devcontainer_compiles_for_its_target_with_no_gpu(engine):
    settings = devcontainer()
    assert build_image("--arch", "gfx803", "--with", "toolchain") == settings["image"]
    flags = [f"--env={name}={value}" for name, value in settings["containerEnv"].items()]
    script = "cat >/tmp/a.hip && hipcc /tmp/a.hip -o /tmp/a && grep -ao 'amdhsa--gfx[0-9a-f]*' /tmp/a | sort -u"
    source = (CHECKOUT / "tests/tools/workflow/project/scale.hip").read_text()
    found = output_of("docker", "run", "--rm", "-i", *flags, settings["image"], "sh", "-c", script, input=source)
    assert found.split() == ["amdhsa--gfx803"]
