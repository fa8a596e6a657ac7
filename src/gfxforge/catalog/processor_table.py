"""Generates binaries/processors.py from recipes/targets.yaml, since a build stage reads no YAML."""

from gfxforge.base import paths
from gfxforge.base.yamlfile import read_document
from gfxforge.catalog.model import TargetsFile
from gfxforge.catalog.values import version_of

COMMAND = "python -m gfxforge.catalog.processor_table"
PATH = paths.PACKAGE / "binaries" / "processors.py"


def table_text() -> str:
    file = read_document(paths.RECIPES / "targets.yaml").parse(TargetsFile)
    processors = sorted((*file.targets, *file.other_processors), key=lambda each: version_of(each.name))
    rows = [(each.name, each.machine, each.generic or "") for each in processors if each.machine]
    rows += ((family.name, family.machine, "") for family in file.generic_families)
    return (
        f'"""Generated from recipes/targets.yaml by `{COMMAND}`. Do not edit."""\n\n'
        "# The name, the machine number, and the generic family if it is in one.\n"
        "TABLE = (\n"
        + "".join(f'    ("{name}", 0x{machine:02X}, "{generic}"),\n' for name, machine, generic in rows)
        + ")\n"
    )


if __name__ == "__main__":
    PATH.write_text(table_text())
