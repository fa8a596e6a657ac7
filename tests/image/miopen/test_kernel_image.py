"""An image with precompiled kernels, built for real."""

import contextlib
import os
import sqlite3

import pytest

from gfxforge.engine import Mount
from support import build_image, gfxforge
from support.building import shell
from support.miopen import STRANGER, convolve, ran

pytestmark = pytest.mark.slow

LINES = "MIOpenDriver conv -n 2 -c 8 -k 16 -H 14 -W 14 -p 1 -q 1\n"
UNLISTED = "MIOpenDriver conv -n 2 -c 8 -k 16 -H 12 -W 12 -y 1 -x 1 -F 1\n"
FILES = "find / -xdev ! -type d"


@contextlib.contextmanager
def built(engine, directory, *selectors):
    (directory / "list.txt").write_text(LINES)
    name = build_image(*selectors, "--convolutions", directory / "list.txt")
    try:
        yield name
    finally:
        engine.remove_image(name)


@pytest.fixture(scope="module")
def image(engine, tmp_path_factory):
    with built(engine, tmp_path_factory.mktemp("list"), "--arch", "gfx803") as name:
        yield name


@pytest.fixture
def compiles(engine, catalog, tmp_path):
    """Counts the kernels that MIOpen compiled for some lines, by what it leaves in an empty cache."""

    def count(image, lines, kernel="naive_conv", **options):
        cache = tmp_path / f"cache-{len(list(tmp_path.iterdir()))}"
        cache.mkdir()
        cache.chmod(0o777)
        user = f"{os.getuid()}:{os.getgid()}" if os.getuid() else STRANGER
        mounts = [Mount(cache, "/tmp/miopen", writable=True)]
        assert ran(convolve(engine, catalog, image, lines, mounts=mounts, user=user, **options), kernel)
        (path,) = cache.glob("*.ukdb")
        with contextlib.closing(sqlite3.connect(path)) as database:
            return database.execute("SELECT count(*) FROM kern_db").fetchone()[0]

    return count


@pytest.mark.parametrize("search", ["NORMAL", "DYNAMIC_HYBRID"])
@pytest.mark.parametrize("units", ["32", "36"])
def test_the_first_convolution_compiles_nothing(compiles, image, units, search):
    assert compiles(image, LINES, GFXFORGE_GPU_CUS=units, MIOPEN_FIND_MODE=search) == 0


def test_a_convolution_outside_the_list_compiles_as_before(compiles, image):
    assert compiles(image, UNLISTED) > 0


def test_kernels_are_all_that_the_rehearsal_leaves(engine, image, default_image, tmp_path):
    added = set(shell(engine, image, FILES).splitlines()) - set(shell(engine, default_image, FILES).splitlines())
    assert added == {"/usr/share/miopen/db/gfx803.kdb", "/usr/share/gfxforge/convolutions.txt"}
    shell(engine, image, "cp /usr/share/miopen/db/gfx803.kdb /to", mounts=[Mount(tmp_path, "/to", writable=True)])
    with contextlib.closing(sqlite3.connect(f"file:{tmp_path}/gfx803.kdb?mode=ro", uri=True)) as database:
        assert database.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall() == [("kern_db",)]
        sources = {name for (name,) in database.execute("SELECT kernel_name FROM kern_db")}
    # Only the full search tries the first, and the second belongs to a solver that faults gfx803.
    assert "MIOpenConvBwdWrWS2.cl.o" in sources
    assert "MIOpenConvDirUni.cl.o" not in sources


def test_a_convolution_that_miopen_cannot_run_is_named(engine, tmp_path):
    (tmp_path / "list.txt").write_text("conv -n 2000000000 -c 64 -H 512 -W 512\n")
    done = gfxforge("build", "--arch", "gfx803", "--convolutions", tmp_path / "list.txt", "--no-check")
    assert done.returncode == 1
    assert "MIOpenDriver conv -n 2000000000 -c 64" in done.stderr


@pytest.mark.parametrize(
    ("arch", "kernel", "other_modes"),
    [
        ("gfx906", "Im2d2Col", [{"xnack": True}, {"sramecc": False}]),
        # MIOpen compiles only its HIP kernels for a mode, and gfx906 has none for these lines.
        ("gfx1010", "naive_conv", [{"xnack": True}]),
    ],
)
def test_one_database_serves_every_mode_of_a_card(engine, compiles, tmp_path, arch, kernel, other_modes):
    with built(engine, tmp_path, "--arch", arch, "--only", "miopen") as image:
        for modes in ({}, *other_modes):
            assert compiles(image, LINES, kernel, arch=arch, modes=modes) == 0, modes


def test_rocm_7(engine, compiles, tmp_path):
    with built(engine, tmp_path, "--arch", "gfx1100", "--rocm", "7.2", "--without", "llama-cpp") as image:
        assert compiles(image, LINES, arch="gfx1100") == 0
