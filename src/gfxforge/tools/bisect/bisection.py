"""Builds and judges candidates until the search ends, and keeps what it has learned until then."""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from pydantic import BaseModel, ValidationError

from gfxforge import __version__
from gfxforge.base import paths
from gfxforge.base.errors import MachineLacks
from gfxforge.base.files import write_atomically
from gfxforge.base.ladder import RUNGS
from gfxforge.base.words import counted
from gfxforge.evidence import Results
from gfxforge.host import choose_gpus, read_host
from gfxforge.image.build.builder import Builder
from gfxforge.image.selection import modes_of, only_one, select_images
from gfxforge.pipeline import make_cell
from gfxforge.plan import Selection
from gfxforge.tools.bisect.candidates import Candidate
from gfxforge.tools.bisect.judges import Judge, Question
from gfxforge.tools.bisect.search import Attempts, Search


class _Saved(BaseModel):
    findings: dict[str, Attempts] = {}


@dataclass
class Bisection:
    builder: Builder
    candidates: Sequence[Candidate]
    judge: Judge
    store: Results
    state: Path
    say: Callable[[str], None]
    builds: list[str] = field(default_factory=list)

    @classmethod
    def prepare(
        cls,
        builder: Builder,
        selection: Selection,
        candidates: Sequence[Candidate],
        question: Question,
        store: Results,
        say: Callable[[str], None],
    ) -> "Bisection":
        """Refuses, before any build, a search that lacks an image or a card."""
        engine, catalog, gpu = builder.engine, builder.catalog, question.options.gpu
        if cell := next((each.cell for each in candidates if each.cell), None):
            target = modes_of(cell, selection, catalog)[0]
        else:
            for each in candidates:
                engine.require_image(each.image)
            images = select_images(selection, candidates[0].image)
            target = only_one(images, "A search is for one target", "Give --arch one.").target
        host = read_host(catalog)
        if RUNGS[question.task].on_hardware:
            choose_gpus(host, cell.runs_on if cell else target.processor, gpu if cell else gpu or "all")
        # One file for each search and version of gfxforge, so that none reads another's format.
        key = repr(
            (__version__, question.key, str(target), [(each.name, each.image) for each in candidates], host.kernel)
        )
        state = paths.state_dir("bisect") / f"{hashlib.sha256(key.encode()).hexdigest()[:16]}.json"
        return cls(builder, candidates, Judge(engine, catalog, target, question, say), store, state, say)

    def run(self, repeat: int, *, fixed: bool = False) -> Search:
        search = Search(self._recalled(), repeat, fixed)
        built = {position for position, each in enumerate(self.candidates) if self._content_id(each)}
        while (position := search.next(built)) is not None:
            candidate, known = self.candidates[position], search.findings[position]
            self._try(candidate, known)
            saved = _Saved(findings=dict(zip((each.name for each in self.candidates), search.findings, strict=True)))
            write_atomically(self.state, saved.model_dump_json().encode())
            if (verdict := search.verdict(position)) != "untested":
                self.say(f"{candidate.name}: {verdict}")
        self.state.unlink(missing_ok=True)
        return search

    def _try(self, candidate: Candidate, known: Attempts) -> None:
        if candidate.cell and not self._content_id(candidate):
            self.say(f"{candidate.name}: building")
            self.builds.append(candidate.name)
            error = make_cell(self.builder, candidate.cell, self.store, ()).error
            # A full disk or a lost network says nothing of the cell, and would have the rest skipped too.
            if isinstance(error, MachineLacks):
                raise error
            if error:
                known.skipped = f"it does not build: {error.message}"
                return
        known.content_id = self._content_id(candidate)
        verdict = self.judge(candidate.image)
        if verdict.passed is None:
            known.skipped = verdict.detail
        elif verdict.passed:
            known.passes += 1
        else:
            known.failures, known.detail = known.failures + 1, verdict.detail

    def _content_id(self, candidate: Candidate) -> str | None:
        image = self.builder.engine.image(candidate.image) if candidate.image else None
        return image.content_id if image else None

    def _recalled(self) -> list[Attempts]:
        """What an interrupted search had found. It holds for an image that is gone, but not for one that changed."""
        try:
            saved = _Saved.model_validate_json(self.state.read_bytes()).findings
        except (OSError, ValidationError):
            saved = {}
        findings = []
        for candidate in self.candidates:
            known = saved.get(candidate.name)
            current = known and self._content_id(candidate) in (None, known.content_id)
            findings.append(known if known and current else Attempts(skipped=candidate.refusal))
        if runs := sum(each.passes + each.failures for each in findings):
            self.say(f"Resuming after {counted(runs, 'run')}")
        return findings
