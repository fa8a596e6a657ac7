"""push and pull, with the real engine and a real registry. The images are tiny, under a cell that no one builds."""

import base64
import json
from datetime import UTC, datetime

import pytest
import requests

from gfxforge.base import labels
from gfxforge.base.errors import BadInput
from gfxforge.catalog import load_catalog
from gfxforge.engine.registry import Registry, read_repository
from gfxforge.evidence import Results, read_results
from gfxforge.publish.images import push_sdk
from support import gfxforge, gfxforge_json
from support.local_registry import LOGIN, PASSWORD, USER, local_registry
from support.planning import write_files
from support.sample_records import record
from support.tiny_images import tiny_cell_image

CELL = "gfx1012-rocm6.4-debian-full_only-rocminfo"
IMAGE = f"gfxforge:{CELL}"


@pytest.fixture(scope="module")
def open_registry(tmp_path_factory):
    with local_registry(tmp_path_factory.mktemp("open"), login=False) as host:
        yield host


@pytest.fixture(scope="module")
def locked_registry(tmp_path_factory):
    with local_registry(tmp_path_factory.mktemp("locked"), login=True) as host:
        yield host


@pytest.fixture
def image(engine):
    with tiny_cell_image(engine, CELL) as made:
        yield made


def test_evidence_follows_an_image_through_a_registry(engine, image, open_registry, tmp_path):
    repository = f"{open_registry}/octo/forge"
    arguments = ("--cell", CELL, "--results", tmp_path)
    (sent,) = gfxforge_json("push", *arguments, "--to", f"{open_registry}/Octo/Forge", "--suffix", "v1")["cells"]

    accept = {
        "Accept": "application/vnd.docker.distribution.manifest.v2+json,application/vnd.oci.image.manifest.v1+json"
    }
    held = requests.head(f"http://{open_registry}/v2/octo/forge/manifests/{CELL}-v1", headers=accept)
    (kept,) = read_results([tmp_path]).records
    assert kept.pull_reference == f"{repository}@{held.headers['Docker-Content-Digest']}"
    assert sent["content_id"] == kept.content_id == image.content_id
    assert engine.require_image(IMAGE).tags == (IMAGE,)

    for way in ((), ("--from", repository, "--latest")):
        engine.client.api.remove_image(image.id, force=True)
        gfxforge_json("pull", *arguments, *way)
        assert engine.require_image(IMAGE).content_id == image.content_id


def test_the_compiler_image_comes_back_even_for_a_cell_that_was_never_pushed(engine, open_registry, tmp_path):
    """On a stack of the test's own, so that no real compiler image is replaced."""
    stack = {"name": "tiny", "vendor": "debian", "rocm": "6.1", "base": "debian-trixie", "suite": "sid"}
    hip = {"name": "hip", "title": "HIP", "stacks": {"tiny": {"packages": ["hello"]}}}
    recipes = write_files(tmp_path, {"stacks/tiny.yaml": {"stacks": [stack]}, "components/hip.yaml": hip})
    selectors = ("--stack", "tiny", "--only", "hip", "--recipes", recipes)
    repository, name = f"{open_registry}/with-sdk", "gfxforge-sdk:rocm6.1-debian-host"
    engine.client.api.import_image_from_data(bytes(10240), *name.split(":"), changes=[f"LABEL {labels.INPUTS}=1"])
    sdk = engine.require_image(name)
    push_sdk(Registry(engine, repository), load_catalog([recipes]).stacks["tiny"], print)
    engine.client.api.remove_image(sdk.id, force=True)

    gfxforge_json("pull", "--arch", "gfx908", *selectors, "--from", repository, "--latest", "--sdk", exit_code=1)

    pulled = engine.require_image(name)
    engine.client.api.remove_image(pulled.id, force=True)
    assert (pulled.content_id, pulled.labels) == (sdk.content_id, sdk.labels)
    assert "--sdk needs" in gfxforge_json("pull", "--cell", CELL, "--sdk", exit_code=2)["error"]["message"]


def test_another_image_under_the_recorded_digest_is_refused(engine, image, open_registry, tmp_path):
    arguments = ("--cell", CELL, "--results", tmp_path)
    (sent,) = gfxforge_json("push", *arguments, "--to", f"{open_registry}/forge")["cells"]
    engine.client.api.remove_image(image.id, force=True)
    claim = {"repository": sent["repository"], "digest": sent["digest"], "date": datetime.now(UTC)}
    Results(tmp_path).save(record("push", "built", CELL, "another", **claim))

    (cell,) = gfxforge_json("pull", *arguments, exit_code=1)["cells"]

    assert "not the image that the records are about" in cell["error"]["message"]
    assert engine.image(IMAGE) is engine.image(image.id) is None


def test_a_registry_with_a_login(engine, image, locked_registry, tmp_path):
    repository, arguments = f"{locked_registry}/forge", ("--cell", CELL, "--results", tmp_path / "records")
    nobody = {"DOCKER_CONFIG": str(tmp_path)}
    (tmp_path / "config.json").write_text("{}")

    wrong = gfxforge("push", *arguments, "--to", repository, env=nobody | LOGIN | {"GFXFORGE_REGISTRY_USER": "other"})
    assert (wrong.returncode, "docker login" in wrong.stderr, PASSWORD in wrong.stderr) == (3, True, False)
    assert not (tmp_path / "records").exists()
    assert engine.require_image(IMAGE).tags == (IMAGE,)

    gfxforge_json("push", *arguments, "--to", repository, env=nobody | LOGIN)
    engine.client.api.remove_image(image.id, force=True)
    # Only the record names the host here, so it does not get the variables.
    gfxforge_json("pull", *arguments, env=nobody | LOGIN, exit_code=3)

    as_docker_login_writes = {locked_registry: {"auth": base64.b64encode(f"{USER}:{PASSWORD}".encode()).decode()}}
    (tmp_path / "config.json").write_text(json.dumps({"auths": as_docker_login_writes}))
    gfxforge_json("pull", *arguments, env=nobody)
    assert engine.require_image(IMAGE).content_id == image.content_id


def test_a_cell_that_is_not_there_does_not_stop_the_others(image, open_registry, tmp_path):
    cells, repository = f"{CELL.replace('gfx1012', 'gfx1011')},{CELL}", f"{open_registry}/some"
    sent = gfxforge_json("push", "--cell", cells, "--to", repository, "--results", tmp_path, exit_code=2)["cells"]
    got = gfxforge_json("pull", "--cell", cells, "--from", repository, "--latest", exit_code=1)["cells"]

    assert "is not built" in sent[0]["error"]["message"]
    assert "There is no" in got[0]["error"]["message"]
    assert sent[1]["content_id"] == got[1]["content_id"] == image.content_id


@pytest.mark.parametrize(
    "text", ["me/forge", "https://r.example/x", "r.example/x:v1", "r.example", "me:pw@r.example/x"]
)
def test_a_repository_needs_a_host_and_nothing_more(text):
    with pytest.raises(BadInput) as caught:
        read_repository(text)
    assert "pw" not in caught.value.message
