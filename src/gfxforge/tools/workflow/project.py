"""Another project's CI: its own commands, in our toolchain image."""

import os
import shlex
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from gfxforge.base import paths
from gfxforge.base.errors import Failed
from gfxforge.base.ladder import Task
from gfxforge.catalog import Catalog
from gfxforge.engine import Container, Engine, Mount
from gfxforge.engine.proxies import proxy_variables
from gfxforge.evidence.report import Run
from gfxforge.host import Access, gpu_access, read_host
from gfxforge.image.origin import built_image
from gfxforge.plan import Cell
from gfxforge.suite.backends import way_of
from gfxforge.suite.backends.matching import matching_gpus
from gfxforge.suite.options import SuiteOptions
from gfxforge.suite.runner import run_command
from gfxforge.suite.subject import cell_subject

SOURCE, _HOME, _CACHE = "/project", "/home/project", "/cache"
_VENV = f"{_HOME}/venv"
# Two ROCm versions in one process fail in odd ways, and a wheel without the target fails at its first kernel.
_CHECK_TORCH = """
import sys, torch
arch, series = sys.argv[1:]
hip, targets = torch.version.hip or "none", (torch._C._cuda_getArchFlags() or "").split() if torch.version.hip else []
if hip.split(".")[:2] != series.split(".")[:2]:
    sys.exit(f"torch {torch.__version__} is built for HIP {hip}, and this image has ROCm {series}.")
if arch not in (target.partition(":")[0] for target in targets):
    sys.exit(f"torch {torch.__version__} has no code for {arch}, only for {', '.join(targets)}.")
"""


@dataclass(frozen=True)
class Workspace:
    """Each command has a container of its own. The source and the home directory last from one to the next."""

    engine: Engine
    catalog: Catalog
    cell: Cell
    source: Path
    home: Path
    on_output: Callable[[bytes], None]

    def set_up_python(self, pytorch: str | None, index: str | None) -> None:
        self.run("Setting up Python", f"python3 -m venv {_VENV}")
        if pytorch:
            series = ".".join(self.cell.stack.rocm.split(".")[:2])
            index = index or f"https://download.pytorch.org/whl/rocm{series}"
            self.run("Installing PyTorch", shlex.join(["pip", "install", "--index-url", index, "--", *pytorch.split()]))
            self.run("Checking PyTorch", shlex.join(["python", "-c", _CHECK_TORCH, self.cell.arch, series]))

    def card_access(self) -> Access:
        host, image = read_host(self.catalog), self.engine.require_image(self.cell.image)
        gpus = matching_gpus(host, self.catalog, self.cell.image, self.cell, image.environment)
        return gpu_access(host, gpus, self.engine.kind)

    def run(self, purpose: str, script: str, access: Access | None = None) -> None:
        access = access or self._without_cards()
        container = Container(
            self.cell.image,
            _shell(script),
            environment=self._environment() | {name: os.environ[name] for name in proxy_variables()},
            mounts=self._mounts(),
            devices=access.devices,
            groups=access.groups,
            security_options=access.security_options,
            user=access.user,
            workdir=SOURCE,
            network="bridge",
        )
        finished = self.engine.run(container, lambda _, chunk: self.on_output(chunk))
        if finished.exit_code:
            how = "ran out of memory" if finished.out_of_memory else f"ended with exit code {finished.exit_code}"
            raise Failed(f"{purpose} {how}.", next_step="Its output is above.")

    def run_without_card(
        self, task: Task, command: list[str], options: SuiteOptions, progress: Callable[[str], None]
    ) -> Run:
        options = replace(
            options,
            mounts=self._mounts(),
            environment=self._environment(),
            user=self._without_cards().user,
            workdir=SOURCE,
        )
        subject = cell_subject(self.catalog, self.cell, built_image(self.engine, self.cell))
        backend = way_of(task).open(self.engine, subject, options)
        return run_command(self.engine, backend, command, options, progress, on_output=self.on_output)

    def _without_cards(self) -> Access:
        return gpu_access(read_host(self.catalog), [], self.engine.kind)

    def _mounts(self) -> list[Mount]:
        places = {SOURCE: self.source, _HOME: self.home, _CACHE: paths.cache_dir("project")}
        return [Mount(source, target, writable=True) for target, source in places.items()]

    def _environment(self) -> dict[str, str]:
        path = self.engine.require_image(self.cell.image).environment.get("PATH", "/usr/local/bin:/usr/bin:/bin")
        return {
            # Each build system has its own name for the target, and with none it asks a GPU that is not there.
            **dict.fromkeys(
                ("GPU_TARGETS", "AMDGPU_TARGETS", "PYTORCH_ROCM_ARCH", "HCC_AMDGPU_TARGET"), self.cell.arch
            ),
            "CI": "true",
            "HOME": _HOME,
            "PATH": f"{_VENV}/bin:{path}",
            "CCACHE_DIR": f"{_CACHE}/ccache",
            "PIP_CACHE_DIR": f"{_CACHE}/pip",
        }


def runs_without_card(test: str, rehearse: str, *, emulate: bool) -> Iterator[tuple[Task, list[str]]]:
    if rehearse.strip():
        yield Task.REHEARSE, _shell(rehearse.strip())
    elif test.strip() and not emulate:
        # A test checks numbers, and a rehearsal computes none. So its own verdict is ignored, but not a crash.
        yield Task.REHEARSE, without_verdict(test)
    if emulate:
        yield Task.EMULATE, _shell(test)


def without_verdict(script: str) -> list[str]:
    """A shell gives 126 and 127 for a program that cannot be started, and 128 + N for signal N. Only those count."""
    judge = '"$@"; code=$?; case $code in 12[679] | 1[3-8][0-9] | 19[0-2]) exit $code ;; esac'
    return ["/bin/sh", "-c", judge, "sh", *_shell(script)]


def _shell(script: str) -> list[str]:
    return ["/bin/bash", "-eo", "pipefail", "-c", script]
