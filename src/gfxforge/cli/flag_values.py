"""The values that completion offers for a flag."""

from collections.abc import Iterable

from gfxforge.catalog import load_catalog
from gfxforge.host import EngineKind
from gfxforge.suite.checks import read_checks


def values_of(flag: str) -> Iterable[str]:
    if flag == "--check":
        return (check.name for check in read_checks())
    if flag == "--engine":
        return map(str, EngineKind)
    catalog = load_catalog()
    stacks = catalog.stacks.values()
    values: dict[str, Iterable[str]] = {
        "--arch": catalog.targets,
        **dict.fromkeys(("--rocm", "--from", "--to"), tuple(stack.rocm for stack in stacks)),
        "--stack": (stack.vendor for stack in stacks),
        "--tensile": (*catalog.tensile, "all"),
        **dict.fromkeys(("--with", "--without", "--only", "--source"), catalog.components),
    }
    return values.get(flag, ())
