"""Plants damage in a real image's f32 Tensile files. It shares no code with the readers that must catch it."""

import io
import struct
import tarfile
from contextlib import contextmanager

import msgpack
from elftools.elf.elffile import ELFFile

TENSILE = "/usr/lib/x86_64-linux-gnu/rocblas/*/library"
F32_CODE = f"{TENSILE}/TensileLibrary_Type_SS_*.hsaco"
F32_INDEXES = f"{TENSILE}/TensileLibrary_Type_SS_*.dat"


def _parsed(data):
    return ELFFile(io.BytesIO(data))


def _written(data, offset, new):
    return data[:offset] + new + data[offset + len(new) :]


def _zeroed(data, name):
    section = _parsed(data).get_section_by_name(name)
    return _written(data, section["sh_offset"], bytes(section["sh_size"]))


def _in_each_descriptor(data, offset, new):
    parsed = _parsed(data)
    for symbol in parsed.get_section_by_name(".dynsym").iter_symbols():
        if symbol.name.endswith(".kd"):
            data = _written(data, next(parsed.address_offsets(symbol["st_value"])) + offset, new)
    return data


def _bit_flipped(data):
    text = _parsed(data).get_section_by_name(".text")
    middle = text["sh_offset"] + text["sh_size"] // 8 * 4
    return _written(data, middle, bytes([data[middle] ^ 1]))


def _more_arguments(data):
    """rocBLAS then passes four strides that the kernels do not take."""
    index = msgpack.unpackb(data)
    for solution in index["solutions"]:
        solution["problemType"] |= {"useInitialStridesAB": True, "useInitialStridesCD": True}
    return msgpack.packb(index)


# Each takes a file's bytes, and returns them damaged.
IN_CODE = {
    "text-zeroed": lambda data: _zeroed(data, ".text"),
    "bit-flipped": _bit_flipped,
    "descriptors-zeroed": lambda data: _in_each_descriptor(data, 0, bytes(64)),
    "entry-outside": lambda data: _in_each_descriptor(data, 16, struct.pack("<q", 1 << 30)),
    "note-zeroed": lambda data: _zeroed(data, ".note"),
    "no-program-headers": lambda data: _written(data, 56, bytes(2)),
    "version-9": lambda data: _written(data, 8, bytes([9 - 2])),
    "flags-zero": lambda data: _written(data, 48, bytes(4)),
    "flags-of-gfx900": lambda data: _written(data, 48, b"\x2c"),
}
IN_INDEX = {"more-arguments": _more_arguments}
BY_SCRIPT = {"root-only": f"chmod 700 {TENSILE}", "no-llama-server": "rm /usr/bin/llama-server"}
KINDS = (*IN_CODE, *IN_INDEX, *BY_SCRIPT)


def files_of(engine, image, pattern):
    """The bytes of each file that a shell pattern names, by path."""
    script = f"tar --create --hard-dereference --absolute-names --file /tmp/files.tar {pattern}"
    with _finished(engine, image, script) as container:
        outer = b"".join(container.get_archive("/tmp/files.tar")[0])
    with (
        tarfile.open(fileobj=io.BytesIO(outer)) as wrapped,
        tarfile.open(fileobj=wrapped.extractfile("files.tar")) as tar,
    ):
        return {member.name: tar.extractfile(member).read() for member in tar}


@contextmanager
def changed_image(engine, image, files=None, script="true"):
    """The ID of the image with these files written, and then the script run."""
    with _finished(engine, image, script, files) as container:
        made = container.commit().id
    try:
        yield made
    finally:
        engine.remove_image(made)


def damaged_image(engine, image, kind):
    """A context that gives the ID of the image with one of KINDS in all its f32 files."""
    if kind in BY_SCRIPT:
        return changed_image(engine, image, script=BY_SCRIPT[kind])
    pattern, damage = (F32_CODE, IN_CODE[kind]) if kind in IN_CODE else (F32_INDEXES, IN_INDEX[kind])
    return changed_image(engine, image, {path: damage(data) for path, data in files_of(engine, image, pattern).items()})


@contextmanager
def _finished(engine, image, script, files=None):
    container = engine.client.containers.create(image, ["sh", "-ec", script], network_mode="none")
    try:
        if files:
            container.put_archive("/", _archive(files))
        container.start()
        assert container.wait()["StatusCode"] == 0, container.logs()
        yield container
    finally:
        container.remove(force=True)


def _archive(files):
    out = io.BytesIO()
    with tarfile.open(fileobj=out, mode="w") as tar:
        for path, data in files.items():
            member = tarfile.TarInfo(path.lstrip("/"))
            member.size = len(data)
            tar.addfile(member, io.BytesIO(data))
    return out.getvalue()
