"""Targets, cards, versions and components as people write them."""

import re
from dataclasses import dataclass

from gfxforge.catalog.catalog import Catalog
from gfxforge.catalog.model import Stack
from gfxforge.errors import BadInput, nearest, suggest


@dataclass(frozen=True)
class TargetId:
    """A processor, and the modes that were named. None means either mode."""

    processor: str
    sramecc: bool | None = None
    xnack: bool | None = None

    def __str__(self) -> str:
        modes = {"sramecc": self.sramecc, "xnack": self.xnack}
        return self.processor + "".join(f":{name}{'+' if on else '-'}" for name, on in modes.items() if on is not None)


def split_list(text: str) -> list[str]:
    return [word for word in re.split(r"[\s,;]+", text) if word]


def read_targets(text: str, catalog: Catalog) -> list[TargetId]:
    """A list of targets or card names."""
    cards = {_bare(card.name): target.name for target in catalog.targets.values() for card in target.cards}
    found = []
    for part in re.split(r"[,;]", text):
        if _bare(part) in cards:
            found.append(TargetId(cards[_bare(part)]))
        else:
            found += [_read_target_id(word, catalog) for word in part.split()]
    if not found:
        raise BadInput("The list of targets is empty.", next_step="Name a target or a card, such as gfx803 or RX 580.")
    return list(dict.fromkeys(found))


def read_target(text: str, catalog: Catalog) -> TargetId:
    first, *others = read_targets(text, catalog)
    if others:
        raise BadInput(f"{text!r} names {len(others) + 1} targets.", next_step=f"Give one, such as {first}.")
    return first


def _bare(card: str) -> str:
    return re.sub(r"amd|radeon|instinct|rx|[^a-z0-9]", "", card.lower())


def _read_target_id(word: str, catalog: Catalog) -> TargetId:
    processor, *features = word.lower().split(":")
    name = processor if processor in catalog.targets else f"gfx{processor}"
    if name not in catalog.targets:
        guess = nearest(processor, catalog.targets)
        raise BadInput(
            f"{word!r} is not a known target or card.",
            next_step=(f"Did you mean {guess}? " if guess else "") + "`targets` lists them all.",
        )
    modes = {}
    for feature in features:
        if feature[-1:] not in ("+", "-") or feature[:-1] not in catalog.targets[name].features:
            raise BadInput(f"{name} has no mode {feature!r}.", next_step=f"Write {name} alone for every mode.")
        modes[feature[:-1]] = feature.endswith("+")
    return TargetId(name, **modes)


def read_stacks(rocm: str, stacks: list[Stack]) -> list[Stack]:
    """The stacks among these that a ROCm version, or a stack's name, stands for."""
    version = rocm.strip().lower().removeprefix("rocm").lstrip(" -v")
    found = [stack for stack in stacks if version in (stack.name, stack.rocm, *stack.releases)]
    if not found:
        raise BadInput(
            f"No stack has ROCm {rocm}.",
            next_step="These exist: " + ", ".join(stack.title for stack in stacks) + ".",
        )
    return found


def read_component(word: str, catalog: Catalog) -> str:
    name = word.lower()
    for component in catalog.components.values():
        if name in (component.name, *component.aliases):
            return component.name
    raise BadInput(f"{word!r} is not a component.", next_step=suggest(name, catalog.components))
