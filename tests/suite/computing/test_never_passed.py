"""A run on the virtual GPU is marked as such, and can never become `passed`."""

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
from gfxforge.host.virtual_gpu import LIBRARY
from gfxforge.suite.backends import Backend, way_of
from gfxforge.suite.backends.cards import Cards
from gfxforge.suite.backends.virtual_gpu import VirtualGpu
from gfxforge.suite.checks import all_checks, named_checks
from gfxforge.suite.compiler import silent
from gfxforge.suite.options import SuiteOptions
from gfxforge.suite.runner import run_suite

# A component's program, and a check of the suite's own that launches kernels.
REQUIRED = ("rocminfo", "rocblas-vector")
# What gives the library away, and what to put in its place: the function that the harness looks up, and the kind of
# the line that its driver writes to the journal.
MARK = (b"gfxforge_virtual_gpu\0", b"gfxforge_ordinary_so\0")
LINE = (b"stand-in", b"unheeded")


@pytest.fixture
def two_checks_suffice(catalog, tmp_path):
    """Recipes under which a short run is a whole one."""
    others = [check.name for check in all_checks(catalog) if check.name not in REQUIRED]
    (tmp_path / "recipes").mkdir()
    rules = {"format": 1, "optional": [{"checks": others, "reason": "to keep the test short"}]}
    (tmp_path / "recipes/checks.yaml").write_text(json.dumps(rules))
    return tmp_path / "recipes"


def test_the_report_the_record_and_the_xml_all_say_so(validate, two_checks_suffice, subject, tmp_path):
    flags = ("--recipes", two_checks_suffice, "--results", tmp_path / "results", "--junit", tmp_path / "report.xml")
    run = validate(",".join(REQUIRED), *flags)
    assert (run["ok"], run["status"], run["whole"], run["stand_in"]) == (True, "untested", False, "emulator")
    assert [(check["status"], check["stand_in"]) for check in run["checks"]] == [("emulated", "emulator")] * 2
    (record,) = Results(tmp_path / "results").evidence(subject.image.content_id).records
    assert (record.kind, record.status, record.stand_in) == (Task.VALIDATE, "untested", "emulator")
    totals = ElementTree.parse(tmp_path / "report.xml").getroot()
    assert totals.get("skipped") == totals.get("tests") == "2"


def test_no_speed_is_recorded(validate):
    (check,) = validate("bandwidth", "--step", "device to device")["checks"]
    assert (check["status"], check["metrics"]) == ("emulated", [])


@pytest.fixture
def smuggled(engine, subject, compiled_suite, faults, two_checks_suffice, monkeypatch, tmp_path):
    """The real `validate` of an image that brings the virtual GPU along, with some of its signs hidden.

    All else is as on a card: this machine, an open /dev/kfd, every required check, and no flag that tells.
    """
    subject = replace(subject, catalog=load_catalog([str(two_checks_suffice)]))
    options = SuiteOptions(checks=named_checks(REQUIRED, subject.catalog))
    access = Access(devices=("/dev/null:/dev/kfd",), groups=(), user="0")
    cards = Cards(subject, access, (Card(name="RX 580", real_target="gfx803"),), Host(Path("/")))
    gpu, run_container = VirtualGpu.open(engine, subject, options), engine.run
    (original,) = gpu.prepare(engine, silent)

    def run(*hidden, holds_kfd=True):
        library = (original.source / LIBRARY).read_bytes()
        for sign, disguise in hidden:
            assert sign in library
            library = library.replace(sign, disguise)
        (tmp_path / LIBRARY).write_bytes(library)
        tmp_path.chmod(0o755)
        mounts = [Mount(tmp_path, original.target), Mount(faults.parent, "/smuggled")]
        preload = {"LD_PRELOAD": "/smuggled/libholds-kfd.so"} if holds_kfd else {}

        def run_with_library(container, on_output=None):
            container = replace(container, mounts=[*container.mounts, *mounts], environment=preload)
            return run_container(
                replace(gpu.container(container, None, computes=True), devices=access.devices), on_output
            )

        monkeypatch.setattr(engine, "run", run_with_library)
        return run_suite(engine, Backend(way_of(Task.VALIDATE), cards), options)

    return run


@pytest.mark.parametrize(
    ("hidden", "outcomes"),
    [([], ["emulated", "emulated"]), ([MARK], ["emulated", "emulated"]), ([LINE], ["passed", "emulated"])],
    ids=["as-it-is", "without-its-mark", "without-its-line"],
)
def test_not_even_when_the_image_smuggles_it_onto_a_real_host(smuggled, hidden, outcomes):
    run = smuggled(*hidden)
    assert [check.status for check in run.checks] == outcomes
    assert run.checks[1].kfd
    assert (run.ok, run.status, run.stand_in) == (True, "untested", "emulator")
    assert "on a stand-in" in run.reason
    assert run_record(run.model_copy(update={"status": Status.PASSED, "whole": True})).status == "untested"


def test_with_both_signs_hidden_it_still_holds_no_kfd_device(smuggled):
    run = smuggled(MARK, LINE, holds_kfd=False)
    assert (run.ok, run.status, run.stand_in) == (True, "untested", None)
    assert "not on a KFD device" in run.reason
    assert run_record(run.model_copy(update={"status": Status.PASSED})).status == "untested"


def test_those_three_guards_are_all_that_stood_in_the_way(smuggled):
    assert smuggled(MARK, LINE).status == "passed"
