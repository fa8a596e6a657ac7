"""`run` on the real engine. The sample hosts' devices are links to /dev/null."""

import os
import subprocess

import pytest
import yaml

from support import gfxforge, gfxforge_json
from support.sample_hosts import sample_host


@pytest.fixture
def on(tmp_path):
    """The options for running a task on a sample host, in an empty directory with an awkward name."""

    def options(name):
        work = tmp_path / 'my "café", $HOME'
        work.mkdir(exist_ok=True)
        root = tmp_path / name if (tmp_path / name).exists() else sample_host(name, tmp_path, devices=True)
        return {"env": {"GFXFORGE_HOST_ROOT": str(root), "A_TOKEN": "s3cret-value"}, "cwd": work, "input": ""}

    return options


def test_a_command_gets_the_card_the_directory_and_a_cache_that_lasts(default_image, on):
    host = on("rx580")
    script = 'test -c /dev/kfd -a -c /dev/dri/renderD128; id -u >"$1"; echo kept >"$MIOPEN_CUSTOM_CACHE_DIR/k"; exit 7'
    done = gfxforge("run", "--", "sh", "-ec", script, "sh", "a $(file)", **host)
    assert done.returncode == 7, done.stderr
    assert (host["cwd"] / "a $(file)").read_text() == f"{os.getuid()}\n"
    (warning,) = done.stderr.splitlines()
    assert "not passed `validate` on this host" in warning
    assert "Known faults" not in warning
    assert gfxforge("run", "--", "sh", "-c", 'cat "$MIOPEN_CUSTOM_CACHE_DIR/k"', **host).stdout == "kept\n"


@pytest.mark.parametrize(
    ("program", "advice"),
    [
        ("hipcc", "--with toolchain"),
        ("whisper-cli", "--with whisper-cpp"),
        ("whisper", "whisper-cli, "),
        ("ollama", "Use llama-server"),
        ("my $(tool)", "starts with ./"),
    ],
)
def test_a_missing_program_is_named_with_the_component_that_has_it(default_image, on, program, advice):
    done = gfxforge("run", "--cell", default_image, "--", program, "--debug", **on("rx580"))
    assert (done.returncode, f"{program} is not in this image" in done.stderr, advice in done.stderr) == (
        127,
        True,
        True,
    )


def test_the_printed_line_runs_and_holds_no_secret(default_image, on):
    host = on("rx580")
    line = gfxforge("run", "--print", "--env", "A_TOKEN", "--", "printenv", "A_TOKEN", **host).stdout
    assert "s3cret" not in line
    assert "HSA_OVERRIDE" not in line
    done = subprocess.run(line, shell=True, env=os.environ | host["env"], input="", capture_output=True, text=True)
    assert done.stdout == "s3cret-value\n"


def test_a_compose_service_passes_only_the_discrete_card(on):
    text = gfxforge("run", "--compose", "--publish", "8080", "--", "echo", "$x", **on("ryzen-igpu-rx7900xtx")).stdout
    service = yaml.safe_load(text)["services"]["rocm"]
    assert service["image"].startswith("gfxforge:gfx1100-")
    assert [device.partition(":")[2] for device in service["devices"]] == ["/dev/kfd", "/dev/dri/renderD128"]
    assert (service["ports"], service["command"]) == (["127.0.0.1:8080:8080"], ["echo", "$$x"])


@pytest.mark.parametrize(("flags", "restart"), [(["--publish", "8080"], "unless-stopped"), ([], "no")])
def test_compose_restarts_a_server_and_not_a_job(on, flags, restart):
    text = gfxforge("run", "--compose", *flags, "--", "true", **on("rx580")).stdout
    assert yaml.safe_load(text)["services"]["rocm"]["restart"] == restart


@pytest.mark.parametrize("flags", [[], ["--arch", "gfx803"], ["--image", "gfxforge:gfx803-rocm6.4-debian-no-asm"]])
def test_a_machine_with_no_gpu_is_told_of_the_cpu(default_image, on, flags):
    done = gfxforge("run", *flags, "--", "true", **on("cpu-only"))
    assert (done.returncode, "--gpu none" in done.stderr) == (3, True), done.stderr


def test_the_programs_of_the_recipes_are_those_of_the_packages(default_image, on, catalog):
    packages = ("dpkg-query", "--listfiles", "llama.cpp-tools", "rocminfo")
    files = gfxforge("run", "--", *packages, **on("rx580")).stdout.split()
    listed = {*catalog.components["llama-cpp"].programs, *catalog.components["rocminfo"].programs}
    assert {file.removeprefix("/usr/bin/") for file in files if file.startswith("/usr/bin/")} == listed


def test_llama_cpp_finds_the_model_that_was_downloaded_in_another_image(default_image, on, tmp_path):
    host = on("rx580")
    host["env"]["GFXFORGE_HOME"] = str(tmp_path / "home")
    stored = tmp_path / "home/cache/run/gfxforge_another/.cache/huggingface/hub/models--maker--tiny-GGUF"
    commit = "c" * 40
    for name, text in {"refs/main": commit, "blobs/b": "GGUF", f"snapshots/{commit}/README": ""}.items():
        (stored / name).parent.mkdir(parents=True)
        (stored / name).write_text(text)
    (stored / f"snapshots/{commit}/tiny-Q8_0.gguf").symlink_to("../../blobs/b")
    assert "maker/tiny-GGUF:Q8_0" in gfxforge("run", "--", "llama-server", "--cache-list", **host).stdout


@pytest.mark.parametrize(
    ("engine", "program", "groups"),
    [("rootless-podman", "podman", ["--group-add=keep-groups"]), ("rootless-docker", "docker", [])],
)
def test_rootless_engines(on, engine, program, groups):
    command = gfxforge_json("run", "--print", "--engine", engine, **on("radeon-vii"))["command"]
    assert command[0] == program
    assert [word for word in command if word.startswith("--group-add")] == groups
    assert "--user=0:0" in command


def test_some_of_eight_gpus(on):
    command = gfxforge_json("run", "--print", "--gpu", "1,7", **on("mi250x-8gcd"))["command"]
    assert [word[-3:] for word in command if word.startswith("--device")] == ["kfd", "129", "135"]


def test_a_compatible_cell_gets_the_card_that_it_is_for(on):
    printed = gfxforge_json("run", "--print", "--arch", "gfx1031", "--compatible", **on("rx6700xt"))
    assert any(word.endswith("renderD128") for word in printed["command"])


@pytest.mark.parametrize(
    ("host", "flags", "code", "words"),
    [
        ("cpu-only", ["--arch", "gfx803"], 3, "no AMD GPU"),
        ("radeon-vii", ["--arch", "gfx803"], 2, "no card here"),
        ("rx580", ["--gpu", "4"], 2, "no GPU '4'"),
        ("rx580", ["--publish", "99999"], 2, "--publish"),
        ("rx580", ["--env", "HSA_OVERRIDE_GFX_VERSION="], 2, "three decimal numbers"),
        ("rx580", ["--only", "rocrand"], 2, "is not built"),
    ],
)
def test_refusals(default_image, on, host, flags, code, words):
    done = gfxforge("run", *flags, "--", "true", **on(host))
    assert (done.returncode, words in done.stderr) == (code, True), done.stderr
