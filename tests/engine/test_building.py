"""Builds and containers behave alike, whichever client and engine run them."""

import os

import pytest

from gfxforge.base.errors import MachineLacks
from gfxforge.engine import Container
from gfxforge.engine.building import Build, BuildFailed


@pytest.fixture
def build(engine, base, tmp_path):
    """Runs a script as our steps do, and a second stage that takes its result. Returns that and the events."""
    mark = os.urandom(8).hex()
    (tmp_path / "context").mkdir()
    (tmp_path / "context/Dockerfile").write_text(f"""ARG BASE
FROM ${{BASE}} AS first
RUN --mount=source=step.sh,target=/gfxforge/scripts/step.sh \\
    sh /gfxforge/scripts/step.sh {mark}

FROM ${{BASE}} AS second
RUN --mount=from=first,source=/out,target=/gfxforge/first \\
    cp -R /gfxforge/first /out

FROM scratch
COPY --from=second /out /
""")

    def run(script, on_event=None):
        (tmp_path / "context/step.sh").write_text(f"mkdir /out\n{script}\n")
        events, output = [], tmp_path / f'out, "{os.urandom(4).hex()}"'
        engine.build(Build(tmp_path / "context", tmp_path / "log", {"BASE": base}, output), on_event or events.append)
        return (output / "word").read_text(), [event for event in events if event.stage == "first"]

    return run


def test_the_cache_serves_only_a_step_whose_script_and_stages_are_unchanged(build):
    runs = [build(f"echo {word} | tee /out/word") for word in ("one", "two", "one")]
    assert [word for word, _ in runs] == ["one\n", "two\n", "one\n"]
    told = [(event.kind, event.text) for event in runs[0][1]]
    assert told[-2:] == [("output", "one"), ("done", "")]
    assert runs[2][1][-1].kind == "cached"


def test_a_failure_names_its_first_error_and_keeps_its_kind(build):
    events = []
    with pytest.raises(BuildFailed, match=r"^E: no such package$"):
        build("echo 'E: no such package'; echo bye; exit 100", events.append)
    assert [event.stage for event in events if event.kind == "failed"] == ["first"]
    with pytest.raises(MachineLacks, match=r"^The mirror is down$"):
        build("echo 'gfxforge: error: The mirror is down'; exit 3")


def test_a_container_gives_its_output_and_exit_code_or_is_stopped(engine, base):
    done = engine.run(Container(base, ["sh", "-c", "echo out; echo err >&2; exit 7"]))
    assert (done.exit_code, done.stdout, done.stderr) == (7, "out\n", "err\n")
    assert engine.run(Container(base, ["sleep", "600"], timeout=1)).timed_out


def test_a_container_starts_with_the_groups_that_a_gpu_needs(engine, base):
    done = engine.run(Container(base, ["id", "-G"], groups=engine.kind.groups_to_add([44])))
    assert done.exit_code == 0
    assert ("44" in done.stdout.split()) == (not engine.kind.rootless)


@pytest.mark.parametrize("name", ["gfxforge-test:absent", "Not A Name", "sha256:" + "0" * 64])
def test_an_absent_image_is_no_error(engine, name):
    assert engine.image(name) is None
