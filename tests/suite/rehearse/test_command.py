"""`rehearse -- COMMAND`, and through it what the runtime refuses."""

import os
import shutil
from dataclasses import replace
from pathlib import Path

import pytest

from gfxforge.base.ladder import Task
from gfxforge.engine import Container, Mount
from gfxforge.image.build.sdk import ensure_sdk
from gfxforge.suite.backends import way_of
from gfxforge.suite.options import SuiteOptions
from gfxforge.suite.runner import run_command
from gfxforge.suite.subject import image_subject
from support import gfxforge, gfxforge_json


@pytest.fixture(scope="module")
def sdk(engine, catalog):
    """It has no cell's label and its own compiler, as AMD's development images do."""
    return ensure_sdk(engine, catalog, catalog.stacks["sid"], print)


@pytest.fixture(scope="module")
def app(engine, sdk, tmp_path_factory):
    directory = tmp_path_factory.mktemp("app")
    shutil.copy(Path(__file__).with_name("program.hip"), directory)
    command = ["hipcc", "--offload-arch=gfx906:xnack-", "/app/program.hip", "-o", "/app/program"]
    built = engine.run(Container(sdk, command, mounts=[Mount(directory, "/app", writable=True)]))
    assert built.exit_code == 0, built.stderr
    return directory


@pytest.fixture(scope="module")
def rehearsed(engine, catalog, sdk, app):
    subject = image_subject(engine, catalog, sdk, catalog.targets["gfx906"])

    def run(*command, arch="gfx906", deadline=None):
        options = SuiteOptions(mounts=[Mount(app, "/app")], deadline=deadline)
        posing = replace(subject, target=catalog.targets[arch])
        return run_command(engine, way_of(Task.REHEARSE).open(engine, posing, options), command, options)

    return run


def test_a_program_gets_its_arguments_whole_and_its_kernels_are_listed(sdk, app):
    flags = ["--image", sdk, "--arch", "Radeon VII", "--mount", f"{app}:/app:rw", "--workdir", "/app", "--kernels"]
    done = gfxforge("rehearse", *flags, "--", "./program", "write", "two words", "$HOME", "--json")
    assert done.returncode == 0, done.stderr
    assert "on gfx906:sramecc+:xnack-\nargument [two words]\nargument [$HOME]\nargument [--json]\n" in done.stderr
    assert "command: twice" in done.stdout
    assert "passed" not in done.stdout
    assert (app / "made").stat().st_uid == os.getuid()


def test_each_mode_is_a_run_of_its_own(sdk, app):
    flags = ["--image", sdk, "--arch", "gfx906:sramecc-,gfx906:xnack+", "--mount", f"{app}:/app"]
    fitting, other = gfxforge_json("rehearse", *flags, "--", "/app/program", "well", exit_code=1)["runs"]
    assert (fitting["target_id"], fitting["status"]) == ("gfx906:sramecc-:xnack-", "rehearsed")
    assert fitting["checks"][0]["kernels"] == ["twice"]
    assert not fitting["whole"]
    assert other["status"] == "failed"
    assert "has no code for gfx906:sramecc+:xnack+, only for gfx906:xnack-" in other["reason"]


@pytest.mark.parametrize(
    ("mistake", "named"),
    [
        ("idle", "no kernel was launched"),
        ("threads", "twice was launched with blocks of 512x1x1 threads, over its limit of 256"),
        ("empty", "an empty grid"),
        ("grid", "2^32 threads or more"),
        ("shared", "65537 bytes of shared memory"),
        ("overrun", "1025 bytes leaves its allocation of 1024"),
        ("exit", "exited with status 7"),
    ],
)
def test_a_mistake_fails_whatever_the_program_makes_of_it(rehearsed, mistake, named):
    run = rehearsed("/app/program", mistake)
    assert (run.status, run.ok) == ("failed", False)
    assert named in run.reason


def test_another_processor_is_refused(rehearsed):
    run = rehearsed("/app/program", "well", arch="gfx1030")
    assert "/app/program has no code for gfx1030" in run.reason


def test_a_kernel_that_the_bundle_lacks_is_named(rehearsed, app):
    # The host's name for the kernel comes before the bundle.
    host, magic, rest = (app / "program").read_bytes().partition(b"__CLANG_OFFLOAD_BUNDLE__")
    (app / "renamed").write_bytes(host.replace(b"twice\0", b"other\0") + magic + rest)
    (app / "renamed").chmod(0o755)
    run = rehearsed("/app/renamed", "well")
    assert (run.status, "has no kernel other" in run.reason) == ("failed", True), run.reason


def test_a_hang_ends_at_the_deadline(rehearsed):
    assert rehearsed("/app/program", "hang", deadline=1).checks[0].status == "timed-out"


def test_a_program_that_is_not_there_is_named(rehearsed):
    assert "cannot run nonesuch: No such file" in rehearsed("nonesuch").reason
