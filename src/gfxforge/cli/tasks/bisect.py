"""The `bisect` task."""

from collections.abc import Sequence

from gfxforge.base.errors import BadInput, suggest
from gfxforge.base.ladder import Task
from gfxforge.catalog import load_catalog
from gfxforge.catalog.spelling import split_list
from gfxforge.cli.builder import open_builder
from gfxforge.cli.flags.checking import BISECT_TASKS, BisectFlags
from gfxforge.cli.invoke.words import trailing_command
from gfxforge.cli.output import Output
from gfxforge.cli.selection import selection_of
from gfxforge.cli.suite_options import read_options, read_repeat, read_task
from gfxforge.evidence import Results
from gfxforge.inspect import Rule
from gfxforge.tools.bisect import Bisection, Candidate, Question, Search, candidates_to_search


def bisect(out: Output, flags: BisectFlags) -> int:
    question, selection = _read_question(flags), selection_of(flags)
    repeat = read_repeat(flags.repeat, question.task)
    catalog = load_catalog(selection.recipes)
    candidates = candidates_to_search(selection, catalog, flags.image, flags.from_, flags.to, flags.commits)
    builder = open_builder(out, catalog, flags.mirror)
    bisection = Bisection.prepare(builder, selection, candidates, question, Results(flags.results), out.note)
    return _report(out, candidates, bisection.run(repeat, fixed=flags.fixed), bisection.builds, question.task)


def _read_question(flags: BisectFlags) -> Question:
    inspects, command = flags.by.lower() == Task.INSPECT, trailing_command()
    if command and (flags.check or inspects):
        raise BadInput(
            f"A command cannot go with {'--check' if flags.check else '--by inspect'}.", next_step="Give one."
        )
    rules = _read_rules(flags.check) if inspects else []
    options = read_options(flags, () if inspects else flags.check)
    return Question(read_task(flags.by, BISECT_TASKS, options), options, rules, command, flags.strict)


def _read_rules(texts: Sequence[str]) -> list[str]:
    words = split_list(" ".join(texts).lower())
    for word in words:
        if word not in list(Rule):
            raise BadInput(f"{word!r} is not a rule of `inspect`.", next_step=suggest(word, Rule))
    return words


def _report(out: Output, candidates: Sequence[Candidate], search: Search, builds: list[str], way: str) -> int:
    boundary = search.boundary()
    before, after = (None if place is None else candidates[place].name for place in (boundary.before, boundary.after))
    unjudged = [candidates[place].name for place in boundary.unjudged]
    rows = [(each.name, search.verdict(place), search.findings[place]) for place, each in enumerate(candidates)]
    out.document(
        {
            "by": way,
            "found": bool(before and after),
            **(
                {"last_bad": before, "first_good": after} if search.fixed else {"last_good": before, "first_bad": after}
            ),
            "unjudged": unjudged,
            "builds": builds,
            "candidates": [
                {
                    "name": name,
                    "verdict": verdict,
                    "runs": known.passes + known.failures,
                    "failures": known.failures,
                    "detail": known.skipped or known.detail,
                }
                for name, verdict, known in rows
            ],
        }
    )
    out.table(
        (
            (name, verdict, f"{known.failures} of {known.passes + known.failures}", known.skipped or known.detail)
            for name, verdict, known in rows
        ),
        header=("Candidate", "Verdict", "Failed", "Why"),
    )
    old, new = ("fail", "pass") if search.fixed else ("pass", "fail")
    if before and after:
        out.say(f"\nThe first to {new} `{way}` is {after}; the last to {old} is {before}.", "bold")
    elif before or after:
        out.say(f"\nNo change found: {f'even {after} does' if after else f'even {before} does not'} {new}.", "bold")
    else:
        out.say("\nNo candidate could be judged.", "bold")
    if unjudged and (before or after):
        out.say(f"It may also be one that could not be judged: {', '.join(unjudged)}.", "yellow")
    out.say(f"Cells built for this: {len(builds)}.")
    return 0 if before and after else 1
