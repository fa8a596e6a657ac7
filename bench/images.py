"""Size and build time of images, against a plain install of the same packages."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from gfxforge.engine import Container, Engine, Image
from gfxforge.image.build.builder import Builder

from .cold import MARK_PREFIX, cold_cache, sid_cell
from .rows import Row

ARCH = "gfx803"
BASELINE = "plain apt"
# The engine writes the three files under /etc for each container. The fourth is the mark of a cold build.
_LIST_FILES = rf"""
find / -xdev ! -path /etc/hostname ! -path /etc/hosts ! -path /etc/resolv.conf ! -path '/tmp/{MARK_PREFIX}*' \
    -fprintf /dev/shm/facts '%y:%m:%U:%G:%l  %p\n' -type f -exec sha256sum {{}} +
cat /dev/shm/facts
"""


def measure_images(builder: Builder, _scratch: Path) -> Iterator[Row]:
    default, small = sid_cell(ARCH), sid_cell(ARCH, "rocblas")
    others = [arch for arch in builder.catalog.components["rocblas"].stacks["sid"].targets or () if arch != ARCH]
    with builder.turn("bench"):
        builder.base_of(default.stack)  # not timed
        with cold_cache(builder) as cache:
            plain, plain_small = cache.build_baseline(default), cache.build_baseline(small)
        with cold_cache(builder) as cache:
            first = cache.build(default)
            rest = [cache.build(sid_cell(arch)) for arch in others]
            small_size = cache.build(small).image.size_bytes
            on_disk = bytes_on_disk(builder.engine, [built.image for built in (first, *rest)])
            files = file_digests(builder.engine, first.image)
        with cold_cache(builder) as cache:
            again = file_digests(builder.engine, cache.build(default).image)

    plain_size = plain.image.size_bytes
    yield Row(f"Size of the default {ARCH} image", first.image.size_bytes, plain_size, BASELINE, "bytes", 1 / 6)
    yield Row("Size with `--only rocblas`", small_size, plain_small.image.size_bytes, BASELINE, "bytes", 1 / 8)
    yield Row("Cold build, before inspect and rehearse", first.seconds, plain.seconds, BASELINE, "seconds", 1)
    yield Row("A second target", rest[0].seconds, first.seconds, "the cold build", "seconds", 1 / 3, others[0])
    yield Row(f"{1 + len(rest)} targets on disk", on_disk, plain_size, f"one {BASELINE} image", "bytes", 1.3)
    differing = sorted(name for name in files.keys() | again.keys() if files.get(name) != again.get(name))
    yield Row(
        "Files that differ in two cold builds", len(differing), len(files), "all", "count", 0, ", ".join(differing)
    )


def measure_relabelling(builder: Builder, _scratch: Path) -> Iterator[Row]:
    """Neither is the first, whose downloads would hide what relabelling costs."""
    with builder.turn("bench"), cold_cache(builder) as cache:
        _, giver, taker = (cache.build(sid_cell(arch)).seconds for arch in (ARCH, "gfx1030", "gfx1032"))
    yield Row("A relabelled target", taker, giver, "gfx1030, its giver", "seconds", 1.5, "gfx1032")


def bytes_on_disk(engine: Engine, images: Iterable[Image]) -> int:
    """A layer is stored once for each different stack of layers beneath it."""
    sizes = {}
    for image in images:
        for count, size in enumerate(engine.layer_sizes(image), 1):
            sizes[image.layers[:count]] = size
    return sum(sizes.values())


def file_digests(engine: Engine, image: Image) -> dict[str, str]:
    """Content, kind, rights, owner and link of every file: all but its dates."""
    digests: dict[str, str] = {}
    for line in engine.run(Container(image.id, ["sh", "-c", _LIST_FILES])).stdout.splitlines():
        facts, _, name = line.partition("  ")
        digests[name] = digests.get(name, "") + facts
    return digests
