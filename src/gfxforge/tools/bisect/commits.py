"""The commits of a range, from the user's own clone."""

import os
import subprocess

from gfxforge.base.errors import BadInput, MachineLacks


def commits_between(clone: str, first: str | None, last: str | None) -> list[str]:
    """Both ends and the first parents between them, oldest first."""
    if not first:
        raise BadInput("--commits needs the oldest commit to consider.", next_step="Add --from TAG, and perhaps --to.")
    ends = [
        _git(clone, "rev-parse", "--verify", "--end-of-options", f"{end}^{{commit}}")[0]
        for end in (first, last or "HEAD")
    ]
    if _git(clone, "merge-base", *ends) != ends[:1]:
        raise BadInput(
            f"{first} is no ancestor of {last or 'HEAD'}.", next_step="Swap them, or choose an older --from."
        )
    return [ends[0], *_git(clone, "rev-list", "--first-parent", "--reverse", "..".join(ends))]


def _git(clone: str, *arguments: str) -> list[str]:
    command = ["git", "-C", os.path.expanduser(clone), *arguments]  # noqa: PTH111 - Path's raises for an unknown user
    try:
        done = subprocess.run(command, capture_output=True, text=True, errors="replace")
    except FileNotFoundError:
        raise MachineLacks("There is no git on PATH.", next_step="Install it.") from None
    if done.returncode and done.stderr:
        raise BadInput(
            f"git cannot find {arguments[-1].removesuffix('^{commit}')} in {clone}.",
            detail=done.stderr.strip(),
            next_step="Give --commits a clone with its history, and --from and --to tags or commits of it.",
        )
    return done.stdout.split()
