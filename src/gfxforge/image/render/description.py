"""What a cell's image says about itself: its labels, and the part of its manifest that is known before the build."""

from typing import Any

from gfxforge.base import labels
from gfxforge.plan import Cell, Part
from gfxforge.plan.parts import FromRecipe


def _licences(cell: Cell) -> str:
    """The components' main licences. The rest are in /usr/share/doc, where an SBOM finds them."""
    named = {licence for part in cell.included for licence in part.component.licenses}
    return " AND ".join([*sorted(named), "LicenseRef-see-usr-share-doc"])


def labels_of(cell: Cell) -> dict[str, str]:
    described = {
        "org.opencontainers.image.title": f"{cell.stack.title} for {cell.arch}",
        "org.opencontainers.image.description": ", ".join(part.component.title for part in cell.included),
        "org.opencontainers.image.version": cell.id,
        "org.opencontainers.image.licenses": _licences(cell),
        labels.CELL: cell.id,
        labels.ARCH: cell.arch,
        labels.ROCM: cell.stack.rocm,
        labels.TENSILE: cell.tensile,
        labels.IDENTITY: labels.BY_FILES,
    }
    if cell.override_for:
        described["org.opencontainers.image.title"] += f", run on {cell.runs_on} under HSA_OVERRIDE_GFX_VERSION"
    for part in cell.included:
        if part.version:
            described[f"{labels.COMPONENT}.{part.name}.version"] = part.version
        described[f"{labels.COMPONENT}.{part.name}.origin"] = str(part.origin(cell.stack))
    return described


def _packages_of(part: Part) -> list[str]:
    names = [package.name for package in part.packaging.packages] if part.packaging else []
    return [part.name, *names] if isinstance(part, FromRecipe) and not part.replaced else names


def planned_manifest(cell: Cell) -> dict[str, Any]:
    """The build replaces each package's name with the facts of what it installed."""
    components = [
        {
            **part.to_json(),
            "origin": part.origin(cell.stack),
            "packages": _packages_of(part),
        }
        for part in cell.parts
    ]
    return {"format": labels.MANIFEST_FORMAT, **cell.to_json(), "components": components}
