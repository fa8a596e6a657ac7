"""Shell completion of tasks, flags and values. Where nothing is offered, the shell completes file names."""

from collections.abc import Iterable, Sequence
from importlib import import_module

from gfxforge.base.errors import BadInput, suggest
from gfxforge.cli.flags import TASKS
from gfxforge.cli.invoke.manual import page_of

# Each passes the words up to the cursor, of which the last may be empty.
_SCRIPTS = {
    "bash": """\
_gfxforge() {
    mapfile -t COMPREPLY < <("$1" --complete -- "${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null)
}
complete -o default -F _gfxforge gfxforge ./inv""",
    "zsh": """\
_gfxforge() {
    local -a found
    found=(${(f)"$("$words[1]" --complete -- "${(@)words[2,CURRENT]}" 2>/dev/null)"})
    if (( $#found )); then compadd -a found; else _files; fi
}
compdef _gfxforge gfxforge ./inv""",
    "fish": """\
function __gfxforge
    set -l words (commandline -opc)
    set -l current (commandline -ct)
    $words[1] --complete -- $words[2..] "$current" 2>/dev/null
end
complete -c gfxforge -a '(__gfxforge)'
complete -c inv -n 'string match -q "./inv *" (commandline -p)' -a '(__gfxforge)'""",
}


def script_for(shell: str) -> str:
    if shell not in _SCRIPTS:
        raise BadInput(f"There is no completion for {shell!r}.", next_step=suggest(shell, _SCRIPTS))
    return _SCRIPTS[shell]


def completions(words: Sequence[str]) -> list[str]:
    *before, current = words or [""]
    if not before:
        return _starting_with(current, ("--help", "--version") if current[:1] == "-" else TASKS)
    if before[0] not in TASKS or "--" in before:
        return []
    flags = {word: flag for word, flag in page_of(before[0]).flags.items() if not flag.positional}
    if before[-1] in flags and flags[before[-1]].takes_value and not current.startswith("-"):
        done, comma, last = current.rpartition(",")
        # Like a task's implementation, it is slow to import.
        values = import_module("gfxforge.cli.flag_values").values_of(before[-1])
        return [done + comma + value for value in _starting_with(last, values)]
    return _starting_with(current, (*flags, "--help")) if current.startswith("-") else []


def _starting_with(start: str, choices: Iterable[str]) -> list[str]:
    return [choice for choice in dict.fromkeys(choices) if choice.startswith(start)]
