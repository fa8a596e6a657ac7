"""Parts are listed, pushed and pulled alone, and one that is damaged or foreign is refused with the reason."""

import json
import shutil
from unittest.mock import Mock

import pytest

from gfxforge.base import checkout
from gfxforge.base.digests import file_digest
from gfxforge.catalog import load_catalog
from gfxforge.engine.registry import Registry
from gfxforge.image.build import leftovers
from gfxforge.image.build.builder import Builder
from gfxforge.image.parts.store import DESCRIPTION, PartStore, name_of
from gfxforge.image.parts.transfer import own_repository, push_part, read_repositories
from support import gfxforge, gfxforge_json
from support.local_registry import local_registry
from support.sample_parts import stored_part


@pytest.fixture
def store(tmp_path, monkeypatch):
    monkeypatch.setenv("GFXFORGE_HOME", str(tmp_path / "home"))
    return PartStore()


@pytest.fixture
def two(store, tmp_path):
    return [stored_part(store, tmp_path, arch) for arch in ("gfx1200", "gfx1201")]


@pytest.fixture
def repository(engine, tmp_path):
    with local_registry(tmp_path, login=False) as host:
        yield f"{host}/forge"


def states(*arguments, **options):
    return {row["target"]: row["state"] for row in gfxforge_json("parts", *arguments, **options)["parts"]}


def flip_a_bit(part, _other):
    content = bytearray(part.package.read_bytes())
    content[-700] ^= 1
    part.package.write_bytes(content)


def take_the_others_place(part, other):
    shutil.copytree(other.directory, part.directory, dirs_exist_ok=True)


def describe_the_others_package(part, other):
    shutil.copyfile(other.package, part.package)
    edit(part, sha256=file_digest(part.package))


def edit(part, **keys):
    path = part.directory / DESCRIPTION
    path.write_text(json.dumps(json.loads(path.read_text()) | keys))


HARMS = {
    "its package is damaged": flip_a_bit,
    "it is another part, part-llama-cpp-experimental-gfx1201": take_the_others_place,
    "was not compiled for this key": describe_the_others_package,
    "it has no part.deb": lambda part, _: part.package.unlink(),
    "its part.json is damaged": lambda part, _: (part.directory / DESCRIPTION).write_text("{"),
    "its format is newer": lambda part, _: edit(part, format=2),
}


def test_parts_lists_those_that_are_here_or_those_of_cells(two):
    assert states() == {"gfx1200": "here", "gfx1201": "here"}
    assert states("--arch", "gfx1201,gfx1151,gfx906") == {"gfx1201": "here", "gfx1151": "missing"}


def test_a_file_managers_own_file_is_no_part(store, two):
    (store.directory("parts") / ".DS_Store").touch()
    assert states() == {"gfx1200": "here", "gfx1201": "here"}


def test_a_part_that_two_runs_pull_stays_in_place_unless_it_is_damaged(store, two, tmp_path):
    part, key = two[0], two[0].description.key
    first, second = (shutil.copytree(part.directory, tmp_path / name) for name in ("first", "second"))
    inode = part.package.stat().st_ino
    assert store.add(first, key, "The first").package.stat().st_ino == inode
    flip_a_bit(part, None)
    assert store.add(second, key, "The second") == store.find(key)


def test_clean_leaves_the_parts_to_a_running_build(store, two):
    engine = Mock(stopped_containers=list, own_build_cache=list, images_with_label=lambda _: [])
    (compiles,) = (each for each in leftovers.everything(engine) if each.name == str(store.directory()))
    with Builder(engine, load_catalog()).turn("a cell"):
        assert (compiles.remove(), len(store.keys())) == ("a build is running", 2)
    assert (compiles.remove(), store.keys()) == (None, [])


@pytest.mark.parametrize("reason", HARMS)
def test_a_bad_part_is_refused_with_the_reason(two, reason):
    HARMS[reason](*two)
    first, second = gfxforge_json("parts", "--arch", "gfx1200,gfx1201", exit_code=1)["parts"]
    assert (first["state"], second["state"]) == ("refused", "here")
    assert reason in first["error"]["message"]


def test_a_part_comes_back_from_a_registry_as_it_was_sent(engine, store, two, repository):
    assert all(state.startswith(f"pushed as {repository}:part-") for state in states("--to", repository).values())
    store.remove(key := two[1].description.key)
    assert states("--arch", "gfx1201", "--to", repository) == {"gfx1201": "in the registry already"}
    assert states("--arch", "gfx1201,gfx1151", "--from", repository, exit_code=1) == {
        "gfx1201": "pulled",
        "gfx1151": "failed",
    }
    assert store.find(key).description == two[1].description
    assert engine.client.images.list("gfxforge-part") == []


@pytest.mark.parametrize("reason", list(HARMS)[:3])
def test_a_registrys_bad_part_is_refused_and_not_kept(engine, store, two, repository, reason):
    part, key = two[0], two[0].description.key
    HARMS[reason](*two)
    assert push_part(Registry(engine, repository), part).endswith(name_of(part.description.inputs, key))
    store.remove(key)
    done = gfxforge("parts", "--arch", "gfx1200", "--from", repository)
    assert (done.returncode, reason in done.stderr, store.find(key)) == (1, True, None)


def test_parts_come_from_where_the_user_says_or_from_the_projects_registry(monkeypatch):
    monkeypatch.setenv("GFXFORGE_PARTS", "a.example/one, b.example/two")
    assert read_repositories([]) == ("a.example/one", "b.example/two")
    assert (read_repositories(["c.example/three"]), read_repositories(["none"])) == (("c.example/three",), ())
    monkeypatch.delenv("GFXFORGE_PARTS")
    assert read_repositories([]) is None
    for source, own in {"https://github.com/Some/Forge": "ghcr.io/some/forge", "https://git.example/a/b": None}.items():
        monkeypatch.setattr(checkout, "source", lambda source=source: source)
        assert own_repository() == own


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("parts --from a.example/b", "No cell is named"),
        ("parts --arch gfx1201 --from a.example/b --to a.example/b", "one of the two"),
        ("parts --to nohost", "not a repository"),
        ("build --arch gfx1201 --parts-from https://a.example/b", "not a repository"),
        ("build --arch gfx1201 --jobs 0", "whole number"),
    ],
)
def test_bad_flags(line, words):
    done = gfxforge(*line.split())
    assert (done.returncode, words in done.stderr) == (2, True)
