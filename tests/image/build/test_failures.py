"""Builds that go wrong, on the real engine."""

import base64
import json
import os
import signal

import pytest

from support import CHECKOUT, gfxforge, gfxforge_json
from support.building import SMALL_CELL, SMALL_STABLE_CELL, shell, start, wait_for
from support.loopback import EngineProxy, Mirror, flip_a_byte, serving


def component_recipe(tmp_path, body, name="extra"):
    (tmp_path / "recipes/components").mkdir(parents=True)
    (tmp_path / f"recipes/components/{name}.yaml").write_text(f"format: 1\nname: {name}\nneeds: [hip]\n{body}")
    return ["--arch", "gfx900", "--rocm", "6.4", "--stack", "debian", "--only", name, "--recipes", tmp_path / "recipes"]


def test_no_engine(tmp_path):
    done = gfxforge("build", "--arch", "gfx803", env={"DOCKER_HOST": f"unix://{tmp_path}/absent.sock"})
    assert done.returncode == 3
    assert "No Docker engine answers" in done.stderr


def test_no_buildkit(default_image, absent_image, tmp_path):
    absent_image(SMALL_CELL)
    done = gfxforge("build", "--cell", SMALL_CELL, env={"PATH": str(tmp_path)})
    assert done.returncode == 3
    assert "docker-buildx" in done.stderr


def test_another_version_in_the_archive_is_refused(engine, default_image, tmp_path):
    selectors = component_recipe(tmp_path, "title: x\nstacks: {sid: {packages: [{name: hello, version: 0.0.1}]}}\n")
    document = gfxforge_json("build", *selectors, exit_code=3)
    assert "this stack is made of 0.0.1" in document["error"]["message"]
    assert engine.image(document["cells"][0]["image"]) is None


def test_a_matrix_goes_on_past_a_failed_cell_and_shows_its_first_error(engine, default_image, absent_image, tmp_path):
    image = absent_image(SMALL_CELL)
    # These two conflict.
    component_recipe(tmp_path, "title: x\nstacks: {sid: {packages: [exim4-daemon-light, postfix]}}\n")
    cells = [{"arch": "gfx900", "rocm": "6.4", "stack": "debian", "only": [name]} for name in ("extra", "hip")]
    (tmp_path / "matrix.yaml").write_text(json.dumps({"format": 1, "include": cells}))
    arguments = ["--matrix", tmp_path / "matrix.yaml", "--recipes", tmp_path / "recipes", "--results", tmp_path / "out"]
    failed, built = gfxforge_json("build", *arguments, "--no-check", exit_code=1)["cells"]
    try:
        assert (failed["status"], built["status"]) == ("failed", "built")
        assert failed["error"]["message"].startswith("apt cannot satisfy")
        with open(failed["error"]["next"].removeprefix("The full log is ")) as log:  # noqa: PTH123
            assert "Conflicts" in log.read()
        assert engine.image(failed["image"]) is None
        assert built["image"].startswith(image)
        assert sorted(json.loads(path.read_text())["status"] for path in (tmp_path / "out").iterdir()) == [
            "built",
            "failed",
        ]
    finally:
        engine.remove_image(built["image"])


@pytest.mark.parametrize(
    ("check", "name", "value"),
    [("inspect", "ROCBLAS_TENSILE_LIBPATH", "/usr/share"), ("rehearse", "HIP_VISIBLE_DEVICES", "7")],
)
def test_a_rejected_image_gets_no_tag(engine, default_image, tmp_path, check, name, value):
    hidden = f"environment: [{{name: {name}, value: '{value}', reason: a planted fault}}]\n"
    selectors = component_recipe(tmp_path, (CHECKOUT / "recipes/components/rocblas.yaml").read_text(), "rocblas")
    (tmp_path / "recipes/components/rocblas.yaml").write_text(
        (CHECKOUT / "recipes/components/rocblas.yaml").read_text() + hidden
    )
    selectors[1] = "gfx803"
    (cell,) = gfxforge_json("build", *selectors, exit_code=1)["cells"]
    try:
        assert cell["status"] == "failed"
        assert f"fails `{check}`" in cell["error"]["message"]
        assert engine.image(cell["image"]) is None
    finally:
        gfxforge_json("clean", *selectors)


def test_users_text_stays_text(engine, default_image, tmp_path):
    text = """a "b" 'c' $(false) `false` ${PATH} {{ 1 + 1 }} {% raw %} é # \\"""
    quoted = json.dumps(text)
    body = f"title: {quoted}\nenvironment: [{{name: TEXT, value: {quoted}, reason: {quoted}}}]\nstacks: {{sid: {{}}}}\n"
    (cell,) = gfxforge_json("build", *component_recipe(tmp_path, body), "--no-check")["cells"]
    try:
        assert shell(engine, cell["image"], 'printf %s "$TEXT"') == text
        assert engine.require_image(cell["image"]).labels["org.opencontainers.image.description"].endswith(text)
    finally:
        engine.remove_image(cell["image"])


@pytest.mark.parametrize(
    ("wanted", "fault", "words"),
    [
        ("InRelease", 404, "cannot be read"),
        (".deb", flip_a_byte, "could not be downloaded intact"),
        pytest.param(".deb", 503, "could not be downloaded intact", marks=pytest.mark.slow),
        pytest.param("InRelease", Mirror.STALL, "cannot be read", marks=pytest.mark.slow),
    ],
    ids=["missing", "corrupt", "failing", "stalling"],
)
def test_a_faulty_mirror(engine, mirror, absent_image, wanted, fault, words):
    image = absent_image(SMALL_STABLE_CELL)
    mirror.fault = lambda path: fault if path.endswith(wanted) or (fault == 404) else None
    refresh = ["--refresh"] if wanted == "InRelease" else []
    home = {"GFXFORGE_HOME": f"{os.environ['GFXFORGE_HOME']}/faulty-mirror"}
    done = gfxforge("build", "--cell", SMALL_STABLE_CELL, "--mirror", f"{mirror.address}", *refresh, env=home)
    assert done.returncode == 3, done.stderr
    assert words in done.stderr
    assert engine.image(image) is None


def stalled_build(mirror, tmp_path, env=None):
    mirror.fault = lambda path: Mirror.STALL
    arguments = ["--cell", SMALL_STABLE_CELL, "--mirror", mirror.address, "--refresh"]
    process = start("build", *arguments, env={"GFXFORGE_HOME": str(tmp_path), **(env or {})})
    wait_for(lambda: mirror.stalled.is_set() or process.poll() is not None, "the build to reach the mirror")
    assert process.poll() is None, process.communicate()
    return process


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_stops_the_running_step(engine, mirror, absent_image, tmp_path, number):
    image = absent_image(SMALL_STABLE_CELL)
    process = stalled_build(mirror, tmp_path)
    # A terminal sends Ctrl-C to the whole group, and `kill` goes to the one process.
    (os.killpg if number == signal.SIGINT else os.kill)(process.pid, number)
    _, said = process.communicate(timeout=120)
    assert (process.returncode, said.splitlines()[-1]) == (128 + number, "Stopped.")
    assert mirror.hung_up.wait(25), "the step must end before apt itself would give up"
    assert engine.image(image) is None
    assert not list(tmp_path.glob("state/**/*.json"))


def test_an_engine_that_goes_away(engine, mirror, absent_image, tmp_path):
    image = absent_image(SMALL_STABLE_CELL)
    upstream = os.environ.get("DOCKER_HOST", "/var/run/docker.sock").removeprefix("unix://")
    with serving(EngineProxy(tmp_path / "sock", upstream)) as proxy:
        process = stalled_build(mirror, tmp_path, {"DOCKER_HOST": f"unix://{proxy.path}"})
        proxy.vanish()
        _, said = process.communicate(timeout=120)
    assert process.returncode == 3, said
    assert "No Docker engine answers" in said
    assert engine.image(image) is None


def test_two_builds_of_one_cell_and_one_of_another_at_once(engine, default_image, absent_image):
    other = SMALL_CELL.replace("gfx900", "gfx906")
    images = [absent_image(cell) for cell in (SMALL_CELL, SMALL_CELL, other)]
    processes = [start("build", "--cell", image, "--no-check", "--json") for image in images]
    cells = [json.loads(process.communicate(timeout=900)[0])["cells"][0] for process in processes]
    assert [process.returncode for process in processes] == [0, 0, 0]
    assert sorted(cell["unchanged"] for cell in cells[:2]) == [False, True]
    assert [cell["content_id"] for cell in cells] == [engine.require_image(image).content_id for image in images]


@pytest.mark.slow
def test_a_proxys_password_reaches_no_layer_or_log(engine, mirror, absent_image, tmp_path):
    image = absent_image(SMALL_STABLE_CELL)
    secret = "hunter2-" + os.urandom(4).hex()
    proxy = f"http://me:{secret}@{mirror.host}"
    env = {"http_proxy": proxy, "no_proxy": "", "NO_PROXY": "", "GFXFORGE_HOME": str(tmp_path)}
    arguments = [
        "build",
        "--cell",
        SMALL_STABLE_CELL,
        "--mirror",
        "http://mirror.invalid/debian",
        "--refresh",
        "--no-check",
    ]
    mirror.fault = lambda path: 403
    failed = gfxforge(*arguments, env=env)
    kept = [path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()]
    mirror.fault = lambda path: None
    done = gfxforge(*arguments, env=env)
    assert (failed.returncode, done.returncode) == (3, 0), done.stderr
    assert "Basic " + base64.b64encode(f"me:{secret}".encode()).decode() in mirror.logins

    kept += (path.read_bytes() for path in tmp_path.rglob("*") if path.is_file())
    kept += [b"".join(engine.client.api.get_image(image)), str(engine.client.df()["BuildCache"]).encode()]
    kept += (text.encode() for run in (failed, done) for text in (run.stdout, run.stderr))
    assert not any(secret.encode() in content for content in kept)
