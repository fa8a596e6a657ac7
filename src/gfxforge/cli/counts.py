"""Flags that take a whole number."""

from gfxforge.base.errors import BadInput


def read_count(flag: str, text: str, least: int, most: int) -> int:
    if not (text.isascii() and text.isdecimal() and len(text) < 19 and least <= int(text) <= most):
        raise BadInput(f"--{flag} is {text!r}.", next_step=f"Give a whole number from {least} to {most}.")
    return int(text)
