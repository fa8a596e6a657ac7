"""Turns errors and signals into messages and exit codes."""

import errno
import os
import signal
import sys
import traceback
from collections.abc import Callable
from types import FrameType

from gfxforge.base.errors import BadInput, GfxforgeError, MachineLacks
from gfxforge.cli.output import Output


def leave_broken_pipe() -> int:
    """The reader has gone, as `head` does. Python would complain again when it flushes at exit."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    return 128 + signal.SIGPIPE


class _Signalled(KeyboardInterrupt):
    """Raised on SIGTERM and SIGHUP, so that they clean up as Ctrl-C does."""


def _raise_signalled(number: int, _frame: FrameType | None) -> None:
    raise _Signalled(number)


def guarded(call: Callable[[], int | None], out: Output, debug: bool) -> int | None:
    for number in (signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(number) == signal.SIG_DFL:
            signal.signal(number, _raise_signalled)
    try:
        code = call()
        sys.stdout.flush()
        return code
    except KeyboardInterrupt as stop:
        out.note("Stopped.")
        return 128 + int(stop.args[0] if isinstance(stop, _Signalled) else signal.SIGINT)
    except BrokenPipeError:
        return leave_broken_pipe()
    except Exception as error:
        known = _as_known(error)
        if debug:
            traceback.print_exc()
        out.error(known)
        return known.exit_code


def _as_known(error: Exception) -> GfxforgeError:
    if isinstance(error, GfxforgeError):
        return error
    if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
        where = f" at {error.filename}" if error.filename else ""
        return MachineLacks(f"The disk is full{where}.", next_step="Free some space, then run this again.")
    if isinstance(error, OSError) and error.filename:
        return BadInput(f"Cannot use {error.filename}: {error.strerror}.", next_step="Check the path and its rights.")
    return GfxforgeError(
        f"Unexpected {type(error).__name__}: {error}",
        next_step="This is a bug in gfxforge. Run again with --debug and report what it prints.",
    )
