import getpass
import socket

import pytest

from gfxforge.engine import Image
from gfxforge.evidence import build_record, inspection_record, run_record
from gfxforge.evidence.privacy import scrub
from gfxforge.evidence.report import Card, CheckResult, Metric, Run, StepResult
from gfxforge.evidence.store import parse_record, record_text
from gfxforge.inspect import Finding, Inspection, Rule, Severity
from gfxforge.plan import Selection, make_plan
from support.sample_records import NO_ASM, content_id

IMAGE = Image("sha256:1", (), (), 825, (), {}, {}, content_id("image"))


def passing_run(check=(), **changes):
    result = CheckResult(**{"name": "gemm", "status": "passed", "required": True, "kfd": True} | dict(check))
    facts = {
        "mode": "validation",
        "image": "registry.corp.example/gfxforge",
        "arch": "gfx803",
        "cell": NO_ASM,
        "content_id": IMAGE.content_id,
        "status": "passed",
        "whole": True,
        "cards": [Card(name="RX 580", real_target="gfx803")],
        "checks": [result],
    }
    return Run(**facts | changes)


def reread(record):
    return parse_record(record_text(record).encode(), "test")


def test_a_whole_run_on_a_card_is_recorded_as_passed():
    steps = [StepResult(name=str(number), status="passed", kernels=["k"]) for number in range(3)]
    metrics = [Metric(name="sgemm", value=9.5, unit="GFLOP/s"), {"name": "odd", "value": float("inf"), "unit": ""}]
    record = reread(run_record(passing_run({"steps": steps, "metrics": metrics, "device": 1}, kernel="6.8", seed=7)))

    assert (record.status, record.kernel, record.seed, record.cards[0].name) == ("passed", "6.8", 7, "RX 580")
    (check,) = record.checks
    assert (check.name, check.steps, check.kernels, len(check.metrics)) == ("gemm [GPU 1]", {"passed": 3}, 1, 1)
    assert "corp" not in record_text(record)


@pytest.mark.parametrize(
    ("check", "changes"),
    [
        ({}, {"stand_in": "computing"}),
        ({"stand_in": "computing"}, {}),
        ({"status": "simulated"}, {}),
        ({"status": "skipped"}, {}),
        ({"required": False}, {}),
        ({"kfd": False}, {}),
        ({}, {"cards": []}),
        ({}, {"whole": False}),
        ({}, {"mode": "rehearsal"}),
    ],
)
def test_no_other_run_is(check, changes):
    assert reread(run_record(passing_run(check, **changes))).status == "untested"


def test_a_build_says_how_each_component_entered():
    (cell,) = make_plan(Selection(cell=[NO_ASM])).cells
    record = reread(build_record(cell, IMAGE))
    parts = {part.name: (part.how, part.version) for part in record.components}

    assert (record.status, record.stack, record.size_bytes) == ("built", "sid", 825)
    assert parts["rocblas"] == ("package", "6.4.4")
    assert parts["hipblaslt"][0] == "skipped"


def test_records_stay_small():
    (cell,) = make_plan(Selection(cell=[NO_ASM])).cells
    failed = reread(build_record(cell, None, reason="x " * 10**6, log="noise\n" * 10**6 + "the last word"))
    findings = [Finding(Rule.ROCM_COPIES, Severity.WARNING, "", "w", "")] * 5000
    findings.append(Finding(Rule.TARGET_MISSING, Severity.ERROR, "", "no gfx803", ""))
    inspected = reread(inspection_record(cell, IMAGE, Inspection("image", "gfx803", (), findings), None, 1))

    assert failed.log.endswith("the last word")
    assert (inspected.status, inspected.reason) == ("failed", "no gfx803")
    assert max(len(record_text(failed)), len(record_text(inspected))) < 16_000


def test_a_long_kernel_name_leaves_room_for_the_cause():
    kernel = "Cijk_Ailk_Bljk_HHS_BH_MT128x128x16" + "_GRVW4" * 120
    reason = reread(run_record(passing_run(reason=f"{kernel} at +0x1c8: LLVM cannot decode this instruction"))).reason
    assert reason == f"{kernel[:100]}... at +0x1c8: LLVM cannot decode this instruction"


def test_half_a_secret_after_a_long_name_stays_out(monkeypatch):
    monkeypatch.setenv("GITHUB_TOKEN", "hunter2hunter2hunter2")
    assert "hunter2" not in run_record(passing_run(reason="k" * 2390 + " hunter2hunter2hunter2")).reason


def test_a_run_in_github_actions_links_to_its_log(monkeypatch):
    for name, value in {"SERVER_URL": "https://git.example", "REPOSITORY": "o/r", "RUN_ID": "7"}.items():
        monkeypatch.setenv(f"GITHUB_{name}", value)
    assert run_record(passing_run()).log_url == "https://git.example/o/r/actions/runs/7"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Get:1 http://me:pw@mirror.corp:3142/debian sid", "Get:1 http://<host>/debian sid"),
        ("Could not resolve 'mirror.corp'", "Could not resolve '<host>'"),
        ("Could not connect to cache:3142 (10.0.0.7).", "Could not connect to <host>:3142 (<host>)."),
        ("404 Not Found [IP: 10.0.0.7 80]", "404 Not Found [IP: <host> 80]"),
        ("/var/lib/apt/lists/mirror.corp_debian_InRelease", "/var/lib/apt/lists/<host>_debian_InRelease"),
        ("The log is /srv/jobs/7/build.log", "The log is .../build.log"),
        ("cannot open '/home/some one/model.gguf'", "cannot open '.../model.gguf'"),
        ("someone@workbench: denied", "<user>@<host>: denied"),
        ("token hunter2hunter2 \x1b[31mrefused", "token <secret> refused"),
    ],
)
def test_text_names_no_person_or_place(monkeypatch, text, expected):
    monkeypatch.setenv("HOME", "/home/some one")
    monkeypatch.setenv("DEPLOY_TOKEN", "hunter2hunter2")
    monkeypatch.setattr(socket, "gethostname", lambda: "workbench.corp")
    monkeypatch.setattr(getpass, "getuser", lambda: "someone")
    assert scrub(text) == expected
    assert expected in run_record(passing_run({"output": text}, reason=text)).log


def test_what_helps_a_reader_stays(monkeypatch):
    monkeypatch.setattr(socket, "gethostname", lambda: "debian")
    text = "debian's /usr/lib/rocblas/a.dat 1.2.3.4, 9 GB/s on /dev/kfd: https://github.com/ROCm/rocBLAS/issues/1218"
    assert scrub(text) == text
