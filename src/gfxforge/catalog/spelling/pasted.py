"""The targets that a text names, as people type it or paste it from other tools."""

import re
import unicodedata
from collections.abc import Iterator

from gfxforge.base.errors import BadInput, nearest
from gfxforge.binaries.targets import TargetId
from gfxforge.catalog.catalog import Catalog
from gfxforge.catalog.spelling.ambiguity import ASK_DOCTOR, only_reading
from gfxforge.catalog.spelling.cards import CardNames, names_no_model
from gfxforge.catalog.spelling.targets import read_word

MOST_WORDS = 12  # in the name of one card
# Among the other devices and the details that lspci lists.
LSPCI_GPU = re.compile(r"^.*(?:VGA|Display|3D controller|accelerator).*\[AMD(?:/ATI)?\].*$", re.MULTILINE)
_SETTING = r"[\w-]{0,40}(?:target|arch|famil|gpu|gfx|mcpu)[\w-]{0,40}"
_PACKAGE = r"[^\s,;=]{0,200}(?:amd|rocm|therock|torch|device|tensile|kernels)[^\s,;=]{0,200}"
_FAMILY = r"gfx\d{1,4}[acx]?(?:[-_](?:all|dgpu|dcgpu|igpu))?(?:-xnack[+-])?"
REWRITES = (
    # A line of lspci: its PCI ID if it has one, or else the chip's name, before the list of models.
    (r"^.*\[(1002:[0-9a-f]{4})[\],].*$", r"\1"),
    (r"^.*\[AMD(?:/ATI)?\]\W*|\((?:rev|prog-if) .*", ""),
    (r"^Device ([0-9a-f]{4})\b", r"1002:\1"),
    (r"(?<=\w)(?:[ /-](?:XTX?|XL|PRO|M?GL|WKS))* \[[^\]]*\](?:\".*)?", ""),
    # As rocminfo, /proc/cpuinfo and `doctor` print them.
    (r"^ ?(?:(?:Marketing|model) Name|Name|GPU(?: \d+)?|CPU) ?: ?", ""),
    (r"(?<=\w): (?:RX|Radeon|Instinct|R9|HD|Vega|Steam|BC)\b[^,;\n]*", ""),
    (r"\((?:tm|r)\)", " "),
    (r"HSA_OVERRIDE_GFX_VERSION(?:_\d+)? ?= ?[\"']?", "override="),
    # As build scripts set them, and as packages and files are named after them.
    (rf"(?:\b(?:export|set|ENV|ARG) |--build-arg |-D |\$env:|(?<![\w:+-])){_SETTING}(?::[A-Z]+)? ?[:?+]?= ?", ""),
    (rf"(?<!\S)(?=--){_SETTING} ", ""),
    (rf"(?<![^\s,;\"'`])(?!\S*amdhsa){_PACKAGE}[-_/]({_FAMILY})(?![a-z0-9])(?![^\s,;]*gfx)[^\s,;]*", r"\1"),
    (r"\b(?:graphics ip|gc|ip)(?: version)?:? ?(?=\d+\.)", "ip="),
    (r"[\"'`\[\]\u2018\u2019\u201c\u201d\u200b\ufeff]", " "),
    (r"[()]| (?:and|&|\+) ", ","),
    (r"\b(gfx|gcn|[rc]dna)[ _-](?=\d)", r"\1"),
    (r"(?<=[0-9a-f+-])[_/](?=gfx)", ","),
    (r" ?/ ?", "/"),
)


def targets_in(text: str, catalog: Catalog) -> list[TargetId]:
    """As in Gentoo, a leading minus takes a target out."""
    plain = re.sub(r"[^\S\n]+", " ", unicodedata.normalize("NFKC", re.sub(r"[\u2122\u00ae]", " ", text)))
    plain = re.sub(r"[\u2010-\u2015\u2212]", "-", plain)
    plain = "\n".join(LSPCI_GPU.findall(plain)) or plain
    for pattern, replacement in REWRITES:
        plain = re.sub(pattern, replacement, plain, flags=re.IGNORECASE | re.MULTILINE)
    found = [pair for part in re.split(r"[,;\n]", plain) for pair in _read_part(part.split(), catalog)]
    excluded = {target for target, wanted in found if not wanted}
    targets = [target for target, _ in found if not {target, TargetId(target.processor)} & excluded]
    if not targets:
        raise BadInput(
            f"{text!r} only takes targets out." if found else "The list of targets is empty.",
            next_step="Name a target or a card, such as gfx803 or 'RX 580'.",
        )
    return list(dict.fromkeys(targets))


def _read_part(words: list[str], catalog: Catalog) -> Iterator[tuple[TargetId, bool]]:
    """Each target that these words name, and whether it is wanted. The longest card name comes before the rest."""
    cards = CardNames(catalog)
    start = last = 0
    while start < len(words):
        excluded = words[start].lower().startswith("-gfx")
        phrases = [" ".join(words[start:end]) for end in range(min(len(words), start + MOST_WORDS), start, -1)]
        if card := next((phrase for phrase in phrases if cards.targets_of(phrase)), None):
            yield TargetId(only_reading(card, cards.targets_of(card), catalog)), True
        elif targets := read_word(words[start][excluded:], catalog):
            yield from ((target, not excluded) for target in targets)
        else:
            # A stray word after a card, as in `RX 6800 XTX`, belongs to its name.
            raise _unknown(" ".join(words[last:]), cards, catalog)
        last, start = (start, start + len(card.split())) if card else (start + 1, start + 1)


def _unknown(text: str, cards: CardNames, catalog: Catalog) -> BadInput:
    if names_no_model(text):
        return BadInput(f"{text!r} names no model: many cards and integrated GPUs show as that.", next_step=ASK_DOCTOR)
    if len(readings := cards.targets_starting_with(text)) > 1:
        only_reading(text, readings, catalog)
    if "ryzen" in text.lower():
        return BadInput(f"{text[:80]!r} is not a processor whose GPU is known. Many have none.", next_step=ASK_DOCTOR)
    word = text.split()[0]
    if re.match(r"[gfx]{2,4}\d", word, re.IGNORECASE):
        meant = "gfx" + word.lower().lstrip("gfx")
        guess, text = nearest(meant, (name for name in catalog.targets if name[:-2] == meant[: len(name) - 2])), word
    else:
        guess = cards.nearest(text)
    return BadInput(
        f"{text[:80]!r} is not a known target or card.",
        next_step=(f"Did you mean {guess}? " if guess else "") + ASK_DOCTOR,
    )
