"""What sets a cell apart from the others of its target, in words."""

from gfxforge.catalog import Catalog
from gfxforge.publish.matrix.model import Entry
from gfxforge.suite.rules import read_rules

_CHOICES = {
    "only": "Only {}, and what that needs.",
    "with": "With {}.",
    "without": "Without {}.",
    "source": "With {} compiled from source.",
    "custom": "With changes of its builder's own.",
}


class Variants:
    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        # What a variant cannot do anywhere is known from the checks that it is spared.
        rules = (rule for file in read_rules(catalog) for rule in file.left_out)
        self._lacks = [rule for rule in rules if not (rule.targets or rule.stacks or rule.rocm)]

    def explain(self, entry: Entry) -> str:
        name, sentences = entry.name, []
        if (variant := self._catalog.tensile.get(name.tensile)) and (entry.has("rocblas") or not entry.components):
            lacks = (rule.reason for rule in self._lacks if name.tensile in rule.tensile)
            meaning = f"built with {variant.meaning}" if "=" in variant.meaning else variant.meaning
            sentences.append("; ".join([f"rocBLAS {meaning}", *lacks]) + ".")
        for kind, value in name.choices:
            if kind == "for":
                sentences.append(f"It has {name.arch}'s code, which runs on {value} under an override.")
            elif kind in _CHOICES:
                sentences.append(_CHOICES[kind].format(" and ".join(map(self._title, value.split(".")))))
        if givers := sorted({part.giver for part in entry.components if part.giver}):
            sentences.append(f"Relabelled from the code of {', '.join(givers)}.")
        return " ".join(sentences)

    def _title(self, component: str) -> str:
        known = self._catalog.components.get(component)
        return known.title if known else component
