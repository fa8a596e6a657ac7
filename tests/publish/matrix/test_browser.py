"""The page in Chromium, opened as a file, with no network."""

import pytest
from playwright.sync_api import expect, sync_playwright

from gfxforge.base.ladder import Status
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
    page.keyboard.press("Tab")
    page.keyboard.type("RX 580")

    answer = page.locator("#answers")
    for text in ("RX 580: gfx803", NO_ASM, "Passed on RX 580", "docker pull registry.example/gfxforge@sha256:"):
        expect(answer).to_contain_text(text)

    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    cell = page.locator(f'[id="{NO_ASM}"]')
    expect(cell.get_by_text("Linux 6.8.0")).to_be_in_viewport()
    expect(cell.get_by_role("link", name="Log")).to_have_attribute("href", "https://ci.example/runs/7")
    assert page.url.endswith(f"?card=RX+580#{NO_ASM}")


def test_cards_are_found_as_people_write_them(visit):
    page = visit()
    for typed, arch in {
        "rx580": "gfx803",
        "AMD Radeon(TM) RX 580 8GB": "gfx803",
        "Sapphire Nitro+ RX 580": "gfx803",
        "radeon vii": "gfx906",
        "MI50": "gfx906",
        "GFX90A:xnack-": "gfx90a",
        "90a": "gfx90a",
        "6700 xt": "gfx1031",
        "7900xtx": "gfx1100",
    }.items():
        page.fill("#card", typed)
        expect(page.locator("#found")).to_have_text(f"Found {arch}.")

    page.fill("#card", "RX 6700 XT")
    expect(page.locator("#answers")).to_contain_text("HSA_OVERRIDE_GFX_VERSION=10.3.0")
    page.fill("#card", "<b>RTX 3060</b>")
    expect(page.locator("#found")).to_contain_text("No card of that name")
    expect(page.locator("#answers")).to_be_empty()


def test_a_link_opens_a_cell_with_conflicting_runs_side_by_side(visit):
    page = visit(f"#{FULL}")
    runs = page.locator(f'[id="{FULL}"] .beside .run')

    expect(runs.nth(0)).to_contain_text("Linux 6.12.3")
    expect(runs.nth(1)).to_be_in_viewport()
    assert runs.nth(0).bounding_box()["y"] == runs.nth(1).bounding_box()["y"]


def test_the_page_works_without_javascript(visit):
    page = visit(java_script_enabled=False)
    expect(page.locator("#card")).to_be_hidden()

    page.locator("tr", has_text="RX 580").locator(f'a[href="#{NO_ASM}"]').first.click()
    expect(page.locator(f'[id="{NO_ASM}"]').get_by_text(f"build --cell {NO_ASM}")).to_be_visible()
    page.get_by_text("Compare the variants of Debian's ROCm 6.4 on a card").click()
    expect(page.locator(".differs")).to_contain_text("1,234 GFLOP/s")


def test_nothing_is_wider_than_a_phone(visit):
    page = visit("?card=RX+580", viewport={"width": 360, "height": 740})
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
    signs = {page.locator(f".grid .chip.{status} [aria-hidden]").first.inner_text() for status in Status}

    assert contrast >= 4.5
    assert (brightness < 0.2) == (scheme == "dark")
    assert len(signs) == len(Status)
