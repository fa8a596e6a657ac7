"""The mend that keeps Tensile's launches within RDNA 4's grid."""

import json
import zlib

import msgpack
import pytest

from gfxforge.binaries.errors import Refusal
from gfxforge.binaries.patches.apply import apply_mends
from gfxforge.image.render import render_cell
from support import build_image, gfxforge_json
from support.device_code import index, matching, write
from support.planning import cell_of

ROCBLAS, HIPBLASLT = "lib/rocblas/library/TensileLibrary_A.dat", "lib/hipblaslt/library/TensileLibrary_A.dat"
TALL = ("gemm-tall", "matmul-tall")
OWN = {"type": "BatchSizeMultiple", "index": 0, "value": 2}


def shard(**mapping):
    sizes = {"macroTile": [128, 64, 1], "globalSplitU": 1} | mapping
    solution = {"name": "Cijk", "index": 7, "problemPredicate": OWN, "sizeMapping": sizes}
    return msgpack.packb(index([solution], {None: matching(7)}))


def mends_in(catalog, **selectors):
    """The mends of this kind that each package of a cell gets."""
    files = render_cell(cell_of(**selectors), catalog).files
    documents = (json.loads(text) for name, text in files.items() if name.startswith("mends/"))
    return {each["package"]: [mend for mend in each["mends"] if mend["kind"] == "grid-limit"] for each in documents}


@pytest.fixture(scope="module")
def mends(catalog):
    return mends_in(catalog, arch="gfx1201", only="rocblas,hipblaslt")


def limits_in(data):
    """The least number of columns and the least batch that the solution refuses."""
    own, *added = msgpack.unpackb(data)["solutions"][0]["problemPredicate"]["value"]
    assert own == OWN
    assert {each["type"] for each in added} == {"SizeLessThan"}
    limits = {each["index"]: each["value"] for each in added}
    return limits.get(1), limits[2]


@pytest.mark.parametrize(
    ("mapping", "columns"),
    [
        ({}, 4194305),
        ({"macroTile": [64, 8, 1]}, 524289),
        ({"globalSplitU": 3}, 21845 * 64 + 1),
        ({"globalSplitU": -1}, 4194305),
        ({"streamK": 3}, None),
    ],
)
def test_a_solution_refuses_just_what_takes_it_too_many_blocks(tmp_path, mends, mapping, columns):
    apply_mends(write(tmp_path, {ROCBLAS: shard(**mapping)}), mends["librocblas5"], "rocblas")
    mended = (tmp_path / ROCBLAS).read_bytes()
    assert limits_in(mended) == (columns, 65537)
    assert msgpack.unpackb(mended)["library"] == msgpack.unpackb(shard())["library"]


def test_a_compressed_index_stays_compressed(tmp_path, mends):
    apply_mends(write(tmp_path, {f"{ROCBLAS}.zlib": zlib.compress(shard())}), mends["librocblas5"], "rocblas")
    assert limits_in(zlib.decompress((tmp_path / f"{ROCBLAS}.zlib").read_bytes())) == (4194305, 65537)


@pytest.mark.parametrize(
    ("package", "own", "other"), [("librocblas5", ROCBLAS, HIPBLASLT), ("libhipblaslt1", HIPBLASLT, ROCBLAS)]
)
def test_in_a_wheel_each_mend_keeps_to_its_library(tmp_path, mends, package, own, other):
    apply_mends(write(tmp_path, {own: shard(), other: shard()}), mends[package], "wheel")
    assert limits_in((tmp_path / own).read_bytes()) == (4194305, 65537)
    assert (tmp_path / other).read_bytes() == shard()


@pytest.mark.parametrize(
    ("data", "said"),
    [
        (msgpack.packb(index([], {})), "matches nothing"),
        (shard(packBatchDims=2), "lays the batch along"),
        (shard(macroTile=None), "unexpected MessagePack data"),
        (shard()[:-9], "cut off"),
    ],
)
def test_an_index_that_cannot_be_mended_fails_the_build(tmp_path, mends, data, said):
    with pytest.raises(Refusal, match=said):
        apply_mends(write(tmp_path, {ROCBLAS: data}), mends["librocblas5"], "rocblas")


@pytest.mark.parametrize(
    ("rocm", "only", "issues"),
    [
        ("7.2.4", "rocblas", ["hipblaslt-tall-grid", "rocblas-tall-grid"]),
        ("7.2.4", "rocblas,hipblaslt", ["hipblaslt-tall-grid", "rocblas-tall-grid"]),
        ("10.2", "hipblas,hipblaslt", ["rocblas-tall-grid"]),
    ],
)
def test_amds_rocblas_is_mended_and_so_is_the_hipblaslt_that_it_calls(catalog, rocm, only, issues):
    given = mends_in(catalog, arch="gfx1201", stack="amd", rocm=rocm, only=only)
    assert sorted(mend["issue"] for each in given.values() for mend in each) == issues


@pytest.mark.slow
def test_rdna_4_computes_products_past_its_grid(engine, tmp_path):
    flags = ["--image", build_image("--arch", "gfx1201", "--only", "rocblas,hipblaslt"), "--results", tmp_path]
    for task, status in (("rehearse", "rehearsed"), ("emulate", "emulated")):
        (run,) = gfxforge_json(task, *flags, "--check", "*-tall")["runs"]
        assert {check["name"]: check["status"] for check in run["checks"]} == dict.fromkeys(TALL, status)
