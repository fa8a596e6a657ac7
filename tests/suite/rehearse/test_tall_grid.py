"""The limit of 65,536 blocks on y and z is named where the card or the runtime has it."""

import shutil
from pathlib import Path

import pytest

from gfxforge.base.ladder import Task
from gfxforge.engine import Mount
from gfxforge.image.build.sdk import ensure_sdk
from gfxforge.suite.backends import way_of
from gfxforge.suite.options import SuiteOptions
from gfxforge.suite.runner import run_command
from gfxforge.suite.subject import image_subject
from support.building import shell

COMPILE = """
    cd /app
    hipcc --offload-arch=gfx1100,gfx1201 tall_grid.hip -o tall_grid
    hipcc --offload-arch=gfx1100,gfx1201 --genco tall_grid.hip -o tall_grid.hsaco
"""


@pytest.fixture(scope="module")
def rehearsed(engine, catalog, tmp_path_factory):
    sdk = ensure_sdk(engine, catalog, catalog.stacks["sid"], print)
    directory = tmp_path_factory.mktemp("app")
    shutil.copy(Path(__file__).with_name("tall_grid.hip"), directory)
    shell(engine, sdk, COMPILE, mounts=[Mount(directory, "/app", writable=True)])

    def run(arch, *arguments):
        options = SuiteOptions(mounts=[Mount(directory, "/app")])
        subject = image_subject(engine, catalog, sdk, catalog.targets[arch])
        command = ["/app/tall_grid", *map(str, arguments)]
        return run_command(engine, way_of(Task.REHEARSE).open(engine, subject, options), command, options)

    return run


@pytest.mark.parametrize(
    ("arch", "call", "y", "z"),
    [("gfx1201", "chevrons", 65537, 1), ("gfx1201", "chevrons", 1, 65537), ("gfx1100", "module", 65537, 1)],
)
def test_a_grid_over_the_limit_is_named(rehearsed, arch, call, y, z):
    run = rehearsed(arch, call, y, z)
    assert run.status == "failed"
    assert f"nothing was launched with 1x{y}x{z} blocks, over the limit of 65536 on y and z" in run.reason


@pytest.mark.parametrize(("arch", "call", "y"), [("gfx1201", "module", 65536), ("gfx1100", "chevrons", 70000)])
def test_a_grid_that_the_card_takes_is_launched(rehearsed, arch, call, y):
    run = rehearsed(arch, call, y, 1)
    assert run.status == "rehearsed", run.reason
