"""A reproducer's source and compile line, and the compiling of it against the libraries of the image at fault."""

import json
import re
import shlex
import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import jinja2

from gfxforge.base import paths
from gfxforge.base.errors import BadInput
from gfxforge.base.ladder import Task
from gfxforge.engine import Engine
from gfxforge.engine.building import Build
from gfxforge.image.build.sdk import ensure_sdk
from gfxforge.suite.checks import Check, read_libraries
from gfxforge.suite.options import SuiteOptions
from gfxforge.suite.subject import Subject
from gfxforge.tools.repro.shrink import Gemm

TEMPLATES = paths.DOCKERFILES / "repro"
MAIN = "repro.cpp"
_HARNESS = ("harness/check.cpp", "harness/device.cpp", "harness/loader.cpp")
_INCLUDE = re.compile(r'^#include "([^"]+)"', re.MULTILINE)
_CXX_TYPES = {"f16": "Half", "bf16": "BFloat16", "f32": "float", "f64": "double", "i8": "std::int8_t", "i32": "int"}
_BLAS_LETTERS = {"f16": "h", "f32": "s", "f64": "d"}
# The suite's loader gets these along with the library that needs them, but a linker must be told.
_ALSO_LINKED = {"llama": ("ggml", "ggml-base")}


@dataclass(frozen=True)
class Program:
    # The text of each, by its path in the folder.
    files: dict[str, str]
    compile_line: str
    libraries: tuple[str, ...]

    def write(self, directory: Path) -> None:
        for name, text in self.files.items():
            (directory / name).parent.mkdir(parents=True, exist_ok=True)
            (directory / name).write_text(text, encoding="utf-8")


@cache
def templates() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(TEMPLATES),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters["c_string"] = json.dumps
    return environment


def gemm_program(gemm: Gemm, subject: Subject, device: int, *, rehearsal: bool) -> Program:
    """Short enough to read, and to paste into a report."""
    letter = _BLAS_LETTERS.get(gemm.types[0]) if len(set(gemm.types)) == 1 else None
    values = {"gemm": gemm, "cxx": _CXX_TYPES, "letter": letter, "device": device, "rehearsal": rehearsal}
    return _program("gemm.cpp.j2", {}, ("rocblas",), subject, values)


def check_program(
    check: Check,
    subject: Subject,
    options: SuiteOptions,
    device: int,
    step: str,
    left_out: Sequence[str],
    task: Task,
) -> Program:
    """Makes the very calls of the check, for any check."""
    named = (stem.removeprefix("lib") for need in check.needs if (stem := read_libraries().get(need)))
    libraries = tuple(each for name in named for each in (name, *_ALSO_LINKED.get(name, ())))
    values = {
        "check": check,
        "long": options.long,
        "device": device,
        "seed": options.seed or 0,
        "step": step,
        "left_out": left_out,
        "settings": [f"{check.input}={value}" for value in options.inputs(check)],
        "rehearsal": task is Task.REHEARSE,
        "emulated": task is Task.EMULATE,
    }
    return _program("check.cpp.j2", suite_files(check), libraries, subject, values)


def suite_files(check: Check) -> dict[str, str]:
    """The check's file, the headers that it includes, and the source beside each. Only the journal is another."""
    files = {"harness/journal.hpp": (TEMPLATES / "journal.hpp").read_text(encoding="utf-8")}
    wanted = [check.source, *_HARNESS]
    while wanted:
        name = wanted.pop()
        if name not in files and (paths.SUITE / name).is_file():
            files[name] = (paths.SUITE / name).read_text(encoding="utf-8")
            for header in _INCLUDE.findall(files[name]):
                wanted += [header, str(Path(header).with_suffix(".cpp"))]
    return dict(sorted(files.items()))


def _program(
    template: str, others: dict[str, str], libraries: Sequence[str], subject: Subject, values: dict[str, object]
) -> Program:
    sources = [MAIN, *(name for name in others if not name.endswith(".hpp"))]
    arch = subject.target.name
    if any(name.endswith(".hip") for name in sources):
        words = ["hipcc", "-std=c++17", f"--offload-arch={arch}"]
    else:
        words = ["g++", "-std=c++14", "-D__HIP_PLATFORM_AMD__", "-D__HIP_PLATFORM_HCC__"]
    if others:
        words.append("-I.")
    prefix = subject.stack.prefix if subject.stack else subject.image.environment.get("ROCM_PATH", "/opt/rocm")
    if prefix != "/usr":
        words += [f"-I{prefix}/include", f"-L{prefix}/lib", f"-Wl,-rpath,{prefix}/lib"]
    linked = (*libraries, "amdhip64")
    line = shlex.join([*words, "-O2", *sources, "-o", "repro", *(f"-l{each}" for each in linked), "-ldl", "-pthread"])
    source = templates().get_template(template).render(**values, arch=arch, compile_line=line)
    return Program({MAIN: source, **others}, line, linked)


def compile_program(engine: Engine, subject: Subject, program: Program, directory: Path) -> None:
    """Leaves `repro` in the directory, for any user to run."""
    names = (*subject.image.tags, *subject.image.digests)
    if not names:
        raise BadInput(
            f"{subject.name} has no name, and BuildKit cannot link against an image without one.",
            next_step=f"Run `docker tag {subject.name} NAME` and give that.",
        )
    context = directory / "context"
    program.write(context / "source")
    for name in ("Dockerfile", "link.sh"):
        shutil.copy(TEMPLATES / name, context)
    (context / "compile-line").write_text(program.compile_line, encoding="utf-8")
    arguments = {
        "TOOLS": ensure_sdk(engine, subject.catalog, subject.sdk_stack, lambda _: None)
        if subject.sdk_stack
        else names[0],
        "IMAGE": names[0],
        "LIBRARIES": " ".join(program.libraries),
    }
    log = paths.state_dir("logs") / "repro.log"
    log.unlink(missing_ok=True)
    engine.build(Build(context, log, arguments=arguments, output=directory, options=["--network=none"]))
    for path in (directory, directory / "repro"):
        path.chmod(0o755)
