from pathlib import Path

import pytest
import yaml

from gfxforge.base.checkout import web_address
from gfxforge.evidence.contributing import FORM, invitation
from support import CHECKOUT
from support.sample_records import NO_ASM, on_card, rehearsed

FILE, SOURCE = Path("/results/a.json"), "https://github.com/octo/forge"


@pytest.mark.parametrize("status", ["passed", "failed"])
def test_an_owner_is_sent_to_a_form_that_exists(status):
    text = invitation(on_card(status), FILE, SOURCE)
    assert f"{FILE} into {SOURCE}/issues/new?template={FORM}&title={NO_ASM}%3A+{status}\n" in text
    assert yaml.safe_load((CHECKOUT / ".github/ISSUE_TEMPLATE" / FORM).read_text())["body"][0]["type"] == "textarea"
    assert "the repository that you have gfxforge from" in invitation(on_card(status), FILE, "")


@pytest.mark.parametrize(
    "record",
    [on_card("failed", whole=False), on_card("failed", stand_in="computing"), on_card("untested"), rehearsed()[2]],
)
def test_a_run_that_would_not_count_is_not_asked_for(record):
    assert invitation(record, FILE, SOURCE) is None


@pytest.mark.parametrize(
    ("remote", "address"),
    [
        ("https://github.com/octo/forge.git", SOURCE),
        ("https://me:secret@github.com/octo/forge/", SOURCE),
        ("git@github.com:octo/forge.git", SOURCE),
        ("ssh://git@github.com:22/octo/forge", SOURCE),
        ("/home/me/forge", ""),
        ("file:///home/me/forge", ""),
        ("https://github.com/octo/forge?token=secret", ""),
        ('https://github.com/a"b', ""),
    ],
)
def test_the_source_of_a_checkout_holds_no_login_and_no_local_path(remote, address):
    assert web_address(remote) == address
