"""`clean` and a full disk, on an engine of their own."""

import pytest

from gfxforge.base import labels, paths
from gfxforge.base.errors import MachineLacks
from gfxforge.image.build.progress import Progress
from gfxforge.image.build.runner import run_context
from gfxforge.image.render import Context
from support import gfxforge, gfxforge_json
from support.building import build_dockerfile

CELL = "gfx906-rocm6.4-debian-full"


def build_like_ours(engine, base, script, cell):
    """That engine has no network, so this has our steps' form without their packages."""
    dockerfile = f"""FROM {base}
RUN --mount=source=scripts,target=/gfxforge/scripts --mount=type=cache,id=gfxforge-test,target=/gfxforge/cache \\
    sh /gfxforge/scripts/step.sh
LABEL {labels.CELL}={cell}
LABEL {labels.INPUTS}=0
"""
    context = Context({"Dockerfile": dockerfile.encode(), "scripts/step.sh": script.encode()})
    return run_context(engine, context, "test", {}, Progress())


def tags(engine):
    return {tag for image in engine.client.images.list() for tag in image.tags}


def test_clean_removes_only_what_gfxforge_made(private_engine, base_image, tmp_path, monkeypatch):
    engine = private_engine
    monkeypatch.setenv("GFXFORGE_HOME", str(tmp_path / "home"))
    engine.tag(base_image, "my-base:1")
    other = CELL.replace("906", "908")
    engine.tag(build_like_ours(engine, base_image, "echo 1 | tee /a /gfxforge/cache/a", CELL), f"gfxforge:{CELL}")
    engine.tag(build_like_ours(engine, base_image, "echo 2 >/a", other), f"gfxforge:{other}")
    untagged = build_like_ours(engine, base_image, "echo 3 >/a", other)
    derived = build_dockerfile(engine, tmp_path / "mine", f"FROM gfxforge:{CELL}\nRUN echo mine >/b\n")
    engine.tag(derived, "gfxforge:mine")
    (paths.state_dir("results") / "record.json").write_text("{}")
    before, cache = tags(engine), engine.client.df()["BuildCache"]

    planned = gfxforge_json("clean", "--dry-run")["items"]
    assert {f"gfxforge:{CELL}", f"gfxforge:{other}", untagged[7:19]} <= {item["name"] for item in planned}
    assert not any(item["removed"] for item in planned)
    assert (tags(engine), len(engine.client.df()["BuildCache"])) == (before, len(cache))

    gfxforge_json("clean", "--ref", "rocblas=main", exit_code=2)
    gfxforge_json("clean", "--cell", CELL)
    assert tags(engine) == before - {f"gfxforge:{CELL}"}

    assert all(item["removed"] for item in gfxforge_json("clean")["items"])
    assert tags(engine) - {"debian:trixie-slim"} == {"my-base:1", "gfxforge:mine"}
    assert engine.image(untagged) is None
    descriptions = " ".join(record["Description"] for record in engine.client.df()["BuildCache"])
    assert "echo mine" in descriptions
    assert "/gfxforge/" not in descriptions
    assert [path.name for path in (tmp_path / "home").rglob("*") if path.is_file()] == ["record.json"]


def test_too_little_disk(private_engine, base_image):
    done = gfxforge("build", "--arch", "gfx803")
    assert done.returncode == 3
    assert "This build needs about 8 GB" in done.stderr
    with pytest.raises(MachineLacks, match="ran out of disk space"):
        build_like_ours(private_engine, base_image, "cat /dev/zero >/large", CELL)
