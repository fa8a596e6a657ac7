"""gfxforge as users install it, away from the checkout."""

import json
import os
import shutil
import subprocess
import sys

import pytest

from support import CHECKOUT, require_tool
from support.building import SMALL_CELL, shell


def run(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout[-2000:] + done.stderr[-2000:]
    return done.stdout


def copy_of_checkout(directory):
    names = run(require_tool("git"), "ls-files", "--cached", "--others", "--exclude-standard", cwd=CHECKOUT)
    for name in names.splitlines():
        if (CHECKOUT / name).exists():
            (directory / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy2(CHECKOUT / name, directory / name)
    return directory


def wheel(scratch):
    run(sys.executable, "-m", "build", "--outdir", scratch / "dist", copy_of_checkout(scratch / "source"))
    return next((scratch / "dist").glob("*.whl"))


def git_url(scratch):
    source = copy_of_checkout(scratch / "source")
    for step in (
        ["init"],
        ["add", "."],
        ["-c", "user.name=test", "-c", "user.email=test@example.org", "commit", "-m."],
    ):
        run("git", *step, cwd=source)
    return f"git+file://{source}"


@pytest.mark.parametrize("origin", [wheel, pytest.param(git_url, marks=pytest.mark.slow)])
def test_the_installed_command_builds_an_image(engine, default_image, absent_image, tmp_path, origin):
    image = absent_image(SMALL_CELL)
    run(sys.executable, "-m", "venv", "--without-pip", tmp_path / "venv")
    run(
        sys.executable,
        "-m",
        "pip",
        "--python",
        tmp_path / "venv/bin/python",
        "install",
        "--no-compile",
        origin(tmp_path),
    )
    shutil.rmtree(tmp_path / "source")
    command = tmp_path / "venv/bin/gfxforge"

    (cell,) = json.loads(run(command, "build", "--cell", SMALL_CELL, "--json", cwd=tmp_path))["cells"]
    assert (cell["image"], cell["status"]) == (image, "rehearsed")
    assert "libamdhip64" in shell(engine, image, "ldconfig -p")
    assert json.loads(run(command, "plan", "--matrix", "--json", cwd=tmp_path))["cells"]
    assert "  bench  " not in run(command, "--help", cwd=tmp_path)


def test_invoke_runs_the_same_tasks():
    planned = run(sys.executable, "-m", "invoke", "plan", "--arch", "gfx803", "--json", cwd=CHECKOUT)
    assert json.loads(planned)["cells"][0]["arch"] == "gfx803"


def test_a_read_only_checkout_at_an_odd_path_with_no_home_and_a_c_locale(engine, default_image, absent_image, tmp_path):
    image = absent_image(SMALL_CELL)
    checkout = copy_of_checkout(tmp_path / "my projects" / "café, 'x'")
    (tmp_path / "tmp é").mkdir()
    kept = {name: value for name, value in os.environ.items() if not name.startswith(("HOME", "XDG_", "LC_", "LANG"))}
    odd = {**kept, "LC_ALL": "C", "TMPDIR": str(tmp_path / "tmp é"), "GFXFORGE_HOME": str(tmp_path / "état, 1")}
    # Root may write anywhere, so for root the checkout is mounted read-only.
    protect = 'mount --bind -o ro "$0" "$0"' if os.geteuid() == 0 else 'chmod -R a-w "$0"'
    script = f'{protect} && exec "$0/inv" build --cell {SMALL_CELL} --no-check --json'
    unshare = ["unshare", "--mount"] if os.geteuid() == 0 else []
    (cell,) = json.loads(run(*unshare, "sh", "-c", script, checkout, env=odd))["cells"]
    assert cell["size_bytes"] == engine.require_image(image).size_bytes
    assert not (checkout / ".venv").exists()
