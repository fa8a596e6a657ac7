"""An engine whose containers answer as gfxcheck would on a card, for the judgements that no stand-in can reach."""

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


class ScriptedEngine:
    """Every check passes, but for the fields that `script(name, device, environment)` returns."""

    def __init__(self, target, script=lambda *_: None):
        self.target, self.script = target, script
        self.containers = []

    def run(self, container, on_output=None):
        self.containers.append(container)
        name, device = container.command[-1], int(container.command[container.command.index("--device") + 1])
        report = {"name": name, "status": "passed", "target": self.target, "kfd": True, "seconds": 1}
        report |= self.script(name, device, container.environment) or {}
        on_output("stderr", report.get("output", "").encode())
        return Finished(0, json.dumps(report), "")

    @property
    def ran(self):
        return [container.command[-1] for container in self.containers]
