import errno
import json
import random
from html.parser import HTMLParser
from pathlib import Path
from xml.etree import ElementTree

import pytest
from markdown_it import MarkdownIt

from gfxforge.base.ladder import OLDER_JUDGE
from gfxforge.evidence import read_results
from gfxforge.plan import Selection, make_plan
from gfxforge.publish.matrix import make_matrix
from gfxforge.publish.matrix.badges import badges
from gfxforge.publish.matrix.document import to_json
from gfxforge.publish.matrix.gate import judge
from gfxforge.publish.matrix.markdown import to_markdown
from gfxforge.publish.matrix.page import to_html
from gfxforge.publish.matrix.runs import comparisons, hardware_runs
from gfxforge.publish.matrix.site import write_site
from support import CHECKOUT, gfxforge, gfxforge_json
from support.sample_records import FULL, NO_ASM, checks, every_status, on_card, pushed, record, rehearsed, saved


def cells(plan, records):
    return {cell["id"]: cell for cell in to_json(make_matrix(plan, records))["cells"]}


def test_the_task_writes_the_site_and_names_a_damaged_record(tmp_path, matrix_file):
    records = every_status()
    first, second = saved(tmp_path / "a", records[:9]), saved(tmp_path / "b", records[5:])
    (first / "cut.json").write_text('{"format": 1, "ki')
    site = tmp_path / "site"
    (site / "badges").mkdir(parents=True)
    (site / "badges/gfx700.svg").write_text("of a target that has gone")

    done = gfxforge("matrix", "--results", first, "--results", second, "--out", site, "--matrix", matrix_file, "--json")

    assert done.returncode == 0
    assert "cut.json" in done.stderr
    assert json.loads(done.stdout)["records"] == len(records)
    assert {"index.html", "matrix.md", "matrix.json", "records.zip"} <= {path.name for path in site.iterdir()}
    assert (site / "badges/gfx803.svg").exists()
    assert not (site / "badges/gfx700.svg").exists()


def test_a_full_disk_leaves_the_old_site_whole(tmp_path, plan, monkeypatch):
    def files():
        return {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}

    def write_until_a_badge(path, content):
        if content.startswith(b"<svg"):
            raise OSError(errno.ENOSPC, "No space left on device")
        path.write_text("new")

    write_site(make_matrix(plan, rehearsed()), tmp_path)
    before = files()
    monkeypatch.setattr(Path, "write_bytes", write_until_a_badge)
    with pytest.raises(OSError, match="No space"):
        write_site(make_matrix(plan, every_status()), tmp_path)
    assert files() == before


def test_a_newer_record_leaves_the_old_site_alone(tmp_path):
    (tmp_path / "new.json").write_text('{"format": 9}')
    error = gfxforge_json("matrix", "--results", tmp_path, "--out", tmp_path / "site", exit_code=2)["error"]
    assert "format 9" in error["message"]
    assert not (tmp_path / "site").exists()


def test_each_cell_has_the_status_that_its_records_prove(plan):
    found = cells(plan, every_status())

    assert {name: (cell["status"], cell["hardware"]) for name, cell in found.items() if cell["runs"]} == {
        NO_ASM: ("passed", "passed"),
        FULL: ("failed", "failed"),
        "gfx906-rocm6.4-debian-full": ("rehearsed", "untested"),
        "gfx906-rocm7.2-debian-full": ("emulated", "untested"),
        "gfx90a-rocm6.4-debian-full": ("inspected", "untested"),
        "gfx1030-rocm6.4-debian-full": ("built", "untested"),
        "gfx1100-rocm7.2-debian-full": ("failed", "untested"),
    }
    assert [(run["kernel"], run["status"]) for run in found[FULL]["runs"][3:]] == [
        ("6.8.0", "passed"),
        ("6.12.3", "failed"),
    ]
    assert [each["status"] for each in found["gfx906-rocm6.4-debian-full"]["stale"]] == ["passed"]
    assert found["gfx1100-rocm6.4-debian-full"]["status"] == "untested"
    assert not found["gfx1100-rocm7.2-debian-full"]["ever_built"]
    assert found["gfx803-rocm7.2-debian-no-asm"]["status"] == "unsupported"
    assert "ROCm 7" in found["gfx803-rocm7.2-debian-no-asm"]["reason"]


def test_records_outside_the_plan_are_shown_too(plan):
    unknown, overridden = "gfx9999-rocm10.0-other-full", "gfx1030-rocm6.4-debian-full_for-gfx1031"
    matrix = make_matrix(plan, [*rehearsed(unknown), *rehearsed(overridden), *rehearsed("gfx942-rocm6.4.4-amd-full")])

    titles = ["Debian's ROCm 6.4", "Debian's ROCm 7.2", "AMD's ROCm 6.4.4", "other's ROCm 10.0"]
    assert [column.title for column in matrix.columns] == titles
    assert [matrix.row(arch).entries[0].id for arch in ("gfx9999", "gfx1031")] == [unknown, overridden]
    assert unknown in to_html(matrix)


def test_a_recipe_is_untried_until_a_record_shows_it_built():
    cell = "gfx803-rocm4.0.1-amd-host-off"
    plan = make_plan(Selection(cell=[cell]))

    assert "rocblas" in cells(plan, [record("build", "failed", cell, None)])[cell]["untried_recipes"]
    assert "never been built" in to_html(make_matrix(plan, []))
    assert cells(plan, rehearsed(cell))[cell]["untried_recipes"] == []


def test_only_the_current_image_is_offered_for_pulling(plan):
    old = [*rehearsed(image="old"), pushed(image="old")]
    assert cells(plan, old)[NO_ASM]["pull"].startswith("registry.example/gfxforge@sha256:")
    new = [*rehearsed(image="new"), pushed(image="new", repository="other.example/forge")]
    assert cells(plan, [*old, *new])[NO_ASM]["pull"].startswith("other.example/forge@sha256:")


@pytest.mark.parametrize(
    ("records", "best"),
    [
        ([], NO_ASM),
        ([*rehearsed(FULL), *rehearsed(NO_ASM)], NO_ASM),
        ([*rehearsed(NO_ASM), on_card("passed", FULL)], NO_ASM),
        ([*rehearsed(NO_ASM), on_card("failed", NO_ASM), *rehearsed(FULL)], FULL),
        ([*rehearsed(NO_ASM), on_card("passed", NO_ASM + "_only-hip")], NO_ASM),
        ([on_card("failed", NO_ASM), on_card("failed", FULL)], None),
    ],
)
def test_the_best_image(plan, records, best):
    matrix = make_matrix(plan, records)
    entry = matrix.row("gfx803").best
    assert (entry and entry.id) == best
    assert ("No image here works on gfx803" in to_html(matrix)) == (best is None)


def test_many_passes_do_not_crowd_out_a_failure(plan):
    records = [on_card("failed", kernel="6.12"), *(on_card("passed", kernel=f"7.{minor}") for minor in range(300))]
    matrix = make_matrix(plan, records)
    assert hardware_runs(matrix.row("gfx803").best.evidence)[0].record.kernel == "6.12"
    assert len(to_html(matrix)) < 1.3 * len(to_html(make_matrix(plan, records[:9])))


def test_variants_are_compared_check_by_check(plan):
    records = [
        on_card("passed", NO_ASM),
        on_card("failed", FULL, checks=checks(gemm="wrong", copy="passed", x="wrong")),
    ]
    (compared,) = comparisons(make_matrix(plan, [*records, *rehearsed(NO_ASM)]).row("gfx803"))
    assert {line.name: line.differs for line in compared.lines} == {"gemm": True, "copy": False, "x": True}


def test_the_order_of_the_records_changes_nothing(plan):
    records = every_status()
    one, other = make_matrix(plan, records), make_matrix(plan, random.Random(1).sample(records, len(records)))
    assert (to_html(one), to_markdown(one), to_json(one)) == (to_html(other), to_markdown(other), to_json(other))


def test_only_a_pass_gets_a_green_badge(plan):
    drawn = {name: ElementTree.fromstring(svg) for name, svg in badges(make_matrix(plan, every_status())).items()}
    green = drawn[f"{NO_ASM}.svg"][2].get("fill")

    assert {name for name, svg in drawn.items() if svg[2].get("fill") == green} == {f"{NO_ASM}.svg", "gfx803.svg"}
    assert drawn[f"{FULL}.svg"].get("aria-label") == f"{FULL}: failed 1, passed 1"


def test_a_targets_badge_says_what_its_pass_is_limited_to():
    neighbour = [{"name": "RX 6700 XT", "real_target": "gfx1031"}]
    records = [
        on_card("passed", "gfx1030-rocm6.4-debian-full", cards=neighbour),
        on_card("passed", "gfx900-rocm6.4-debian-full_only-hip"),
    ]
    plan = make_plan(Selection(cell=[each.cell for each in records]))
    drawn = badges(make_matrix(plan, records))
    assert "gfx1030: built; passed on gfx1031" in drawn["gfx1030.svg"]
    assert "gfx900 full_only-hip: passed" in drawn["gfx900.svg"]


def test_who_has_tested_is_told_in_cards_and_kernels(plan):
    nano = [{"name": "R9 Nano", "real_target": "gfx803"}]
    runs = [on_card("passed"), on_card("passed"), on_card("failed", kernel="6.12"), on_card("passed", cards=nano)]
    records = [*rehearsed(), *runs, on_card("passed", image="own")]
    assert cells(plan, records)[NO_ASM]["tested_on"] == [
        {"image": "current", "cards": 2, "kernels": 2, "passed": 3, "failed": 1},
        {"image": "other builds", "cards": 1, "kernels": 1, "passed": 1, "failed": 0},
    ]
    assert '<td>2</td><td>2</td><td class="bad">3 of 4</td>' in to_html(make_matrix(plan, records))


def test_a_failed_cell_shows_its_wrong_numbers(plan):
    steps = [{"name": "f32 NN 64x64x64", "detail": "element 3 is 0.5, not 7"}]
    matrix = make_matrix(plan, [on_card("failed", checks=[{"name": "gemm", "status": "wrong", "failed_steps": steps}])])
    for text in (to_html(matrix), to_markdown(matrix)):
        assert "gemm, f32 NN 64x64x64: element 3 is 0.5, not 7" in text


class Shape(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, attributes))

    def handle_data(self, data):
        self.text += data


def saying(text):
    check = {"name": text, "status": "wrong", "detail": text, "metrics": [{"name": text, "value": 1, "unit": text}]}
    check["failed_steps"] = [{"name": text, "detail": text}]
    words = dict.fromkeys(("reason", "kernel", "driver", "override", "log"), text)
    facts = words | {"checks": [check], "warnings": [text], "cards": [{"name": text, "real_target": f"gfx803:{text}"}]}
    foreign = {"cards": [{"name": text, "real_target": text}]}
    return [
        on_card("failed", image="old", **facts),
        record("build", "built", components=[{"name": text, "how": "package", "version": text, "reason": text}]),
        record(
            "inspect", "failed", reason=text, findings=[dict.fromkeys(("rule", "severity", "path", "message"), text)]
        ),
        on_card("failed", **facts),
        on_card("failed", FULL, **facts),
        on_card("failed", whole=False, **facts),
        on_card("passed", "gfx906-rocm6.4-debian-full", **foreign),
    ]


def as_html(markdown):
    return MarkdownIt("commonmark").enable(["table", "strikethrough"]).render(markdown)


@pytest.mark.parametrize(
    "render",
    [
        lambda plan, records: to_html(make_matrix(plan, records)),
        lambda plan, records: as_html(to_markdown(make_matrix(plan, records))),
        lambda _, records: as_html(judge(records, []).to_markdown()),
    ],
    ids=["page", "markdown", "summary"],
)
def test_text_from_records_stays_text(plan, render):
    line = "\"'><script>a()</script> | *b* _c_ `d` ~~e~~ ![f](http://g) &lt; \\| {{ 7 * 7 }} <!--"
    shown, plain = Shape(render(plan, saying(line + "\n\n# h\n```\n- i"))), Shape(render(plan, saying("plain")))

    assert shown.tags == plain.tags
    assert line in shown.text


def runs_in(markdown):
    """Each cell's table of runs. Any change to the suite makes a run an older judge's, so that mark is left out."""
    sections = (section.partition("\n") for section in markdown.replace(f" ({OLDER_JUDGE[0]})", "").split("\n### ")[1:])
    tables = {cell: [line for line in text.splitlines() if line.startswith("|")] for cell, _, text in sections}
    return {cell: table for cell, table in tables.items() if table}


def test_the_shipped_matrix_is_that_of_the_shipped_records(plan):
    loaded = read_results([CHECKOUT / "results"])
    shipped = (CHECKOUT / "docs/matrix/matrix.md").read_text()

    assert loaded.records
    assert not loaded.damaged
    made = to_markdown(make_matrix(plan, loaded.records))
    assert runs_in(shipped) == runs_in(made) != {}, "run ci/refresh-matrix.sh --no-build"
    # To be changed by the commit that brings the first record of a real card.
    assert not any(each.cards or each.kind == "validate" for each in loaded.records)
