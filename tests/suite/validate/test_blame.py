"""Which failures a file that a library did not find is blamed for."""

import pytest

from gfxforge.evidence.report import CheckResult
from gfxforge.suite.causes import with_cause


@pytest.mark.parametrize(
    ("status", "said"), [("failed", "/lib/a.hsaco is missing, and is needed by sweep; bad"), ("hazard", "bad")]
)
def test_a_missing_file_explains_a_failure_and_no_hazard(catalog, status, said):
    result = CheckResult(name="sweep", status=status, detail="bad", missing_files=["/lib/a.hsaco"])
    assert with_cause(result, catalog, "gfx90a") == said
