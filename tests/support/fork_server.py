"""Runs gfxforge in forks of one process that has imported it and read the recipes: most of a short task's time.

Only `--quick` uses it. The whole run starts a new interpreter each time, as users do.
"""

import gc
import os
import signal
import subprocess
import sys
from importlib import import_module
from multiprocessing.connection import Connection, Pipe
from pathlib import Path
from pkgutil import iter_modules

from gfxforge.catalog import load_catalog
from gfxforge.cli import tasks
from gfxforge.cli.invoke.program import main


class ForkServer:
    def __init__(self, directory):
        self._streams = [directory / name for name in ("stdin", "stdout", "stderr")]
        self._process = None

    def run(self, arguments, env, cwd=None, input=""):
        if self._process is None:
            self._start()
        stdin, stdout, stderr = self._streams
        stdin.write_text(input)
        try:
            self._connection.send((arguments, env, Path(cwd or ".").absolute(), self._streams))
            code = self._connection.recv()
        except BaseException:  # such as a test's time limit
            self.stop()
            raise
        return subprocess.CompletedProcess(arguments, code, stdout.read_text(), stderr.read_text())

    def stop(self):
        if self._process:
            os.killpg(self._process.pid, signal.SIGKILL)
            self._process.wait()
            self._process = None

    def _start(self):
        self._connection, theirs = Pipe()
        with theirs:
            self._process = subprocess.Popen(
                [sys.executable, "-P", __file__, str(theirs.fileno())],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                pass_fds=[theirs.fileno()],
                process_group=0,
            )


def serve(connection):
    for module in iter_modules(tasks.__path__):
        import_module(f"{tasks.__name__}.{module.name}")
    assert load_catalog().issues
    # Or each fork would copy these objects' pages as it collects garbage.
    gc.freeze()
    gc.set_threshold(50_000)
    while True:
        request = connection.recv()
        if child := os.fork():
            connection.send(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]))
        else:
            connection.close()
            return become_gfxforge(*request)


def become_gfxforge(arguments, env, cwd, streams):
    for number, (path, mode) in enumerate(zip(streams, "rww", strict=True)):
        with path.open(mode) as file:
            os.dup2(file.fileno(), number)
    os.chdir(cwd)
    os.environ.clear()
    os.environ.update(env)
    sys.argv = ["gfxforge", *arguments]
    main()


if __name__ == "__main__":
    serve(Connection(int(sys.argv[1])))
