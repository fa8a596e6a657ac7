"""The steps of a project's CI, as JUnit XML."""

from collections.abc import Iterator
from contextlib import contextmanager
from time import monotonic
from xml.etree.ElementTree import Element, SubElement

from gfxforge.base.errors import Failed, GfxforgeError
from gfxforge.evidence.junit import finding_cases, serialized
from gfxforge.evidence.report import Run


class JunitSteps:
    def __init__(self, cell: str) -> None:
        self._suite = Element("testsuite", name=cell)
        self._cell = cell

    @contextmanager
    def step(self, name: str) -> Iterator[None]:
        case, start = SubElement(self._suite, "testcase", classname=self._cell, name=name), monotonic()
        try:
            yield
        except GfxforgeError as error:
            tag = "failure" if isinstance(error, Failed) else "error"
            SubElement(case, tag, message=error.message).text = error.detail
            raise
        except BaseException:
            SubElement(case, "error", message="the step did not finish")
            raise
        finally:
            case.set("time", f"{monotonic() - start:.3f}")

    def add_findings(self, run: Run) -> None:
        self._suite.extend(finding_cases(run, self._cell))

    def skip(self, name: str, why: str) -> None:
        SubElement(SubElement(self._suite, "testcase", classname=self._cell, name=name), "skipped", message=why)

    def junit_xml(self) -> bytes:
        return serialized("gfxforge ci-project", [self._suite])
