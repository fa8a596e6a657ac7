"""What the data files of rocBLAS and hipBLASLt name."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from gfxforge.binaries.errors import FormatError, OverLimit
from gfxforge.binaries.formats import compression, packed, tensile
from gfxforge.binaries.formats.region import Region, Spool, scratch_file
from gfxforge.binaries.targets import serves
from gfxforge.inspect.reading import yaml_index
from gfxforge.inspect.reading.limits import MAX_NAME_BYTES, Budget, within_memory
from gfxforge.inspect.reading.name_store import NameStore


@dataclass(frozen=True, slots=True)
class RowKernels:
    """What one top row of an index can choose. The kernels' names are in the name store."""

    processors: frozenset[str]  # empty if the row is for all
    shards: Region
    assembly: Region
    source: Region
    undefined: int  # solutions that the tree names and the index lacks


@dataclass(frozen=True, slots=True)
class IndexContents:
    processors: frozenset[str]
    choices: list[RowKernels]
    first_solution: int | None

    def choices_for(self, processor: str) -> list[RowKernels]:
        return [row for row in self.choices if any(serves(each, processor) for each in row.processors or [processor])]


def _document(name: str, region: Region, budget: Budget) -> Region:
    if name.endswith(".zlib"):
        return Spool(budget.metered(compression.zlib_chunks(region)), tensile.MAX_INDEX).whole()
    return region


def read_index(
    name: str, region: Region, wanted: Callable[[tensile.Row], bool], name_store: NameStore, budget: Budget
) -> IndexContents:
    document = _document(name, region, budget)
    if ".yaml" not in name:
        return _read_packed(document, wanted, name_store, budget)
    with scratch_file() as recoded:
        yaml_index.recode(document, recoded, budget)
        return _read_packed(Region.of_file(recoded), wanted, name_store, budget)


def _read_packed(
    document: Region, wanted: Callable[[tensile.Row], bool], name_store: NameStore, budget: Budget
) -> IndexContents:
    index = tensile.Index(within_memory(document))
    solutions: dict[int, tensile.Solution] = {}
    room = MAX_NAME_BYTES
    for solution in index.solutions():
        solutions[solution.number] = solution
        room -= len(solution.kernel) + 64
        if room < 0:
            raise OverLimit(f"its kernels' names take more than {MAX_NAME_BYTES:,} bytes")
    choices = []
    one_audience = len({row.processors for row in index.rows}) == 1
    for row in filter(wanted, index.rows):
        leaves = index.leaves([row])
        # Where the tree has a node that we cannot follow, any solution may be chosen, but not for just any processor.
        everything = one_audience and not leaves.complete
        chosen = [solutions[number] for number in (solutions if everything else leaves.solutions & solutions.keys())]
        budget.spend(sum(len(each.kernel) + 64 for each in chosen))
        choices.append(
            RowKernels(
                row.processors,
                name_store.put_names(sorted(leaves.shards)),
                name_store.put_names(sorted({each.kernel for each in chosen if each.is_assembly})),
                name_store.put_names(sorted({each.kernel for each in chosen if not each.is_assembly})),
                len(leaves.solutions - solutions.keys()),
            )
        )
    return IndexContents(
        frozenset().union(*(row.processors for row in index.rows)), choices, min(solutions, default=None)
    )


def read_extops(name: str, region: Region, budget: Budget) -> dict[str, dict[str, set[str]]]:
    """By processor, then by code object file: the kernels named."""
    found: dict[str, dict[str, set[str]]] = {}
    try:
        for processor, operations in packed.unpack_map(_document(name, region, budget)).items():
            files = found.setdefault(str(processor).partition(":")[0], {})
            kernels: list[dict[str, Any]] = [
                kernel for types in operations.values() for listed in types.values() for kernel in listed
            ]
            for kernel in kernels:
                files.setdefault(kernel["co_path"].rpartition("/")[2], set()).add(kernel["func_name"].strip())
    except (LookupError, TypeError, AttributeError) as error:
        raise FormatError(f"not a list of hipBLASLt's extension operations: {type(error).__name__} {error}") from error
    return found


def read_mapping(name: str, region: Region, budget: Budget) -> dict[str, int]:
    """The number of each shard's first solution."""
    document = packed.unpack_map(_document(name, region, budget))
    if not all(isinstance(number, int) and isinstance(shard, str) for number, shard in document.items()):
        raise FormatError("not a map from solution numbers to files")
    return {shard: number for number, shard in document.items()}
