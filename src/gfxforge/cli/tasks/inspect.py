"""The `inspect` task."""

import posixpath
from collections import Counter, defaultdict
from collections.abc import Iterator

from gfxforge.base.errors import BadInput
from gfxforge.cli.flags.checking import InspectFlags
from gfxforge.cli.output import Output, format_size
from gfxforge.cli.selection import selection_of
from gfxforge.engine import Image
from gfxforge.inspect import InspectedFile, Inspection
from gfxforge.inspect.rules.targets import in_order
from gfxforge.tools.inspection import inspect_cells, inspect_named

_STYLES = {"error": "red", "warning": "yellow", "note": "dim"}
_SHOWN_PER_RULE = 8


def inspect(out: Output, flags: InspectFlags) -> int:
    def announce(name: str, image: Image) -> None:
        out.note(f"Reading {name} ({format_size(image.size_bytes)})")

    selection = selection_of(flags)
    if flags.what:
        found = [inspect_named(flags.what, selection, flags.results, announce)]
    elif selection.is_empty:
        raise BadInput("Nothing to inspect is named.", next_step="Name an image or a path, or a built cell by --arch.")
    else:
        found = inspect_cells(selection, flags.results, announce)
    out.document(found[0].to_json() if len(found) == 1 else _joined(found))
    for number, inspection in enumerate(found):
        out.say(("\n" if number else "") + inspection.what, "bold")
        _show_files(out, inspection)
        show_findings(out, inspection)
        out.say(f"\n{inspection.summary}", "green" if inspection.ok else "red")
        if inspection.arch is None and any(file.code for file in inspection.files):
            out.say("Add --arch to learn whether it serves your GPU.")
    return 0 if all(inspection.ok for inspection in found) else 1


def _joined(found: list[Inspection]) -> dict[str, object]:
    """One document for several cells, each entry with its cell."""
    return {
        "format": found[0].to_json()["format"],
        "ok": all(each.ok for each in found),
        "cells": [{"id": each.cell, "arch": each.arch, "content_id": each.content_id, "ok": each.ok} for each in found],
        "files": [{"cell": each.cell, **file.to_json()} for each in found for file in each.files],
        "findings": [{"cell": each.cell, **finding.to_json()} for each in found for finding in each.findings],
    }


def _show_files(out: Output, inspection: Inspection) -> None:
    """Each library by itself; loose code objects by directory, since there are thousands."""
    groups = defaultdict(list)
    for file in (file for file in inspection.files if file.code):
        loose = file.kind in ("code-object", "bundle")
        groups[posixpath.dirname(file.path) + "/" if loose else file.path].append(file)
    for path, files in groups.items():
        title = files[0].path if len(files) == 1 else f"{path if path != '/' else './'} ({len(files):,} files)"
        out.say(f"  {title}" + (", compressed" if any(file.compressed for file in files) else ""))
        out.table(_target_rows(files), indent=4)


def _target_rows(files: list[InspectedFile]) -> Iterator[tuple[str, str, str]]:
    sizes: Counter[str] = Counter()
    versions = defaultdict[str, set[int]](set)
    for code in (code for file in files for code in file.code):
        sizes[code.target] += code.size_bytes
        versions[code.target].update(code.versions)
    for target in in_order(set(sizes)):
        listed = ", ".join(f"v{version}" for version in sorted(versions[target]))
        yield target, f"{format_size(sizes[target]):>7}", listed and f"code object {listed}"


def show_findings(out: Output, inspection: Inspection) -> None:
    totals = Counter((finding.severity, finding.rule) for finding in inspection.findings)
    shown: Counter[tuple[str, str]] = Counter()
    for finding in inspection.findings:
        key = (finding.severity, finding.rule)
        shown[key] += 1
        if shown[key] <= _SHOWN_PER_RULE:
            out.say(f"\n{finding.severity}: {finding.path} [{finding.rule}]", _STYLES[finding.severity])
            out.table([("", finding.message), ("", f"Cure: {finding.cure}" if key[0] != "note" else finding.cure)])
            if shown[key] == min(totals[key], _SHOWN_PER_RULE) and finding.reports and key[0] != "note":
                out.say(f"  Reported at {finding.reports[0]}", "dim")
        elif shown[key] == totals[key]:
            out.say(f"\n{totals[key] - _SHOWN_PER_RULE:,} more [{finding.rule}]; --json lists them all.", "dim")
