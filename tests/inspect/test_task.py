"""The command, on files and on real images."""

import contextlib
import io
import json
import os
import re
import subprocess
import sys
import uuid

import pytest

from gfxforge.base import labels
from gfxforge.evidence import Results
from gfxforge.inspect import Rule, inspect_image
from support import CHECKOUT, gfxforge, gfxforge_json
from support.device_code import bundle, code_object, compressed, lazy_tensile, library, tar, write

NO_ENGINE = {"DOCKER_HOST": "unix:///nonexistent/docker.sock"}


def test_a_file_needs_no_engine_and_an_error_exits_1(tmp_path):
    path = library(tmp_path / "liba.so", [bundle(["gfx803", "gfx906:xnack-"], version=6)])
    good = gfxforge("inspect", "--arch", "RX 580", path, env=NO_ENGINE)
    assert good.returncode == 0
    assert re.search(r"gfx906:xnack- +\d+ kB +code object v6", good.stdout)
    bad = gfxforge_json("inspect", path, "--arch", "gfx900", exit_code=1, env=NO_ENGINE)
    assert [(file["path"], file["targets"]) for file in bad["files"]] == [(str(path), ["gfx803", "gfx906:xnack-"])]
    (finding,) = bad["findings"]
    assert (finding["rule"], finding["severity"], finding["path"]) == ("target-missing", "error", str(path))
    assert finding["message"]
    assert finding["cure"]
    assert finding["reports"]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ((), "Nothing to inspect"),
        (("absent.whl",), "absent.whl does not exist"),
        (("./absent",), "./absent does not exist"),
        ((".", "--arch", "gxf803"), "gfx803"),
        ((".", "--rocm", "6.4"), "only --arch"),
        ((__file__,), "in no format"),
        (("/dev/null",), "neither a file nor a directory"),
    ],
)
def test_bad_input_exits_2(tmp_path, arguments, words):
    done = gfxforge("inspect", *arguments, cwd=tmp_path, env=NO_ENGINE)
    assert done.returncode == 2
    assert words in done.stderr


def test_names_in_the_input_cannot_steer_the_terminal(tmp_path):
    write(tmp_path, {os.fsdecode(b"\x1b[2J\xff.hsaco"): b""})
    done = gfxforge("inspect", tmp_path)
    assert done.returncode == 1
    assert "\x1b" not in done.stdout
    assert gfxforge_json("inspect", tmp_path, exit_code=1)["findings"][0]["rule"] == "code-empty"


@pytest.mark.heavy
def test_memory_does_not_grow_with_the_library(tmp_path):
    """Half a gibibyte in one compressed bundle, where neither a map nor a seek would help."""
    with (tmp_path / "a.co").open("wb") as out:
        out.write(compressed(bundle(["gfx803"], filler=os.urandom(1 << 20) + bytes(511 << 20))))
    probe = "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True); "
    probe += "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss, file=sys.stderr)"
    command = [sys.executable, "-c", probe, sys.executable, "-m", "gfxforge", "inspect", tmp_path / "a.co", "--json"]
    done = subprocess.run(command, capture_output=True, check=True)
    assert json.loads(done.stdout)["files"][0]["code"][0]["size_bytes"] > 512 << 20
    assert int(done.stderr) * 1024 < 300e6


def test_the_manual_and_the_known_issues_name_real_rules(catalog):
    documented = re.findall(
        r"^\| `([a-z]+-[a-z-]+)` \| (?:error|warning|note)", (CHECKOUT / "docs/inspect.md").read_text(), re.M
    )
    assert sorted(documented) == sorted(Rule)
    assert {rule for issue in catalog.issues.values() for rule in issue.rules} <= set(Rule)


@pytest.fixture
def image_of(engine):
    """Makes an image of these files alone. Nothing in it could run."""
    with contextlib.ExitStack() as stack:

        def make(files, *settings, labels=()):
            name = f"gfxforge-test-inspect:{uuid.uuid4().hex}"
            changes = [f"ENV {setting}" for setting in settings] + [f"LABEL {label}" for label in labels]
            engine.client.api.import_image_from_data(io.BytesIO(tar(files)), *name.split(":"), changes=changes)
            stack.callback(engine.remove_image, name)
            return name

        yield make


def test_a_name_that_is_nothing(engine):
    done = gfxforge("inspect", "gfxforge-test-inspect:absent")
    assert done.returncode == 2
    assert "no image on this engine" in done.stderr


def test_a_library_that_a_cell_only_links_need_not_have_its_target(engine, catalog, image_of, tmp_path):
    library(tmp_path / "linked.so", [bundle(["gfx906"])])
    files = {"opt/rocm/lib/libhipblaslt.so.0": (tmp_path / "linked.so").read_bytes()}

    def severities(arch, *more):
        name = image_of(files, labels=[f"{labels.CELL}=x", f"{labels.ARCH}={arch}", *more])
        return [
            each.severity for each in inspect_image(engine, catalog, name).findings if each.rule == "target-missing"
        ]

    assert severities("gfx1030") == ["note"]
    assert severities("gfx1030", f"{labels.COMPONENT}.hipblaslt.origin=x") == severities("gfx90a") == ["error"]


def test_the_images_environment_counts(engine, catalog, image_of):
    files = {
        f"{directory}/{name}": data
        for directory, target in (("stock", "gfx900"), ("fixed", "gfx1030"))
        for name, data in lazy_tensile(target).items()
    }
    assert not inspect_image(engine, catalog, image_of(files), "gfx1030").ok
    name = image_of(files, "ROCBLAS_TENSILE_LIBPATH=/fixed", "HSA_OVERRIDE_GFX_VERSION=10.3.0")
    verdicts = {
        arch: [(each.rule, each.severity) for each in inspect_image(engine, catalog, name, arch).findings]
        for arch in ("gfx1030", "gfx1031", "gfx803")
    }
    assert verdicts == {
        "gfx1030": [],
        "gfx1031": [("target-overridden", "warning")],
        "gfx803": [("target-overridden", "error")],
    }


def test_the_default_cell_is_sound_and_that_is_recorded(engine, default_image, tmp_path):
    found = gfxforge_json("inspect", default_image.partition(":")[2], "--results", tmp_path)
    assert found["findings"] == []
    holders = {file["path"].rpartition("/")[2].partition(".")[0] for file in found["files"] if file["code"]}
    assert holders >= {"librocblas", "libggml-hip", "Kernels"}
    assert {target for file in found["files"] for target in file["targets"]} == {"gfx803"}
    assert Results(tmp_path).evidence(engine.require_image(default_image).content_id).status == "inspected"
    (record,) = tmp_path.rglob("*.json")
    assert json.loads(record.read_text())["files"] == sum(bool(file["code"]) for file in found["files"])


def test_it_fails_as_another_target_and_that_is_not_held_against_it(default_image, tmp_path):
    found = gfxforge_json("inspect", default_image, "--arch", "gfx1030", "--results", tmp_path, exit_code=1)
    named = {(each["rule"], each["path"].rpartition("/")[2].partition(".")[0]) for each in found["findings"]}
    assert named == {("target-missing", name) for name in ("library", "librocblas", "libggml-hip")}
    assert not list(tmp_path.rglob("*.json"))


def test_faults_planted_in_the_real_image_are_named(engine, catalog, default_image, tmp_path):
    library(tmp_path / "libggml-hip.so", [bundle({"gfx906": code_object("gfx906")})])
    shard = "TensileLibrary_Type_{}_Contraction_l_Alik_Bljk_Cijk_Dijk_fallback"
    plant = f"""
        cd /usr/lib/x86_64-linux-gnu
        rm rocblas/*/library/{shard.format("SS")}.dat libdrm_amdgpu.so.1.* libllama.so.*.*
        truncate --size 0 rocblas/*/library/{shard.format("DD")}_gfx803.hsaco
        cp /planted/libggml-hip.so ggml/*/libggml-hip.so
    """
    container = engine.client.containers.create(
        default_image,
        entrypoint=["sh", "-ec", plant],
        user="0",
        volumes=[f"{tmp_path}:/planted:ro"],
        network_mode="none",
    )
    with contextlib.ExitStack() as stack:
        stack.callback(container.remove, force=True)
        container.start()
        assert container.wait()["StatusCode"] == 0, container.logs()
        image = container.commit().id
        stack.callback(engine.remove_image, image)
        errors = inspect_image(engine, catalog, image).errors
    expected = [
        ("code-empty", f"{shard.format('DD')}_gfx803.hsaco"),
        ("index-file-missing", f"{shard.format('SS')}.dat is missing"),
        ("target-missing", "libggml-hip.so It has no code for gfx803, only for gfx906"),
        ("file-changed", "libggml-hip.so It differs"),
        ("file-missing", f"{shard.format('SS')}.dat gfxforge-librocblas4 installed it"),
        ("library-missing", "needs libdrm_amdgpu.so.1"),
        ("library-missing", "needs libllama.so"),
    ]
    for rule, words in expected:
        assert any(each.rule == rule and words in f"{each.path} {each.message}" for each in errors), (rule, errors)
    assert {each.rule for each in errors} == {rule for rule, _ in expected}
