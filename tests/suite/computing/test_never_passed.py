"""A run on a stand-in is marked as such, and can never become `passed`."""

import json
from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

import pytest

from gfxforge.base.ladder import Status, Task
from gfxforge.catalog import load_catalog
from gfxforge.engine import Mount
from gfxforge.evidence import Results, run_record
from gfxforge.evidence.report import Card
from gfxforge.host import Access, Host
from gfxforge.suite.backends.cards import Cards
from gfxforge.suite.checks import named_checks, read_checks
from gfxforge.suite.compiler import MOUNT_POINT, STAND_IN
from gfxforge.suite.options import SuiteOptions
from gfxforge.suite.runner import run_suite

REQUIRED = ("runtime", "linear-layer")


@pytest.fixture
def two_checks_suffice(tmp_path):
    """Recipes under which a short run is a whole one."""
    others = [check.name for check in read_checks() if check.name not in REQUIRED]
    (tmp_path / "recipes").mkdir()
    rules = {"format": 1, "optional": [{"checks": others, "reason": "to keep the test short"}]}
    (tmp_path / "recipes/checks.yaml").write_text(json.dumps(rules))
    return tmp_path / "recipes"


def test_the_report_the_record_and_the_xml_all_say_so(validate, two_checks_suffice, subject, tmp_path):
    flags = ("--recipes", two_checks_suffice, "--results", tmp_path / "results", "--junit", tmp_path / "report.xml")
    run = validate(",".join(REQUIRED), *flags)
    assert (run["ok"], run["status"], run["whole"], run["stand_in"]) == (True, "untested", False, "libcomputing.so")
    assert [(check["status"], check["stand_in"]) for check in run["checks"]] == [("simulated", "computing")] * 2
    (record,) = Results(tmp_path / "results").evidence(subject.image.content_id).records
    assert (record.kind, record.status, record.stand_in) == (Task.VALIDATE, "untested", "libcomputing.so")
    totals = ElementTree.parse(tmp_path / "report.xml").getroot()
    assert totals.get("skipped") == totals.get("tests") == "2"


def test_no_speed_is_recorded(validate):
    (check,) = validate("bandwidth", "--step", "device to device")["checks"]
    assert (check["status"], check["metrics"]) == ("simulated", [])


@pytest.mark.usefixtures("compiled_suite")
def test_not_even_when_the_image_smuggles_it_onto_a_real_host(
    engine, subject, computing_gpu, two_checks_suffice, monkeypatch, tmp_path
):
    """All else is as on a card: this machine, an open /dev/kfd, every required check, and no flag that tells."""
    preload = {"LD_PRELOAD": f"{MOUNT_POINT}/{STAND_IN} /smuggled/libcomputing.so", "GFXFORGE_GPU_TARGET": "gfx803"}
    access = Access(devices=("/dev/null:/dev/kfd",), groups=(), user="0")
    subject = replace(subject, catalog=load_catalog([str(two_checks_suffice)]))
    cards = Cards(subject, access, (Card(name="RX 580", real_target="gfx803"),), Host(Path("/")))
    run_container = engine.run
    edits = {}

    def run_with_library(container, on_output=None):
        mounts = [*container.mounts, Mount(computing_gpu.parent, "/smuggled")]
        finished = run_container(replace(container, mounts=mounts, environment=preload), on_output)
        return replace(finished, stdout=json.dumps(json.loads(finished.stdout) | edits))

    monkeypatch.setattr(engine, "run", run_with_library)
    options = SuiteOptions(checks=named_checks(REQUIRED))

    run = run_suite(engine, cards, options)
    assert all(check.kfd for check in run.checks)
    assert (run.ok, run.status, run.stand_in) == (True, "untested", "computing")
    assert "on a stand-in" in run.reason
    assert run_record(run.model_copy(update={"status": Status.PASSED, "whole": True})).status == "untested"

    # The control: the harness's mark is all that stood in the way.
    edits.update(stand_in=None, status="passed")
    assert run_suite(engine, cards, options).status == "passed"
