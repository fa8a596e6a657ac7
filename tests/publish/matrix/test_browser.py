"""The page in Chromium, opened as a file, with no network."""

import random

import pytest
from playwright.sync_api import expect, sync_playwright

from catalog.test_spelling import MORE_READINGS, READINGS, REFUSALS
from gfxforge.base.errors import BadInput
from gfxforge.base.ladder import Status
from gfxforge.catalog.chips import chips_of
from gfxforge.catalog.spelling import pasted, read_targets
from gfxforge.publish.matrix import make_matrix
from gfxforge.publish.matrix.site import write_site
from support import require_tool
from support.sample_records import FULL, NO_ASM, every_status

pytestmark = pytest.mark.heavy
expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def address(tmp_path_factory, plan):
    site = tmp_path_factory.mktemp("site")
    write_site(make_matrix(plan, every_status()), site)
    return (site / "index.html").as_uri()


@pytest.fixture(scope="module")
def browser():
    program = require_tool("chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def visit(browser, address):
    pages, faults = [], []

    def open_page(suffix="", **options):
        page = browser.new_page(offline=True, **options)
        page.on("pageerror", faults.append)
        page.on("console", lambda message: message.type == "error" and faults.append(message.text))
        page.on("request", lambda request: request.url.startswith(address) or faults.append(request.url))
        page.goto(address + suffix)
        pages.append(page)
        return page

    yield open_page
    for page in pages:
        page.close()
    assert faults == []


def test_a_keyboard_leads_from_a_card_to_its_image_and_evidence(visit):
    page = visit()
    for _ in range(page.locator("nav a").count() + 1):
        page.keyboard.press("Tab")
    page.keyboard.type("RX 580")

    expect(page.locator("#found")).to_have_text("RX 580 is gfx803")
    answer = page.locator(".answer:visible")
    for text in ("run --arch gfx803", NO_ASM, "Passed on RX 580", "docker pull registry.example/gfxforge@sha256:"):
        expect(answer).to_contain_text(text)

    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    cell = page.locator(f'[id="{NO_ASM}"]')
    expect(cell.get_by_text("Linux 6.8.0")).to_be_in_viewport()
    expect(cell.get_by_role("link", name="Log")).to_have_attribute("href", "https://ci.example/runs/7")
    assert page.url.endswith(f"?card=RX+580#{NO_ASM}")


# Types each text, and gives the targets whose answers are then to be seen.
ANSWERS = """
(texts) => texts.map((text) => {
  const box = document.getElementById("card");
  box.value = text;
  box.dispatchEvent(new Event("input"));
  return [...document.querySelectorAll(".target[open]")].map((target) => target.dataset.arch);
})
"""


@pytest.fixture
def both_read(visit, catalog, monkeypatch):
    """For each text, the page's answer, and the command line's if that is one target."""
    # Each reading would make the same index again.
    cards = pasted.CardNames(catalog)
    monkeypatch.setattr(pasted, "CardNames", lambda _: cards)

    def on_the_command_line(text):
        try:
            targets = {target.processor for target in read_targets(text, catalog)}
        except BadInput:
            return []
        return list(targets) if len(targets) == 1 else []

    def read(texts):
        texts = list(dict.fromkeys(texts))
        answers = visit().evaluate(ANSWERS, texts)
        return {text: (answer, on_the_command_line(text)) for text, answer in zip(texts, answers, strict=True)}

    return read


def names_in(catalog):
    of_chips = (
        name for chip in chips_of(catalog) for name in (chip.name, *chip.aliases, *chip.sold_as, *chip.also_sold_as)
    )
    return [*catalog.targets, *(card.name for target in catalog.targets.values() for card in target.cards), *of_chips]


def test_the_page_reads_every_name_as_the_command_line_does(both_read, catalog):
    names = names_in(catalog)
    forms = ("{}", "AMD Radeon(TM) {} Graphics", "Sapphire {} 8GB", "{} XT")
    texts = [form.format(name) for name in names for form in forms]
    texts += (name.lower().replace(" ", "") for name in names)
    texts += (name.split(maxsplit=count)[-1] for name in names for count in (1, 2, 3))
    texts += (f"1002:{number}" for chip in chips_of(catalog) for number in chip.pci_ids)
    texts += (f"Ryzen 7 {number}{end}" for number in range(2200, 9999, 100) for end in ("", "G", "U", "X3D"))
    texts += (f"{number}{end}" for number in range(5500, 8900, 20) for end in ("U", "HS"))
    texts += (f"Ryzen AI Max+ {number}" for number in range(300, 400, 5))
    texts += ("Ryzen 7 8845HS", "Z1 Extreme", "Ryzen Z1 Extreme", "GFX90A:xnack-", "90a", "10.3.0", "RX 580 (gfx803)")
    read = both_read(texts)

    assert {text: pair for text, pair in read.items() if pair[0] != pair[1]} == {}
    assert {answer[0] for answer, _ in read.values() if answer} == set(catalog.targets)
    assert read["RX 550"][0] == ["gfx803"]


def test_a_partial_or_misspelt_name_never_gives_another_card(both_read, catalog):
    chance, texts = random.Random(1), []
    for name in names_in(catalog):
        texts += (name[:end] for end in range(1, len(name)))
        at = chance.randrange(len(name))
        head, letter, tail = name[:at], name[at], name[at + 1 :]
        texts += (head + tail, head + letter * 2 + tail, head + tail[:1] + letter + tail[1:])
        texts += (head + chance.choice("0123456789mxs ") + tail, f"{name}0", f"{name}M")
    read = both_read(texts)

    assert {text: pair for text, pair in read.items() if pair[0] != pair[1]} == {}
    assert {bool(answer) for answer, _ in read.values()} == {True, False}


def test_pasted_text_gives_the_command_lines_target_or_none(both_read):
    """The page leaves out some notations of build tools. Its box takes one line."""
    groups = (REFUSALS, *READINGS.values(), *MORE_READINGS.values())
    read = both_read(text for texts in groups for text in texts if "\n" not in text)

    assert {text: pair for text, pair in read.items() if pair[0] not in ([], pair[1])} == {}
    assert [text for text, (answer, meant) in read.items() if answer != meant and "gfx" not in text] == []


def test_what_is_not_one_card_gets_choices_and_no_answer(visit):
    page = visit()
    for typed, said, offered in [
        ("<b>RTX 3060</b>", "No card of that name", []),
        ("GTX 580", "No card of that name", []),
        ("R9 380", "gfx802, for which gfxforge has no recipe", []),
        ("RX 695", "Is it one of these?", ["RX 6950 XT · gfx1030"]),
        ("Vega 8", "several chips", ["Vega 8 · gfx902", "Vega 8 · gfx90c"]),
    ]:
        page.fill("#card", typed)
        expect(page.locator("#found")).to_contain_text(said)
        expect(page.locator("#choices button")).to_have_text(offered)
        expect(page.locator(".answer:visible")).to_have_count(0)

    page.get_by_role("button", name="Vega 8 · gfx90c").click()
    expect(page.locator(".answer:visible")).to_contain_text("build --arch gfx90c")


def test_a_link_leads_from_one_answer_to_another_targets_cell(visit):
    page = visit("?card=RX+6700+XT")
    expect(page.locator(".answer:visible")).to_contain_text("HSA_OVERRIDE_GFX_VERSION=10.3.0")
    page.locator(".answer:visible a").click()
    expect(page.locator('[id="gfx1030-rocm6.4-debian-full"]')).to_be_in_viewport()


def test_a_command_is_copied_and_all_targets_come_back(visit):
    page = visit("?card=MI50", permissions=["clipboard-read", "clipboard-write"])
    command = page.locator(".answer:visible .command", has_text="validate")
    command.get_by_role("button").click()
    expect(command.get_by_role("button")).to_have_text("Copied")
    assert page.evaluate("navigator.clipboard.readText()") == "./inv validate --arch gfx906"

    page.get_by_role("button", name="Show all targets").click()
    expect(page.locator(".target:visible")).to_have_count(page.locator(".target").count())
    assert "card=" not in page.url


def test_a_link_opens_a_cell_with_conflicting_runs_side_by_side(visit):
    page = visit(f"#{FULL}")
    runs = page.locator(f'[id="{FULL}"] .beside .run')

    expect(runs.nth(0)).to_contain_text("Linux 6.12.3")
    expect(runs.nth(1)).to_be_in_viewport()
    assert runs.nth(0).bounding_box()["y"] == runs.nth(1).bounding_box()["y"]


def test_the_page_works_without_javascript(visit):
    page = visit(java_script_enabled=False)
    expect(page.locator("#card")).to_be_hidden()

    page.locator("summary.row", has_text="RX 580").click()
    page.locator(f'.answer:visible a[href="#{NO_ASM}"]').click()
    expect(page.locator(f'[id="{NO_ASM}"]').get_by_text(f"build --cell {NO_ASM}")).to_be_visible()
    page.get_by_text("Compare the variants of Debian's ROCm 6.4 on a card").click()
    expect(page.locator(".differs")).to_contain_text("1,234 GFLOP/s")


def test_nothing_is_wider_than_a_phone(visit):
    for suffix in ("", "?card=RX+580"):
        page = visit(suffix, viewport={"width": 360, "height": 740})
        page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
        assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_every_link_within_the_page_leads_to_one_place(visit):
    page = visit("?card=RX+580")
    ids = page.evaluate("[...document.querySelectorAll('[id]')].map(each => each.id)")
    links = page.evaluate("[...document.querySelectorAll('a[href^=\"#\"]')].map(each => each.hash.slice(1))")
    assert len(ids) == len(set(ids))
    assert set() < set(links) <= set(ids)


CONTRASTS = """
() => {
  const light = (colour) => {
    const [r, g, b] = colour.match(/[\\d.]+/g).map((part) => ((part / 255 + 0.055) / 1.055) ** 2.4);
    return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
  };
  const ground = (element) => {
    const colour = getComputedStyle(element).backgroundColor;
    return colour === "rgba(0, 0, 0, 0)" ? ground(element.parentElement) : colour;
  };
  const ratios = [...document.querySelectorAll("body *")].map((element) => {
    const ratio = light(getComputedStyle(element).color) / light(ground(element));
    return Math.max(ratio, 1 / ratio);
  });
  return [Math.min(...ratios), light(ground(document.body))];
}
"""


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_all_text_is_legible_and_statuses_differ_by_more_than_colour(visit, scheme):
    page = visit("?card=RX+580", color_scheme=scheme)
    contrast, brightness = page.evaluate(CONTRASTS)
    sign = "(chip) => getComputedStyle(chip, '::before').content"
    signs = {page.locator(f".legend .chip.{status}").evaluate(sign) for status in Status}

    assert contrast >= 4.5
    assert (brightness < 0.2) == (scheme == "dark")
    assert len(signs) == len(Status)
