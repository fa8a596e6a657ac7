"""Runs one container to its end, and never leaves it behind."""

import contextlib
import os
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

import docker
import docker.errors
import docker.models.containers
import docker.types
import requests

from gfxforge.engine.kind import KEEP_GROUPS

CONTAINER_LABEL = "io.gfxforge.container"
# PLACE:PID of the process that made it.
OWNER_LABEL = "io.gfxforge.owner"
KEPT_OUTPUT_BYTES = 32 << 20


@dataclass(frozen=True)
class Mount:
    source: Path
    target: str
    writable: bool = False


@dataclass(frozen=True)
class Container:
    image: str
    # Replaces the image's entry point as well as its command.
    command: Sequence[str]
    environment: Mapping[str, str] = field(default_factory=dict)
    mounts: Sequence[Mount] = ()
    devices: Sequence[str] = ()
    groups: Sequence[str] = ()
    security_options: Sequence[str] = ()
    user: str | None = None
    workdir: str | None = None
    network: str = "none"
    timeout: float | None = None


@dataclass(frozen=True)
class Finished:
    exit_code: int
    stdout: str
    stderr: str
    timed_out: bool = False
    out_of_memory: bool = False


@contextlib.contextmanager
def created(client: docker.DockerClient, spec: Container) -> Iterator[docker.models.containers.Container]:
    api: Any = client.api
    host = api.create_host_config(
        mounts=[
            docker.types.Mount(mount.target, str(mount.source.absolute()), type="bind", read_only=not mount.writable)
            for mount in spec.mounts
        ],
        devices=list(spec.devices),
        group_add=[group for group in spec.groups if group != KEEP_GROUPS],
        security_opt=list(spec.security_options),
        network_mode=spec.network,
    )
    if KEEP_GROUPS in spec.groups:
        # Only Podman's command line knows the word. This is what it makes of it.
        host["Annotations"] = {"run.oci.keep_original_groups": "1"}
    made = api.create_container(
        spec.image,
        entrypoint=list(spec.command),
        environment=dict(spec.environment),
        user=spec.user,
        working_dir=spec.workdir,
        labels={CONTAINER_LABEL: "1", OWNER_LABEL: f"{_place()}:{os.getpid()}"},
        host_config=host,
        use_config_proxy=False,
    )
    try:
        yield client.containers.get(made["Id"])
    finally:
        with contextlib.suppress(docker.errors.APIError, requests.RequestException):
            api.remove_container(made["Id"], force=True, v=True)


@cache
def _place() -> str:
    """Where this process's ID means something: one boot of one machine, and one PID namespace."""
    return f"{Path('/proc/sys/kernel/random/boot_id').read_text().strip()}/{Path('/proc/self/ns/pid').stat().st_ino}"


@cache
def _remove_orphans(client: docker.DockerClient) -> None:
    """Once, those of processes that were killed before they could remove their own."""
    for entry in client.api.containers(all=True, filters={"label": OWNER_LABEL}):
        place, _, process = entry["Labels"][OWNER_LABEL].rpartition(":")
        if place == _place() and process.isdecimal() and not _is_alive(int(process)):
            with contextlib.suppress(docker.errors.APIError):
                client.api.remove_container(entry["Id"], force=True, v=True)


def _is_alive(process: int) -> bool:
    """/proc may hide another user's processes, and a signal does not."""
    try:
        with contextlib.suppress(PermissionError):
            os.kill(process, 0)
    except ProcessLookupError:
        return False
    return True


_stoppers: set[Callable[[], None]] = set()


def stop_running() -> None:
    for stop in _stoppers.copy():
        stop()


def run(client: docker.DockerClient, spec: Container, on_output: Callable[[str, bytes], None] | None) -> Finished:
    _remove_orphans(client)
    with created(client, spec) as container:
        chunks: Any = container.attach(stdout=True, stderr=True, stream=True, demux=True)
        kept = {"stdout": bytearray(), "stderr": bytearray()}
        expired = threading.Event()

        def stop() -> None:
            expired.set()
            with contextlib.suppress(docker.errors.APIError, requests.RequestException):
                container.kill()
            # A process stuck in a GPU driver outlives the kill, so its output may never end.
            with contextlib.suppress(OSError, docker.errors.DockerException):
                chunks.close()

        timer = threading.Timer(spec.timeout or 0, stop)
        container.start()
        try:
            _stoppers.add(stop)
            if spec.timeout:
                timer.start()
            for pair in chunks:
                for (name, buffer), chunk in zip(kept.items(), pair, strict=True):
                    if chunk:
                        buffer += chunk
                        del buffer[:-KEPT_OUTPUT_BYTES]
                        if on_output:
                            on_output(name, chunk)
            exit_code = 137 if expired.is_set() else container.wait()["StatusCode"]
        finally:
            timer.cancel()
            _stoppers.discard(stop)
        container.reload()
        stdout, stderr = (buffer.decode(errors="replace") for buffer in kept.values())
        return Finished(exit_code, stdout, stderr, expired.is_set(), bool(container.attrs["State"].get("OOMKilled")))
