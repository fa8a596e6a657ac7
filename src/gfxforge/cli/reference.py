"""Writes docs/reference.md from the tasks and the recipes: python -m gfxforge.cli.reference > docs/reference.md"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain

from gfxforge.catalog import load_catalog
from gfxforge.cli.flags import TASKS
from gfxforge.cli.invoke.manual import page_of, usage_rows

_OF_ALL = ("--json", "--debug")
_OPENING = """\
# Reference

<!-- Generated. After changing a task or recipes/issues: python -m gfxforge.cli.reference > docs/reference.md -->

In a checkout, write `./inv` for `gfxforge`. Every task takes `--json`, which makes standard output one JSON document,
`--debug`, which shows tracebacks, and `--help`, which has examples.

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
    options = {page.name: [row for row in usage_rows(page.options) if row[0] not in _OF_ALL] for page in every}
    shared = _shared(chain(*options.values()))
    yield _OPENING
    yield "## Selectors\n\nAll tasks that take cells share these. [Spellings](spellings.md) shows what they accept.\n"
    yield from _flags(usage_rows(page_of("plan").selectors))
    yield "\n## Shared options\n"
    yield from _flags(shared)
    for page in every:
        yield f"\n## {page.name}\n\n`gfxforge {page.usage}`"
        yield from (f"\n{paragraph}" for paragraph in page.paragraphs)
        if own := [row for row in options[page.name] if row not in shared]:
            yield ""
            yield from _flags(own)
        if names := [f"`{row[0].split()[0]}`" for row in options[page.name] if row in shared]:
            yield f"\n[Shared](#shared-options): {', '.join(names)}."
    yield "\n## Known issues\n\nThe `rule` of a finding of `doctor` or `explain`."
    yield "[The recipes](../recipes/issues) have each one's cause and cure.\n"
    rules = defaultdict(list)
    for issue in load_catalog().issues.values():
        rules[str(issue.severity)].append(f"`{issue.id}`")
    yield "| Severity | Rules |\n|---|---|"
    yield from (f"| {severity} | {', '.join(sorted(rules[severity]))} |" for severity in sorted(rules))


def _shared(rows: Iterable[tuple[str, str]]) -> list[tuple[str, str]]:
    """The flags that several tasks have. Where one name has two meanings, the later stays with its tasks."""
    meanings: dict[str, str] = {}
    for (usage, text), tasks in Counter(rows).items():
        if tasks > 1 and usage.startswith("-"):
            meanings.setdefault(usage, text)
    return sorted(meanings.items())


def _flags(rows: Iterable[tuple[str, str]]) -> Iterator[str]:
    return (f"- `{usage}`: {text}" for usage, text in rows)


if __name__ == "__main__":
    print(reference(), end="")
