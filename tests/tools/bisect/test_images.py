"""`bisect` on real images."""

import signal

import pytest

from support import gfxforge, gfxforge_json
from support.building import DEFAULT_CELL, build_dockerfile, start

BREAK = "RUN find /usr/lib -name 'Kernels.so-000-gfx803.hsaco' -exec truncate -s 0 {} +"


@pytest.fixture(scope="module")
def history(engine, default_image, tmp_path_factory):
    """Five images, each on the one before. The fourth empties a code object."""
    images = [default_image]
    for number in range(1, 5):
        step = BREAK if number == 3 else f"RUN echo {number} >/release"
        image_id = build_dockerfile(engine, tmp_path_factory.mktemp("image"), f"FROM {images[-1]}\n{step}\n")
        images.append(f"gfxforge-test:history-{number}")
        engine.tag(image_id, images[-1])
    yield images
    for image in reversed(images[1:]):
        engine.remove_image(image)


def test_an_interrupted_search_resumes_and_finds_the_image_that_broke(history):
    flags = ["--image", ",".join(history), "--by", "rehearse", "--check", "rocblas-gemm", "--step", "f32 NN*"]
    with start("bisect", *flags) as first:
        assert any(line.rstrip().endswith(": good") for line in first.stderr)
        first.send_signal(signal.SIGINT)
        first.communicate()
    assert first.returncode == 130
    done = gfxforge("bisect", *flags)
    assert done.returncode == 0, done.stderr
    assert "Resuming after 1 run" in done.stderr
    assert f"The first to fail `rehearse` is {history[3]}; the last to pass is {history[2]}." in done.stdout


@pytest.mark.slow
def test_by_inspecting(history):
    assert gfxforge_json("bisect", "--image", ",".join(history), "--by", "inspect")["first_bad"] == history[3]
    assert not gfxforge_json("bisect", "--image", ",".join(history[:3]), "--by", "inspect", exit_code=1)["found"]


@pytest.mark.slow
@pytest.mark.parametrize("by", [("rehearse", "--strict"), ("emulate",)], ids=lambda by: by[0])
def test_the_variant_that_brings_the_assembly_kernels(default_image, by):
    flags = ["--arch", "gfx803", "--tensile", "full,no-asm", "--check", "linear-layer", "--by", *by]
    found = gfxforge_json("bisect", *flags)
    assert (found["last_good"], found["first_bad"]) == (DEFAULT_CELL, "gfx803-rocm6.4-debian-full")


@pytest.mark.parametrize(
    ("flags", "code", "words"),
    [
        (["--arch", "gfx803", "--rocm", "6.4"], 2, "two candidates"),
        (["--arch", "gfx803", "--by", "inspect", "--check", "target-mising"], 2, "target-missing"),
        (["--arch", "gfx803,gfx906", "--by", "inspect"], 2, "one target"),
    ],
)
def test_refusals(flags, code, words):
    assert words in str(gfxforge_json("bisect", *flags, exit_code=code)["error"])
