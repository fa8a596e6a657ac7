"""What Invoke's parser does not tell of the command line."""

import itertools
import sys

from gfxforge.cli.flags import TASKS


def own_words() -> list[str]:
    """The command line up to `--`. What follows belongs to the user's command."""
    return list(itertools.takewhile("--".__ne__, sys.argv[1:]))


def trailing_command() -> list[str]:
    """The words after `--`. Invoke joins them with spaces, which would lose their quoting."""
    return sys.argv[sys.argv.index("--") + 1 :] if "--" in sys.argv else []


def is_chained() -> bool:
    """Whether the command line names several tasks, which Invoke runs one after another."""
    before_a_name = ("--recipes", "-r", "--search-root", "-c", "--collection")
    words = itertools.pairwise(["", *own_words()])
    return sum(word in TASKS and before not in before_a_name for before, word in words) > 1
