"""Downloaded models are shared between images, with those that each image had stored."""

import errno
from pathlib import Path

import pytest

from gfxforge.engine import Mount
from gfxforge.tools.run.home import home_of, model_mounts

HUB = ".cache/huggingface/hub"


@pytest.fixture(autouse=True)
def own_home(tmp_path, monkeypatch):
    monkeypatch.setenv("GFXFORGE_HOME", str(tmp_path))


def store(image, name, text="weights"):
    path = home_of(image) / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return path


def hub_of(image, given=(), warn=pytest.fail):
    mounts = model_mounts(home_of(image), given, warn)
    return next((mount.source for mount in mounts if mount.target == f"/cache/{HUB}"), None)


def files_in(directory):
    return {str(path.relative_to(directory)): path.read_text() for path in directory.rglob("*") if path.is_file()}


def test_each_image_sees_what_all_had_stored_and_nothing_is_moved_or_copied():
    first, second = store("a", f"{HUB}/m/blobs/1", "one"), store("b", f"{HUB}/m/blobs/2", "two")
    (first.parent.parent / "link").symlink_to("blobs/1")
    store("a", ".cache/huggingface/token", "secret")

    shared = hub_of("c")

    assert shared == hub_of("a") == hub_of("b")
    assert files_in(shared.parent) == {
        f"huggingface/m/{name}": text for name, text in (("blobs/1", "one"), ("blobs/2", "two"), ("link", "one"))
    }
    assert (shared / "m/link").readlink() == Path("blobs/1")
    assert (shared / "m/blobs/2").samefile(second)


def test_two_files_of_one_name_both_last():
    stored = [store(image, f"{HUB}/m", image) for image in "ab"]
    assert (hub_of("a") / "m").read_text() in "ab"
    assert [path.read_text() for path in stored] == ["a", "b"]


def test_a_model_that_the_user_removes_does_not_come_back():
    store("a", f"{HUB}/m")
    (hub_of("a") / "m").unlink()
    assert files_in(hub_of("a")) == {}


def test_models_that_cannot_be_shared_stay_in_sight(monkeypatch):
    def refuse(source, *_, **__):
        raise OSError(errno.EXDEV, "Invalid cross-device link", str(source))

    store("a", f"{HUB}/m")
    monkeypatch.setattr("os.link", refuse)
    warnings = []
    assert hub_of("a", warn=warnings.append) is None
    assert "keeps its own models" in warnings[0]
    assert hub_of("b")


@pytest.mark.parametrize("target", ["/cache", "/cache/.cache/huggingface/", f"/cache/{HUB}", f"/cache/{HUB}/one"])
def test_the_users_own_mount_wins(tmp_path, target):
    assert hub_of("a", [Mount(tmp_path, target)]) is None


def test_a_link_out_of_a_home_is_not_followed(tmp_path):
    (tmp_path / "private/huggingface/hub").mkdir(parents=True)
    (tmp_path / "private/huggingface/hub/file").write_text("mine")
    (home_of("a") / ".cache").symlink_to(tmp_path / "private")
    assert hub_of("a") is None
    assert files_in(hub_of("b")) == {}
    assert [path.name for path in (tmp_path / "private").iterdir()] == ["huggingface"]
