"""Synthetic hosts for `doctor --root` and GFXFORGE_HOST_ROOT."""

import re
from pathlib import Path

SAMPLES = Path(__file__).parents[1] / "host" / "samples"
NODES = "sys/class/kfd/kfd/topology/nodes"


def sample_host(name, directory, *, devices=False, files=None):
    """Unpacks a sample under `directory` and returns its root.

    `devices` adds /dev/kfd and the render nodes as links to /dev/null, which an engine can pass to a container.
    `files` adds or replaces files, by path.
    """
    root = directory / name
    _, *pieces = re.split(r"^==> (.*)\n", (SAMPLES / f"{name}.sysfs.txt").read_text(), flags=re.MULTILINE)
    for path, text in (dict(zip(pieces[::2], pieces[1::2], strict=True)) | (files or {})).items():
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_text(text)
    if devices:
        (root / "dev/dri").mkdir(parents=True, exist_ok=True)
        minors = re.findall(r"^drm_render_minor (1\d\d)$", "".join(pieces), re.MULTILINE)
        for path in ("dev/kfd", *(f"dev/dri/renderD{minor}" for minor in minors)):
            (root / path).symlink_to("/dev/null")
    return root
