"""Runs the real `emulate`, and the real `validate` on the virtual GPU, beside which gpu/ can plant a fault."""

import hashlib
import importlib.util
import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from gfxforge.base import paths
from gfxforge.engine import Container, Mount
from gfxforge.image.build.sdk import ensure_sdk
from gfxforge.suite.checks import read_checks
from gfxforge.suite.compiler import compile_suite, silent
from gfxforge.suite.subject import image_subject
from support import build_image, gfxforge, unavailable
from support.virtual_cards import on_virtual_cards

SOURCES = Path(__file__).parent / "gpu"
PROGRAMS = Path(__file__).parent / "programs"
# The compiler image has only the libraries' headers.
WITHOUT_LIBRARIES = "-fPIC -Wl,--unresolved-symbols=ignore-all,--export-dynamic"


def settings(variables):
    return [word for name, value in variables.items() for word in ("--env", f"{name}={value}")]


@pytest.fixture(scope="session")
def subject(engine, catalog, default_image):
    return image_subject(engine, catalog, default_image, catalog.targets["gfx803"])


@pytest.fixture(scope="session")
def compiled_suite(engine, subject):
    """All at once, which is quicker than a part for each test."""
    checks = [check for check in read_checks() if not any(map(subject.lacks, check.needs))]
    return compile_suite(engine, subject, checks)


@pytest.fixture(scope="session")
def made_in_sdk(engine, catalog, subject, request, tmp_path_factory):
    """Runs a script that reads /sources and fills /out, and returns the latter. pytest's cache keeps it."""
    sdk = engine.require_image(ensure_sdk(engine, catalog, subject.stack, silent))

    def make(sources, script, mounts=(), inputs=()):
        texts = [path.read_bytes() for path in sorted([*sources.rglob("*.*"), *inputs])]
        digest = hashlib.sha256(b"".join([sdk.id.encode(), script.encode(), *texts])).hexdigest()
        cache = getattr(request.config, "cache", None)
        out = (cache.mkdir if cache else tmp_path_factory.mktemp)(f"computing-{digest[:16]}")
        if not (out / "done").exists():
            out.chmod(0o755)
            mounts = [Mount(sources, "/sources"), Mount(out, "/out", writable=True), *mounts]
            user = f"{os.getuid()}:{os.getgid()}"
            done = engine.run(Container(sdk.id, ["sh", "-ec", script], mounts=mounts, user=user))
            assert done.exit_code == 0, done.stderr
            (out / "done").touch()
        return out

    return make


@pytest.fixture(scope="session")
def program(made_in_sdk):
    """Compiles a file of programs/, to `program` in the directory that it returns."""
    return lambda name, flags="", arch="gfx803": made_in_sdk(
        PROGRAMS,
        f"hipcc -O1 --offload-arch={arch} -I/suite /sources/{name} {flags} -o /out/program",
        [Mount(paths.SUITE, "/suite")],
        paths.SUITE.glob("kernels/*"),
    )


@pytest.fixture(scope="session")
def bugs(program):
    """The directory with programs/bugs.hip, compiled with its lines. gfx90a has a copy engine."""
    return program("bugs.hip", "-g --offload-arch=gfx90a")


@pytest.fixture(scope="session")
def lines_marked():
    """The lines of programs/bugs.hip whose comment has a word."""
    lines = list(enumerate((PROGRAMS / "bugs.hip").read_text().splitlines(), 1))
    return lambda word: {number for number, line in lines if word in line.partition("  // ")[2].split(", ")}


@pytest.fixture(scope="session")
def model(tmp_path_factory):
    path = tmp_path_factory.mktemp("model") / "smollm2.gguf"
    subprocess.run([sys.executable, Path(__file__).parents[1] / "rehearse/make_model.py", path], check=True)
    return path


@pytest.fixture(scope="session")
def faults(made_in_sdk):
    """The library that plants them. All else that gpu/build.sh makes lies beside it."""
    openblas = importlib.util.find_spec("scipy_openblas32") or unavailable("scipy-openblas32 is not installed")
    mounts = [Mount(paths.SUITE, "/suite"), Mount(Path(openblas.origin).parent, "/openblas")]
    return made_in_sdk(SOURCES, "sh /sources/build.sh", mounts, paths.SUITE.glob("kernels/*")) / "libfaults.so"


@pytest.fixture(scope="session")
def gfx90a_image(engine):
    """It has hipBLASLt, which gfx803 cannot."""
    return build_image("--arch", "gfx90a")


@pytest.fixture(scope="session")
def emulate(default_image, compiled_suite):
    """Returns the run's JSON, with what it printed under "printed". Keywords in capitals are variables."""

    def run(*flags, image=default_image, exit_code=0, **variables):
        done = gfxforge("emulate", "--json", "--image", image, *settings(variables), *flags)
        (result,) = json.loads(done.stdout)["runs"]
        assert exit_code in (None, done.returncode), f"{result['reason']}\n{done.stderr[-2000:]}"
        assert result["status"] != "passed"
        return result | {"printed": done.stderr}

    return run


@pytest.fixture(scope="session")
def validate(default_image, compiled_suite, faults):
    """Returns the run's JSON. Keywords in capitals are variables. `imitated` puts gpu/miopen.cpp in MIOpen's place."""

    def run(checks, *flags, fault="", gpus=1, seed=1, image=default_image, imitated=False, exit_code=None, **variables):
        variables = {"PLANTED_FAULT": fault, "GFXFORGE_GPU_COUNT": gpus, "OPENBLAS_NUM_THREADS": 1, **variables}
        library = faults.with_name("libimitation.so") if imitated else faults
        chosen = ["--image", image, "--check", checks, "--seed", seed, *settings(variables), *flags]
        exit_code = int(bool(fault)) if exit_code is None else exit_code
        (result,) = on_virtual_cards("validate", *chosen, library=library, exit_code=exit_code)["runs"]
        assert result["status"] != "passed"
        return result

    return run


@pytest.fixture(scope="session")
def full_image(engine):
    return build_image("--arch", "gfx803", "--tensile", "full")


@pytest.fixture(scope="session")
def repaired_image(engine):
    return build_image("--arch", "gfx803", "--tensile", "repaired")


@pytest.fixture(scope="session")
def solutions_script(emulate, program):
    """Emulates a script, in which /app/program is programs/solutions.cpp."""
    directory = program("solutions.cpp", WITHOUT_LIBRARIES)
    variables = {"GFXFORGE_LAUNCH_LOG": "/tmp/launches", "LD_PRELOAD": "librocblas.so.4"}
    flags = ["--mount", f"{directory}:/app", "--deadline", 3600, "--", "sh", "-ec"]
    return lambda image, script: emulate(*flags, script, image=image, exit_code=None, **variables)


@pytest.fixture(scope="session")
def reductions(program):
    """The directory with programs/reduce.cpp, compiled."""
    return program("reduce.cpp", WITHOUT_LIBRARIES)


@pytest.fixture(scope="session")
def solutions(solutions_script):
    """Runs programs/solutions.cpp on each line of arguments. Returns (verdict, kernel) pairs, and the run."""

    def run(image, *lines, before=""):
        done = solutions_script(image, "; ".join(f"{before} /app/program {line}" for line in lines))
        return re.findall(r"^solution (\w+) (\S+)$", done["printed"], re.MULTILINE), done

    return run
