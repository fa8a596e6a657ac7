"""Finds the first ROCm version, variant or image at which a check fails, with as few builds as it can."""

from gfxforge.tools.bisect.bisection import Bisection
from gfxforge.tools.bisect.candidates import Candidate, candidates_of, candidates_to_search
from gfxforge.tools.bisect.judges import Question
from gfxforge.tools.bisect.search import Attempts, Boundary, Search

__all__ = [
    "Attempts",
    "Bisection",
    "Boundary",
    "Candidate",
    "Question",
    "Search",
    "candidates_of",
    "candidates_to_search",
]
