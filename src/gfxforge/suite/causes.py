"""Puts the cause of a failed check before its symptom, where the evidence names one."""

import posixpath
import re

from gfxforge.catalog import Catalog
from gfxforge.evidence.report import CheckResult, Outcome
from gfxforge.explain import explain_text

STEPS_NAMED = 8

_COMPLAINT = re.compile(r"^.*(?:\berror\b|what\(\)|Assertion|Memory access fault|HSA_STATUS_).*$", re.I | re.M)


def with_cause(result: CheckResult, catalog: Catalog, processor: str) -> str:
    known = explain_text(result.output, catalog, arch=processor).cause
    if known and not known.symptom:
        result.notes.append(known.cure)
        return f"{known.message}; {result.detail}"

    bad = [step for step in result.steps if step.status.is_bad] or [result]
    # Libraries try several names for a file, so a miss matters only if no good step had it too.
    harmless = {path for step in result.steps if step.status.is_good for path in step.missing_files}
    missing = [path for path in bad[0].missing_files if path not in harmless]
    # Nor does it matter if the failure names a file that was found in its place, or lies in a kernel that ran.
    is_replaced = any(f"{posixpath.dirname(path)}/" in result.detail for path in missing)
    if missing and not is_replaced and result.status is not Outcome.HAZARD:
        path = min(missing, key=lambda path: (not path.endswith(".dat"), len(path)))
        needing = [step.name for step in bad if path in step.missing_files]
        more = f" and {len(needing) - STEPS_NAMED} more" if len(needing) > STEPS_NAMED else ""
        return f"{path} is missing, and is needed by {', '.join(needing[:STEPS_NAMED])}{more}; {result.detail}"

    complaint = _COMPLAINT.search(result.output)
    return f"{result.detail}; it printed: {complaint[0].strip()[:300]}" if complaint else result.detail
