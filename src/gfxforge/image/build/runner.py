"""Hands one context to BuildKit, and turns its steps into progress."""

import re
import shutil
from collections.abc import Mapping
from pathlib import Path

from gfxforge.base import paths
from gfxforge.engine import Engine
from gfxforge.engine.building import Build, Caching
from gfxforge.engine.buildlog import StepEvent
from gfxforge.image.build.mirror import host_authorities
from gfxforge.image.build.progress import Progress
from gfxforge.image.render import Context
from gfxforge.image.render.context import AUTHORITIES

_TRIVIAL = re.compile(r"\] (FROM|COPY --from=archive) ")


def log_path(name: str) -> Path:
    return paths.state_dir("logs") / f"{name}.log"


def run_context(
    engine: Engine,
    context: Context,
    name: str,
    arguments: Mapping[str, str],
    progress: Progress,
    *,
    caching: Caching | None = None,
    output: Path | None = None,
) -> str:
    """Returns the ID of the image, which has no tag yet. The caller must have its turn at `name`, the log's name."""
    titles = {**context.titles, "exporting": "Write the image"}
    seen: dict[int, str] = {}

    def on_event(event: StepEvent) -> None:
        if event.kind == "started" and event.stage in titles and not _TRIVIAL.search(event.text):
            again = list(seen.values()).count(titles[event.stage])
            seen[event.step] = titles[event.stage] + (", continued" if again else "")
            progress.started(seen[event.step])
        elif event.step in seen and event.kind == "output":
            progress.output(seen[event.step], event.text)
        elif event.step in seen and event.kind == "failed":
            progress.failed(seen[event.step])
        elif event.step in seen:
            progress.finished(seen[event.step], event.seconds if event.kind == "done" else None)

    log = log_path(name)
    log.write_text("")
    # BuildKit keeps a copy of each context by its path, so a path of the name's own leaves one copy, not one a run.
    directory = paths.cache_dir("contexts") / name
    shutil.rmtree(directory, ignore_errors=True)
    try:
        context.write(directory)
        if AUTHORITIES in context.files:
            shutil.copyfile(host_authorities(), directory / AUTHORITIES)
        build = Build(directory, log, arguments=arguments, output=output, caching=caching or Caching())
        return engine.build(build, on_event)
    finally:
        progress.abandoned()
        shutil.rmtree(directory, ignore_errors=True)
