"""Jinja, set up for Dockerfiles. Free text goes through `shell` or `quoted`; the catalog has vetted every name."""

import re
import shlex
from functools import cache
from typing import Any

import jinja2

from gfxforge import __version__
from gfxforge.base import labels, paths
from gfxforge.image.render.context import AUTHORITIES, Context, shipped_files
from gfxforge.image.render.packages import wanted


def quoted(text: str) -> str:
    """A value of ENV or LABEL, in which the builder expands nothing."""
    if re.search(r"[\r\n]", text):
        raise ValueError(f"a Dockerfile cannot hold the line break in {text!r}")
    return '"' + re.sub(r'([\\"$])', r"\\\1", text) + '"'


@cache
def _jinja() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(paths.DOCKERFILES),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
        auto_reload=False,
        bytecode_cache=jinja2.FileSystemBytecodeCache(str(paths.cache_dir("templates", __version__))),
    )
    environment.filters |= {"shell": shlex.quote, "words": shlex.join, "quoted": quoted, "wanted": wanted}
    environment.globals |= {"inputs_label": labels.INPUTS, "manifest_path": labels.MANIFEST_PATH}
    return environment


def render_context(template: str, files: dict[str, bytes], **values: Any) -> Context:
    """Adds the scripts that the Dockerfile names, so that a change to another does not count as a changed input."""
    dockerfile = _jinja().get_template(template).render(**values)
    scripts = shipped_files(paths.DOCKERFILES / "scripts", "scripts")
    named = set(re.findall(r"(?:source=| )(scripts/[\w.-]+)", dockerfile))
    used = {name: content for name, content in scripts.items() if name in named}
    trusted = {AUTHORITIES: b""} if f"source={AUTHORITIES}," in dockerfile else {}
    return Context({"Dockerfile": dockerfile.encode(), **used, **trusted, **files})
