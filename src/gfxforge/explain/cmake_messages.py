"""CMake prints a message's place on one line, and wraps its reason over the next. Here they become one line."""

import re

# A message ends within this many characters of its start.
MESSAGE_REACH = 4000
HEADING = re.compile(r"CMake (?:Error(?::| at | in )|(?:Deprecation )?Warning (?:\(dev\) )?(?:at|in) )")
WARNING = re.compile(r"CMake (?:Deprecation )?Warning (?:\(dev\) )?(?:at|in) ")
_MOST_LINES = 16
_MOST_CHARACTERS = 400


def joined(text: str) -> str:
    """The lines that were moved stay empty, so that all others keep their numbers."""
    if not HEADING.search(text):
        return text
    lines = text.split("\n")
    for number, line in enumerate(lines):
        if heading := HEADING.search(line):
            lines[number] = line.rstrip() + _take_reason(lines, number + 1, heading.start())
    return "\n".join(lines)


def _take_reason(lines: list[str], first: int, margin: int) -> str:
    """The margin holds what another tool puts before each line, such as the time."""
    reason = ""
    for number in range(first, min(first + _MOST_LINES, len(lines))):
        body = lines[number][margin:].rstrip()
        if not body:
            continue
        # A command's output holds errors of its own.
        is_over = len(reason) > _MOST_CHARACTERS or reason.endswith("output:")
        if is_over or not body.startswith(" ") or HEADING.search(lines[number]):
            break
        reason, lines[number] = f"{reason} {body.strip()}", ""
    return reason
