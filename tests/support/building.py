"""Helpers for tests that build for real."""

import os
import signal
import subprocess
import sys
import time

from gfxforge.engine import Container
from gfxforge.engine.building import Build

DEFAULT_CELL = "gfx803-rocm6.4-debian-no-asm"
# The quickest cell that shares its layers with the default one, and the quickest that needs no upgrade of the base.
SMALL_CELL = "gfx900-rocm6.4-debian-full_only-hip"
SMALL_STABLE_CELL = "gfx900-rocm5.7-debian-full_only-hip"


def shell(engine, image, script, **options):
    done = engine.run(Container(image, ["sh", "-ec", script], timeout=900, **options))
    assert done.exit_code == 0, done.stdout[-2000:] + done.stderr[-2000:]
    return done.stdout


def build_dockerfile(engine, directory, text):
    """As a user would. Returns the image's ID."""
    directory.mkdir(parents=True, exist_ok=True)
    (directory / "Dockerfile").write_text(text)
    return engine.build(Build(directory, directory / "log"))


def start(*arguments, env=None):
    """Runs the real command in a process group of its own, as a shell would."""
    return subprocess.Popen(
        [sys.executable, "-m", "gfxforge", *map(str, arguments)],
        env={**os.environ, **(env or {})},
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
        # A test run in the background inherits an ignored Ctrl-C.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )


def wait_for(condition, what, seconds=600):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.05)
    return found
