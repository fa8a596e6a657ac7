"""index.html: one file, with nothing to fetch."""

import base64
import hashlib
import re
from collections import Counter
from collections.abc import Collection
from functools import cache
from pathlib import Path

import jinja2
from markupsafe import Markup

from gfxforge.base import checkout
from gfxforge.base.ladder import LADDER, MEANINGS, OLDER_JUDGE, SIGNS, Status, Task, height
from gfxforge.catalog.chips import override_for
from gfxforge.evidence.contributing import FORM
from gfxforge.plan import Cell
from gfxforge.plan.selectors import default_cell
from gfxforge.publish.matrix import commands, runs
from gfxforge.publish.matrix.model import Column, Entry, Matrix, TargetRow
from gfxforge.publish.matrix.names import search_data, sold_as
from gfxforge.publish.matrix.programs import Programs
from gfxforge.publish.matrix.variants import Variants

TEMPLATES = Path(__file__).with_name("templates")


def _unindented(name: str) -> str:
    """The indentation would be repeated for every cell."""
    return re.sub(r"(?m)^ +", "", (TEMPLATES / name).read_text("utf-8"))


@cache
def _page() -> jinja2.Template:
    environment = jinja2.Environment(
        loader=jinja2.FunctionLoader(_unindented),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["day"] = lambda moment: f"{moment:%Y-%m-%d}"
    environment.filters["figure"] = lambda value: f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.3g}"
    environment.tests.update(tested=runs.tallies, remarkable=runs.is_remarkable)
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    environment.globals.update(
        MEANINGS=MEANINGS, OLDER_JUDGE=OLDER_JUDGE, Task=Task, Status=Status, runs=runs, lines=commands
    )
    return environment.get_template("page.html")


def to_html(matrix: Matrix) -> str:
    style, names, page = ((TEMPLATES / name).read_text("utf-8") for name in ("page.css", "names.js", "page.js"))
    script = names + page
    light, dark = (" ".join(f".{rung.status} {{ --tone: {rung.colours[n]}; }}" for rung in LADDER) for n in (0, 1))
    style += f"{light}\n@media (prefers-color-scheme: dark) {{ {dark} }}\n"
    # The empty text after the slash keeps a screen reader from naming the sign.
    style += "".join(
        f'.{word}::before {{ content: "{sign} "; content: "{sign} " / ""; }}\n' for word, sign in SIGNS.items()
    )
    return _page().render(
        matrix=matrix,
        source=checkout.source(),
        FORM=FORM,
        search_data=search_data(matrix.catalog),
        programs=Programs(matrix.catalog),
        variants=Variants(matrix.catalog),
        columns=_columns(matrix),
        marks=_marks,
        sold_as=lambda arch: sold_as(arch, matrix.catalog),
        buildable=lambda target: isinstance(default_cell(target, matrix.catalog), Cell),
        override=override_for,
        style=Markup(style),
        script=Markup(script),
        # Should escaping ever fail, the browser still runs and fetches nothing else.
        policy=f"default-src 'none'; img-src data:; style-src '{_hash(style)}'; script-src '{_hash(script)}'",
    )


def _columns(matrix: Matrix) -> dict[str, list[Column]]:
    """By heading. The versions of which no cell has a record share one."""
    recorded = {entry.column for entry in matrix.entries if entry.history.records}
    tried = [column for column in matrix.columns if column in recorded]
    one_maker = len({column.vendor for column in tried}) == 1
    shown = {f"ROCm {column.rocm}" if one_maker else column.title: [column] for column in tried}
    rest = [column for column in matrix.columns if column not in tried]
    return shown | ({"Others" if shown else "Planned": rest} if rest else {})


def _marks(row: TargetRow, columns: Collection[Column]) -> Counter[tuple[Status, str, str]]:
    """How many of a square's cells have each status, label and doubt, highest first."""
    entries = sorted((entry for entry in row.entries if entry.column in columns), key=lambda each: -height(each.status))
    listed = [entry for entry in entries if entry.is_listed]

    def label(entry: Entry) -> str:
        short = entry.status if entry.status is Status.FAILED and not entry.evidence.conflict else entry.label
        return short if listed else f"{short}, unlisted"

    return Counter((entry.status, label(entry), entry.doubt) for entry in listed or entries)


def _hash(text: str) -> str:
    return "sha256-" + base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()
