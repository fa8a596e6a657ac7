"""Finds the known issues of recipes/issues in a log, and tells the fatal line from the noise."""

from gfxforge.explain.explanation import Explanation, explain_chunks, explain_text
from gfxforge.explain.finding import Finding, finding_of, issues_of_check

__all__ = ["Explanation", "Finding", "explain_chunks", "explain_text", "finding_of", "issues_of_check"]
