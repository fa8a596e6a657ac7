"""Runs as JUnit XML. Only a check that passed on a GPU shows as a pass."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

from gfxforge.base.ladder import Status
from gfxforge.evidence.findings import Finding
from gfxforge.evidence.report import CheckResult, Outcome, Run

_NOT_XML = re.compile("[^\t\n\r\x20-\ud7ff\ue000-\ufffd\U00010000-\U0010ffff]")
_COUNTED = {"failures": "failure", "errors": "error", "skipped": "skipped"}


def junit_xml(runs: Sequence[Run]) -> bytes:
    return serialized(f"gfxforge {runs[0].rung.task if runs else 'validate'}", map(_suite, runs))


def finding_cases(run: Run, suite_name: str) -> Iterator[Element]:
    """A failure for each finding, under its test's name. One that was suppressed shows as skipped."""
    names: Counter[str] = Counter()
    for finding in (*run.findings, *run.suppressed):
        name = _name_of(finding)
        names[name] += 1
        # Readers of JUnit keep one case of each name.
        case = Element("testcase", classname=suite_name, name=name + (f" ({names[name]})" if names[name] > 1 else ""))
        case.attrib |= {key: str(value) for key, value in (("file", finding.file), ("line", finding.line)) if value}
        if finding.suppressed_by:
            SubElement(case, "skipped", message=f"suppressed by {finding.suppressed_by}")
        else:
            SubElement(case, "failure", type=finding.kind, message=finding.message).text = finding.text()
        yield case


def _name_of(finding: Finding) -> str:
    return ": ".join([*finding.tests[:1], finding.heading])


def serialized(name: str, suites: Iterable[Element]) -> bytes:
    root = Element("testsuites", name=name)
    root.extend(suites)
    for element in (root, *root):
        element.set("tests", str(len(element.findall(".//testcase"))))
        for attribute, tag in _COUNTED.items():
            element.set(attribute, str(len(element.findall(f".//testcase/{tag}"))))
    ElementTree.indent(root)
    return _NOT_XML.sub("?", ElementTree.tostring(root, "unicode", xml_declaration=True)).encode() + b"\n"


def _suite(run: Run) -> Element:
    name = run.cell or f"{run.image} on {run.arch}"
    seconds = sum(result.seconds for result in run.checks)
    suite = Element("testsuite", name=name, timestamp=f"{run.date:%Y-%m-%dT%H:%M:%S}", time=f"{seconds:.3f}")
    facts = run.model_dump(mode="json", exclude={"checks", "cards", "warnings", "findings", "suppressed"})
    facts["card"] = ", ".join(card.name for card in run.cards)
    facts["real_target"] = ", ".join(card.real_target for card in run.cards)
    properties = SubElement(suite, "properties")
    for key, value in facts.items():
        SubElement(properties, "property", name=key, value="" if value is None else str(value))
    suite.extend(_case(result, name) for result in run.checks)
    suite.extend(finding_cases(run, name))
    # A run that was cut short, or that skipped what it needed, must not look green.
    if not run.ok and run.status is not Status.FAILED:
        SubElement(SubElement(suite, "testcase", classname=name, name="verdict"), "error", message=run.reason)
    return suite


def _case(result: CheckResult, suite_name: str) -> Element:
    case = Element("testcase", classname=suite_name, name=result.title, time=f"{result.seconds:.3f}")
    if result.status.is_bad:
        tag = "failure" if result.status in (Outcome.WRONG, Outcome.FAILED) else "error"
        steps = (f"{step.name}: {step.status}: {step.detail}" for step in result.steps if step.status.is_bad)
        SubElement(case, tag, type=result.status, message=result.detail).text = "\n".join(steps)
    elif result.status is not Outcome.PASSED:
        SubElement(case, "skipped", message=f"{result.status}: {result.detail}")
    metrics = (f"{metric.name}: {metric.value:g} {metric.unit}" for metric in result.metrics)
    if text := "\n".join(filter(None, (*metrics, *result.notes, result.output))):
        SubElement(case, "system-out").text = text
    return case
