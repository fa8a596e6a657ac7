"""The checks that components bring: fetches a program that the image lacks, and judges what it prints."""

import re
import tempfile
from collections.abc import Callable
from pathlib import Path

from gfxforge.base import labels, paths
from gfxforge.base.errors import BadInput
from gfxforge.base.files import locked
from gfxforge.catalog import Catalog
from gfxforge.catalog.model import Package, ProgramCheck
from gfxforge.catalog.values import filled
from gfxforge.engine import Container, Engine, Mount
from gfxforge.evidence.report import CheckResult, Outcome
from gfxforge.image.build.builder import Builder
from gfxforge.image.build.runner import run_context
from gfxforge.image.build.sdk import ensure_sdk
from gfxforge.image.render.packages import core_packages
from gfxforge.image.render.templates import render_context
from gfxforge.suite.compiler import Progress
from gfxforge.suite.options import SuiteOptions
from gfxforge.suite.subject import Subject

_MOUNT_POINT = "/gfxforge-upstream"
_FIND = """
export PATH=$PATH:${ROCM_PATH:-/opt/rocm}/bin
for directory in /usr/libexec/rocm/*-tests; do PATH=$PATH:$directory; done
command -v "$0" >/dev/null"""
# Where the image has a library itself, that one must win.
_RUN = f"""{_FIND} || {{
    PATH=$PATH:{_MOUNT_POINT}
    LD_LIBRARY_PATH=${{LD_LIBRARY_PATH:+$LD_LIBRARY_PATH:}}/usr/lib/x86_64-linux-gnu:{_MOUNT_POINT}/lib
    export LD_LIBRARY_PATH
}}
exec "$0" "$@"
"""
_LONGEST_LINE = 4096


def command_of(program: ProgramCheck, subject: Subject, options: SuiteOptions) -> list[str]:
    steps = options.step or (options.long and program.long_steps) or program.steps
    words = {"steps": steps, "arch": subject.target.name, "script": subject.catalog.script_of(program)}
    return ["/bin/sh", "-c", _RUN, *(filled(word, words) for word in program.command)]


class Lines:
    """Reads a program's output line by line, since there may be gigabytes of it."""

    def __init__(self, take: Callable[[str], None]) -> None:
        self._take, self._pending = take, b""

    def read(self, chunk: bytes) -> None:
        *lines, self._pending = (self._pending[-_LONGEST_LINE:] + chunk).split(b"\n")
        for line in lines:
            self._take(line.decode(errors="replace"))


class OutputJudge:
    def __init__(self, program: ProgramCheck) -> None:
        self.program, self.lines = program, Lines(self._take)
        self.counts = dict.fromkeys(map(str, program.counts), 0)
        self.expected = program.expect is None

    def _take(self, line: str) -> None:
        self.expected = self.expected or bool(re.search(self.program.expect or "", line))
        for word, pattern in self.program.counts.items():
            if (found := re.search(pattern, line)) and (found[1] or "").isdecimal():
                self.counts[word] = int(found[1])

    def judge(self, result: CheckResult, *, computes: bool) -> None:
        self.lines.read(b"\n")
        result.counts = self.counts or None
        tally = ", ".join(f"{number} {word}" for word, number in self.counts.items())
        if self.counts.get("failed") and (result.status.is_good or result.status is Outcome.FAILED):
            result.status, result.detail = Outcome.WRONG, tally
        elif result.status.is_good and computes and not self.expected:
            result.status, result.detail = Outcome.WRONG, f"it printed nothing that matches {self.program.expect!r}"
        elif result.status.is_good:
            result.status = Outcome.SKIPPED if self.counts.get("passed") == 0 else result.status
            result.detail = tally or result.detail


def _cut_packages(catalog: Catalog, name: str, stack: str) -> list[Package]:
    """Of a component and all that it needs. They take gigabytes, and the image has its own."""
    component = catalog.components[name]
    below = [package for need in component.needs for package in _cut_packages(catalog, need, stack)]
    own = component.stacks[stack].packages if stack in component.stacks else ()
    return [*below, *(package for package in own if package.cut and package not in below)]


def program_mounts(engine: Engine, subject: Subject, name: str, program: ProgramCheck, say: Progress) -> list[Mount]:
    """What the image needs in order to run this check of the component `name`. Nothing, if it has the program."""
    find = Container(subject.image.id, ["/bin/sh", "-c", _FIND, program.command[0]], timeout=120)
    if not program.package or engine.run(find).exit_code == 0:
        return []
    catalog, stack = subject.catalog, subject.stack
    packaging = catalog.components[name].stacks.get(stack.name) if stack and stack.is_distribution else None
    if not (stack and packaging and packaging.packages):
        raise BadInput(
            f"{subject.name} has no {program.command[0]}, and gfxforge knows no package of it for that ROCm.",
            next_step=f"Test an image built on it that adds {program.command[0]}, or do not ask for {program.name}.",
        )
    first = packaging.packages[0]
    tests = Package(name=filled(program.package, {"package": first.name}), version=first.version)
    mirror = engine.require_image(ensure_sdk(engine, catalog, stack, say, hipcc=False)).labels.get(labels.MIRROR)
    builder = Builder(engine, catalog, mirror=mirror or None)
    context = render_context(
        "suite/upstream.Dockerfile.j2",
        {},
        stack=stack,
        base_image=catalog.bases[stack.base].image,
        core=core_packages(stack, catalog),
        libraries=_cut_packages(catalog, name, stack.name),
        tests=tests,
        program=program.command[0],
    )
    arguments = builder.arguments(context, stack)
    home = paths.cache_dir("upstream")
    directory = home / f"{stack.name}-{arguments['INPUTS'][-16:]}"
    with locked(home):
        if not directory.exists():
            say(f"Fetching {tests.name}")
            with tempfile.TemporaryDirectory(dir=home) as scratch:
                made = Path(scratch, "out")
                run_context(engine, context, f"upstream-{stack.name}", arguments, builder.progress, output=made)
                made.chmod(0o755)
                made.rename(directory)
    data = [Mount(directory / "data", f"/usr/share/{tests.name}/data")] if (directory / "data").exists() else []
    return [Mount(directory, _MOUNT_POINT), *data]
