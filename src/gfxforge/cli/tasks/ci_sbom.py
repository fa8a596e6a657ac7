"""The `ci-sbom` task."""

from pathlib import Path

from gfxforge.cli.flags.workflows import CiSbomFlags
from gfxforge.cli.output import Output
from gfxforge.cli.records import load_records
from gfxforge.engine import Engine
from gfxforge.tools.workflow.outputs import set_outputs
from gfxforge.tools.workflow.sbom import checksums, new_pushes, write_sbom


def ci_sbom(out: Output, flags: CiSbomFlags) -> None:
    pushes, directory = (
        new_pushes(load_records(out, [flags.results] if flags.results else []).records),
        Path(flags.out).expanduser(),
    )
    directory.mkdir(parents=True, exist_ok=True)
    files = {str(push.cell): str(write_sbom(Engine.connect(), push, directory)) for push in pushes}
    if pushes:
        subjects = directory / "subjects.txt"
        subjects.write_text(checksums(pushes), encoding="utf-8")
        # An attestation holds one bill for all its subjects.
        set_outputs({"subjects": str(subjects), "sbom": "" if pushes[1:] else files[str(pushes[0].cell)]})
    out.document({"cells": [{"id": cell, "sbom": path} for cell, path in files.items()]})
    out.say("\n".join(files.values()) or "No image was newly built and pushed.")
