"""The facts about one file."""

import posixpath
import re
from collections import Counter
from dataclasses import dataclass, field
from enum import StrEnum

from gfxforge.binaries.errors import FormatError
from gfxforge.binaries.formats.region import Region
from gfxforge.binaries.targets import TargetId
from gfxforge.inspect.reading.indexes import IndexContents
from gfxforge.inspect.reading.linkage import Linkage
from gfxforge.inspect.reading.name_store import names_in

HIP_RUNTIME = "amdhip64"
# Wheels add a hash to the names of the libraries that they carry.
_ROCM_LIBRARY = re.compile(
    r"lib(amdhip64|hsa-runtime64|amd_comgr|hiprtc|amdocl64|amd_smi|rocm_smi64|roctracer64|roctx64|rccl|MIOpen|migraphx"
    r"|(?:roc|hip)(?:blas|solver|sparse|fft|rand)|hipblaslt|hipsparselt)(?:-[0-9a-f]{8})*\.so(?:\.\d+)*"
)


def rocm_library(name: str) -> str | None:
    """`rocblas` for librocblas.so.4."""
    match = _ROCM_LIBRARY.fullmatch(name)
    return match[1] if match else None


class FileKind(StrEnum):
    LIBRARY = "library"
    PROGRAM = "program"
    STATIC = "static"
    CODE_OBJECT = "code-object"
    BUNDLE = "bundle"
    KPACK = "kpack"
    INDEX = "index"
    OTHER = "other"


LOOSE_KINDS = (FileKind.CODE_OBJECT, FileKind.BUNDLE, FileKind.KPACK)


@dataclass(slots=True)
class DeviceCode:
    """A file's code for one target."""

    size: int = 0
    objects: int = 0
    empty: int = 0
    versions: set[int] = field(default_factory=set)
    really_for: set[TargetId] = field(default_factory=set)  # where a code object contradicts its label
    shelved_kernels: list[Region] = field(default_factory=list)
    overwriting: int = 0  # kernels that destroy registers which they still need
    # Kernels with a buffer descriptor that leaves stale cache lines, and Tensile's whose descriptors do not.
    stale_reading: int = 0
    mended: int = 0

    def absorb(self, other: "DeviceCode") -> None:
        self.size += other.size
        self.objects += other.objects
        self.empty += other.empty
        self.versions |= other.versions
        self.really_for |= other.really_for
        self.shelved_kernels += other.shelved_kernels
        self.overwriting += other.overwriting
        self.stale_reading += other.stale_reading
        self.mended += other.mended

    def kernels(self) -> set[str]:
        return {name for stored in self.shelved_kernels for name in names_in(stored)}


@dataclass(frozen=True, slots=True)
class KpackReference:
    binary: str
    search_paths: tuple[str, ...]


@dataclass(slots=True, eq=False)
class File:
    path: str
    kind: FileKind
    size: int
    # Why it could not be read to the end. Its other facts are then incomplete, and no rule may rest on them.
    fault: FormatError | None = None

    md5: str | None = None

    code: dict[TargetId, DeviceCode] = field(default_factory=dict)
    # The runtime picks one code object from each bundle. How many bundles offer each set of targets.
    bundles: Counter[frozenset[TargetId]] = field(default_factory=Counter)
    compression_versions: set[int] = field(default_factory=set)

    linkage: Linkage | None = None
    # The names of what a ROCm library opens by itself: libraries, compilers, kernel directories.
    opens: set[str] = field(default_factory=set)
    # Descriptors that leave stale cache lines, in the kernels that it compiles at run time.
    stale_words_in_source: int = 0
    kpack_reference: KpackReference | None = None
    kpack_contents: dict[str, dict[TargetId, DeviceCode]] = field(default_factory=dict)

    index: IndexContents | None = None
    extops: dict[str, dict[str, set[str]]] | None = None
    mapping: dict[str, int] | None = None
    text: Region | None = None

    @property
    def name(self) -> str:
        return posixpath.basename(self.path)

    @property
    def directory(self) -> str:
        return posixpath.dirname(self.path)

    @property
    def rocm_library(self) -> str | None:
        if self.linkage is None:
            return None
        return rocm_library(self.linkage.soname or "") or rocm_library(self.name)

    @property
    def is_rocm(self) -> bool:
        return bool(self.code or self.rocm_library) or self.kind is FileKind.INDEX

    def serves(self, processor: str) -> bool:
        return any(target.serves(processor) for target in self.code)

    def kernels_for(self, device: TargetId) -> set[str]:
        return set().union(*(code.kernels() for target, code in self.code.items() if target.fits(device)))
