"""What a validation makes of its checks' reports, and which cards it gives them."""

from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

import pytest

from gfxforge.base.errors import BadInput, MachineLacks
from gfxforge.base.ladder import Task
from gfxforge.engine import Mount
from gfxforge.evidence import Evidence, run_record
from gfxforge.evidence.junit import junit_xml
from gfxforge.host import EngineKind, read_host
from gfxforge.suite.backends import Backend, way_of
from gfxforge.suite.backends.cards import Cards
from gfxforge.suite.backends.matching import NoMatchingCard
from gfxforge.suite.checks import named_checks
from gfxforge.suite.options import SuiteOptions
from gfxforge.suite.runner import run_suite
from support.sample_hosts import sample_host
from support.scripted_gpu import ScriptedEngine, subject_of

OVERRIDE = "HSA_OVERRIDE_GFX_VERSION"


@pytest.fixture
def cards_of(catalog, tmp_path):
    def make(host_name, subject, environment=None, other_targets=(), cards=None):
        root = tmp_path / host_name
        host = read_host(catalog, root if root.exists() else sample_host(host_name, tmp_path, devices=True))
        host = replace(host, root=Path("/"), kernel="6.8.0", gpus=host.gpus[:cards])
        return Cards.of_host(host, EngineKind.DOCKER, subject, environment or {}, other_targets)

    return make


@pytest.fixture
def judged(cards_of, monkeypatch, tmp_path):
    monkeypatch.setattr("gfxforge.suite.session.compile_suite", lambda *_, **__: tmp_path)

    def run(script=lambda *_: None, *, host="rx580", arch="gfx803", check=None, on_update=lambda _: None, **options):
        subject, engine = subject_of(arch), ScriptedEngine(arch, script)
        asked = SuiteOptions(checks=named_checks([check]) if check else (), **options)
        cards = cards_of(host, subject, asked.environment, cards=2)
        return run_suite(engine, Backend(way_of(Task.VALIDATE), cards), asked, on_update=on_update), engine

    return run


def ending(check, **report):
    return lambda name, *_: report if name == check else None


def statuses(run):
    return {result.title: result.status for result in run.checks}


def test_all_required_checks_on_a_card_make_a_pass(judged):
    run, engine = judged()
    assert (run.status, run_record(run).status) == ("passed", "passed")
    assert (run.cards[0].real_target, run.kernel, run.override) == ("gfx803", "6.8.0", None)
    assert engine.ran[:2] == ["rocminfo", "runtime"]
    assert str(run.seed) in engine.containers[1].command
    assert engine.containers[0].devices == ("/dev/kfd", "/dev/dri/renderD128")
    assert all(group.isdecimal() for group in engine.containers[0].groups)
    assert len(set(engine.ran)) == len(engine.ran)
    assert statuses(run)["peer-copy"] == statuses(run)["miopen-grouped"] == "skipped"
    assert "conv-huge" not in statuses(run)


def test_long_and_risky_add_their_checks(judged):
    run, engine = judged(long=True, risky=True)
    assert {"conv-huge", "miopen-grouped"} <= set(engine.ran)
    assert run.status == "passed"


@pytest.mark.parametrize("status", ["skipped", "unsupported", "out-of-memory"])
def test_a_required_check_that_did_not_run_leaves_the_cell_untested(judged, status):
    run, _ = judged(ending("gemm-tiny", status=status))
    assert (run.status, run.ok) == ("untested", False)
    assert f"gemm-tiny is required, but ended as {status}" in run.reason
    assert ElementTree.fromstring(junit_xml([run])).get("errors") == "1"
    assert judged(ending("speed", status=status))[0].status == "passed"


@pytest.mark.parametrize("status", ["wrong", "failed", "crashed", "device-assertion", "timed-out"])
def test_even_an_optional_check_can_fail_the_cell(judged, status):
    run, engine = judged(ending("bandwidth", status=status))
    assert (run.status, run.whole, statuses(run)["bandwidth"]) == ("failed", True, status)
    assert "gemm-sweep" in engine.ran[engine.ran.index("bandwidth") :]


@pytest.mark.parametrize(
    ("script", "options", "doubt"),
    [
        (ending("gemm-tiny", kfd=False), {}, "not on a KFD device"),
        (ending("gemm-tiny", stand_in="libfake.so"), {}, "on a stand-in"),
        (ending("rocminfo", stand_in="emulator"), {}, "on a stand-in"),
        (ending("runtime", target="gfx900"), {}, "not on gfx803"),
        (ending(""), {"environment": {"LD_PRELOAD": "/shim.so"}}, "variables that the image does not have"),
        (ending(""), {"mounts": [Mount(Path("/a"), "/usr/lib")]}, "with mounts"),
        (ending(""), {"check": "rocblas-*"}, "only part of what is required"),
        (ending(""), {"step": "f32 *"}, "only part of what is required"),
    ],
)
def test_a_good_run_is_no_pass_while_there_is_doubt(judged, script, options, doubt):
    run, _ = judged(script, **options)
    assert (run.status, run.ok, run_record(run).status) == ("untested", True, "untested")
    assert doubt in run.reason


def test_a_run_of_nothing_but_skips_is_not_ok(judged):
    run, _ = judged(check="peer-copy")
    assert (run.status, run.ok) == ("untested", False)
    assert "not tested" in run.reason


def test_a_deadline_of_the_user_does_not_count_against_the_image(judged):
    assert not judged(ending("gemm-tiny", status="timed-out"), deadline=0.1)[0].whole


def test_but_a_wrong_answer_beside_it_does(judged):
    endings = {"gemm-tiny": {"status": "timed-out"}, "gemm-sweep": {"status": "wrong"}}
    run, _ = judged(lambda name, *_: endings.get(name), deadline=0.1)
    assert (run.status, run.whole) == ("failed", True)


def test_a_secret_given_to_the_container_reaches_no_record(judged):
    secret = "hf_0123456789abcdef"
    said = ending("gemm-tiny", status="crashed", detail=f"bad {secret}", output=f"token {secret}")
    text = run_record(judged(said, environment={"HF_TOKEN": secret})[0]).model_dump_json()
    assert "token <secret>" in text
    assert secret not in text


def test_a_failure_is_on_record_before_the_run_ends(judged):
    saved = []

    def script(name, *_):
        if name == "gemm-sweep":
            raise KeyboardInterrupt
        return {"status": "wrong"} if name == "rocblas-gemm" else None

    with pytest.raises(KeyboardInterrupt):
        judged(script, on_update=lambda run: saved.append(run_record(run)))
    assert (saved[1].status, saved[1].reason) == ("untested", "the run did not finish")
    assert (saved[-1].status, Evidence(saved[-1:]).status) == ("failed", "failed")


def test_a_failure_is_matched_with_the_known_faults_of_the_target(judged):
    run, _ = judged(ending("miopen-grouped", status="wrong"), risky=True)
    assert "miopen-grouped fits a known fault" in run.warnings[0]


def test_a_card_that_stops_answering_gets_no_more_work_and_the_other_goes_on(judged):
    hung = set()

    def script(name, device, _):
        if (name, device) == ("rocblas-gemm", 1):
            hung.add(device)
        return {"status": "timed-out"} if device in hung else None

    run, engine = judged(script, host="mi250x-8gcd", arch="gfx90a")
    seen = statuses(run)
    assert (seen["gemm-tiny [GPU 0]"], seen["gemm-tiny [GPU 1]"], seen["peer-copy"]) == ("passed", "skipped", "skipped")
    assert engine.ran[engine.ran.index("rocblas-gemm") :][:3] == ["rocblas-gemm", "rocblas-gemm", "runtime"]
    assert run.warnings[0] == "GPU 1 stopped answering after rocblas-gemm"


def test_a_fault_that_needs_all_cards_visible_is_told_as_such_and_traced(judged):
    def script(_name, _device, environment):
        log = "hipMemcpyAsync ( ... )" if environment.get("AMD_LOG_LEVEL") == "3" else ""
        return None if "HIP_VISIBLE_DEVICES" in environment else {"status": "wrong", "output": log}

    run, _ = judged(script, host="mi250x-8gcd", arch="gfx90a", check="managed-queue")
    assert list(statuses(run).values()) == ["wrong", "wrong", "passed", "passed"]
    assert "passes alone, with HIP_VISIBLE_DEVICES=0" in run.reason
    assert "hipMemcpyAsync" in Path(run.checks[0].trace).read_text()


def test_a_driver_that_cannot_be_opened_is_the_fault_of_the_machine(judged):
    with pytest.raises(MachineLacks, match="cannot open /dev/kfd"):
        judged(ending("runtime", status="skipped", absent="/dev/kfd", detail="cannot open /dev/kfd: Permission denied"))


def test_junit_holds_the_facts_of_the_run_and_any_output(judged):
    reports = {
        "gemm-tiny": {"status": "wrong", "detail": "<2> & not 12", "output": "\x00\x1b[31m]]>"},
        "gemm-large": {"status": "crashed"},
        "speed": {"metrics": [{"name": "gemm f32", "value": 3100, "unit": "GFLOP/s"}]},
    }
    run, _ = judged(lambda name, *_: reports.get(name))
    (suite,) = ElementTree.fromstring(junit_xml([run]))
    assert (suite.get("tests"), suite.get("failures"), suite.get("errors")) == (str(len(run.checks)), "1", "1")
    assert suite.find("testcase[@name='gemm-tiny']/failure").get("message") == "<2> & not 12"
    assert suite.find("testcase[@name='speed']/system-out").text == "gemm f32: 3100 GFLOP/s"
    facts = {each.get("name"): each.get("value") for each in suite.find("properties")}
    assert (facts["content_id"], facts["real_target"], facts["seed"]) == (run.content_id, "gfx803", str(run.seed))
    assert {"format", "card", "override", "kernel", "driver", "date"} <= set(facts)


def test_the_integrated_gpu_is_not_passed(cards_of):
    cards = cards_of("ryzen-igpu-rx7900xtx", subject_of("gfx1100"))
    assert [card.real_target for card in cards.cards] == ["gfx1100"]
    assert (len(cards.access.devices), cards.wider_access) == (2, None)


def test_cards_of_two_targets_meet_only_when_both_are_under_test(cards_of):
    cards = cards_of("ryzen-igpu-rx7900xtx", subject_of("gfx1100", foreign=True), other_targets=["gfx1036"])
    assert (len(cards.access.devices), len(cards.wider_access.devices)) == (2, 3)


def test_a_neighbouring_card_needs_the_override_and_it_is_recorded(cards_of, judged):
    with pytest.raises(NoMatchingCard) as refusal:
        cards_of("rx6700xt", subject_of("gfx1030"))
    assert f"--env {OVERRIDE}=10.3.0" in refusal.value.next_step
    run, _ = judged(host="rx6700xt", arch="gfx1030", environment={OVERRIDE: "10.3.0"})
    assert (run.status, run.override, run.cards[0].real_target) == ("passed", "10.3.0", "gfx1031")


def test_an_image_with_its_own_override_takes_the_card_that_it_is_for(cards_of):
    subject = subject_of("gfx1031", compatible=True, environment={OVERRIDE: "10.3.0"})
    assert cards_of("rx6700xt", subject).override == "10.3.0"


@pytest.mark.parametrize(("host", "value"), [("rx580", "10.3.0"), ("rx6700xt", ""), ("rx6700xt", "11.0.0")])
def test_a_wrong_override_is_refused(cards_of, host, value):
    with pytest.raises(BadInput):
        cards_of(host, subject_of("gfx1030"), {OVERRIDE: value})


@pytest.mark.parametrize(("arch", "value"), [("gfx908", "9.0.8"), ("gfx90a", "9.0.10")])
def test_a_vega_card_cannot_pose_as_cdna(cards_of, arch, value):
    assert cards_of("radeon-vii", subject_of("gfx900"), {OVERRIDE: "9.0.0"}).override == "9.0.0"
    with pytest.raises(NoMatchingCard):
        cards_of("radeon-vii", subject_of(arch), {OVERRIDE: value})
