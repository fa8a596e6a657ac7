"""An engine whose containers answer as gfxcheck would on a card, for the judgements that no virtual GPU can reach."""

import json
from dataclasses import replace

from gfxforge.catalog import load_catalog
from gfxforge.engine import Finished, Image
from gfxforge.plan import Selection, make_plan
from gfxforge.suite.subject import cell_subject


def subject_of(arch, *, tensile=None, foreign=False, environment=None, **selectors):
    (cell,) = make_plan(Selection(arch=[arch], tensile=[tensile] if tensile else [], **selectors)).cells
    image = Image("sha256:1", (), (), 0, (), {}, environment or {}, "sha256:" + "c" * 64)
    subject = cell_subject(load_catalog(), cell, image)
    return replace(subject, cell=None, stack=None) if foreign else subject


def _name_of(container):
    """Of the programs, only rocminfo runs unasked in these cells."""
    return "rocminfo" if "rocminfo" in container.command[-1] else container.command[-1]


class ScriptedEngine:
    """Every check passes, but for the fields that `script(name, device, environment)` returns."""

    def __init__(self, target, script=lambda *_: None):
        self.target, self.script = target, script
        self.containers = []

    def run(self, container, on_output=None):
        self.containers.append(container)
        name, command = _name_of(container), container.command
        report, device = {"name": name, "status": "ok", "seconds": 1}, 0
        # A program takes no device, and does not say what it ran on.
        if "--" not in command:
            report |= {"target": self.target, "kfd": True}
            device = int(command[command.index("--device") + 1])
        report |= self.script(name, device, container.environment) or {}
        on_output("stderr", report.get("output", "").encode())
        return Finished(0, json.dumps(report), "")

    @property
    def ran(self):
        return list(map(_name_of, self.containers))
