import errno
import os
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from threading import Event

import pytest

from gfxforge.base.files import locked, write_atomically


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path, monkeypatch):
    def full(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    path = tmp_path / "new/file"
    write_atomically(path, b"old")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(OSError, match=f"No space.*{path}"):
        write_atomically(path, b"new")
    assert [(each, each.read_bytes()) for each in path.parent.iterdir()] == [(path, b"old")]


def test_runs_take_turns_and_only_the_second_waits(tmp_path):
    happened, second_waits = [], Event()

    @contextmanager
    def waiting():
        happened.append("wait")
        second_waits.set()
        yield

    def second():
        with locked(tmp_path, waiting):
            happened.append("second")

    with ThreadPoolExecutor() as pool, locked(tmp_path, waiting):
        pool.submit(second)
        assert second_waits.wait(60)
        happened.append("first")
    assert (happened, list(tmp_path.iterdir())) == (["wait", "first", "second"], [])
