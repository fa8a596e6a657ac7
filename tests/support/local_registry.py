"""Debian's docker-registry on loopback, with or without a login."""

import subprocess

from bench.registry import running_registry
from support import require_tool

USER, PASSWORD = "builder", "only-for-the-loopback-registry"
LOGIN = {"GFXFORGE_REGISTRY_USER": USER, "GFXFORGE_REGISTRY_PASSWORD": PASSWORD}


def local_registry(directory, *, login):
    """A context manager that yields its HOST:PORT."""
    require_tool("docker-registry")
    if not login:
        return running_registry(directory)
    users = directory / "htpasswd"
    subprocess.run([require_tool("htpasswd"), "-Bbc", users, USER, PASSWORD], check=True, capture_output=True)
    return running_registry(directory, {"auth": {"htpasswd": {"realm": "tests", "path": str(users)}}})
