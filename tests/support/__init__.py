"""Helpers that all tests share."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

CHECKOUT = Path(__file__).resolve().parents[2]


def unavailable(reason):
    """Skips for a user whose machine lacks something. CI must lack nothing, so there it fails."""
    if os.environ.get("CI"):
        pytest.fail(f"CI must not skip this test: {reason}")
    pytest.skip(reason)


def require_tool(name):
    search = os.pathsep.join((str(Path(sys.executable).parent), os.environ.get("PATH", "")))
    return shutil.which(name, path=search) or unavailable(f"{name} is not installed")


def run_gfxforge(arguments, env, module="gfxforge", **options):
    """With this very environment."""
    return subprocess.run(
        [sys.executable, "-m", module, *arguments], capture_output=True, text=True, env=env, **options
    )


def as_root():
    """The words to put before a command that takes root. On GitHub's runners the user may use sudo."""
    if os.geteuid() == 0:
        return []
    if not shutil.which("sudo") or subprocess.run(["sudo", "-n", "true"], capture_output=True).returncode:
        unavailable("this takes root, or sudo with no password")
    return ["sudo", "-n"]


def gfxforge(*arguments, env=None, **options):
    """Runs the real command. No outcome may show a traceback."""
    done = run_gfxforge(list(map(str, arguments)), {**os.environ, **(env or {})}, **options)
    assert "Traceback (most recent call last)" not in done.stderr
    assert "This is a bug in gfxforge" not in done.stderr, done.stderr
    return done


def gfxforge_json(task, *arguments, exit_code=0, **options):
    done = gfxforge(task, "--json", *arguments, **options)
    assert done.returncode == exit_code, done.stderr[-4000:]
    return json.loads(done.stdout)


def no_compile(rocm):
    """Selectors that keep a default cell to its packages."""
    return ("--without", "llama-cpp") if rocm == "7.2" else ()


def build_image(*selectors):
    """Builds one cell for real, or finds it unchanged, and returns the image's name."""
    (cell,) = gfxforge_json("build", *selectors, "--no-check")["cells"]
    return cell["image"]
