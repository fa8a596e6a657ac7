"""Debian's docker-registry on loopback, for the benchmarks and the tests."""

import json
import os
import re
import subprocess
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any


@contextmanager
def running_registry(directory: Path, more_settings: Mapping[str, Any] | None = None) -> Iterator[str]:
    """Yields its HOST:PORT."""
    settings = {
        "version": "0.1",
        "storage": {"filesystem": {"rootdirectory": str(directory / "blobs")}},
        "http": {"addr": os.environ.get("PRIVATE_ENGINE_HOST", "127.0.0.1") + ":0"},
        **(more_settings or {}),
    }
    (directory / "config.yml").write_text(json.dumps(settings))
    log = directory / "log"
    with log.open("w") as output:
        server = subprocess.Popen(["docker-registry", "serve", directory / "config.yml"], stdout=output, stderr=output)
    try:
        deadline = time.monotonic() + 120
        while not (listening := re.search(r'listening on ([\d.:]+)"', log.read_text())):
            assert server.poll() is None and time.monotonic() < deadline, log.read_text()
            time.sleep(0.05)
        yield listening[1]
    finally:
        server.terminate()
        server.wait()
