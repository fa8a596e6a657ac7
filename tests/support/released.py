"""What a program sees of gfxforge through its command line, in a form that can be compared between releases.

`PYTHONPATH=tests:. python tests/support/released.py CHECKOUT NAME...` adds the named observations of that release
to tests/released/seen.
"""

import io
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import tarfile
import tempfile
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import docker

import support
from support.local_registry import local_registry
from support.sample_hosts import sample_host

TESTS = Path(__file__).resolve().parents[1]
STORED = TESTS / "released" / "stored"
SEEN = TESTS / "released" / "seen"
TINY_IMAGE = "gfxforge-test-released:tiny"


@dataclass(frozen=True)
class Call:
    line: str
    # Paths into the JSON document whose values are promised too. Of the others, only the key and its type are.
    values: tuple[str, ...] = ()


def plan(selectors):
    return Call(f"plan {selectors}", (".cells[].id", ".cells[].image", ".cells[].arch"))


CALLS = {
    "plan-default": plan("--arch 'RX 580, Radeon VII'"),
    "plan-variants": plan("--arch gfx803 --rocm 6.4 --tensile full,no-asm,off"),
    "plan-with": plan("--arch gfx90a --with toolchain --without miopen"),
    "plan-only": plan("--arch gfx906 --only rocblas --source rocblas"),
    "plan-compatible": plan("--arch gfx1031 --compatible"),
    "plan-matrix-file": plan("--matrix matrix.yaml"),
    "plan-matrix-file-98c0613": plan("--matrix 98c0613/matrix.yaml"),
    "plan-cell": plan("--cell gfx803-rocm4.0.1-amd-host-off_only-hipblas"),
    "custom-patch": plan("--arch gfx906 --patch rocblas=change.patch"),
    "custom-ref": plan("--arch gfx906 --ref rocblas=rocm-6.4.1"),
    "custom-tree": plan("--arch gfx906 --tree rocblas=tree"),
    "custom-convolutions": plan("--arch gfx906 --convolutions convolutions.txt"),
    "custom-recipes": plan("--arch gfx803,gfx906 --recipes recipes --with rocfft"),
    "custom-source-rules": plan("--arch gfx1031 --recipes source-rules"),
    "copied-recipes": Call("plan --arch gfx803,gfx1031 --recipes 98c0613/recipes", (".cells[].arch",)),
    "copied-issues": Call("explain job.txt --arch gfx803 --recipes 98c0613/recipes"),
    "copied-checks": Call("validate --list --recipes 98c0613/recipes", (".checks[].name",)),
    "targets": Call("targets", (".targets[].arch",)),
    "doctor": Call("doctor --root rx580 --engine docker"),
    "doctor-no-gpu": Call("doctor --root cpu-only --engine docker"),
    "explain": Call("explain job.txt --arch gfx803 --recipes recipes", (".findings[].rule",)),
    "render": Call("render --arch gfx803", (".cells[].id",)),
    "inspect-tree": Call("inspect tree --arch gfx803", (".findings[].rule", ".format")),
    "checks": Call("validate --list", (".checks[].name",)),
    "matrix": Call("matrix --results records --matrix matrix.yaml"),
    "gate": Call("gate --results records --arch gfx803 --rocm 6.4 --require rehearsed"),
    "gate-short": Call("gate --results records --arch gfx803 --rocm 6.4 --require passed"),
    "gate-regression": Call("gate --results made-up --baseline records"),
    "gate-expected": Call("gate --results 98c0613/records --matrix 98c0613/matrix.yaml"),
    "ci-jobs": Call("ci-jobs --matrix matrix.yaml --runners gfx803"),
    "unknown-flag": Call("plan --no-such-flag"),
    "unknown-target": Call("plan --arch gfx1"),
    "no-engine": Call("build --arch gfx803"),
}
# These need an engine.
IMAGE_CALLS = {
    "content-id": Call(f"inspect {TINY_IMAGE} --arch gfx803", (".content_id",)),
    "run-print": Call(f"run --image {TINY_IMAGE} --arch gfx803 --gpu none --print"),
    "clean": Call("clean --dry-run --arch gfx1201 --only rocminfo"),
}


class User:
    """Someone with a directory of files that they stored with the releases."""

    def __init__(self, checkout, directory, python=sys.executable):
        self.checkout, self.directory, self.python = checkout, directory, python
        shutil.copytree(STORED, directory, dirs_exist_ok=True)
        shutil.unpack_archive(directory / "98c0613/recipes.tar.gz", directory / "98c0613", filter="data")
        (directory / "made-up").mkdir()
        for name, record in json.loads((STORED / "made-up-records.json").read_text()).items():
            (directory / "made-up" / name).write_text(json.dumps(record))
        for host in ("rx580", "cpu-only"):
            sample_host(host, directory, devices=host == "rx580")

    def run(self, line, *, engine=False):
        environment = {name: value for name, value in os.environ.items() if not name.startswith("GITHUB_")}
        environment |= {"GFXFORGE_HOME": str(self.directory / "home"), "COLUMNS": "120"}
        if not engine:
            environment["DOCKER_HOST"] = f"unix://{self.directory}/no-engine"
        if self.python == sys.executable:
            return support.run_gfxforge(shlex.split(line), environment, cwd=self.directory, input="")
        command = [self.python, "-m", "gfxforge", *shlex.split(line)]
        return subprocess.run(command, cwd=self.directory, env=environment, input="", capture_output=True, text=True)

    def observe(self, name):
        """A set of facts, each a line. A later release must show all of them, and may show more."""
        if observer := (OBSERVERS | CELL_OBSERVERS).get(name):
            return set(observer(self))
        call = (CALLS | IMAGE_CALLS)[name]
        task, _, rest = call.line.partition(" ")
        done = self.run(f"{task} --json {rest}", engine=name in IMAGE_CALLS)
        assert done.stdout, done.stderr
        return {f"exits {done.returncode}", *facts_of(json.loads(done.stdout), call.values)}


def facts_of(node, values=(), path=""):
    if isinstance(node, dict):
        for key, value in node.items():
            yield f"{path}.{key} is present"
            yield from facts_of(value, values, f"{path}.{key}")
    elif isinstance(node, list):
        yield f"{path} is a list"
        for item in node:
            yield from facts_of(item, values, f"{path}[]")
    elif path in values:
        yield f"{path} = {json.dumps(node)}"
    elif node is not None:
        yield f"{path} is a " + {str: "string", bool: "boolean"}.get(type(node), "number")


def flags(user):
    for flag in ("-h", "--help", "-l", "--list", "-V", "--version", "-d --list", "-l -F json", "help plan", "plan -h"):
        yield f"{flag} exits {user.run(flag).returncode}"
    for task in re.findall(r"^  ([a-z][a-z-]+)  ", user.run("--help").stdout, re.MULTILINE):
        for usage in re.findall(r"^  (-\S+(?: \[?VALUE\]?)?|[A-Z]+)  ", user.run(f"{task} --help").stdout, re.M):
            yield f"{task} {usage}"


def rule_names(user):
    """From the manual, which other tests hold to the code."""
    for page, section in (("reference.md", "Known issues"), ("inspect.md", "Rules")):
        text = (user.checkout / "docs" / page).read_text().partition(f"\n## {section}\n")[2].partition("\n## ")[0]
        cells = re.findall(r"^\| (?:(?:error|warning|note)[\w ,]* \| )?(`[`a-z0-9, -]+`) \|", text, re.M)
        yield from (f"{page} {rule}" for rule in re.findall(r"[a-z0-9-]+", " ".join(cells)))


def labels(user):
    assert user.run("render --arch gfx803 --out labelled").returncode == 0
    (dockerfile,) = user.directory.glob("labelled/*/Dockerfile")
    for name, value in re.findall(r"\b((?:io\.gfxforge|org\.opencontainers)\.[\w.-]+)=(\S+)", dockerfile.read_text()):
        yield f"{name}={value}" if re.fullmatch(r"io\.gfxforge\.(cell|arch|rocm|tensile)", name) else name


def site(user):
    """Every record opens, and each cell keeps the status that its records gave it."""
    for records in ("records", "made-up", "98c0613/records"):
        done = user.run(f"matrix --results {records} --matrix matrix.yaml --out site-{records}")
        assert (done.returncode, "skipped" in done.stderr) == (0, False), done.stderr
        document = json.loads((user.directory / f"site-{records}" / "matrix.json").read_text())
        yield from facts_of(document)
        for cell in document["cells"]:
            if cell.get("content_id"):
                yield f"{records}: {cell['id']} is {cell['status']} as {cell['content_id']}"


def built_cell(user):
    """A small cell's way through the tasks that need an image."""
    cell = "--cell gfx900-rocm6.4-debian-full_only-rocminfo"
    (user.directory / "registry").mkdir()
    with local_registry(user.directory / "registry", login=False) as host:
        for line in (
            f"build --json {cell}",
            f"inspect --json {cell}",
            f"rehearse --json {cell}",
            f"lock --json {cell} --out new.lock",
            f"push --json {cell} --to {host}/forge",
            f"pull --json {cell}",
            f"run {cell} --gpu none -- cat /usr/share/gfxforge/manifest.json",
            f"clean --json {cell}",
        ):
            task, done = line.partition(" ")[0], user.run(line, engine=True)
            assert done.stdout, done.stderr
            yield f"{task} exits {done.returncode}"
            # Packages come and go.
            facts = (fact for fact in facts_of(json.loads(done.stdout)) if not fact.startswith(".installed."))
            yield from (f"{task} {fact}" for fact in facts)


CELL_OBSERVERS = {"built-cell": built_cell}
OBSERVERS = {"flags": flags, "rule-names": rule_names, "labels": labels, "site": site}


@contextmanager
def tiny_image():
    """The same bytes on any engine and any day."""
    archive = io.BytesIO()
    with tarfile.open(fileobj=archive, mode="w", format=tarfile.USTAR_FORMAT) as tar:
        entry = tarfile.TarInfo("note")
        entry.size = 5
        tar.addfile(entry, io.BytesIO(b"tiny\n"))
    api = docker.from_env().api
    changes = ["ENV PATH=/bin", "WORKDIR /work", 'CMD ["sh"]']
    api.import_image_from_data(archive.getvalue(), *TINY_IMAGE.split(":"), changes=changes)
    try:
        yield
    finally:
        api.remove_image(TINY_IMAGE)


def released(name):
    return set((SEEN / f"{name}.txt").read_text().splitlines())


if __name__ == "__main__":
    release = Path(sys.argv[1])
    with tempfile.TemporaryDirectory() as scratch, tiny_image():
        someone = User(release, Path(scratch), release / ".venv/bin/python")
        for each in sys.argv[2:] or [*OBSERVERS, *CELL_OBSERVERS, *CALLS, *IMAGE_CALLS]:
            (SEEN / f"{each}.txt").write_text("".join(f"{fact}\n" for fact in sorted(someone.observe(each))))
