"""Lists of targets, cards and components, with any separators."""

import re

from gfxforge.base.errors import BadInput, suggest
from gfxforge.binaries.targets import TargetId
from gfxforge.catalog.catalog import Catalog
from gfxforge.catalog.spelling.pasted import targets_in


def split_list(text: str) -> list[str]:
    return [word for word in re.split(r"[\s,;]+", text) if word]


def read_targets(text: str, catalog: Catalog) -> list[TargetId]:
    """A list of targets or card names."""
    if (words := split_list(text)) and all(word in catalog.targets for word in words):
        return [TargetId(word) for word in dict.fromkeys(words)]
    return targets_in(text, catalog)


def read_target(text: str, catalog: Catalog) -> TargetId:
    targets = read_targets(text, catalog)
    if len(targets) > 1:
        raise BadInput(f"{text!r} names {len(targets)} targets: {', '.join(map(str, targets))}.", next_step="Give one.")
    return targets[0]


def read_component(word: str, catalog: Catalog) -> str:
    def bare(name: str) -> str:
        return re.sub(r"[\s._-]", "", name.lower())

    for component in catalog.components.values():
        if bare(word) in map(bare, (component.name, component.title, *component.aliases)):
            return component.name
    owner = catalog.component_with(word)
    advice = f"It is a program of {owner}." if owner else suggest(word, catalog.components)
    raise BadInput(f"{word!r} is not a component.", next_step=advice)
