"""Writes the folder of a bug report. Nothing in it tells who made it, or where."""

import json
import re
import shlex
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from gfxforge import __version__
from gfxforge.base import labels
from gfxforge.base.errors import BadInput
from gfxforge.base.ladder import RUNGS, Task
from gfxforge.catalog import Catalog
from gfxforge.evidence.privacy import scrub
from gfxforge.explain import issues_of_check
from gfxforge.image.render import render_cell
from gfxforge.plan import Cell
from gfxforge.plan.request import read_id
from gfxforge.suite.backends.cards import Cards
from gfxforge.tools.repro.program import MAIN, templates
from gfxforge.tools.repro.reproduce import Reproduction

FORMAT = 1
MOST_KERNELS = 5
# The values of these steer ROCm and belong in the report. Any other may be a secret.
_SHOWN_VARIABLES = re.compile(r"(?!.*(TOKEN|SECRET|PASSW|KEY))(HSA|HIP|ROC[MR]?|ROCBLAS|MIOPEN|AMD|GGML|GFXFORGE)\w*_")
_SHORTEST_SECRET = 6


def write_folder(found: Reproduction, directory: Path) -> list[str]:
    """Returns the names of what it wrote."""
    variables = found.trial.session.options.environment
    hidden = [value for name, value in variables.items() if not _SHOWN_VARIABLES.match(name)]

    def private(text: str) -> str:
        for value in hidden:
            text = text.replace(value, "<hidden>") if len(value) >= _SHORTEST_SECRET else text
        return scrub(text)

    shown = {name: private(value) if _SHOWN_VARIABLES.match(name) else "<hidden>" for name, value in variables.items()}
    facts, has_context = _facts(found, shown), _write_context(found, directory / "image")
    files = {
        "report.md": _report(found, facts, private(_symptom(found)), has_context),
        "host.json": json.dumps(facts, indent=2) + "\n",
        **({"trace.log": private(found.trace)} if found.trace else {}),
    }
    found.program.write(directory)
    for name, text in files.items():
        (directory / name).write_text(text, encoding="utf-8")
    return [*found.program.files, *files, *(["image/Dockerfile"] if has_context else [])]


def _write_context(found: Reproduction, directory: Path) -> bool:
    subject = found.trial.session.subject
    # An image that was built on a cell is not what the cell's Dockerfile makes.
    if subject.cell is None or subject.derived:
        return False
    try:
        render_cell(subject.cell, subject.catalog).write(directory)
    except BadInput:  # known by its ID alone, without the patches that made it
        return False
    return True


def _facts(found: Reproduction, variables: Mapping[str, str]) -> dict[str, Any]:
    subject, backend = found.trial.session.subject, found.trial.backend
    cards = backend.device if isinstance(backend.device, Cards) else None
    host = cards.host if cards else None
    version = re.compile(rf"{re.escape(labels.COMPONENT)}\.(.+)\.version")
    matches = ((version.fullmatch(key), value) for key, value in sorted(subject.image.labels.items()))
    return {
        "format": FORMAT,
        "gfxforge": __version__,
        "check": found.failure.name,
        "status": found.failure.status,
        "steps": list(found.steps),
        "seed": found.trial.session.options.seed,
        "target": found.failure.target or subject.target.name,
        "stand_in": backend.stand_in or (RUNGS[Task.EMULATE].noun if found.failure.stand_in else None),
        "cell": subject.cell.id if subject.cell else None,
        "content_id": subject.image.content_id,
        "components": {match[1]: value for match, value in matches if match},
        "override": cards.override if cards else None,
        "environment": dict(variables),
        # A self-built kernel may carry its builder's name.
        "host": host.to_json() | {"kernel": scrub(host.kernel or "")} if host else None,
        "gpus": [gpu.to_json() | {"hive": bool(gpu.hive_id)} for gpu in host.gpus] if host else [],
    }


def _symptom(found: Reproduction) -> str:
    lines = [f"{found.failure.name}: {found.failure.status}: {found.failure.detail}"]
    if found.replay and found.reproduces:
        lines += ["", f"$ {shlex.join(['./repro', *found.arguments])}", *found.replay.output.strip().splitlines()[-12:]]
        lines.append(f"({found.replay.detail})")
    return "\n".join(line[:400] for line in lines)


def selectors_with_compiler(cell: Cell, catalog: Catalog) -> str:
    request = read_id(cell.id, catalog)
    choice = replace(request.choice, with_=request.choice.with_ | {"toolchain"})
    changes = map(scrub, cell.change_flags.words if cell.change_flags else ())
    return shlex.join(["--cell", replace(request, choice=choice, custom="").id, *changes])


def _report(found: Reproduction, facts: Mapping[str, Any], symptom: str, has_context: bool) -> str:
    subject, check, host = found.trial.session.subject, found.trial.planned.check, facts["host"] or {}
    cell, settings = subject.cell, [f"{name}={value}" for name, value in facts["environment"].items()]
    rows = {
        "Target": facts["target"],
        "GPUs": "; ".join(f"{gpu['name']} ({gpu['target_id']})" for gpu in facts["gpus"]),
        "ROCm": subject.stack.title if subject.stack else None,
        "Components": ", ".join(f"{name} {version}" for name, version in facts["components"].items()),
        "Image": f"{cell.id if has_context else f'built on {cell.id}'}" if cell else "not built by gfxforge",
        "Content ID": facts["content_id"],
        "Linux": host.get("kernel"),
        "amdgpu module": host.get("driver"),
        "CPU": host.get("cpu"),
        "HSA_OVERRIDE_GFX_VERSION": facts["override"],
        "Variables": " ".join(settings),
        "gfxforge": facts["gfxforge"],
    }
    if found.replay is None:
        confirmation = "It compiles, but was not run, to spare the card another hang."
    elif found.reproduces:
        confirmation = "It was compiled with this line, and failed in the same way in the image."
    else:
        confirmation = "It compiles, but **did not fail** in the image as the check did."
    stand_ins = {
        "rehearsal": f"the image's own runtime and libraries, on a virtual {facts['target']} that computes nothing",
        "emulation": f"the image's own machine code, run on the CPU by gfxforge's emulator of {facts['target']}",
    }
    summary = f"Expected: {check.summary}"
    if found.steps:
        summary += f" The smallest case found is {' followed by '.join(f'`{step}`' for step in found.steps)}."
    sources = f"`{MAIN}` runs the check in `{check.source}`, and the folder holds all that they include."
    if check.source not in found.program.files:
        sources = f"`{MAIN}` stands alone ({len(found.program.files[MAIN].splitlines())} lines)."
    chosen = (found.replay.kernels if found.replay and found.reproduces else [])[:MOST_KERNELS]
    return (
        templates()
        .get_template("report.md.j2")
        .render(
            title=f"{check.name} is {found.failure.status} on {subject.target.name}"
            + (f" with ROCm {subject.stack.rocm}" if subject.stack else ""),
            summary=summary,
            symptom=symptom,
            fence="`" * max([3, *(len(run) + 1 for run in re.findall(r"`+", symptom))]),
            stand_in=stand_ins.get(facts["stand_in"]),
            sources=sources,
            confirmation=confirmation,
            compile_line=found.program.compile_line,
            run_line=shlex.join(["./repro", *found.arguments]),
            cell=has_context,
            toolchain=cell and selectors_with_compiler(cell, subject.catalog),
            changed=bool(cell and cell.change_flags),
            by=Task.EMULATE if found.trial.backend.way.computes else Task.REHEARSE,
            both_lines=shlex.quote(f"{found.program.compile_line} && {shlex.join(['./repro', *found.arguments])}"),
            trace=bool(found.trace),
            facts={name: str(value) for name, value in rows.items() if value},
            kernels=chosen,
            known=issues_of_check(subject.catalog, check.name, subject.target.name, subject.stack)
            if facts["stand_in"] in (None, "emulation")
            else [],
        )
    )
