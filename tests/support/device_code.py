"""Writes small files in AMD's device-code formats, from their specifications. It shares no code with the readers."""

import hashlib
import io
import stat
import struct
import subprocess
import tarfile
import tempfile
import zipfile
import zlib
from pathlib import Path

import msgpack
import zstandard

from support import require_tool

MACHINES = {
    "gfx803": 0x2A,
    "gfx900": 0x2C,
    "gfx906": 0x2F,
    "gfx908": 0x30,
    "gfx90a": 0x3F,
    "gfx1030": 0x36,
    "gfx1031": 0x37,
    "gfx1100": 0x41,
    "gfx9-generic": 0x51,
    "gfx10-3-generic": 0x53,
}


END_PROGRAM = struct.pack("<I", 0xBF810000)


def code_object(target, kernels=("kernel",), *, version=5, filler=b"", machine=None, vector_registers=8):
    """`kernels` is a list of names, or maps each to its machine code. An address is the same as its file offset."""
    processor, *features = target.split(":")
    flags = machine or MACHINES[processor]
    for name, shift in (("xnack", 8), ("sramecc", 10)):
        flags |= (3 if f"{name}+" in features else 2 if f"{name}-" in features else 1) << shift
    codes = kernels if isinstance(kernels, dict) else dict.fromkeys(kernels, END_PROGRAM)
    start = 64 + 56
    text_start = start + 64 * len(codes)
    strings, symbols, descriptors, text = b"\0", bytes(24), b"", b""
    for kernel, code in codes.items():
        entry, descriptor = text_start + len(text), start + len(descriptors)
        for name, kind, section, address in ((kernel, 2, 2, entry), (f"{kernel}.kd", 1, 1, descriptor)):
            symbols += struct.pack("<IBBHQQ", len(strings), 0x10 | kind, 0, section, address, 64)
            strings += name.encode() + b"\0"
        descriptors += struct.pack("<16xq24xI12x", entry - descriptor, vector_registers // 4 - 1)
        text += code
    metadata = msgpack.packb({"amdhsa.target": target})
    note = struct.pack("<III8s", 7, len(metadata), 32, b"AMDGPU") + metadata + bytes(-len(metadata) % 4)
    # Each section's type, flags, link and data.
    parts = {".rodata": (1, 2, 0, descriptors), ".text": (1, 6, 0, text + filler), ".note": (7, 2, 0, note)}
    parts |= {".dynsym": (11, 2, 5, symbols), ".dynstr": (3, 2, 0, strings)}
    names = "\0".join(["", *parts, ".shstrtab", ""]).encode()
    body, table = b"", bytes(64)
    for name, (kind, uses, link, data) in (parts | {".shstrtab": (3, 0, 0, names)}).items():
        place, entry_size = start + len(body), 24 * (kind == 11)
        fields = (names.index(name.encode()), kind, uses, place, place, len(data), link, 0, 1, entry_size)
        table += struct.pack("<IIQQQQIIQQ", *fields)
        body += data
    end = start + len(body)
    ident = b"\x7fELF\2\1\1\x40" + bytes([version - 2]) + bytes(7)
    header = struct.pack("<16sHHIQQQIHHHHHH", ident, 3, 224, 1, 0, 64, end, flags, 64, 56, 1, 64, 7, 6)
    return header + struct.pack("<IIQQQQQQ", 1, 5, 0, 0, 0, end, end, 1) + body + table


def bundle(targets, *, alignment=4096, **options):
    """`targets` is a list of target IDs, or maps each to its code."""
    codes = targets if isinstance(targets, dict) else {target: code_object(target, **options) for target in targets}
    entries = {"host-x86_64-unknown-linux-gnu-": b""}
    entries |= {f"hipv4-amdgcn-amd-amdhsa--{target}": code for target, code in codes.items()}
    table = b"__CLANG_OFFLOAD_BUNDLE__" + struct.pack("<Q", len(entries))
    start = len(table) + sum(24 + len(name) for name in entries)
    body = b""
    for name, code in entries.items():
        body += bytes(-(start + len(body)) % alignment)
        table += struct.pack("<QQQ", start + len(body), len(code), len(name)) + name.encode()
        body += code
    return table + body


def compressed(plain, version=2, method="zstd", *, claimed_size=None):
    data = zstandard.compress(plain) if method == "zstd" else zlib.compress(plain)
    size = len(plain) if claimed_size is None else claimed_size
    layout = {1: "<I", 2: "<II", 3: "<QQ"}[version]
    sizes = [size] if version == 1 else [16 + struct.calcsize(layout) + len(data), size]
    start = b"CCOB" + struct.pack("<HH", version, method == "zstd") + struct.pack(layout, *sizes)
    return start + hashlib.md5(plain).digest()[:8] + data


def kpack(contents, *, zstd=True):
    """`contents` maps each binary's key to its targets."""
    codes = [(key, target, code_object(target)) for key, targets in contents.items() for target in targets]
    toc = {"compression_scheme": "zstd-per-kernel" if zstd else "none", "toc": {key: {} for key in contents}}
    data, blobs = struct.pack("<I", len(codes)) if zstd else b"", []
    for ordinal, (key, target, code) in enumerate(codes):
        toc["toc"][key][target] = {"ordinal": ordinal, "original_size": len(code)}
        blobs.append({"offset": 64 + len(data), "size": len(code)})
        data += struct.pack("<I", len(frame := zstandard.compress(code))) + frame if zstd else code
    toc |= {"zstd_offset": 64, "zstd_size": len(data)} if zstd else {"blobs": blobs}
    return struct.pack("<4sIQ48x", b"KPAK", 1, 64 + len(data)) + data + msgpack.packb(toc)


def write(root, files):
    """Bytes and text become files, and a Path becomes a link to it."""
    for name, content in files.items():
        path = root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.unlink(missing_ok=True)
        if isinstance(content, Path):
            path.symlink_to(content)
        else:
            path.write_bytes(content.encode() if isinstance(content, str) else content)
    return root


def library(
    path, bundles=(), *, source="", links=(), flags=(), soname=None, versions=None, sections=None, program=False
):
    """Links a real shared library or program, with its bundles laid out as clang does. It needs no C library."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as directory:
        scratch = Path(directory)
        assembly = '.section .note.GNU-stack,"",@progbits\n'
        for number, data in enumerate(bundles):
            (scratch / f"{number}.bin").write_bytes(data)
            assembly += f'.section .hip_fatbin,"a"\n.p2align 12\nbundle{number}: .incbin "{scratch}/{number}.bin"\n'
            assembly += f'.section .hipFatBinSegment,"aw"\n.p2align 3\n.long 0x48495046, 1\n.quad bundle{number}, 0\n'
        for name, data in (sections or {}).items():
            (scratch / name).write_bytes(data)
            assembly += f'.section {name},"a"\n.incbin "{scratch / name}"\n'
        write(scratch, {"code.s": assembly, "code.c": source + ("\nvoid _start(void) {}" if program else "")})
        command = [require_tool("gcc"), "-nostdlib", "-fPIC", "-w", "-Wl,--no-as-needed,--build-id", "-o", path]
        command += ["-Wl,--allow-shlib-undefined"] if program else ["-shared", f"-Wl,-soname,{soname or path.name}"]
        if versions:
            command.append(f"-Wl,--version-script={write(scratch, {'versions': versions}) / 'versions'}")
        subprocess.run([*command, scratch / "code.c", scratch / "code.s", *links, *flags], check=True)
    return path


def solution(number, kernel, *, assembly):
    return {"name": kernel, "index": number, "sizeMapping": {"sourceKernel": not assembly}}


def matching(*numbers):
    return {"type": "Matching", "table": [{"key": [number, 1], "index": number, "speed": 1.5} for number in numbers]}


def index(solutions, rows):
    """`rows` maps each processor, or None for all, to its part of the tree."""
    tree = [
        {
            "predicate": {"type": "AMDGPU", "value": {"type": "Processor", "value": name}}
            if name
            else {"type": "TruePred"},
            "library": {"type": "ProblemMap", "map": {"Contraction": part}},
        }
        for name, part in rows.items()
    ]
    return {"solutions": solutions, "library": {"type": "Hardware", "rows": tree}}


SHARD = "TensileLibrary_Type_BB_HPA_Contraction_l_Alik_Bljk_Cijk_Dijk"
SOURCE_KERNEL = "Cijk_Alik_Bljk_BBH_MT32_KLS_WGM1"


def assembly_kernel(processor):
    return f"Cijk_Alik_Bljk_BBH_MT64_ISA{processor[3:]}_KLA_WGM8"


def _source_modules(stem, processor, kernels):
    modes = {"-xnack-": ":xnack-", "-xnack+": ":xnack+"} if processor == "gfx90a" else {"": ""}
    return {
        f"{stem}{processor}{suffix}.hsaco": code_object(processor + mode, kernels) for suffix, mode in modes.items()
    }


def _shard(number, kernel, assembly):
    return msgpack.packb({"solutions": [solution(number, kernel, assembly=assembly)], "library": matching(number)})


def lazy_tensile(*processors):
    """rocBLAS's files from ROCm 5.3 on, by name."""
    files = {f"{SHARD}_fallback.dat": _shard(1, SOURCE_KERNEL, False)}
    for number, processor in enumerate(processors, 2):
        shards = {processor: f"{SHARD}_{processor}", None: f"{SHARD}_fallback"}
        rows = {key: {"type": "Placeholder", "value": name} for key, name in shards.items()}
        files[f"TensileLibrary_lazy_{processor}.dat"] = msgpack.packb(index([], rows))
        files[f"{SHARD}_{processor}.dat"] = _shard(number, assembly_kernel(processor), True)
        files[f"{SHARD}_{processor}.co"] = code_object(processor, [assembly_kernel(processor)])
        files |= _source_modules(f"{SHARD}_fallback_", processor, [SOURCE_KERNEL])
        files |= _source_modules("Kernels.so-000-", processor, ["Cijk_B"])
    return files


def single_file_tensile(*processors):
    """rocBLAS's files up to ROCm 5.1, and in Debian's 5.5."""
    solutions, rows, files = [solution(1, SOURCE_KERNEL, assembly=False)], {}, {}
    for number, processor in enumerate(processors, 2):
        solutions.append(solution(number, assembly_kernel(processor), assembly=True))
        rows[processor] = matching(number)
        files[f"TensileLibrary_{processor}.co"] = code_object(processor, [assembly_kernel(processor)])
        files |= _source_modules("Kernels.so-000-", processor, ["Cijk_B", SOURCE_KERNEL])
    return files | {"TensileLibrary.dat": msgpack.packb(index(solutions, rows | {None: matching(1)}))}


def hipblaslt_files(*processors):
    files, mapping, extops = {"hipblasltTransform.hsaco": bundle(processors)}, {}, {}
    for number, processor in enumerate(processors):
        shard = mapping[number] = f"{SHARD}_{processor}"
        master = index([], {processor: {"type": "Placeholder", "value": shard}})
        files[f"TensileLibrary_lazy_{processor}.dat"] = msgpack.packb(master)
        files[f"{shard}.dat"] = _shard(number, assembly_kernel(processor), True)
        files[f"{shard}.co"] = compressed(bundle([processor], kernels=[assembly_kernel(processor)]))
        files[f"Kernels.so-000-{processor}.hsaco"] = code_object(processor)
        files[f"extop_{processor}.co"] = code_object(processor, ["AMax_S"])
        extops[processor] = {"AMax": {"S": [{"func_name": "AMax_S", "co_path": f"extop_{processor}.co"}]}}
    files["hipblasltExtOpLibrary.dat"] = msgpack.packb(extops)
    return files | {"TensileLiteLibrary_lazy_Mapping.dat": msgpack.packb(mapping)}


def tar(files, compression=""):
    """Of the same kinds of content as `write` takes."""
    out = io.BytesIO()
    with tarfile.open(fileobj=out, mode=f"w:{compression.replace('zst', '')}") as archive:
        for name, content in files.items():
            info = tarfile.TarInfo(name)
            if isinstance(content, Path):
                info.type, info.linkname, content = tarfile.SYMTYPE, str(content), b""
            info.size = len(content)
            archive.addfile(info, io.BytesIO(content))
    return zstandard.compress(out.getvalue()) if compression == "zst" else out.getvalue()


def ar(members):
    return b"!<arch>\n" + b"".join(
        f"{name:<16}{0:<12}{0:<6}{0:<6}{644:<8}{len(data):<10}`\n".encode() + data + b"\n" * (len(data) % 2)
        for name, data in members.items()
    )


def deb(files, compression="xz"):
    data = f"data.tar.{compression}".rstrip(".")
    return ar({"debian-binary": b"2.0\n", "control.tar.gz": tar({}, "gz"), data: tar(files, compression)})


def wheel(files, method=zipfile.ZIP_DEFLATED):
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w") as archive:
        for name, content in files.items():
            info = zipfile.ZipInfo(name)
            if isinstance(content, Path):
                info.external_attr, content = stat.S_IFLNK << 16, str(content)
            archive.writestr(info, content, method)
    return out.getvalue()


PACKERS = {
    "wheel": wheel,
    "stored-wheel": lambda files: wheel(files, zipfile.ZIP_STORED),
    **{f"deb-{each}": lambda files, each=each: deb(files, each) for each in ("", "gz", "xz", "zst", "bz2")},
    **{f"tar-{each}": lambda files, each=each: tar(files, each) for each in ("", "gz", "xz", "zst")},
}


def zeros(mebibytes):
    return zstandard.compress(bytes(1 << 20)) * mebibytes
