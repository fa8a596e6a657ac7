"""Reads one file into its facts."""

import hashlib
import posixpath
import re
from collections.abc import Callable, Collection, Iterator

from gfxforge.binaries.errors import FormatError, NotUnderstood, OverLimit
from gfxforge.binaries.formats import bundle, code_object, compression, contents, elf, kpack, packed, tensile
from gfxforge.binaries.formats.region import MAX_READ, Region, Spool
from gfxforge.binaries.patches import buffer_descriptors
from gfxforge.binaries.targets import SPIRV, TargetId, is_named_for_another
from gfxforge.inspect.reading import indexes
from gfxforge.inspect.reading.code_objects import check_kernels
from gfxforge.inspect.reading.file import HIP_RUNTIME, DeviceCode, File, FileKind, KpackReference, rocm_library
from gfxforge.inspect.reading.limits import MAX_TARGETS, Budget
from gfxforge.inspect.reading.linkage import read_linkage
from gfxforge.inspect.reading.name_store import NameStore

CODE_NAME = re.compile(r".*\.(hsaco|kpack)|.*gfx.*\.co")
INDEX_NAME = re.compile(r"TensileLibrary.*\.(dat|yaml)(\.zlib)?")
MANIFEST = "/usr/share/gfxforge/manifest.json"
_TEXTS = (
    MANIFEST,
    ".md5sums",
    "/var/lib/dpkg/diversions",
    "/etc/ld.so.cache",
    "/.info/version",
    "/torch/version.py",
    "/bitsandbytes/cextension.py",
)
_MAX_TEXT = 4 << 20
_KPACK_SECTION = ".rocm_kpack_ref"
_STT_AMDGPU_HSA_KERNEL = 10
_BITCODE = b"BC\xc0\xde"
# A sign to search for, and the shape of the whole string around it.
_OPENED = {
    HIP_RUNTIME: (b"libamd_comgr.so.", re.compile(rb"libamd_comgr\.so\.\d+")),
    "MIOpen": (b"/clang", re.compile(rb"/[!-~]+/clang(\+\+)?(-\d+)?")),
    "rocblas": (b"/library", re.compile(rb"/[!-~]*/library/?")),
    "hipblaslt": (b"hipblasltExtOpLibrary", re.compile(rb"[!-~]*hipblasltExtOpLibrary[!-~]*")),
}


class Scanner:
    def __init__(
        self, name_store: NameStore, processors: Collection[str], *, alone: bool = False, hashed: Callable[[File], bool]
    ) -> None:
        """Given processors, it leaves other processors' compressed code unopened, and their shards unless `alone`."""
        self._name_store = name_store
        self._processors = processors
        self._alone = alone
        self._hashed = hashed

    def scan(self, path: str, region: Region, budget: Budget) -> File | None:
        """None for a file that no rule looks into."""
        file = File(path, FileKind.OTHER, region.size)
        try:
            if not self._read(file, region, budget):
                return None
            if self._hashed(file):
                digest = hashlib.md5(usedforsecurity=False)
                for chunk in region.chunks():
                    digest.update(chunk)
                file.md5 = digest.hexdigest()
            return file
        except FormatError as error:
            # A new error, without the frames that hold the file's data.
            file.fault = type(error)(f"{error!s:.400}")
            return file

    def _read(self, file: File, region: Region, budget: Budget) -> bool:
        head, name = region.head(contents.HEAD_SIZE), file.name
        kind = contents.kind_of(head)
        if kind is contents.ContentType.HOST:
            self._host(file, region, budget)
        elif kind is contents.ContentType.CODE_OBJECT:
            file.kind = FileKind.CODE_OBJECT
            target = code_object.target_of(elf.Elf(region).header)
            self._code_object(file, _add(file.code, target, region.size), target, region, budget)
            file.bundles[frozenset([target])] += 1
        elif kind in (contents.ContentType.BUNDLE, contents.ContentType.ARCHIVE):
            file.kind = FileKind.BUNDLE if kind is contents.ContentType.BUNDLE else FileKind.STATIC
            self._bundles(file, region, budget)
        elif kind is contents.ContentType.KPACK:
            file.kind = FileKind.KPACK
            self._kpack(file, region, budget)
        elif INDEX_NAME.fullmatch(name) or tensile.EXTOP_NAME.fullmatch(name) or tensile.MAPPING_NAME.fullmatch(name):
            file.kind = FileKind.INDEX
            return self._index(file, region, budget)
        elif CODE_NAME.fullmatch(name) or (rocm_library(name) and not region.size):
            file.kind = FileKind.LIBRARY if rocm_library(name) else FileKind.CODE_OBJECT
            starts = (elf.MAGIC + b"\2\1", bundle.PLAIN_MAGIC, bundle.COMPRESSED_MAGIC, kpack.MAGIC)
            if any(start.startswith(head) for start in starts):
                raise FormatError(f"cut off after {len(head)} bytes")
            if not any(head):
                raise FormatError("it starts with zeros")
            raise NotUnderstood("it starts like no code object, bundle or kpack archive")
        elif file.path.endswith(_TEXTS) and region.size <= _MAX_TEXT:
            file.text = self._name_store.put(region.chunks())
        else:
            return False
        return True

    def _wanted(self, target: TargetId) -> bool:
        return not self._processors or any(map(target.serves, self._processors))

    def _host(self, file: File, region: Region, budget: Budget) -> None:
        file.kind = FileKind.LIBRARY
        host = elf.Elf(region)
        if host.header.type not in (elf.ET_DYN, elf.ET_EXEC):
            file.kind = FileKind.STATIC
        # A file of debug symbols keeps the tables of its library, and none of the content.
        elif any(section.type == elf.SHT_NOBITS for section in filter(None, [host.section(".text")])):
            return
        host.check_complete()
        file.linkage = read_linkage(host, self._name_store)
        if host.header.type == elf.ET_EXEC or (file.linkage and file.linkage.is_program):
            file.kind = FileKind.PROGRAM
        if (library := file.rocm_library) in _OPENED and (constants := host.section(".rodata")):
            file.opens = set(_strings_like(host.data(constants), *_OPENED[library]))
            if library == "MIOpen" and buffer_descriptors.PROCESSOR in self._processors:
                sources = host.data(constants).head(MAX_READ)
                file.stale_words_in_source = buffer_descriptors.stale_words_in_source(sources)
        if reference := host.section(_KPACK_SECTION):
            file.kpack_reference = _kpack_reference(host.data(reference))
        elif not host.sections and rocm_library(file.name):
            raise NotUnderstood("it has no section table, so its device code cannot be found")
        else:
            self._bundles(file, region, budget)
            if not file.bundles and _has_wrappers(host):
                raise FormatError("it registers device code, but its .hip_fatbin section holds none")

    def _bundles(self, file: File, region: Region, budget: Budget) -> None:
        for each in contents.bundles_in(region):
            entries = [(entry.target, entry.code) for entry in each.entries if entry.target]
            form = each.compression
            if form:
                budget.spend(form.plain_size)
                file.compression_versions.add(form.version)
            for target, data in entries:
                code = _add(file.code, target, data.size)
                if data.size and (form is None or self._wanted(target)):
                    self._code_object(file, code, target, data, budget)
            if form and all(self._wanted(target) for target, _ in entries):
                form.check_complete()
            file.bundles[frozenset(target for target, _ in entries)] += 1
            if len(file.bundles) > MAX_TARGETS:
                raise OverLimit(f"its bundles have more than {MAX_TARGETS} different lists of targets")

    def _kpack(self, file: File, region: Region, budget: Budget) -> None:
        for member in kpack.read_members(region):
            data = member.stored
            if member.compressed:
                data = Spool(budget.metered(compression.zstd_chunks(data)), compression.MAX_DECOMPRESSED).whole()
            else:
                budget.spend(data.size)  # the table may name the same bytes many times
            code = _add(file.kpack_contents.setdefault(member.binary, {}), member.target, data.size)
            if data.size:
                self._code_object(file, code, member.target, data, budget)
        for codes in file.kpack_contents.values():
            for target, code in codes.items():
                _code_for(file.code, target).absorb(code)
        file.bundles[frozenset(file.code)] += 1

    def _code_object(self, file: File, code: DeviceCode, label: TargetId, data: Region, budget: Budget) -> None:
        head = data.head(contents.HEAD_SIZE)
        if label.processor == SPIRV or head.startswith(_BITCODE):
            return
        if not code_object.is_code_object(head):
            fault = FormatError if len(head) < contents.HEAD_SIZE or not any(head) else NotUnderstood
            raise fault(f"its entry for {label} is no code object")
        parsed = elf.Elf(data)
        parsed.check_complete()
        code.versions.add(code_object.version_of(parsed.header))
        if not (actual := code_object.target_of(parsed.header)).fits(label):
            code.really_for.add(actual)
        # With no processor given, only a Tensile directory's kernels are looked up.
        if self._wanted(label) and (self._processors or file.kind in (FileKind.CODE_OBJECT, FileKind.BUNDLE)):
            code.shelved_kernels.append(self._name_store.put_names(_kernels(parsed)))
            check_kernels(parsed, budget, code)

    def _index(self, file: File, region: Region, budget: Budget) -> bool:
        name, processors = file.name, self._processors
        if tensile.EXTOP_NAME.fullmatch(name):
            file.extops = indexes.read_extops(name, region, budget)
        elif tensile.MAPPING_NAME.fullmatch(name):
            file.mapping = indexes.read_mapping(name, region, budget)
        elif self._alone or tensile.MASTER_NAME.fullmatch(name) or not _for_others(name, processors):
            file.index = indexes.read_index(
                name,
                region,
                lambda row: not processors or any(map(row.applies_to, processors)),
                self._name_store,
                budget,
            )
        else:
            return False
        return True


def _for_others(name: str, processors: Collection[str]) -> bool:
    return bool(processors) and all(is_named_for_another(name, processor) for processor in processors)


def _code_for(codes: dict[TargetId, DeviceCode], target: TargetId) -> DeviceCode:
    code = codes.get(target) or codes.setdefault(target, DeviceCode())
    if len(codes) > MAX_TARGETS:
        raise OverLimit(f"it names more than {MAX_TARGETS} targets")
    return code


def _add(codes: dict[TargetId, DeviceCode], target: TargetId, size: int) -> DeviceCode:
    code = _code_for(codes, target)
    code.size += size
    code.objects += 1
    code.empty += not size
    return code


def _has_wrappers(host: elf.Elf) -> bool:
    wrappers = host.section(contents.WRAPPER_SECTION)
    return bool(wrappers and wrappers.size and host.section(contents.FATBIN_SECTION))


def _kernels(parsed: elf.Elf) -> Iterator[str]:
    tables = {section.type: section for section in parsed.sections}
    table = tables.get(elf.SHT_DYNSYM) or tables.get(elf.SHT_SYMTAB)
    if table is None:
        return
    strings = parsed.linked_strings(table)
    for offset, info, _, section, _, _ in parsed.data(table).records(elf.SYMBOL):
        # From version 3 a kernel is a function with a descriptor, which is an object named NAME.kd.
        if section and info & 0xF in (1, _STT_AMDGPU_HSA_KERNEL):
            name = elf.string_at(strings, offset)
            if name.endswith(".kd") or info & 0xF == _STT_AMDGPU_HSA_KERNEL:
                yield name.removesuffix(".kd")


def _strings_like(constants: Region, sign: bytes, pattern: re.Pattern[bytes]) -> Iterator[str]:
    data = constants.head(MAX_READ // 2)
    position = 0
    for _ in range(256):
        if (found := data.find(sign, position)) < 0 or (position := data.find(b"\0", found)) < 0:
            return
        text = data[data.rfind(b"\0", 0, found) + 1 : position]
        if len(text) < 512 and pattern.fullmatch(text):
            yield text.decode()


def _kpack_reference(section: Region) -> KpackReference:
    document = packed.unpack_map(section)
    binary, paths = document.get("kernel_name"), document.get("kpack_search_paths")
    if not (isinstance(binary, str) and isinstance(paths, list) and all(isinstance(path, str) for path in paths)):
        raise NotUnderstood(f"its {_KPACK_SECTION} section names no archive")
    if len(paths) > MAX_TARGETS:
        raise OverLimit(f"it names more than {MAX_TARGETS} kpack archives")
    return KpackReference(binary, tuple(map(posixpath.normpath, paths)))
