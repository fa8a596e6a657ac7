"""Debian's docker-registry on loopback."""

import json
import os
import re
import subprocess
import time
from contextlib import contextmanager

from support import require_tool

USER, PASSWORD = "builder", "only-for-the-loopback-registry"
LOGIN = {"GFXFORGE_REGISTRY_USER": USER, "GFXFORGE_REGISTRY_PASSWORD": PASSWORD}


@contextmanager
def local_registry(directory, *, login):
    """Yields its HOST:PORT."""
    settings = {
        "version": "0.1",
        "storage": {"filesystem": {"rootdirectory": str(directory / "blobs")}},
        "http": {"addr": os.environ.get("PRIVATE_ENGINE_HOST", "127.0.0.1") + ":0"},
    }
    if login:
        users = directory / "htpasswd"
        subprocess.run([require_tool("htpasswd"), "-Bbc", users, USER, PASSWORD], check=True, capture_output=True)
        settings["auth"] = {"htpasswd": {"realm": "tests", "path": str(users)}}
    (directory / "config.yml").write_text(json.dumps(settings))
    log = directory / "log"
    with log.open("w") as output:
        command = [require_tool("docker-registry"), "serve", directory / "config.yml"]
        server = subprocess.Popen(command, stdout=output, stderr=output)
    try:
        deadline = time.monotonic() + 120
        while not (listening := re.search(r'listening on ([\d.:]+)"', log.read_text())):
            assert server.poll() is None and time.monotonic() < deadline, log.read_text()
            time.sleep(0.05)
        yield listening[1]
    finally:
        server.terminate()
        server.wait()
