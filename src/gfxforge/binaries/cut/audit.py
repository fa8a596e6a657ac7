"""The guard that no fat file ships: nothing under a root may hold code or an index for another processor."""

from collections.abc import Container
from pathlib import Path

from ..errors import FormatError
from ..formats import contents, tensile
from ..formats.region import open_region
from ..targets import is_named_for_another, processor_in_name
from ..walk import kind_of_file, regular_files


def audit(root: Path, processor: str, *, only: Container[Path] | None = None) -> tuple[int, list[str]]:
    """The number of files with device code, and a line for each fault."""
    count, faults = 0, []
    for path in (path for path in regular_files(root) if only is None or path in only):
        try:
            held = _processors_held(path, processor)
        except FormatError as error:
            faults.append(f"{path} cannot be read, so it may hold other targets: {error}")
            continue
        count += bool(held)
        if foreign := sorted(each for each in held if is_named_for_another(each, processor)):
            faults.append(f"{path} holds {', '.join(foreign)}")
    return count, faults


def _processors_held(path: Path, processor: str) -> set[str]:
    name = path.name
    if tensile.DATA_NAME.fullmatch(name) and is_named_for_another(name, processor):
        return {str(processor_in_name(name))}
    if tensile.MASTER_NAME.fullmatch(name) and ".dat" in name:
        with open_region(path) as region:
            return {each for row in tensile.Index(tensile.document_in(name, region)).rows for each in row.processors}
    if kind_of_file(path) is None:
        return set()
    with open_region(path) as region:
        return {target.processor for target in contents.targets_in(region)}
