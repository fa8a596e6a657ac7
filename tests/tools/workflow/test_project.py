"""The reusable workflow. The tests that compile need the toolchain image, so they are slow."""

import hashlib
import json
import shutil
import subprocess
import zipfile
from pathlib import Path
from xml.etree import ElementTree

import pytest
import requests

from gfxforge.base.errors import BadInput
from gfxforge.image.build.mirror import host_mirror
from gfxforge.plan import Selection, make_plan
from gfxforge.tools.workflow.project import without_verdict
from gfxforge.tools.workflow.toolchain import with_toolchain
from support import build_image, gfxforge, gfxforge_json
from support.local_actions import Repository, WorkflowRun, read_workflow
from support.local_registry import local_registry
from support.sample_hosts import sample_host
from support.sample_records import NO_ASM
from support.tiny_images import tiny_cell_image

PROJECT = Path(__file__).with_name("project")
BUILD = 'mkdir -p build\nhipcc --offload-arch="$GPU_TARGETS" scale.hip -o build/scale'
ROCRAND_SHA256 = "6d174b679c1829e1740d8cb2a59bb43b7a34bd42e9234026860762ead90cccf9"
ROCRAND_TESTS = [
    f"test_rocrand_{name}" for name in ("basic", "generate_normal", "kernel_philox4x32_10", "kernel_xorwow")
]


@pytest.mark.parametrize(
    ("selection", "components"),
    [
        (Selection(arch=["RX 580"]), "_only-toolchain"),
        (Selection(arch=["RX 580"], with_=["rocblas"]), "_only-rocblas.toolchain"),
        (Selection(arch=["RX 580"], only=["rocblas"]), "_only-rocblas.toolchain"),
        (Selection(arch=["RX 580"], without=["miopen"]), "_with-toolchain_without-miopen"),
        (Selection(cell=[NO_ASM + "_only-toolchain"]), "_only-toolchain"),
        (Selection(cell=[NO_ASM]), "_with-toolchain"),
    ],
)
def test_a_project_gets_the_toolchain_and_only_what_it_names(selection, components, tmp_path):
    (plain,) = make_plan(with_toolchain(selection, [], tmp_path)).cells
    (extended,) = make_plan(with_toolchain(selection, ["git"], tmp_path)).cells

    assert plain.id == NO_ASM + components
    assert extended.has("toolchain")
    assert "git" in [package.name for part in extended.included for package in part.packaging.packages]


def test_a_package_name_cannot_be_a_command(tmp_path):
    with pytest.raises(BadInput, match="not the name of a Debian package"):
        with_toolchain(Selection(arch=["gfx803"]), ["$(reboot)"], tmp_path)


def outcomes(junit):
    cases = ElementTree.parse(junit).iter("testcase")
    return {case.get("name"): next((child.tag for child in case), None) for case in cases}


def test_a_published_toolchain_image_is_taken_and_a_failure_reaches_junit(engine, tmp_path):
    """This image has no shell, so the build's step fails if it was taken."""
    cell = "gfx1012-rocm6.4-debian-full_with-toolchain"
    with local_registry(tmp_path, login=False) as host:
        with tiny_cell_image(engine, cell) as image:
            gfxforge_json("push", "--cell", cell, "--to", f"{host}/forge")
        flags = ("--images", f"{host}/forge", "--directory", tmp_path, "--junit", tmp_path / "junit.xml")
        report = gfxforge_json("ci-project", "--cell", cell, "--build", "true", *flags, exit_code=1)
    taken = engine.require_image(report["image"])
    engine.remove_image(report["image"])

    assert (report["pulled"], taken.content_id) == (True, image.content_id)
    assert outcomes(tmp_path / "junit.xml") == {"toolchain image": None, "build": "failure"}


@pytest.mark.parametrize(
    ("test", "code"),
    [("exit 1", 0), ("exit 255", 0), ("true; kill -SEGV $$", 139), ("./mistyped", 127), ("/etc/passwd", 126)],
)
def test_a_rehearsed_tests_own_verdict_is_ignored_but_not_a_crash(test, code):
    assert subprocess.run(without_verdict(test), capture_output=True).returncode == code


@pytest.fixture
def project(engine, tmp_path):
    source = shutil.copytree(PROJECT, tmp_path / "source")

    def run(*flags, **options):
        return gfxforge_json("ci-project", "--arch", "gfx803", "--directory", source, *flags, **options)

    run.source = source
    return run


@pytest.mark.slow
def test_the_workflow_builds_inspects_and_rehearses_a_pull_request_from_a_fork(engine, tmp_path):
    declared = read_workflow("project.yml")["on"]["workflow_call"]["inputs"]
    inputs = {name: each.get("default") for name, each in declared.items()}
    inputs |= {"targets": "RX 580", "build": BUILD, "test": "build/scale", "runners": "gfx803"}
    github = {"event_name": "pull_request", "repository": "us/project"}
    context = {"inputs": inputs, "github": github, "job": {"check_run_id": "5"}}
    run = WorkflowRun(
        "project.yml", tmp_path / "run", context, repository=Repository(tmp_path / "ours"), caller=PROJECT
    )
    cell, image = NO_ASM + "_only-toolchain", build_image("--arch", "gfx803", "--only", "toolchain")

    with local_registry(tmp_path, login=False) as host:
        inputs["images"] = f"{host}/forge"
        gfxforge_json("push", "--cell", cell, "--to", inputs["images"])
        engine.remove_image(image)
        assert run.run() == {"plan": "success", "rehearse": "success", "card": "skipped"}, run.logs

    assert "So it is built here" not in run.logs["rehearse"]
    steps = outcomes(run.directory / f"artifacts/junit-{cell}-5/{cell}.xml")
    assert steps == dict.fromkeys(("toolchain image", "build", "inspect", "rehearse")) | {"test on a card": "skipped"}
    assert "gfx803: rehearsed; nothing ran on a GPU." in run.logs["rehearse"]


@pytest.mark.slow
def test_each_way_to_prove_nothing_fails(project):
    def fault(*flags):
        return project(*flags, exit_code=1)["error"]["message"]

    assert "exit code 1" in fault("--build", "false | cat\ntrue")
    assert "no device code" in fault("--build", "mkdir build && cp /bin/true build")
    assert "fails `inspect`" in fault("--build", BUILD.replace("$GPU_TARGETS", "gfx906"))
    assert "rehearsal failed" in fault("--build", BUILD, "--test", "echo all skipped")
    for test in ("build/scale || true; kill -SEGV $$", "build/scale || true; build/mistyped"):
        assert "rehearsal failed" in fault("--build", BUILD, "--test", test)
    assert "rehearsal failed" in fault("--build", "true", "--rehearse", "build/scale")


@pytest.mark.slow
def test_an_emulated_tests_exit_code_counts(project, tmp_path):
    flags = ("--build", BUILD, "--test", "build/scale", "--emulate", "--junit", tmp_path / "junit.xml")
    report = project(*flags)
    assert (report["status"], report["emulation"]["status"], "rehearsal" in report) == ("emulated", "emulated", False)
    assert outcomes(tmp_path / "junit.xml")["test on a card"] == "skipped"

    source = project.source / "scale.hip"
    source.write_text(source.read_text().replace("*= 2", "*= 3"))
    assert project(*flags, exit_code=1)["error"]["message"] == "The emulation failed: command: exited with status 1"
    assert outcomes(tmp_path / "junit.xml")["emulate"] == "failure"


@pytest.mark.slow
def test_findings_have_the_names_of_their_tests(engine, tmp_path):
    source = shutil.copytree(PROJECT.with_name("tested"), tmp_path / "source")
    (source / "test_it.py").write_text(
        "import subprocess\ndef test_it(): subprocess.run(['build/cases', '--gtest_filter=Python.*'], check=True)\n"
    )

    def run(test, *flags, **options):
        build = "cmake -B build -G Ninja -DCMAKE_CXX_COMPILER=hipcc && cmake --build build"
        usual = ("--arch", "gfx803", "--directory", source, "--packages", "libgtest-dev python3-pytest", "--emulate")
        return gfxforge("ci-project", "--json", *usual, "--build", build, "--test", test, *flags, **options)

    test = "ctest --test-dir build -Q -j2; rm -r build/Testing; pytest"
    done = run(test, "--junit", tmp_path / "junit.xml", env={"GITHUB_ACTIONS": "true"})
    report = json.loads(done.stdout)
    assert (done.returncode, report["emulation"]["status"]) == (1, "failed")
    assert {finding["kernel"]: finding["tests"] for finding in report["findings"]} == {
        "void set<1>(int*, int)": ["whole: Bounds.Late"],
        "void set<3>(int*, int)": ["through a shell"],
        "void set<4>(int*, int)": ["test_it.py::test_it"],
    }
    assert outcomes(tmp_path / "junit.xml")["whole: Bounds.Late: out-of-bounds in void set<1>(int*, int)"] == "failure"
    assert done.stderr.count("\n::error file=cases.cpp,line=7,") == 3

    test = "build/cases --gtest_filter=Host.*"
    assert "--no-kernels" in run(test, "--suppressions", "accepted.yaml").stderr
    report = json.loads(run(test, "--suppressions", "accepted.yaml", "--no-kernels").stdout)
    assert (report["status"], [each["tests"] for each in report["suppressed"]]) == (
        "emulated",
        [["Host.ExpectsAnError"]],
    )


def test_there_must_be_a_test_to_emulate():
    said = gfxforge_json("ci-project", "--arch", "gfx803", "--build", "true", "--emulate", exit_code=2)
    assert said["error"]["message"] == "There is no --test command."


@pytest.mark.slow
def test_on_a_card_the_test_gets_its_devices_and_its_exit_code_counts(project, tmp_path):
    """The device nodes here lead to /dev/null, so the real runtime finds no GPU."""
    host = {"GFXFORGE_HOST_ROOT": str(sample_host("rx580", tmp_path / "host", devices=True))}
    test = "test -c /dev/kfd || exit 9; build/scale"
    report = project("--build", BUILD, "--test", test, "--on-card", env=host, exit_code=1)
    assert report["error"]["message"] == "The test ended with exit code 2."


def index_with_torch(directory, hip, targets):
    """PyTorch's index is out of reach of the tests. This wheel has only what the check reads."""
    (directory / "torch").mkdir(parents=True, exist_ok=True)
    name = "torch-2.9-py3-none-any.whl"
    (directory / "torch/index.html").write_text(f'<a href="{name}">{name}</a>')
    with zipfile.ZipFile(directory / "torch" / name, "w") as wheel:
        wheel.writestr(
            "torch.py",
            f"__version__ = '2.9'\nclass version: hip = {hip!r}\nclass _C: _cuda_getArchFlags = lambda: {targets!r}\n",
        )
        wheel.writestr("torch-2.9.dist-info/METADATA", "Metadata-Version: 2.1\nName: torch\nVersion: 2.9\n")
        wheel.writestr("torch-2.9.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n")
        wheel.writestr("torch-2.9.dist-info/RECORD", "")


@pytest.mark.slow
def test_pytorch_must_match_the_rocm_and_the_target(project):
    flags = ("--pytorch", "torch", "--pytorch-index", "file:///project/index")
    for hip, targets in (("6.3.42131", "gfx803"), ("6.4.43484", "gfx900 gfx906")):
        index_with_torch(project.source / "index", hip, targets)
        assert "Checking PyTorch" in project(*flags, "--build", "true", exit_code=1)["error"]["message"]

    index_with_torch(project.source / "index", "6.4.43484", "gfx803 gfx900")
    assert project(*flags, "--build", f"python -c 'import torch'\n{BUILD}")["status"] == "inspected"


@pytest.mark.slow
def test_rocrands_own_tests_pass_on_the_emulator(engine, tmp_path):
    download = requests.get(f"{host_mirror()}/pool/main/r/rocrand/rocrand_6.4.3.orig.tar.gz", timeout=120)
    assert hashlib.sha256(download.content).hexdigest() == ROCRAND_SHA256
    subprocess.run(["tar", "xz", "--strip-components=1"], input=download.content, cwd=tmp_path, check=True)
    configure = "cmake -B build -G Ninja -DCMAKE_CXX_COMPILER=hipcc -DGPU_TARGETS=$GPU_TARGETS -DBUILD_TEST=ON"
    flags = ("--directory", tmp_path, "--packages", "libgtest-dev", "--inspect", "build/library", "--emulate")
    build = f"{configure} && cmake --build build --target {' '.join(ROCRAND_TESTS)}"
    test = " && ".join(f"build/test/{name} --gtest_output=xml:build/results/" for name in ROCRAND_TESTS)
    report = gfxforge_json("ci-project", "--arch", "gfx803", *flags, "--build", build, "--test", test)
    results = [each for path in tmp_path.glob("build/results/*") for each in ElementTree.parse(path).iter("testcase")]
    passed = [case for case in results if not len(case)]
    print(f"{len(passed)} of {len(results)} passed")
    assert (report["status"], len(passed) > 100) == ("emulated", True)
