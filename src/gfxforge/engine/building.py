"""One build, whichever client runs it. The API of neither engine can run our Dockerfiles."""

import atexit
import os
import re
import signal
import subprocess
import tempfile
from collections import deque
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Protocol

from gfxforge.base.errors import Failed, GfxforgeError, MachineLacks
from gfxforge.engine.buildlog import BuildLog, StepEvent, StepFailure
from gfxforge.engine.faults import disk_full, no_engine
from gfxforge.engine.proxies import proxy_variables, without_passwords


@dataclass(frozen=True)
class Caching:
    """Where a build runs and keeps its cache, in the words of `docker build`."""

    sources: Sequence[str] = ()
    destination: str | None = None
    builder: str | None = None


@dataclass(frozen=True)
class Build:
    context: Path
    log: Path
    arguments: Mapping[str, str] = field(default_factory=dict)
    # Receives the stage's files, and no image is made.
    output: Path | None = None
    options: Sequence[str] = ()
    caching: Caching = Caching()


class BuildFailed(Failed):
    """`message` is the first real error."""

    def __init__(self, message: str, *, tail: Sequence[str], log: Path) -> None:
        super().__init__(message, detail="\n".join(tail), next_step=f"The full log is {log}")
        self.log = log


class BuildClient(Protocol):
    def command(self, build: Build, scratch: Path) -> list[str]:
        """Without the flags that all clients share."""

    def environment(self) -> dict[str, str]: ...

    def new_log(self) -> BuildLog: ...

    def collect(self, build: Build, scratch: Path) -> list[str]:
        """After a build that succeeded: the IDs by which the engine may know the image."""


def run_build(client: BuildClient, build: Build, on_event: Callable[[StepEvent], None] | None) -> list[str]:
    with tempfile.TemporaryDirectory(prefix="gfxforge-") as scratch, build.log.open("a", encoding="utf-8") as log:
        steps = client.new_log()
        last: deque[str] = deque(maxlen=20)
        process = subprocess.Popen(
            [*client.command(build, Path(scratch)), *_shared_flags(build), str(build.context.absolute())],
            env=os.environ | client.environment(),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            errors="replace",
        )
        # A build in a background thread never reaches `finally` if the task ends first.
        stop = atexit.register(partial(_stop, process))
        try:
            for raw in process.stdout or ():
                line = without_passwords(raw.rstrip())
                print(line, file=log, flush=True)
                last.append(line)
                for event in steps.read(line):
                    if on_event:
                        on_event(event)
            process.wait()
        finally:
            stop()
            atexit.unregister(stop)
        if process.returncode == 0:
            return client.collect(build, Path(scratch))
    if process.returncode in (-signal.SIGINT, 128 + signal.SIGINT):
        raise KeyboardInterrupt
    failure = steps.failure(list(last))
    text = "\n".join((*failure.tail, *last))
    if re.search(r"no space left on device|not have enough free space", text, re.IGNORECASE):
        raise disk_full()
    if re.search(r"Cannot connect to the Docker daemon|error during connect|code = Unavailable", text):
        raise no_engine(text)
    raise error_of(failure, build.log)


def error_of(failure: StepFailure, log: Path) -> GfxforgeError:
    if failure.machine_lacks:
        return MachineLacks(failure.message, detail="\n".join(failure.tail), next_step=f"The full log is {log}")
    return BuildFailed(failure.message, tail=failure.tail, log=log)


def _shared_flags(build: Build) -> list[str]:
    # The host's network, so that a mirror or proxy on loopback is within reach.
    flags = ["--network=host", *build.options]
    # Named without values, these are read from the environment; builders keep them out of the image's history.
    flags += (f"--build-arg={name}" for name in proxy_variables())
    return flags + [f"--build-arg={name}={value}" for name, value in build.arguments.items()]


def _stop(process: subprocess.Popen[str]) -> None:
    """A build is cancelled when its client goes."""
    if process.poll() is None:
        process.terminate()
        try:
            process.wait(10)
        except subprocess.TimeoutExpired:
            process.kill()
            process.wait()
