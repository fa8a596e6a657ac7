"""The command line's names and patterns for cards, as data for the page's search."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from itertools import permutations, product
from typing import Any

from gfxforge.base.errors import BadInput
from gfxforge.catalog import Catalog
from gfxforge.catalog.chips import chips_of, override_for
from gfxforge.catalog.model import Target
from gfxforge.catalog.spelling.cards import BARE_RYZEN, BINNED, BRAND, QUALIFIER, RYZEN
from gfxforge.catalog.spelling.pasted import LSPCI_GPU, MOST_WORDS, REWRITES
from gfxforge.catalog.spelling.targets import read_word


def search_data(catalog: Catalog) -> dict[str, Any]:
    """It has the targets with no recipe too, or their cards would be taken for misspelt names of others."""
    chips = chips_of(catalog)
    names = {target.name: [card.name for card in target.cards] for target in catalog.targets.values()}
    for chip in chips:
        known = (*names.get(chip.target, ()), *chip.sold_as, *chip.also_sold_as, chip.name, *chip.aliases)
        names[chip.target] = list(dict.fromkeys(known))
    patterns = {"brand": BRAND, "qualifier": QUALIFIER, "binned": BINNED, "lspci": LSPCI_GPU}
    patterns |= {"ryzen": RYZEN, "bareRyzen": BARE_RYZEN}
    return {
        "names": names,
        "chips": [name for chip in chips for name in (chip.name, *chip.aliases)],
        "processors": [(_for_script(chip.ryzen), chip.target) for chip in chips if chip.ryzen],
        "words": _words(catalog),
        "families": {target.name: target.family for target in catalog.targets.values()},
        "patterns": {name: _for_script(pattern.pattern) for name, pattern in patterns.items()},
        "rewrites": [(_for_script(pattern), new.replace("\\", "$")) for pattern, new in REWRITES],
        "mostWords": MOST_WORDS,
    }


def sold_as(arch: str, catalog: Catalog) -> list[str]:
    """The names by which owners know a target's cards."""
    own = [card.name for card in catalog.targets[arch].cards] if arch in catalog.targets else []
    of_chips = (name for chip in chips_of(catalog) if chip.target == arch for name in chip.sold_as)
    return list(dict.fromkeys([*own, *of_chips]))


def _for_script(pattern: str) -> str:
    return pattern.replace("(?P<", "(?<")


def _words(catalog: Catalog) -> dict[str, list[str]]:
    """For each target, the numbers and IDs that the command line reads as that target alone."""
    candidates = [word for target in catalog.targets.values() for word in _notations(target)]
    candidates += (f"1002:{number}" for chip in chips_of(catalog) for number in chip.pci_ids)
    candidates += (kind + number for chip in chips_of(catalog) for number in chip.graphics_ip for kind in ("", "ip="))
    words = defaultdict(list)
    for word in dict.fromkeys(candidates):
        with suppress(BadInput):
            if len(readings := read_word(word, catalog) or ()) == 1:
                words[next(iter(readings)).processor].append(word)
    return words


def _notations(target: Target) -> Iterator[str]:
    major, minor, stepping = target.gfx_version
    override = override_for(target.name)
    yield from (target.name, target.name.removeprefix("gfx"), override, f"override={override}")
    yield f"{major}{minor:02}{stepping:02}"
    family = target.family.lower().replace(" ", "")
    yield from (family, f"{family}1")
    for count in range(len(target.features)):
        for features, signs in product(permutations(target.features, count + 1), product("+-", repeat=count + 1)):
            yield target.name + "".join(f":{feature}{sign}" for feature, sign in zip(features, signs, strict=True))
