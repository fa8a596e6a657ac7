"""What becomes of a finding: its report, its record, and a project's suppressions. On programs/bugs.hip."""

import json
import re
from xml.etree import ElementTree

import jsonschema
import pytest

from gfxforge.evidence.record import record_schema
from support import gfxforge

SCRIPT = """
bugs overrun faulty
PYTEST_CURRENT_TEST='test_a.py::test_one[50%, a:b] (call)' bugs no-barrier faulty
PYTEST_CURRENT_TEST='test_a.py::test_two (call)' bugs no-barrier faulty
bugs huge-block faulty
"""


@pytest.fixture(scope="module")
def script(emulate, bugs):
    def run(text, *flags, exit_code=1):
        path = "PATH=$PATH:/tmp/bin; mkdir /tmp/bin; ln -s /app/program /tmp/bin/bugs\n"
        return emulate("--mount", f"{bugs}:/app", *flags, "--", "sh", "-c", path + text, exit_code=exit_code)

    return run


@pytest.fixture(scope="module")
def reported(script, tmp_path_factory):
    """The run, and the directory with its record and its JUnit file."""
    directory = tmp_path_factory.mktemp("reported")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("GITHUB_ACTIONS", "true")
        patch.setenv("GITHUB_WORKSPACE", "/sources")
        return script(SCRIPT, "--junit", directory / "junit.xml", "--results", directory / "records"), directory


def of_kind(findings, kind):
    return next(finding for finding in findings if finding["kind"] == kind)


def kinds(findings):
    return {finding["kind"] for finding in findings}


def test_a_finding_leads_to_its_line(reported, lines_marked):
    found = of_kind(reported[0]["findings"], "out-of-bounds")
    assert (found["kernel"], found["symbol"]) == ("void scale<int>(int*, int)", "_Z5scaleIiEvPT_i")
    assert (found["file"], {found["line"]}) == ("/sources/bugs.hip", lines_marked("overrun"))
    assert (found["block"], found["library"], found["process"]) == ([3, 0, 0], "bugs", "bugs overrun faulty")
    assert found["launched_at"] == f"/sources/bugs.hip:{min(lines_marked('launch'))}"
    assert (found["stream"], found["check"], found["tests"]) == ("the default stream", "command", [])


def test_a_bug_that_two_tests_meet_is_one_finding(reported):
    (found,) = (finding for finding in reported[0]["findings"] if finding["kind"] == "lds-race")
    assert found["tests"] == ["test_a.py::test_one[50%, a:b]", "test_a.py::test_two"]


def test_each_finding_is_a_failure_in_junit(reported):
    run, directory = reported
    cases = {case.get("name"): case for case in ElementTree.parse(directory / "junit.xml").iter("testcase")}
    case = cases["test_a.py::test_one[50%, a:b]: lds-race in reverse(int*, bool)"]
    assert (case.get("file"), case[0].tag, case[0].get("type")) == ("/sources/bugs.hip", "failure", "lds-race")
    assert len(cases) == 1 + len(run["findings"])


def test_each_finding_is_an_annotation_on_github(reported, lines_marked):
    annotations = re.findall(r"^::error .*", reported[0]["printed"], re.MULTILINE)
    (line,) = lines_marked("overrun")
    start = rf"::error file=bugs.hip,line={line},col=\d+,title=out-of-bounds in void scale<int>\(int\*%2C int\)::writes"
    assert re.match(start, annotations[0])
    assert len(annotations) == len(reported[0]["findings"])
    assert "%0Atest:         test_a.py::test_one[50%25, a:b]; test_a.py::test_two%0A" in annotations[1]


def test_the_record_keeps_findings_without_the_users_directories(reported, lines_marked):
    (path,) = (reported[1] / "records").glob("*.json")
    record = json.loads(path.read_text())
    jsonschema.validate(record, record_schema())
    found = of_kind(record["checks"][0]["findings"], "out-of-bounds")
    assert found["where"] == "void scale<int>(int*, int)"
    assert found["place"].startswith(f".../bugs.hip:{min(lines_marked('overrun'))}:")


def test_no_process_hides_a_finding(script):
    run = script("""
        setpriv --reuid 65534 --regid 65534 --clear-groups /app/program overrun faulty
        bugs no-barrier faulty 2>/dev/null >&2
        rm -rf /tmp/*
        /app/program early-exit faulty""")
    assert kinds(run["findings"]) >= {"out-of-bounds", "lds-race", "never-ran"}


def suppressing(directory, *entries):
    (path := directory / "accepted.yaml").write_text(
        "format: 1\nsuppressions:\n" + "".join(f"  - {json.dumps(entry)}\n" for entry in entries)
    )
    return "--suppressions", path


def test_suppressed_findings_are_counted_and_do_not_fail(script, tmp_path):
    flags = suppressing(
        tmp_path,
        {"kind": "out-of-bounds", "kernel": "scale"},
        {"kind": "lds-race", "library": "bug?"},
        {"kind": "undefined-value", "kernel": "reverse(int*, bool)"},
        {"kind": "refused-call", "kernel": "_Z7produce*"},
        {"kind": "global-race", "kernel": "*"},
    )
    run = script(SCRIPT, *flags, "--results", tmp_path, exit_code=0)
    assert (run["status"], run["findings"]) == ("emulated", [])
    assert of_kind(run["suppressed"], "lds-race")["suppressed_by"] == f"{flags[1]}:4"
    assert run["reason"].endswith(
        f"no other hazard; nothing ran on a GPU; suppressed: {len(run['suppressed'])} findings"
    )
    assert f"{flags[1]}:7 suppressed nothing." in run["warnings"]
    assert "lds-race" not in run["printed"]
    record = json.loads(next(tmp_path.glob("*.json")).read_text())
    assert (record["checks"][0]["suppressed"], record.get("whole", False)) == (len(run["suppressed"]), False)


def test_a_suppression_takes_only_what_fits_all_that_it_says(script, tmp_path):
    flags = suppressing(
        tmp_path,
        {"kind": "out-of-bounds", "kernel": "scal"},
        {"kind": "out-of-bounds", "kernel": "scale", "library": "librocblas*"},
        {"kind": "global-race", "kernel": "scale"},
        {"kind": "lds-race", "test": "*::test_two"},
    )
    run = script(SCRIPT, *flags)
    assert [(each["kind"], each["tests"]) for each in run["suppressed"]] == [("lds-race", ["test_a.py::test_two"])]
    assert of_kind(run["findings"], "lds-race")["tests"] == ["test_a.py::test_one[50%, a:b]"]
    assert "out-of-bounds" in run["reason"]


def test_a_suppression_leaves_the_programs_own_verdict(script, tmp_path):
    run = script("bugs overrun faulty; exit 5", *suppressing(tmp_path, {"kind": "out-of-bounds", "kernel": "scale"}))
    assert (run["reason"], len(run["suppressed"])) == ("command: exited with status 5", 1)


def test_the_checks_of_an_image_take_no_suppressions(tmp_path):
    done = gfxforge("emulate", "--arch", "gfx803", *suppressing(tmp_path))
    assert (done.returncode, "The checks of an image never take such" in done.stderr) == (2, True)


@pytest.mark.parametrize(
    ("entry", "complaint"),
    [
        ({"kind": "lds_race", "kernel": "a"}, "did you mean 'lds-race'"),
        ({"kind": "lds-race", "kernal": "a"}, "did you mean 'kernel'"),
        ({"kind": "lds-race"}, "needs a kernel, a library or a test"),
        ({"kernel": "a"}, "the key 'kind' is missing"),
        ({"kind": "lds-race", "kernel": "a\tb"}, "on one line"),
        ({"kind": "lds-race", "kernel": " "}, "a name or a shell pattern"),
    ],
)
def test_a_bad_suppression_is_refused_at_its_line(tmp_path, entry, complaint):
    done = gfxforge("emulate", "--arch", "gfx803", *suppressing(tmp_path, entry), "--", "true")
    assert done.returncode == 2
    assert re.search(f"accepted.yaml:3: .*{complaint}", done.stderr)
