"""Sound inputs to start from, and what must hold for whatever is made of them.

To fuzz with atheris: `PYTHONPATH=tests python tests/support/hostile_input.py CORPUS_DIRECTORY -max_total_time=60`.
"""

import contextlib
import functools
import io
import json
import sys
import tempfile
import zipfile
import zlib
from pathlib import Path

import msgpack
import yaml

from support.device_code import (
    SHARD,
    ar,
    bundle,
    code_object,
    compressed,
    deb,
    hipblaslt_files,
    kpack,
    lazy_tensile,
    library,
    single_file_tensile,
    tar,
    write,
)


def samples(scratch):
    """Pairs of a file's name and its bytes."""
    small = bundle(["gfx803", "gfx906:xnack-"], alignment=8)
    flags = ["-Wl,-z,noseparate-code,-z,norelro,-s,-rpath,$ORIGIN"]
    hip = library(
        scratch / "libamdhip64.so.6", source="void hipInit(void) {}", versions="hip_4.2 { hipInit; };", flags=flags
    )
    user = library(scratch / "liba.so", [small], source="void f(void) { hipInit(); }", links=[hip], flags=flags)
    reference = msgpack.packb({"kernel_name": "a", "kpack_search_paths": ["a.kpack"]})
    split = library(scratch / "libb.so", sections={".rocm_kpack_ref": reference}, flags=flags)
    index = single_file_tensile("gfx803")["TensileLibrary.dat"]
    wheel = io.BytesIO()
    with zipfile.ZipFile(wheel, "w") as archive:
        archive.writestr(zipfile.ZipInfo("a.co"), small, zipfile.ZIP_DEFLATED)
    packed = {"a.co": small, "b.co": Path("a.co")}
    return [
        *((path.name, path.read_bytes()) for path in (hip, user, split)),
        ("a.hsaco", code_object("gfx803")),
        ("a.co", small),
        ("a.co", compressed(small, 1, "zlib")),
        ("a.co", compressed(small, 1)),
        ("a.co", compressed(small, 3)),
        ("a.a", ar({"a.o": user.read_bytes()})),
        *(("a.kpack", kpack({"a#0": ["gfx803"]}, zstd=zstd)) for zstd in (True, False)),
        ("TensileLibrary.dat", index),
        ("TensileLibrary.dat.zlib", zlib.compress(index)),
        ("TensileLibrary.yaml", yaml.safe_dump(msgpack.unpackb(index), default_flow_style=None).encode()),
        *(
            (name, data)
            for name, data in lazy_tensile("gfx803").items()
            if name.endswith(".dat") and name != f"{SHARD}_gfx803.dat"
        ),
        *((name, data) for name, data in hipblaslt_files("gfx803").items() if "ExtOp" in name or "Mapping" in name),
        ("a.whl", wheel.getvalue()),
        ("a.tar", tar(packed)[:4096]),
        *(("a.deb", deb(packed, compression)) for compression in ("xz", "zst")),
    ]


@functools.cache
def _neighbours(name):
    if name.startswith("TensileLibrary."):
        return {each: data for each, data in single_file_tensile("gfx803").items() if not each.endswith(".dat")}
    if "ExtOp" in name or "Mapping" in name:
        return hipblaslt_files("gfx803")
    return lazy_tensile("gfx803") if name.startswith("Tensile") else {}


def survives(catalog, sound, name, data):
    """Inspects a file among sound neighbours, and cuts it. It may be refused; nothing else may be raised."""
    from gfxforge.base.errors import BadInput
    from gfxforge.binaries.cut import library
    from gfxforge.binaries.errors import FormatError
    from gfxforge.binaries.formats import bundle, tensile
    from gfxforge.binaries.formats.region import Region
    from gfxforge.binaries.targets import TargetId
    from gfxforge.inspect.inner import Nesting
    from gfxforge.inspect.inputs import inspect_members
    from gfxforge.inspect.reading.archives import archive_members
    from gfxforge.inspect.reading.limits import Budget
    from gfxforge.inspect.reading.members import RegularFile
    from gfxforge.inspect.reading.tree import FileTree, InputKind
    from gfxforge.inspect.rules.context import RuleContext

    linked = {each: content for each, content in sound if each.startswith("lib") or each.endswith(".kpack")}
    files = (linked if name in linked else _neighbours(name)) | {name: data}
    members = [
        RegularFile(
            f"/{each}", functools.partial(contextlib.nullcontext, Region.of_bytes(content)), Budget(len(content))
        )
        for each, content in files.items()
    ]
    region, is_archive = Region.of_bytes(data), name.endswith((".whl", ".tar", ".deb"))
    with contextlib.suppress(*[BadInput] * is_archive):
        members = (is_archive and archive_members(name, region)) or members
        json.dumps(
            inspect_members(
                RuleContext(FileTree("in", InputKind.IMAGE), catalog, (TargetId("gfx803"),)), members, Nesting()
            ).to_json()
        )
    with contextlib.suppress(FormatError):
        if name.startswith("lib"):
            library.cut_library(region, "gfx803", io.BytesIO())
        elif name.endswith(".co"):
            for each in bundle.read_bundles(region):
                bundle.write_cut(each, "gfx803", io.BytesIO())
        elif name.startswith("TensileLibrary"):
            index = tensile.Index(tensile.document_in(name, region))
            index.write(index.rows[-1:], io.BytesIO())


def fuzz():
    import atheris

    with atheris.instrument_imports(include=["gfxforge"]):
        import gfxforge.binaries.cut.library
        import gfxforge.inspect

    catalog = gfxforge.catalog.load_catalog()
    with tempfile.TemporaryDirectory() as scratch:
        sound = samples(Path(scratch))
    # The first byte picks the file's name.
    write(Path(sys.argv[1]), {f"sample-{number}": bytes([number]) + data for number, (_, data) in enumerate(sound)})
    atheris.Setup(sys.argv, lambda data: data and survives(catalog, sound, sound[data[0] % len(sound)][0], data[1:]))
    atheris.Fuzz()


if __name__ == "__main__":
    fuzz()
