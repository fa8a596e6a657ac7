"""A user's tasks on a small cell, in order. They end with `clean`, so they run only under ci/with-engine.sh."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

from gfxforge.base import paths
from gfxforge.engine.buildcache import all_buildkit_records
from support import gfxforge, gfxforge_json
from support.building import SMALL_CELL, build_dockerfile, shell
from support.local_registry import local_registry

ENGINE = os.environ["PRIVATE_ENGINE"]
KIND = {"containerd": "docker", "rootless": "rootless-docker", "podman": "rootless-podman"}[ENGINE]
CELL = ("--cell", SMALL_CELL)
IMAGE = f"gfxforge:{SMALL_CELL}"


@pytest.fixture(scope="module")
def built(engine):
    assert os.geteuid() != 0
    if ENGINE == "podman":
        assert shutil.which("docker") is None
    else:
        # It can never start here, so any build that went to it would fail.
        subprocess.run(["docker", "buildx", "create", "--use", "--driver=docker-container"], check=True)
    done = gfxforge("build", *CELL)
    assert done.returncode == 0, done.stdout + done.stderr
    return done


def test_build_tells_its_steps_and_rehearses(built, record_testsuite_property):
    for step in ("Read the package index", "Flatten the base system", "Install the HIP runtime"):
        assert step in built.stdout + built.stderr
    (cell,) = gfxforge_json("build", *CELL)["cells"]
    assert (cell["status"], cell["unchanged"]) == ("rehearsed", True)
    record_testsuite_property("image", f"{cell['content_id']} of {cell['size_bytes']} bytes")


def test_doctor():
    found = gfxforge_json("doctor", exit_code=3)
    assert found["host"]["engine"] == KIND
    assert not {"no-engine", "no-builder"} & {finding["rule"] for finding in found["findings"]}


def test_inspect_and_rehearse(built):
    assert gfxforge_json("inspect", IMAGE)["ok"]
    done = gfxforge("rehearse", *CELL)
    assert done.returncode == 0, done.stdout + done.stderr


def test_run_writes_the_callers_files_and_exits_as_the_command(built, tmp_path):
    done = gfxforge("run", *CELL, "--gpu", "none", "--", "sh", "-c", "echo made >file; exit 5", cwd=tmp_path, input="")
    assert done.returncode == 5, done.stderr
    assert (tmp_path / "file").stat().st_uid == os.getuid()


def test_a_lock_holds(built, tmp_path):
    gfxforge_json("lock", *CELL, cwd=tmp_path)
    (before,) = gfxforge_json("build", *CELL)["cells"]
    (locked,) = gfxforge_json("build", *CELL, "--locked", cwd=tmp_path)["cells"]
    # Another inputs label on the same files.
    assert (locked["unchanged"], locked["content_id"]) == (False, before["content_id"])


def test_evidence_follows_the_image_through_a_registry(engine, built, tmp_path):
    before = engine.require_image(IMAGE)
    with local_registry(tmp_path, login=False) as host:
        gfxforge_json("push", *CELL, "--to", f"{host}/forge")
        assert engine.remove_image(IMAGE) is None
        shutil.rmtree(paths.cache_dir("identities"))
        (pulled,) = gfxforge_json("pull", *CELL)["cells"]
    after = engine.require_image(IMAGE)
    assert (pulled["content_id"], after.size_bytes, after.tags) == (before.content_id, before.size_bytes, (IMAGE,))


@pytest.mark.skipif(ENGINE == "podman", reason="ssh:// is Docker's")
def test_docker_over_ssh(engine, built):
    keys = Path.home() / ".ssh"
    keys.mkdir(mode=0o700)
    subprocess.run(["ssh-keygen", "-q", "-N", "", "-t", "ed25519", "-f", keys / "id_ed25519"], check=True)
    shutil.copy(keys / "id_ed25519.pub", keys / "authorized_keys")
    server = f"/usr/sbin/sshd -i -f /dev/null -h {keys}/id_ed25519"
    (keys / "config").write_text(
        f"StrictHostKeyChecking no\nHost far\nProxyCommand {server}\nHost off\nProxyCommand false"
    )
    far = {"DOCKER_HOST": "ssh://far"}

    assert gfxforge_json("inspect", IMAGE, env=far)["content_id"] == engine.require_image(IMAGE).content_id
    (cell,) = gfxforge_json("build", "--arch", "gfx906", "--only", "hip", "--no-check", env=far)["cells"]
    assert engine.require_image(cell["image"]).content_id == cell["content_id"]
    error = gfxforge_json("inspect", IMAGE, env={"DOCKER_HOST": "ssh://off"}, exit_code=3)["error"]
    assert error["message"] == "No Docker engine answers at ssh://off."


def build_cache(engine):
    records = [] if ENGINE == "podman" else all_buildkit_records(engine.client.api)
    return {each["ID"]: each["Description"] for each in records}


def test_clean_leaves_only_what_is_the_users(engine, built, base, tmp_path):
    engine.tag(build_dockerfile(engine, tmp_path / "1", f"FROM {base}\nRUN echo mine >/mine\n"), "mine:own")
    engine.tag(build_dockerfile(engine, tmp_path / "2", f"FROM {IMAGE}\nRUN echo whole >/derived\n"), "mine:derived")
    gfxforge_json("clean")
    assert engine.image(IMAGE) is None
    assert shell(engine, "mine:derived", "cat /derived") == "whole\n"
    if ENGINE == "containerd":
        # On this store the user's step rests on ours, which are therefore not offered again and again.
        assert "/gfxforge/scripts/" in str(build_cache(engine))
        assert gfxforge_json("clean", "--dry-run")["items"] == []

    assert engine.remove_image("mine:derived") is None
    for name, description in build_cache(engine).items():
        if "/derived" in description:
            engine.client.api.prune_builds(filters={"id": name}, all=True)
    # Now the layers that it held can go too.
    gfxforge_json("clean")
    assert gfxforge_json("clean", "--dry-run")["items"] == []
    assert "/gfxforge/scripts/" not in str(build_cache(engine))
    assert shell(engine, "mine:own", "cat /mine") == "mine\n"
    assert ENGINE == "podman" or "echo mine" in str(build_cache(engine))
