"""gfx950, which only ROCm 7's LLVM can compile for and decode. GFXEMU_SEEDS multiplies the seeded programs."""

import json
import os
import re
import runpy
from pathlib import Path
from types import SimpleNamespace

import pytest

from gfxforge.engine import Container, Mount
from gfxforge.image.build.sdk import ensure_sdk
from support import CHECKOUT, gfxforge

pytestmark = pytest.mark.slow
dialect, programs = (
    SimpleNamespace(**runpy.run_path(str(CHECKOUT / f"emulator/tests/{name}.py"))) for name in ("dialect", "programs")
)
NEW_OPCODES = (
    *("v_bitop3_b32", "v_bitop3_b16", "v_minimum3_f32", "v_maximum3_f32", "v_pk_minimum3_f16", "v_pk_maximum3_f16"),
    *("v_cvt_pk_bf16_f32", "v_cvt_pk_f16_f32", "v_ashr_pk_u8_i32"),
)


@pytest.fixture(scope="module")
def sdk(engine, catalog):
    return ensure_sdk(engine, catalog, catalog.stacks["experimental"], print)


def make(engine, sdk, directory, script):
    directory.chmod(0o755)
    mounts = [Mount(Path(__file__).with_name("programs"), "/sources"), Mount(directory, "/app", writable=True)]
    user = f"{os.getuid()}:{os.getgid()}"
    done = engine.run(Container(sdk, ["sh", "-ec", f"cd /app; {script}"], mounts=mounts, user=user))
    assert done.exit_code == 0, done.stderr
    return done.stdout


def emulate(sdk, directory, *command):
    """Returns the run's JSON, and the lines in which the program calls something right and wrong."""
    done = gfxforge(
        "emulate", "--json", "--image", sdk, "--arch", "gfx950", "--mount", f"{directory}:/app", "--", *command
    )
    (run,) = json.loads(done.stdout)["runs"]
    return run, *(re.findall(rf"^{word} .*", done.stderr, re.MULTILINE) for word in ("right", "wrong"))


@pytest.fixture(scope="module")
def app(engine, sdk, tmp_path_factory):
    directory = tmp_path_factory.mktemp("app")
    make(engine, sdk, directory, "hipcc -std=c++20 -O1 --offload-arch=gfx950 /sources/gfx950.hip -o program")
    return directory


def test_seeded_programs_give_the_hosts_bits(engine, sdk, tmp_path):
    seeds = range(6 * int(os.environ.get("GFXEMU_SEEDS", "1")))
    for seed in seeds:
        source = dialect.TYPES + programs.program(seed, cdna4=True)
        (tmp_path / f"{seed}-host.c").write_text(source + programs.HOST)
        (tmp_path / f"{seed}-gpu.c").write_text(source + dialect.GPU + programs.KERNELS)
        programs.inputs(seed).tofile(tmp_path / f"{seed}.in")
    script = f"""llvm=$(hipconfig --hipclangpath)
        g++ -D__HIP_PLATFORM_AMD__ -DITEMS={programs.ITEMS} -DINPUTS={programs.INPUTS} /sources/seeded.cpp -lamdhip64
        for seed in {" ".join(map(str, seeds))}; do
            $llvm/clang {" ".join(dialect.FLAGS)} -shared -fPIC $seed-host.c -lm -o $seed.so
            $llvm/clang {" ".join(dialect.FLAGS + dialect.GPU_FLAGS)} -mcpu=gfx950 $seed-gpu.c -o $seed.co
        done
        $llvm/llvm-objdump -d *.co"""
    assert set(NEW_OPCODES) - set(make(engine, sdk, tmp_path, script).split()) == set()
    run, right, wrong = emulate(sdk, tmp_path, "/app/a.out", *(f"/app/{seed}" for seed in seeds))
    assert (run["status"], len(right), wrong) == ("emulated", 2 * len(seeds), []), run["reason"]


def test_its_own_instructions_agree_with_the_host(sdk, app):
    run, right, wrong = emulate(sdk, app, "/app/program")
    assert (run["status"], wrong, len(right)) == ("emulated", [], 64), run["reason"]


@pytest.mark.parametrize(
    ("case", "outcome", "reason"),
    [
        ("race", "hazard", "reads LDS at 0x27"),
        ("transpose", "not-emulated", "lacks the instruction ds_read_b64_tr_b4"),
        ("swap", "not-emulated", "swaps with inactive lanes"),
        ("saturate", "not-emulated", "FP16_OVFL"),
        ("constant", "not-emulated", "inline floats"),
    ],
)
def test_a_race_is_found_and_nothing_is_guessed(sdk, app, case, outcome, reason):
    run, _, _ = emulate(sdk, app, "/app/program", case)
    (check,) = run["checks"]
    assert check["status"] == outcome
    assert reason in run["reason"]
