"""The kernels of each of an image's libraries."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from gfxforge.base import paths
from gfxforge.base.files import write_atomically
from gfxforge.binaries.targets import TargetId
from gfxforge.inspect.reading.file import File

Kernels = Mapping[str, Sequence[str]]

_LIBRARY = re.compile(r"/lib(?P<library>[\w+-]{1,48}?)(?:-[0-9a-f]{8})*\.so[.\d]*$|/(?P<loader>rocblas|hipblaslt)/")


def library_of(path: str) -> str | None:
    """`rocblas` for librocblas.so.4, and `rocblas-tensile` for the files that it loads."""
    found = _LIBRARY.search(path)
    return found and (found["library"] or f"{found['loader']}-tensile")


def kernels_in(files: Iterable[File], device: TargetId) -> Kernels:
    kernels: dict[str, set[str]] = defaultdict(set)
    for file in files:
        if not file.fault and (library := library_of(file.path)):
            kernels[library] |= file.kernels_for(device)
    return {library: sorted(names) for library, names in sorted(kernels.items()) if names}


def remember(content_id: str, arch: str, kernels: Kernels) -> None:
    """Reading an image takes seconds, and every run of the suite on it asks."""
    write_atomically(_path(content_id, arch), json.dumps(kernels).encode(), durable=False)


def remembered(content_id: str, arch: str) -> Kernels | None:
    path = _path(content_id, arch)
    return dict(json.loads(path.read_bytes())) if path.exists() else None


def _path(content_id: str, arch: str) -> Path:
    return paths.cache_dir("kernels") / f"{content_id.rpartition(':')[2][:16]}-{arch}.json"
