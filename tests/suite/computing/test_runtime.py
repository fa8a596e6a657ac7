"""The image's own runtime on the virtual GPU, through `emulate -- COMMAND` on programs/runtime.hip and its kin."""

import re

import pytest

from gfxforge.image.build.sdk import ensure_sdk
from gfxforge.suite.compiler import silent
from support import gfxforge

ARGUMENTS = "7 -3 1000000 300 3 2 96 95"
# gfx803 has no cooperative launches and no managed memory.
OTHERS = "--offload-arch=gfx90a --offload-arch=gfx90c"


@pytest.fixture(scope="module")
def user_of(emulate, program):
    def runner(source):
        def run(name, *flags, compiled_with=OTHERS, exit_code=0, **variables):
            mounts = ["--mount", f"{program(source, compiled_with)}:/app"]
            command = ["--", "/app/program", name, "/module/program"]
            return emulate(*mounts, *flags, *command, exit_code=exit_code, **{"GFXFORGE_GPU_COUNT": 2, **variables})

        return run

    return runner


@pytest.fixture(scope="module")
def use(user_of):
    return user_of("runtime.hip")


@pytest.fixture(scope="module")
def wait(user_of):
    return user_of("waits.hip")


@pytest.fixture(scope="module")
def ask(user_of):
    return user_of("card.hip")


def result_of(run):
    assert (run["status"], run["checks"][0]["status"]) == ("emulated", "emulated")
    return re.search(r"^result: (.*)", run["printed"], re.MULTILINE)[1]


def failure_of(run):
    assert run["status"] == "failed"
    return f"{run['checks'][0]['status']}: {run['reason']}"


@pytest.mark.parametrize(
    ("name", "target", "result"),
    [
        ("arguments", "gfx803", ARGUMENTS),
        ("variables", "gfx803", "40 100 101 105"),
        ("graph", "gfx803", "103 2"),
        ("peer", "gfx803", "7"),
        ("registered", "gfx803", "1"),
        ("export", "gfx803", "37"),
        ("queries", "gfx803", "12 4 9 1 1"),
        ("malloc", "gfx90a", "18 4095"),
        ("virtual-memory", "gfx803", "5 6"),
        ("managed", "gfx90a", "1"),
        ("cooperative", "gfx90a", "4 4 4 4"),
    ],
)
def test_a_sound_program_computes(use, name, target, result):
    assert result_of(use(name, GFXFORGE_GPU_TARGET=target)) == result


@pytest.mark.parametrize(
    "flags",
    ["-mcode-object-version=4 --offload-compress", pytest.param("-mcode-object-version=6", marks=pytest.mark.slow)],
)
def test_other_code_objects_get_their_hidden_arguments(use, flags):
    assert result_of(use("arguments", compiled_with=flags)) == ARGUMENTS


def test_a_grid_in_work_items_must_fill_its_workgroups(use, program):
    module = ["--mount", f"{program('runtime.hip', '--genco')}:/module"]
    assert result_of(use("whole-workgroups", *module)) == "512 552"
    assert "do not fill blocks" in failure_of(use("partial-workgroup", *module, exit_code=1))


def test_printf(use):
    name = "a name that is too long for one packet of seven words to hold"
    printed = use("printf", GFXFORGE_GPU_TARGET="gfx90a")["printed"]
    assert "".join(f"{name} {block} of   2: 1.50 10000000000%\n" for block in (0, 1)) in printed


def test_printf_is_named_on_gfx803_where_it_hangs_the_card(use):
    assert "an atomic whose result is unused stores its operand" in failure_of(use("printf", exit_code=1))


@pytest.mark.parametrize(
    ("name", "result"),
    [
        ("early-read", "7 0"),
        ("streams", "0 7 7"),
        ("many-streams", "0"),
        ("wrong-stream", "7 0"),
        ("early-read-of-copy", "0 7"),
        ("device-copy", "0"),
    ],
)
def test_a_missing_wait_shows_in_the_numbers(wait, name, result):
    assert f"result: {result}\n" in wait(name, exit_code=None)["printed"]


def test_work_can_be_made_to_run_at_once(wait):
    assert result_of(wait("streams", GFXFORGE_EMULATOR_ASYNC=0)) == "7 7 7"


@pytest.mark.parametrize(
    ("name", "result"),
    [
        ("questions", "1 7 14"),
        ("busy-questions", "7"),
        ("callback", "7"),
        ("kernels-that-meet", "9"),
        ("slow-host", "9"),
        ("slow-thread", "9"),
        ("relay", "5"),
        ("double-buffer", "6000"),
        ("callbacks-between-work", "12"),
        ("gate", "3 4"),
        ("files-beside-a-kernel", "8192 2047"),
        ("polling-host", "1"),
        ("full-ring", "20000"),
    ],
)
def test_every_way_of_waiting_ends(wait, name, result):
    assert result_of(wait(name)) == result


def test_a_deadlock_that_another_thread_might_end_is_named_at_the_deadline(wait):
    run = wait("stuck-beside-a-thread", "--deadline", 8, exit_code=1)
    assert run["checks"][0]["status"] == "timed-out"
    assert [(finding["kind"], finding["kernel"]) for finding in run["findings"]] == [("deadlock", "await_flag")]


def test_an_idle_process_sleeps(wait):
    assert int(result_of(wait("idle"))) < 20


def test_a_kernel_that_nothing_waits_for_is_still_checked(wait):
    assert re.match("hazard: .*out-of-bounds in kernel add", failure_of(wait("never-awaited", exit_code=1)))


@pytest.mark.parametrize(
    ("name", "failure"),
    [
        *(
            (name, r"hazard: .*out-of-bounds in kernel add at 0x\w+, `\w+_load_dword")
            for name in ("wild", "overrun", "far-overrun", "pageable", "use-after-free")
        ),
        *(
            (name, "hazard: .*reads 4 bytes at offset 1000 of an allocation of 1000")
            for name in ("overrun-in-page", "pinned-overrun", "registered-overrun", "managed-overrun")
        ),
        ("peer-without-access", "hazard: .*out-of-bounds in kernel copy_one"),
        ("race", r"hazard: .*lds-race in kernel reverse_unsynchronized at 0x\w+, `ds_"),
        ("undefined", "hazard: .*undefined-value in kernel store_unwritten"),
        ("undefined-copied", "hazard: .*undefined-value in kernel store_unwritten"),
        ("host-touch", "hazard: .*host-access on the host: .*; then killed by signal 11"),
        ("assert", r"device-assertion: .*runtime.hip:\d+: .*insist.*`value > 0' failed"),
    ],
)
def test_a_fault_fails_the_run_although_the_program_ignores_it(use, name, failure):
    assert re.match(failure, failure_of(use(name, exit_code=1)))


def test_a_stray_access_reaches_the_runtime_as_on_a_card(use):
    assert re.search(r"Memory access fault by GPU node-1 .* on address 0x1234000", use("wild", exit_code=1)["printed"])


def test_a_kernel_that_never_ends_meets_its_deadline_and_is_named(use):
    run = use("spin", "--deadline", 17, exit_code=1)
    assert run["checks"][0]["status"] == "timed-out"
    assert "no workgroup of kernel spin has ended" in run["reason"]
    assert "gfxforge: command: 0 kernels emulated; spin is at workgroup 0 of 1\n" in run["printed"]


@pytest.mark.parametrize("target", ["gfx803", "gfx90a"])
def test_what_we_lack_is_neither_a_pass_nor_a_fault_even_if_worse_follows(use, target):
    run = use("texture", exit_code=1, GFXFORGE_GPU_TARGET=target)
    assert (run["status"], run["checks"][0]["status"]) == ("untested", "not-emulated")
    assert "textures are not emulated" in run["reason"]


@pytest.mark.parametrize(
    "script", ["$0 overrun; rm -rf /tmp/*; $0 arguments", "$0 texture; $0 overrun"], ids=["tmp-emptied", "after-a-lack"]
)
def test_no_other_process_of_a_script_hides_a_hazard(emulate, program, script):
    mounts = ["--mount", f"{program('runtime.hip', OTHERS)}:/app"]
    assert failure_of(emulate(*mounts, "--", "sh", "-c", script, "/app/program", exit_code=1)).startswith("hazard")


def test_a_program_that_turns_the_emulator_off_is_not_emulated(emulate, program):
    mounts = ["--mount", f"{program('runtime.hip', OTHERS)}:/app"]
    run = emulate(*mounts, "--", "env", "GFXFORGE_EMULATOR=0", "/app/program", "arguments", exit_code=1)
    assert (run["status"], run["checks"][0]["status"]) == ("untested", "not-emulated")


@pytest.mark.parametrize(
    ("target", "description"),
    [
        ("gfx803", "gfx803 integrated=0 managed=0 concurrent=0"),
        ("gfx90a", "gfx90a:sramecc+:xnack- integrated=0 managed=1 concurrent=1"),
        ("gfx90c", "gfx90c:xnack+ integrated=1 managed=1 concurrent=1"),
    ],
)
def test_the_runtime_describes_the_card(ask, target, description):
    run = ask("describe", "--no-kernels", GFXFORGE_GPU_TARGET=target)
    assert result_of(run) == f"{description} tallest=65536 doubles=1"
    assert run["target_id"] == description.split()[0]


def test_occupancy_depends_on_registers(ask):
    assert result_of(ask("occupancy")) == "8 2"


def test_in_6_4_a_call_that_succeeds_clears_the_last_error(ask):
    assert result_of(ask("last-error")) == "2 0"


def test_a_refused_launch_fails_only_a_program_that_does_not_ask(ask):
    assert result_of(ask("expected-error")) == "1"
    assert "add" in failure_of(ask("ignored-error", exit_code=1))
    assert "add" in failure_of(ask("another-error", exit_code=1))


def test_a_refused_copy_between_peers_fails_the_run(ask):
    assert "256 bytes leaves its allocation of 4" in failure_of(ask("peer-overrun", exit_code=1))


def test_a_program_that_launches_nothing_must_be_declared_so(ask):
    assert "no kernel was launched" in failure_of(ask("asks-only", exit_code=1))
    assert ask("copy-only", "--no-kernels")["status"] == "emulated"


def test_with_xnack_a_kernel_may_touch_any_page_of_the_host(ask):
    assert result_of(ask("pageable", GFXFORGE_GPU_TARGET="gfx90c")) == "1"


def test_a_child_may_start_a_runtime_of_its_own_or_none(ask):
    assert result_of(ask("fork")) == "3 4 7"


def test_in_6_4_a_gpu_without_code_leaves_those_after_it_without_code(ask):
    cards = {"GFXFORGE_GPU_TARGET": "gfx1036,gfx803"}
    assert ask("last-device", exit_code=1, **cards)["status"] == "failed"
    assert result_of(ask("last-device", ROCR_VISIBLE_DEVICES=1, **cards)) == "1"


@pytest.mark.parametrize("setting", ["COUNT=0", "CUS=many", "MEMORY=1", "TARGET=gfx804"])
def test_a_bad_setting_is_refused(default_image, setting):
    done = gfxforge("emulate", "--image", default_image, "--env", f"GFXFORGE_GPU_{setting}")
    assert done.returncode == 2
    assert f"GFXFORGE_GPU_{setting.split('=')[0]} " in done.stderr


def test_the_library_loads_in_images_as_old_as_manylinux2014(emulate, engine, catalog, subject):
    sdk = ensure_sdk(engine, catalog, subject.stack, silent)
    listing = ["--arch", "gfx803", "--no-kernels", "--", "objdump", "-p", "/gfxforge-gpu/libgfxforge-gpu.so"]
    printed = emulate(*listing, image=sdk, exit_code=None)["printed"]
    assert max(int(minor) for minor in re.findall(r"GLIBC_2\.(\d+)", printed)) <= 17
    assert "libstdc++" not in printed
