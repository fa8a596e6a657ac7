"""Images of one small file that pass for a cell's."""

import os
import tempfile
from contextlib import contextmanager
from pathlib import Path

from gfxforge.base import labels
from gfxforge.engine.building import Build


@contextmanager
def tiny_cell_image(engine, cell):
    """Each is new, has the cell's tag, and is gone afterwards."""
    with tempfile.TemporaryDirectory() as name:
        context = Path(name)
        (context / "note").write_text(os.urandom(8).hex())
        lines = ("FROM scratch", "COPY note /", "ENV A=b", f"LABEL {labels.CELL}={cell}", f"LABEL {labels.INPUTS}=none")
        (context / "Dockerfile").write_text("\n".join(lines))
        engine.tag(engine.build(Build(context, context / "log")), f"gfxforge:{cell}")
    image = engine.require_image(f"gfxforge:{cell}")
    try:
        yield image
    finally:
        if engine.image(image.id):
            engine.client.api.remove_image(image.id, force=True)
