"""README's table of cards says what `plan` does."""

import re

import pytest

from support import CHECKOUT
from support.planning import cell_of, part_of

ROWS = re.findall(r"^\| (.+) \| (\d\.\d) \| (.+) \| (.+) \|$", (CHECKOUT / "README.md").read_text(), re.MULTILINE)
CARDS = [(card, *facts) for cards, *facts in ROWS for card in cards.split(", ")]


def test_the_table_is_found():
    assert "RX 580" in {card for card, *_ in CARDS}


@pytest.mark.parametrize(("card", "rocm", "llama", "pytorch"), CARDS)
def test_a_card_gets_what_its_row_says(card, rocm, llama, pytorch):
    cell = cell_of(arch=card, with_="whisper")
    assert f"-rocm{rocm}-" in cell.id
    assert cell.has("llama-cpp")
    assert llama == ("Compiled first" if cell.from_recipes else "Built in minutes")
    part = part_of(cell_of(arch=card, with_="pytorch", compatible="--compatible" in pytorch), "pytorch")
    assert pytorch.startswith("Compiled" if part.how == "source" else "Its wheel")
