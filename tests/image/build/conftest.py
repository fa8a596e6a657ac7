import os
import subprocess
import tempfile
from pathlib import Path

import pytest

from gfxforge.base.errors import MachineLacks
from gfxforge.engine import Engine
from gfxforge.image.build.builder import Builder
from support import as_root, require_tool
from support.building import shell, wait_for
from support.loopback import Mirror, serving


@pytest.fixture(scope="session")
def base_image(engine, catalog):
    return Builder(engine, catalog).base_of(catalog.stacks["trixie"])


@pytest.fixture(scope="session")
def shared_mirror(engine, base_image):
    upstream = shell(engine, base_image, "sed -n 's/^URIs: *//p' /etc/apt/sources.list.d/debian.sources").split()[0]
    with serving(Mirror(upstream)) as server:
        yield server


@pytest.fixture
def mirror(shared_mirror):
    shared_mirror.fault = lambda path: None
    shared_mirror.stalled.clear()
    shared_mirror.hung_up.clear()
    shared_mirror.logins.clear()
    return shared_mirror


@pytest.fixture
def absent_image(engine):
    """Takes a cell's ID, and sees to it that the cell has no image before and after the test."""
    names = []

    def claim(cell_id):
        names.append(f"gfxforge:{cell_id}")
        engine.remove_image(names[-1])
        return names[-1]

    yield claim
    for name in names:
        engine.remove_image(name)


@pytest.fixture
def private_engine(engine, base_image, monkeypatch):
    """A second, real engine with the base image, a small disk and no network, for tests that would harm the first."""
    dockerd, root = require_tool("dockerd"), as_root()
    with tempfile.TemporaryDirectory(prefix="engine-") as name:
        home = Path(name)
        # Whatever root makes in a directory of its own lies here, and goes with the mount.
        disk = home / "disk"
        disk.mkdir()
        (home / "daemon.json").write_text("{}")
        subprocess.run([*root, "mount", "-t", "tmpfs", "-o", "size=2g", "tmpfs", disk], check=True)
        # In its own network namespace, where it cannot touch the first engine's bridge.
        command = ["unshare", "--net", "--mount", dockerd, f"--config-file={home}/daemon.json", f"--pidfile={home}/pid"]
        command += [f"--data-root={disk}/data", f"--exec-root={disk}/run", f"--host=unix://{home}/sock"]
        command += [f"--group={os.getgid()}"]
        command += ["--storage-driver=vfs", "--bridge=none", "--iptables=false", f"--containerd-namespace={home.name}"]
        with (home / "log").open("w") as log:
            daemon = subprocess.Popen([*root, *command], stdout=log, stderr=log)
        try:
            monkeypatch.setenv("DOCKER_HOST", f"unix://{home}/sock")

            def connected():
                assert daemon.poll() is None, (home / "log").read_text()
                try:
                    return Engine.connect()
                except MachineLacks:
                    return None

            private = wait_for(connected, "the second engine")
            private.client.images.load(engine.client.api.get_image(base_image))
            yield private
        finally:
            if daemon.poll() is None:
                subprocess.run([*root, "sh", "-c", 'kill "$(cat "$0")"', home / "pid"], check=True)
            daemon.wait()
            subprocess.run([*root, "umount", "--lazy", disk], check=True)
