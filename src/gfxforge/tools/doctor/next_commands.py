"""The commands that lead from a card to a running program."""

from gfxforge.base.errors import BadInput
from gfxforge.catalog.issues import Severity
from gfxforge.plan import Cell, Selection, make_plan
from gfxforge.plan.compile_records import load_compile_records
from gfxforge.plan.cost import BuildMachine, cost_of
from gfxforge.tools.doctor.findings import HostFindings

SERVER = "--publish 8080 -- llama-server -m MODEL.gguf --host 0.0.0.0 --port 8080"


def route_for(findings: HostFindings, arch: str, rocm: str | None) -> tuple[str, Cell] | None:
    """The selectors and their cell. It is a sibling target's only if there is no other."""
    recipes = [str(directory) for directory in findings.catalog.directories[1:]]
    routes: dict[str, Cell] = {}
    refusals = []
    for compatible in (False, True) if findings.catalog.compatible_target(arch) else (False,):
        try:
            selection = Selection(arch=[arch], rocm=[rocm] if rocm else (), compatible=compatible, recipes=recipes)
            cell = make_plan(selection).cells[0]
        except BadInput as error:
            refusals.append(error)
        else:
            route = f"--arch {arch} --rocm {cell.stack.rocm}" if rocm else f"--arch {arch}"
            routes[f"{route} --compatible" if compatible else route] = cell
    if not routes:
        findings.add("no-cell", Severity.ERROR, problem=refusals[0].message.rstrip("."), advice=refusals[0].next_step)
        return None
    selectors, cell = next(iter(routes.items()))
    if cell.compiled:
        _tell_of_compile(findings, cell)
    return selectors, cell


def commands_for(selectors: str, cell: Cell, *, runnable: bool) -> list[str]:
    """Without the program's name."""
    if not runnable:
        return [f"build {selectors}"]
    run = f"run {selectors} {SERVER}" if cell.has("llama-cpp") else f"run {selectors}"
    return [f"build {selectors}", f"validate {selectors}", run]


def _tell_of_compile(findings: HostFindings, cell: Cell) -> None:
    records, machine = load_compile_records(), BuildMachine.here()
    costs = {part.component.title: cost_of(part.recipe, records, machine, cell.arch) for part in cell.compiled}
    minutes = sum(cost.minutes or 0 for cost in costs.values())
    time = f"{minutes / 60:.0f} hours" if minutes >= 120 else f"{minutes} minutes"
    bound = "about" if all(cost.minutes for cost in costs.values()) else "at least"
    findings.add("long-build", arch=cell.arch, parts=", ".join(costs), time=f"{bound} {time} here" if minutes else None)
