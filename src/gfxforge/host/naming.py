"""Names a card from its PCI ID, as exactly as the facts allow."""

from gfxforge.catalog import Catalog
from gfxforge.catalog.chips import Chip


def describe_chip(chip: Chip | None, compute_units: int | None, catalog: Catalog) -> str:
    """Such as `Polaris 10: RX 480 / RX 580 / RX 590`. Models with another number of compute units are left out."""
    if chip is None:
        return "AMD GPU"
    target = catalog.targets.get(chip.target)
    units = {card.name: card.compute_units for card in target.cards} if target and compute_units else {}
    models = [name for name in chip.sold_as if units.get(name, compute_units) == compute_units]
    return f"{chip.name}: {' / '.join(models)}" if models else chip.name


def name_in_libdrm(table: str, device_id: int, revision: int | None) -> str | None:
    """`table` is libdrm's amdgpu.ids, which tells models of one chip apart by their PCI revision."""
    if revision is None:
        return None
    wanted = [f"{device_id:04X}", f"{revision:02X}"]
    rows = ([column.strip() for column in line.split(",", 2)] for line in table.splitlines())
    return next((row[2] for row in rows if len(row) == 3 and row[:2] == wanted), None)
