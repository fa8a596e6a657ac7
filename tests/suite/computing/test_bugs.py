"""Each kind of bug, as a faulty and a fixed program of programs/bugs.hip. docs/emulate.md has the same table."""

import re

import pytest

from support import CHECKOUT

# Each bug's kind, and the two sides if it is a race.
BUGS = {
    "overrun": ("out-of-bounds", "scale"),
    "use-after-free": ("out-of-bounds", "peek"),
    "lds-overread": ("out-of-bounds", "shift_lds"),
    "small-lds": ("out-of-bounds", "mirror"),
    "wide-overread": ("out-of-bounds", "copy_fours"),
    "no-memset": ("undefined-value", "accumulate"),
    "pool-reuse": ("undefined-value", "accumulate"),
    "half-written": ("undefined-value", "count_in"),
    "unset-lds": ("undefined-value", "store_lds"),
    "no-barrier": ("lds-race", "reverse", "reverse"),
    "waves": ("global-race", "share", "share"),
    "blocks": ("global-race", "follow", "follow"),
    "clear-in-kernel": ("global-race", "clear_and_count", "clear_and_count"),
    "no-fence": ("global-race", "last_block_sums", "last_block_sums"),
    "streams": ("stream-race", "produce", "consume"),
    "two-writers": ("stream-race", "produce", "produce"),
    "memset-stream": ("stream-race", "hipMemsetAsync", "produce"),
    "copy-stream": ("stream-race", "hipMemcpyAsync", "produce"),
    "early-read": ("host-race", "the host", "hipMemcpyAsync"),
    "early-reuse": ("host-race", "the host", "hipMemcpyAsync"),
    "early-result": ("host-race", "the host", "produce"),
    "early-input": ("host-race", "the host", "consume"),
    "host-access": ("host-access", "the host"),
    "deadlock": ("deadlock", "meet"),
    "early-exit": ("never-ran", "produce"),
    "huge-block": ("refused-call", "produce"),
    "double-free": ("refused-call",),
    "captured-wait": ("refused-call",),
}
# These name no instruction.
WITHOUT_LINE = ("early-exit", "huge-block", "double-free", "captured-wait")
# On the first, kernels make the copies. The second has a copy engine.
TARGETS = ("gfx803", "gfx90a")


def all_of(emulate, bugs, form, target, exit_code):
    # One container serves all, and each bug goes by a test's name.
    script = (
        f"status=0; for bug in {' '.join(BUGS)}; do PYTEST_CURRENT_TEST=$bug /app/program $bug {form} || status=1; done"
    )
    command = ["--", "sh", "-c", f"{script}; exit $status"]
    return emulate(
        "--mount", f"{bugs}:/app", "--deadline", 600, *command, exit_code=exit_code, GFXFORGE_GPU_TARGET=target
    )


@pytest.fixture(scope="module", params=TARGETS)
def found(request, emulate, bugs):
    findings = all_of(emulate, bugs, "faulty", request.param, 1)["findings"]
    return lambda bug: next(each for each in findings if bug in each["tests"] and each["kind"] == BUGS[bug][0])


def name_of(side):
    return re.search(r"(\w+)[<(]", side["kernel"])[1] if side["kernel"] else side["call"] or side["operation"]


@pytest.mark.parametrize("bug", BUGS)
def test_the_faulty_program_is_named_at_its_lines(found, lines_marked, bug):
    finding, (_, *names) = found(bug), BUGS[bug]
    sides = [finding, finding["other"]][: len(names)]
    assert sorted(map(name_of, sides)) == sorted(names)
    if bug not in WITHOUT_LINE:
        assert {(side["file"], side["line"]) for side in sides} == {("/sources/bugs.hip", n) for n in lines_marked(bug)}


@pytest.mark.parametrize("target", TARGETS)
def test_the_fixed_programs_raise_no_alarm(emulate, bugs, target):
    run = all_of(emulate, bugs, "fixed", target, None)
    assert (run["status"], [finding["summary"] for finding in run["findings"]]) == ("emulated", [])


def test_an_overrun_has_its_thread_and_its_allocation(found, lines_marked):
    overrun, (line,) = found("overrun"), lines_marked("allocation")
    assert (overrun["block"], overrun["thread"]) == ([3, 0, 0], [58, 0, 0])
    allocation = overrun["allocation"]
    assert (allocation["size"], allocation["memory"], allocation["made_at"]) == (
        1000,
        "device",
        f"/sources/bugs.hip:{line}",
    )
    assert found("use-after-free")["allocation"]["memory"] == "freed"


@pytest.mark.parametrize(
    ("bug", "streams"), [("streams", {"stream 1", "stream 2"}), ("memset-stream", {"the default stream", "stream 1"})]
)
def test_a_race_between_streams_names_both(found, bug, streams):
    race = found(bug)
    assert {race["stream"], race["other"]["stream"]} == streams
    assert all(stream in race["summary"] for stream in streams)


def test_the_docs_have_this_table():
    rows = re.findall(
        r"^\| `([a-z-]+)` \| .* \| (`[a-z`, -]+`) \|$", (CHECKOUT / "docs/emulate.md").read_text(), re.MULTILINE
    )
    documented = {bug: kind for kind, names in rows for bug in re.findall(r"[a-z-]+", names)}
    assert documented == {bug: kind for bug, (kind, *_) in BUGS.items()}
