"""index.html: one file, with nothing to fetch."""

import base64
import hashlib
from functools import cache
from pathlib import Path

import jinja2
from markupsafe import Markup

from gfxforge.base.ladder import LADDER, MEANINGS, OLDER_JUDGE, SIGNS, Status, Task
from gfxforge.catalog.chips import override_for
from gfxforge.plan import Cell
from gfxforge.plan.selectors import default_cell
from gfxforge.publish.matrix import runs
from gfxforge.publish.matrix.model import Matrix

TEMPLATES = Path(__file__).with_name("templates")


@cache
def _page() -> jinja2.Template:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(TEMPLATES),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["day"] = lambda moment: f"{moment:%Y-%m-%d}"
    environment.filters["figure"] = lambda value: f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.3g}"
    environment.tests["tested"] = runs.tallies
    environment.globals.update(
        MEANINGS=MEANINGS, OLDER_JUDGE=OLDER_JUDGE, SIGNS=SIGNS, Task=Task, Status=Status, runs=runs
    )
    return environment.get_template("page.html")


def to_html(matrix: Matrix) -> str:
    style, script = ((TEMPLATES / name).read_text("utf-8") for name in ("page.css", "page.js"))
    light, dark = (" ".join(f".{rung.status} {{ --tone: {rung.colours[n]}; }}" for rung in LADDER) for n in (0, 1))
    style += f"{light}\n@media (prefers-color-scheme: dark) {{ {dark} }}\n"
    return _page().render(
        matrix=matrix,
        buildable=lambda target: isinstance(default_cell(target, matrix.catalog), Cell),
        override=override_for,
        style=Markup(style),
        script=Markup(script),
        # Should escaping ever fail, the browser still runs and fetches nothing else.
        policy=f"default-src 'none'; img-src data:; style-src '{_hash(style)}'; script-src '{_hash(script)}'",
    )


def _hash(text: str) -> str:
    return "sha256-" + base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()
