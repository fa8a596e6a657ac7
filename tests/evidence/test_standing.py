"""A check's failure stands for that image until that very check passes, and only the image's own doing counts."""

import json
from pathlib import Path
from unittest.mock import MagicMock

import pytest

from gfxforge import pipeline
from gfxforge.base.errors import MachineLacks
from gfxforge.base.ladder import Task
from gfxforge.engine import Finished, Mount
from gfxforge.evidence import Evidence, Results, read_results
from gfxforge.host import EngineKind
from gfxforge.inputs.replay import Replay
from gfxforge.suite.backends import way_of
from gfxforge.suite.checks import named_checks
from gfxforge.suite.options import SuiteOptions
from gfxforge.suite.runner import Recorder, run_command, run_suite
from support.sample_records import checks, on_card, record, rehearsed, saved
from support.scripted_gpu import subject_of

SUBJECT = subject_of("gfx803")
LINES, OTHER_LINES = ({"conv": Replay([f"bnorm f32 training 1 {count} 3 8 8"], {})} for count in (1, 2))


class Machine:
    """An engine whose checks go well, but for those in `endings`, and the records of the runs on it."""

    kind = EngineKind.DOCKER

    def __init__(self, directory):
        self.store, self.endings = Results(directory), {}

    def run(self, container, on_output=None):
        ending = self.endings.get(container.command[-1], "ok")
        if ending is KeyboardInterrupt:
            raise ending
        if isinstance(ending, Finished):
            return ending
        return Finished(0, json.dumps({"name": "", "status": ending, "detail": "" if ending == "ok" else ending}), "")

    def stop_running(self):
        pass

    def suite(self, task, endings=(), check=None, **options):
        self.endings, asked = dict(endings), SuiteOptions(checks=named_checks([check]) if check else (), **options)
        backend = way_of(task).open(self, SUBJECT, asked)
        return run_suite(self, backend, asked, on_update=Recorder(self.store))

    def build(self, endings=()):
        self.endings = dict(endings)
        return pipeline.make_cell(
            MagicMock(catalog=SUBJECT.catalog, engine=self), SUBJECT.cell, self.store, ["emulate"]
        )

    @property
    def status(self):
        assert not read_results([self.store.directory]).damaged
        return self.store.evidence(SUBJECT.image.content_id).status


@pytest.fixture
def machine(tmp_path, monkeypatch):
    monkeypatch.setattr("gfxforge.suite.session.compile_suite", lambda *_: tmp_path)
    monkeypatch.setattr("gfxforge.suite.backends.virtual_gpu.compiled_virtual_gpu", lambda: tmp_path)
    monkeypatch.setattr("gfxforge.suite.runner.coverage_of", lambda *_: [])
    monkeypatch.setattr(pipeline, "build_sdk", lambda *_, **__: None)
    monkeypatch.setattr(pipeline, "compile_virtual_gpu_meanwhile", lambda _: None)
    monkeypatch.setattr(pipeline, "compile_virtual_gpu", lambda _: tmp_path)
    monkeypatch.setattr(pipeline, "build_cell", lambda *_: (SUBJECT.image, True))
    return Machine(tmp_path / "results")


@pytest.fixture(params=[Task.REHEARSE, Task.EMULATE])
def task(request):
    return request.param


@pytest.mark.parametrize("asked", [{}, {"check": "linear-layer"}, {"step": "f32 *"}, {"deadline": 900}])
def test_a_failure_in_any_run_stands_until_its_check_passes(machine, task, asked):
    good = machine.suite(task).status
    machine.suite(task, {"linear-layer": "wrong"}, **asked)
    assert machine.status == "failed"

    machine.suite(task, check="runtime")
    machine.suite(task, {"linear-layer": "skipped"})
    machine.suite(task, {"linear-layer": "not-emulated"})
    machine.suite(task, step="f16 *")
    machine.suite(task, environment={"GFXFORGE_EMULATOR_CHECKER": "0"})
    assert machine.status == "failed"

    machine.suite(task, check="linear-layer")
    assert machine.status == good


def test_an_interrupted_run_keeps_what_it_found(machine, task):
    with pytest.raises(KeyboardInterrupt):
        machine.suite(task, {"runtime": "wrong", "linear-layer": KeyboardInterrupt})
    (left,) = read_results([machine.store.directory]).records
    assert (left.status, left.whole, machine.status) == ("failed", False, "failed")


@pytest.mark.parametrize(
    ("check", "asked", "other"),
    [
        ("linear-layer", {"long": True}, {}),
        ("linear-layer", {"seed": 7}, {}),
        ("miopen-lines", {"replays": LINES}, {"replays": OTHER_LINES}),
    ],
)
def test_only_a_pass_on_the_same_cases_answers_a_failure(machine, check, asked, other):
    machine.suite(Task.EMULATE, {check: "wrong"}, **asked)
    machine.suite(Task.EMULATE, **other)
    assert machine.status == "failed"
    machine.suite(Task.EMULATE, **asked)
    assert machine.status == "emulated"


@pytest.mark.parametrize(
    ("endings", "asked"),
    [
        ({"linear-layer": "wrong"}, {"environment": {"LD_PRELOAD": "/shim.so"}}),
        ({"linear-layer": "wrong"}, {"mounts": [Mount(Path("/a"), "/usr/lib")]}),
        ({"linear-layer": "timed-out"}, {"deadline": 0.1}),
        ({"miopen-lines": "crashed"}, {"replays": LINES}),
        ({"linear-layer": Finished(137, "", "", out_of_memory=True)}, {}),
    ],
)
def test_what_is_not_the_images_doing_does_not_count(machine, task, endings, asked):
    good = machine.suite(task).status
    assert not machine.suite(task, endings, **asked).ok
    assert machine.status == good


def test_nor_does_a_program_of_the_user(machine, task):
    machine.endings = {"mine": "crashed"}
    backend = way_of(task).open(machine, SUBJECT, SuiteOptions())
    run = run_command(machine, backend, ["mine"], SuiteOptions(), on_update=Recorder(machine.store))
    assert (run.status, machine.status) == ("failed", "built")


def test_a_container_that_was_killed_gives_no_verdict(machine, task):
    with pytest.raises(MachineLacks, match="no verdict"):
        machine.suite(task, {"linear-layer": Finished(137, "", "")})
    assert machine.status == "built"
    machine.suite(task, {"linear-layer": Finished(127, "", "libstdc++.so.6: cannot open shared object file")})
    assert machine.status == "failed"


def test_a_named_check_that_did_not_run_is_named(machine):
    assert machine.suite(Task.EMULATE, check="runtime,hipblaslt-matmul").reason.endswith("hipblaslt-matmul was skipped")


def test_build_does_not_forget_the_failure_of_a_check_that_it_does_not_run(machine):
    machine.suite(Task.EMULATE, {"conv-huge": "wrong"}, check="conv-huge")
    made = machine.build()
    assert (made.status, made.error.exit_code, "conv-huge" in made.error.message) == ("failed", 1, True)


def test_build_fails_if_the_emulation_that_was_asked_for_comes_to_no_verdict(machine):
    made = machine.build({"linear-layer": "not-emulated"})
    assert (made.status, made.error.exit_code) == ("built", 1)
    # ci/build-cells.sh goes by these words.
    assert made.error.message.startswith("`emulate` came to no verdict")


def test_an_interrupted_build_keeps_what_it_found(machine):
    with pytest.raises(KeyboardInterrupt):
        machine.build({"runtime": "wrong", "linear-layer": KeyboardInterrupt})
    assert machine.status == "failed"


def test_the_reason_is_of_a_failure_that_still_stands(machine):
    machine.suite(Task.EMULATE, {"runtime": "wrong", "linear-layer": "hazard"})
    machine.suite(Task.EMULATE, check="runtime")
    (failure,) = machine.store.evidence(SUBJECT.image.content_id).standing
    assert failure.reason == "linear-layer: hazard"


@pytest.mark.parametrize(
    ("on_the_card", "status"),
    [
        ({"status": "passed"}, "passed"),
        ({"status": "passed", "name": "conv [GPU 1]"}, "passed"),
        ({"status": "passed", "partial": True}, "failed"),
        ({"status": "skipped"}, "failed"),
    ],
)
def test_a_card_overrules_only_the_checks_that_it_ran(on_the_card, status):
    emulation = record("emulate", "failed", checks=checks(conv="hazard"))
    card = on_card("passed", checks=[*checks(gemm="passed"), {"name": "conv"} | on_the_card])
    assert Evidence([emulation, card]).status == status


@pytest.mark.parametrize("status", ["failed", "untested"])
def test_a_wrong_number_in_an_earlier_releases_partial_or_interrupted_run_counts(status):
    partial = record("emulate", status, checks=checks(gemm="wrong"), whole=False)
    assert Evidence([*rehearsed(), partial]).status == "failed"
    assert Evidence([partial, record("emulate", "emulated")]).status == "emulated"


def test_a_release_with_no_judge_cannot_answer_what_a_later_one_found():
    found = record("emulate", "failed", checks=checks(gemm="hazard"), judge="0" * 16)
    assert Evidence([found, record("emulate", "emulated")]).status == "failed"


@pytest.mark.parametrize(
    ("kind", "status"), [("rehearse", "rehearsed"), ("emulate", "emulated"), ("validate", "passed")]
)
@pytest.mark.parametrize("odd", [None, "wrong", "simulated"])
def test_a_record_whose_checks_do_not_bear_it_out_is_damaged(tmp_path, kind, status, odd):
    listed = [*checks(gemm=status), {"name": "optional", "status": odd}] if odd else []
    cards = on_card("passed").cards if kind == "validate" else ()
    (why,) = read_results([saved(tmp_path, [record(kind, status, checks=listed, cards=cards)])]).damaged.values()
    assert why.startswith(f"it says {status}, but")
