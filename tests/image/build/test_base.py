"""The base image that is made from a mirror: where the mirror comes from, and what is trusted."""

import lzma
from types import SimpleNamespace

import pytest

from gfxforge.base.errors import MachineLacks
from gfxforge.image.build import base
from gfxforge.image.build.archive import Archive
from gfxforge.image.build.mirror import host_mirror
from gfxforge.image.build.progress import Progress
from support import gfxforge
from support.loopback import flip_a_byte


@pytest.fixture
def keys(catalog):
    return catalog.bases["debian-trixie"].signing_keys


def test_a_signed_archive_yields_checked_packages(mirror, keys):
    archive = Archive(mirror.address, "trixie", keys)
    assert {"libc6", "libgcc-s1"} <= {record["Package"] for record in archive.with_dependencies(["hello"])}
    assert archive.download(archive.packages["hello"]).startswith(b"!<arch>")
    mirror.fault = lambda path: flip_a_byte
    with pytest.raises(MachineLacks, match="cannot be trusted") as caught:
        archive.download(archive.packages["hello"])
    assert "hello has the wrong checksum" in caught.value.detail


def test_a_host_without_a_debian_mirror_gets_a_base_all_the_same(catalog, mirror, monkeypatch):
    """With no --mirror, which would take the snapshot's place too."""
    monkeypatch.setattr(base, "host_mirror", lambda: None)
    monkeypatch.setattr(base, "DEBIANS_MIRROR", mirror.address)
    contexts = []
    monkeypatch.setattr(base, "run_context", lambda engine, context, *_: contexts.append(context))
    refusing = SimpleNamespace(image=lambda name: None, try_pull=lambda name: "denied", tag=lambda *_: None)
    assert base.ensure_base(refusing, catalog.bases["debian-trixie"], None, Progress()) == "gfxforge-base:debian-trixie"
    assert "debs/apt.deb" in contexts[0].files


def with_another_package(index):
    keyring = next(
        text for text in lzma.decompress(index).split(b"\n\n") if b"Package: debian-archive-keyring\n" in text
    )
    return lzma.compress(keyring + b"\n\nPackage: planted\n")


@pytest.mark.parametrize(
    ("name", "change", "why"),
    [
        ("InRelease", lambda text: text.replace(b"Label: Debian", b"Label: Debiam"), "cannot be verified"),
        ("InRelease", lambda text: b"<html>Log in to this network</html>", "cannot be verified"),
        ("Packages.xz", with_another_package, "not the one that Debian signed"),
        ("Packages.xz", lambda index: index[:1000], "cannot be verified"),
    ],
)
def test_a_changed_index_is_refused(mirror, keys, name, change, why):
    mirror.fault = lambda path: change if path.endswith(name) else None
    with pytest.raises(MachineLacks, match="cannot be trusted") as caught:
        Archive(mirror.address, "trixie", keys)
    assert why in caught.value.detail


def test_a_key_that_is_not_pinned_is_refused(mirror):
    with pytest.raises(MachineLacks, match="cannot be trusted"):
        Archive(mirror.address, "trixie", ["0" * 40])


def test_a_missing_suite_names_the_cure(mirror, keys):
    mirror.fault = lambda path: 404
    with pytest.raises(MachineLacks, match="does not serve dists/trixie/InRelease") as caught:
        Archive(mirror.address, "trixie", keys)
    assert "--mirror" in caught.value.next_step


@pytest.mark.parametrize(
    ("name", "text", "found"),
    [
        (
            "sources.list",
            "# deb http://old.example/debian sid main\ndeb [arch=amd64] http://a.example/debian/ trixie main\n",
            "http://a.example/debian",
        ),
        ("sources.list", "deb http://a.example/ubuntu noble main\n", None),
        ("sources.list", "deb http://me:secret@a.example/debian trixie main\n", None),
        ("sources.list.d/docker.list", "deb https://vendor.example/linux/debian bookworm stable\n", None),
        (
            "sources.list.d/debian.sources",
            "Types: deb\nURIs: http://s.example/debian-security\nSuites: trixie-security\nComponents: main\n\n"
            "Types: deb\n# a comment\nURIs: http://b.example/debian\nSuites: trixie trixie-updates\nComponents: main\n",
            "http://b.example/debian",
        ),
    ],
)
def test_the_hosts_mirror(tmp_path, name, text, found):
    (tmp_path / "sources.list.d").mkdir()
    (tmp_path / name).write_text(text)
    assert host_mirror(tmp_path) == found


@pytest.mark.parametrize(
    "address",
    ["http://me:hunter2@a.example/debian", "a.example", "http://a.example/$(false)", "http://a\nSuites: x", ""],
)
def test_a_bad_mirror_is_refused_before_anything_runs(address):
    done = gfxforge("build", "--arch", "gfx803", f"--mirror={address}")
    assert done.returncode == 2
    assert "hunter2" not in done.stderr
