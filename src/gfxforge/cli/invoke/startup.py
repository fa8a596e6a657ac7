"""Sets the interpreter up for a short task, whether `gfxforge` or plain `invoke` starts it."""

import os
import sys


def set_up_interpreter() -> None:
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:  # closed, as by >&-
            setattr(sys, name, open(os.devnull, mode))  # noqa: PTH123, SIM115
    # Invoke turns bytecode off, and pip compiles none for a checkout, so every run would compile gfxforge anew.
    sys.dont_write_bytecode = False
    # Pydantic would read the metadata of every installed package to look for them.
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "1")
