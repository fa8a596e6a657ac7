"""The real gfx803 image, as `build --arch gfx803` makes it."""

import io
import json
import re
import tarfile

import pytest

from gfxforge.base import labels, paths
from gfxforge.engine import Mount
from gfxforge.engine.building import Build
from support import gfxforge, gfxforge_json
from support.building import DEFAULT_CELL, build_dockerfile, shell

COMPONENTS = {"hip", "rocminfo", "rocblas", "hipblas", "miopen", "llama-cpp"}


@pytest.fixture(scope="module")
def manifest(engine, default_image):
    return json.loads(shell(engine, default_image, f"cat {labels.MANIFEST_PATH}"))


def packages_of(manifest):
    return [package for component in manifest["components"] for package in component["packages"]]


def test_build_ends_rehearsed_and_says_what_it_made(engine, default_image, tmp_path):
    (cell,) = gfxforge_json("build", "--arch", "gfx803", "--results", tmp_path)["cells"]
    image = engine.require_image(default_image)
    assert (cell["id"], cell["image"], cell["status"]) == (DEFAULT_CELL, default_image, "rehearsed")
    assert cell["size_bytes"] == image.size_bytes
    records = [json.loads(path.read_text()) for path in tmp_path.iterdir()]
    assert sorted((record["kind"], record["content_id"]) for record in records) == [
        (kind, image.content_id) for kind in ("build", "inspect", "rehearse")
    ]

    again = gfxforge("build", "--arch", "gfx803", "--results", tmp_path)
    assert again.returncode == 0
    assert again.stderr.strip() == DEFAULT_CELL, "no step may run"
    assert len(list(tmp_path.iterdir())) == 3
    for words in ("unchanged", "hipBLASLt has no gfx803 kernels", "Status: rehearsed", "validate --cell"):
        assert words in again.stdout
    assert "Known faults" not in again.stdout, "no-asm and the mends cure them all"
    assert "warning" not in again.stdout + again.stderr


def test_no_check_leaves_the_cell_built(default_image, tmp_path):
    (cell,) = gfxforge_json("build", "--arch", "gfx803", "--no-check", "--results", tmp_path)["cells"]
    assert cell["status"] == "built"
    assert [json.loads(path.read_text())["kind"] for path in tmp_path.iterdir()] == ["build"]


def test_manifest_and_labels_give_what_is_installed(engine, default_image, manifest):
    image = engine.require_image(default_image)
    installed = dict(
        line.split() for line in shell(engine, default_image, "dpkg-query -W -f='${Package} ${Version}\n'").splitlines()
    )
    assert manifest["installed"] == installed
    included = [component for component in manifest["components"] if component["how"] != "skipped"]
    assert {component["name"] for component in included} == COMPONENTS
    for component in included:
        prefix = f"{labels.COMPONENT}.{component['name']}"
        without_epoch = installed[component["packages"][0]["name"]].rpartition(":")[2]
        assert without_epoch.startswith(image.labels[f"{prefix}.version"])
        assert image.labels[f"{prefix}.origin"].startswith("Debian sid: ")
    assert image.labels["org.opencontainers.image.version"] == DEFAULT_CELL


def test_the_cut_removes_four_fifths_and_leaves_nothing_whole(engine, default_image, manifest):
    cuts = [package["cut"] for package in packages_of(manifest) if "cut" in package]
    size = engine.require_image(default_image).size_bytes
    assert size + sum(cut["bytes_before"] - cut["bytes_after"] for cut in cuts) > 5 * size
    assert [cut["left_whole"] for cut in cuts] == [[], []]


class _Chunks(io.RawIOBase):
    def __init__(self, chunks):
        self._chunks, self._rest = chunks, memoryview(b"")

    def readinto(self, buffer):
        self._rest = self._rest or memoryview(next(self._chunks, b""))
        count = min(len(buffer), len(self._rest))
        buffer[:count], self._rest = self._rest[:count], self._rest[count:]
        return count


def test_no_layer_holds_a_fat_file(engine, default_image):
    sizes = []
    with tarfile.open(fileobj=_Chunks(iter(engine.client.api.get_image(default_image))), mode="r|") as saved:
        for entry in saved:
            if entry.isfile() and entry.size > 1_000_000:
                with tarfile.open(fileobj=saved.extractfile(entry), mode="r|*") as layer:
                    sizes += ((member.name, member.size) for member in layer)
    assert len([name for name, size in sizes if "/librocblas.so" in name and size]) == 1
    assert [name for name, size in sizes if size > 200_000_000 or name.endswith(".deb")] == []
    assert {arch for name, _ in sizes if "rocblas" in name for arch in re.findall(r"gfx\d+[0-9a-f]", name)} == {
        "gfx803"
    }


def test_it_runs_as_any_user_and_keeps_the_licences(engine, default_image, manifest):
    libraries = [library for package in packages_of(manifest) for library in package["libraries"]]
    names = [package["name"] for package in packages_of(manifest)]
    script = f"""
        for library in {" ".join(libraries)}; do LD_BIND_NOW=1 LD_PRELOAD=$library /bin/true; done 2>&1
        for name in {" ".join(names)}; do test -s /usr/share/doc/$name/copyright; done
        grep -q libc6-dev/copyright /usr/share/doc/gfxforge-miopen-support/copyright
        find /usr -type f ! -readable
        llama-cli --version 2>&1 | grep -c '^version'
    """
    assert len(libraries) > 5
    assert shell(engine, default_image, script, user="54321:54321") == "1\n"


def test_apt_works_in_it_and_never_brings_the_fat_libraries_back(engine, default_image):
    script = """
        library=$(readlink -f /usr/lib/x86_64-linux-gnu/librocblas.so.4)
        sha256sum $library >/tmp/before
        apt-get update -qq
        apt-get install -y -qq --no-install-recommends hello libhipblas-common-dev >/dev/null
        apt-get dist-upgrade -y -qq --autoremove >/dev/null
        apt-get check -qq
        hello
        sha256sum --check --quiet /tmp/before
        dpkg --verify gfxforge-librocblas4 | grep -v /usr/share/ || true
        apt-get install --simulate librocblas-dev librocblas4 libggml0-backend-hip | grep -E '^(Inst|Remv)'
    """
    greeting, *plan = shell(engine, default_image, script, network="host").splitlines()
    assert greeting == "Hello, world!"
    assert {line.split()[0] for line in plan} == {"Inst"}
    assert "librocblas-dev" in (wanted := {line.split()[1] for line in plan})
    assert wanted.isdisjoint({"librocblas4", "libggml0-backend-hip"})


def test_it_trusts_the_usual_authorities(engine, default_image):
    script = "python3 -c 'import ssl; print(len(ssl.create_default_context().get_ca_certs()))'"
    assert int(shell(engine, default_image, script)) > 100


def test_apt_keeps_rocr_with_hip(engine, default_image):
    script = """
        mkdir /tmp/later; cd /tmp/later
        printf '%s: %s\\n' Package libhsa-runtime64-1 Version 7.2.4-1 Architecture amd64 Filename a Size 1 >Packages
        echo 'deb [trusted=yes] file:/tmp/later ./' >/etc/apt/sources.list
        rm /etc/apt/sources.list.d/*
        apt-get update -qq
        apt-get dist-upgrade --simulate | grep -c '^Inst' || true
        rm /etc/apt/preferences.d/gfxforge-hip
        apt-get dist-upgrade --simulate | grep -c '^Inst'
    """
    assert shell(engine, default_image, script) == "0\n1\n"


def test_every_stack_of_debian_pins_rocr(catalog):
    for stack in (stack for stack in catalog.stacks.values() if not stack.repositories):
        versions = {package.name: package.version for package in catalog.components["hip"].stacks[stack.name].packages}
        assert versions["libhsa-runtime64-1"]


@pytest.mark.slow
def test_plain_docker_build_of_the_rendered_cell_gives_the_same_image(engine, default_image, tmp_path):
    gfxforge_json("render", "--arch", "gfx803", "--out", tmp_path)
    built = engine.require_image(engine.build(Build(tmp_path / DEFAULT_CELL, tmp_path / "log")))
    try:
        script = f"cat {labels.MANIFEST_PATH}; sha256sum /usr/lib/x86_64-linux-gnu/librocblas.so.4"
        assert shell(engine, built.id, script) == shell(engine, default_image, script)
    finally:
        engine.remove_image(built.id)


def test_it_serves_as_a_base(engine, default_image, tmp_path):
    derived = build_dockerfile(engine, tmp_path, f"FROM {default_image}\nRUN useradd --create-home me\nUSER me\n")
    try:
        assert shell(engine, derived, "whoami; command -v rocminfo") == "me\n/usr/bin/rocminfo\n"
    finally:
        engine.remove_image(derived)


def test_a_repacked_packages_size_does_not_depend_on_the_file_system(engine, default_image):
    """It is part of a file of the image, and so of the content ID."""
    script = ". /scripts/common.sh; mkdir -p /t/empty; echo >/t/short; truncate -s 1M /t/sparse; installed_size /t"
    assert shell(engine, default_image, script, mounts=[Mount(paths.DOCKERFILES / "scripts", "/scripts")]) == "1025\n"
