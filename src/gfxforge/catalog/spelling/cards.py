"""The names of cards and chips, as shops, lspci and rocminfo give them."""

import re
from collections import defaultdict

from gfxforge.base.errors import nearest
from gfxforge.catalog.catalog import Catalog
from gfxforge.catalog.chips import chips_of

# Makers, editions and memory sizes, none of which changes the chip.
BRAND = re.compile(
    r"(?<![a-z])(?:amd|ati|radeon|instinct|rx(?:(?=vega))?|series|sapphire|xfx|asus|msi|gigabyte|asrock|powercolor"
    r"|nitro\+?|pulse|armor|aorus|red (?:devil|dragon)|gaming|oc|hbm2e?|gddr\dx?|oam"
    r"|mxgpu|vf|hf|lp|oem|embedded|dual slot|50th anniversary|lenovo|ryzen(?: ai)?(?= z\d))(?![a-z])"
    r"|^(?:amd|radeon|rx)+|(?<= )\d{1,3} ?g(?:i?b)?\b"
)
# These matter only where two names differ in nothing else.
QUALIFIER = re.compile(r"pro|graphics|gpu")
RYZEN = re.compile(
    r"(?:amd )?ryzen[ -]?(ai ?)?(?:(?:[3579]|max\+?|hx?|pro) )*(z1|\d{3,4}(?:[a-z]{1,2}|h?x3d)?)(?: extreme)?"
    r"(?: \w+-core)?(?: processor)?(?: (?:with|w/?) ?(?P<gpu>radeon(?: (?:vega|\d+[ms]?|mobile|graphics|gfx))*))?"
)
# No card's name has these forms, so the word Ryzen may be left out.
BARE_RYZEN = re.compile(r"\d{4}(?:u|h[sx]?|g[et]?)|ai (?:max|[579] ).*")
# A chip's bin, as in `Navi48 XT` or `Vega 10 XL/XT`.
BINNED = re.compile(r"((?:navi|polaris|vega) ?\d\d|[a-z]{4,})(?:[ /-]+(?:xt[xw]?a?|x[lg]a?|xm|le|gl|wks|pro))+")


class CardNames:
    def __init__(self, catalog: Catalog) -> None:
        named = [(card.name, target.name) for target in catalog.targets.values() for card in target.cards]
        for chip in chips_of(catalog):
            named += ((name, chip.target) for name in (chip.name, *chip.aliases, *chip.sold_as, *chip.also_sold_as))
        self._ryzen = [(chip.ryzen, chip.target) for chip in chips_of(catalog) if chip.ryzen]
        self._chips = {_key(name) for chip in chips_of(catalog) for name in (chip.name, *chip.aliases)}
        self._spelled = {_key(name): name for name, _ in named}
        self._exact: dict[str, set[str]] = defaultdict(set)
        self._loose: dict[str, set[str]] = defaultdict(set)
        for name, processor in named:
            self._exact[_key(name)].add(processor)
            self._loose[_loose_key(name)].add(processor)

    def targets_of(self, name: str) -> set[str]:
        """`MI50/60` is one card whose model is not known."""
        plain = name.lower()
        if processor := RYZEN.fullmatch(f"ryzen {plain}" if BARE_RYZEN.fullmatch(plain) else plain):
            return self._in_processor(processor)
        if (binned := BINNED.fullmatch(plain.removeprefix("amd "))) and _key(binned[1]) in self._chips:
            return self._find(binned[1])
        first, *others = name.split("/")
        series = re.sub(r"\d.*", "", _key(first))
        readings = [self._find(first), *(self._find(series + _key(other)) or self._find(other) for other in others)]
        return set().union(*readings) if all(readings) else set()

    def targets_starting_with(self, name: str) -> set[str]:
        """For a word without a number, such as Vega or Navi."""
        start = _loose_key(name)
        pattern = re.compile(rf"{start}\d")
        return {each for key, found in self._loose.items() if start.isalpha() and pattern.match(key) for each in found}

    def nearest(self, name: str) -> str | None:
        """Only a name with the same number and series: one digit apart lies another generation."""
        series, number = _series_and_number(_loose_key(name))
        alike = (
            key
            for key, (other, same) in ((key, _series_and_number(QUALIFIER.sub("", key))) for key in self._spelled)
            if same == number and (other == series or nearest(series, [other]))
        )
        return self._spelled.get(nearest(_key(name), alike) or "")

    def _in_processor(self, name: re.Match[str]) -> set[str]:
        """The model decides, since one GPU's name, such as Vega 8, may stand for several chips."""
        model = f"ai{name[2]}" if name[1] else name[2]
        found = {target for pattern, target in self._ryzen if re.fullmatch(pattern, model)}
        return found or self._find(name["gpu"] or "")

    def _find(self, name: str) -> set[str]:
        return self._exact.get(_key(name)) or self._loose.get(_loose_key(name)) or set()


def names_no_model(name: str) -> bool:
    return _loose_key(name) in ("", "ipdiscovery", "device")


def _key(name: str) -> str:
    return re.sub(r"[\W_]", "", BRAND.sub("", re.sub(r"\((?:tm|r)\)", " ", name.lower()).strip()))


def _series_and_number(key: str) -> tuple[str, str]:
    series, number = re.split(r"(\d+|$)", key, maxsplit=1)[:2]
    return series, number


def _loose_key(name: str) -> str:
    return QUALIFIER.sub("", _key(name))
