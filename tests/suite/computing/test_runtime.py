"""The stand-in runtime with the emulator, through `emulate -- COMMAND` on programs/runtime.hip."""

import re

import pytest

from gfxforge.engine import Container, Mount

ARGUMENTS = "7 -3 1000000 300 3 2 96 95"


@pytest.fixture(scope="module")
def use(emulate, program):
    def run(name, *flags, compiled_with="", exit_code=0, **variables):
        mounts = ["--mount", f"{program('runtime.hip', compiled_with)}:/app"]
        command = ["--", "/app/program", name, "/module/program"]
        return emulate(*mounts, *flags, *command, exit_code=exit_code, GFXFORGE_GPU_COUNT=2, **variables)

    return run


def result_of(run):
    assert (run["status"], run["checks"][0]["status"]) == ("emulated", "emulated")
    return re.search(r"^result: (.*)", run["printed"], re.MULTILINE)[1]


@pytest.mark.parametrize(
    ("name", "result"),
    [
        ("arguments", ARGUMENTS),
        ("variables", "40 100 101 105"),
        ("graph", "103 2"),
        ("peer", "7"),
        ("registered", "1"),
        ("export", "37"),
        ("queries", "12 4 9 1 1"),
    ],
)
def test_a_sound_program_computes(use, name, result):
    assert result_of(use(name)) == result


@pytest.mark.parametrize(
    "flags",
    ["-mcode-object-version=4 --offload-compress", pytest.param("-mcode-object-version=6", marks=pytest.mark.slow)],
)
def test_other_code_objects_get_their_hidden_arguments(use, flags):
    assert result_of(use("arguments", compiled_with=flags)) == ARGUMENTS


def test_a_grid_in_work_items_ends_in_partial_workgroups(use, program):
    module = program("runtime.hip", "--genco")
    assert result_of(use("partial-workgroup", "--mount", f"{module}:/module")) == "450 490"


def test_printf(use):
    name = "a name that is too long for one packet of seven words to hold"
    assert "".join(f"{name} {block} of   2: 1.50 10000000000%\n" for block in (0, 1)) in use("printf")["printed"]


def test_a_missing_synchronization_shows(use):
    assert result_of(use("early-read")) == "7 0"
    assert result_of(use("streams")) == "0 7 7"
    assert result_of(use("streams", GFXFORGE_EMULATOR_ASYNC=0)) == "7 7 7"


@pytest.mark.parametrize(
    ("name", "status", "detail"),
    [
        *(
            (name, "hazard", r"out-of-bounds in kernel add at 0x\w+, `\w+_load_dword")
            for name in ("wild", "overrun", "pageable", "use-after-free")
        ),
        ("peer-without-access", "hazard", "out-of-bounds in kernel copy_one"),
        ("race", "hazard", r"lds-race in kernel reverse_unsynchronized at 0x\w+, `ds_"),
        ("assert", "device-assertion", r"runtime.hip:\d+: .*insist.*`value > 0' failed"),
    ],
)
def test_a_fault_fails_the_run_although_the_program_ignores_it(use, name, status, detail):
    run = use(name, exit_code=1)
    assert (run["status"], run["checks"][0]["status"]) == ("failed", status)
    assert re.search(detail, run["reason"]), run["reason"]


def test_a_kernel_that_never_ends_meets_its_deadline_and_is_named(use):
    run = use("spin", "--deadline", 17, exit_code=1)
    assert run["checks"][0]["status"] == "timed-out"
    assert "no workgroup of kernel spin has ended" in run["reason"]
    assert "gfxforge: command: 0 kernels emulated; spin is at workgroup 0 of 1\n" in run["printed"]


def test_what_we_lack_is_neither_a_pass_nor_a_fault_even_if_worse_follows(use):
    run = use("lacking", exit_code=1)
    assert (run["status"], run["checks"][0]["status"]) == ("untested", "not-emulated")
    assert "the stand-in runtime lacks hipFreeArray" in run["reason"]


@pytest.mark.parametrize(
    "script", ["$0 overrun; rm -rf /tmp/*; $0 arguments", "$0 lacking; $0 overrun"], ids=["tmp-emptied", "after-a-lack"]
)
def test_no_other_process_of_a_script_hides_a_hazard(emulate, program, script):
    mounts = ["--mount", f"{program('runtime.hip', '')}:/app"]
    run = emulate(*mounts, "--", "sh", "-c", script, "/app/program", exit_code=1, GFXFORGE_GPU_COUNT=2)
    assert (run["status"], run["checks"][0]["status"]) == ("failed", "hazard")


@pytest.mark.parametrize("emulator", ["", "/nonesuch.so"])
def test_without_the_emulator_nothing_is_emulated(emulate, use, emulator):
    for run in (
        use("arguments", exit_code=1, GFXFORGE_EMULATOR=emulator),
        emulate("--check", "rocblas-vector", exit_code=1, GFXFORGE_EMULATOR=emulator),
    ):
        assert (run["status"], run["checks"][0]["status"]) == ("untested", "not-emulated")


def test_the_harness_never_calls_the_emulator_a_gpu(engine, default_image, compiled_suite):
    variables = {
        "LD_PRELOAD": "/suite/libgfxforge-standin.so",
        "GFXFORGE_EMULATOR": "/suite/libgfxemu.so",
        "GFXFORGE_GPU_TARGET": "gfx803",
    }
    command = ["/suite/gfxcheck", "--mode", "validation", "/suite/checks/rocblas_basics.so", "rocblas-vector"]
    done = engine.run(
        Container(default_image, command, environment=variables, mounts=[Mount(compiled_suite, "/suite")])
    )
    assert set(re.findall(r'"status":"(\w+)"', done.stdout)) == {"simulated"}
