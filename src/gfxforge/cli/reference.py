"""Writes docs/reference.md from the tasks and the recipes: python -m gfxforge.cli.reference > docs/reference.md"""

from collections.abc import Iterable, Iterator, Sequence

from gfxforge.catalog import load_catalog
from gfxforge.catalog.issues import filled
from gfxforge.cli.flags import TASKS
from gfxforge.cli.flags.base import Flag
from gfxforge.cli.invoke.manual import page_of, usage_rows

_OPENING = """\
# Reference

<!-- Generated. After changing a task or recipes/issues: python -m gfxforge.cli.reference > docs/reference.md -->

In a checkout, write `./inv` for `gfxforge`. Every task takes `--json`, which makes standard output one JSON document,
`--debug`, which shows tracebacks, and `--help`.

| Exit code | Meaning |
|---|---|
| 0 | Good |
| 1 | A build or a check failed |
| 2 | Bad or refused input |
| 3 | This machine lacks something: an engine, a GPU, disk space |

To complete tasks, flags, targets and checks in a shell, add one line to its start-up file:

| Shell | Line |
|---|---|
| bash | `eval "$(gfxforge --print-completion-script bash)"` |
| zsh, after `compinit` | `eval "$(gfxforge --print-completion-script zsh)"` |
| fish | `gfxforge --print-completion-script fish \\| source` |
"""


def reference() -> str:
    return "\n".join(_lines()) + "\n"


def _lines() -> Iterator[str]:
    every = [page_of(name) for name in TASKS]
    yield _OPENING
    yield from _table(("Task", "Does"), ((f"[`{page.name}`](#{page.name})", page.summary) for page in every))
    yield "\n## Selectors\n\nAll tasks that take cells share these. [Spellings](spellings.md) shows what they accept.\n"
    yield from _flags(page_of("plan").selectors)
    for page in every:
        yield f"\n## {page.name}\n\n`gfxforge {page.usage}`"
        yield from (f"\n{paragraph}" for paragraph in page.paragraphs)
        if page.examples:
            yield "\n".join(("\n```sh", *(f"gfxforge {example}" for example in page.examples), "```"))
        if own := {word: flag for word, flag in page.options.items() if word not in ("--json", "--debug")}:
            yield ""
            yield from _flags(own)
    yield "\n## Known issues\n\nThe `rule` of a finding of `doctor` or `explain`. `recipes/issues/` has the cures.\n"
    issues = load_catalog().issues.values()
    yield from _table(("Rule", "Severity", "Means"), ((f"`{i.id}`", i.severity, filled(i.title, {})) for i in issues))


def _flags(flags: dict[str, Flag]) -> Iterator[str]:
    return _table(("Argument", "Meaning"), ((f"`{usage}`", text) for usage, text in usage_rows(flags)))


def _table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> Iterator[str]:
    yield f"| {' | '.join(header)} |\n{'|---' * len(header)}|"
    for row in rows:
        yield "| " + " | ".join(cell.replace("|", "\\|") for cell in row) + " |"


if __name__ == "__main__":
    print(reference(), end="")
