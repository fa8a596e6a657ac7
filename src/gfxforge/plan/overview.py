"""What the catalog can build for a target."""

from typing import Any

from gfxforge.catalog import Catalog
from gfxforge.catalog.model import Stack, Target
from gfxforge.plan.cell import Cell
from gfxforge.plan.parts import Part
from gfxforge.plan.request import ComponentChoice
from gfxforge.plan.selectors import DEFAULT, cells_for


def describe_target(target: Target, catalog: Catalog) -> dict[str, Any]:
    def cell_on(stacks: list[Stack]) -> Cell | None:
        item = next(cells_for(target, stacks, DEFAULT, ComponentChoice(), catalog))
        return item if isinstance(item, Cell) else None

    default = cell_on(list(catalog.stacks.values()))
    packaged = (stack for stack in catalog.stacks.values() if stack.is_distribution)
    cells = [cell for stack in packaged if (cell := cell_on([stack]))]
    return {
        "arch": target.name,
        "family": target.family,
        "wave_size": target.wave_size,
        "features": list(target.features),
        "cards": [card.name for card in target.cards],
        "amd_support": target.amd_support,
        "compatible_with": catalog.compatible_target(target.name),
        "giver": next((part.giver for part in default.parts if part.giver), None) if default else None,
        "default_rocm": default.stack.rocm if default else None,
        "compiles": [part.name for part in default.compiled] if default else [],
        "default_tensile": default.tensile if default else target.default_tensile,
        # What a stack packages for no target says nothing of this one.
        "rocm": [cell.stack.rocm for cell in cells if not any(map(_fills_a_gap, cell.compiled))],
    }


def _fills_a_gap(part: Part) -> bool:
    return part.packaging is None or not part.packaging.serves_no_target
