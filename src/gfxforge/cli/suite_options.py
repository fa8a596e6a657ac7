"""Reads the flags of the tasks that run checks."""

import math
import os
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path, PurePosixPath

from gfxforge.base.errors import BadInput, suggest
from gfxforge.base.ladder import RUNGS, Task
from gfxforge.catalog import load_catalog
from gfxforge.cli.counts import read_count
from gfxforge.cli.flags.groups import CardFlags, CardlessFlags, RungFlags, SuiteFlags, UpstreamFlags
from gfxforge.cli.selection import selection_of
from gfxforge.engine import Mount
from gfxforge.inputs.miopen_calls import read_miopen_calls
from gfxforge.inputs.products import read_products
from gfxforge.suite.checks import named_checks
from gfxforge.suite.options import SuiteOptions
from gfxforge.suite.suppressions import read_suppressions
from gfxforge.suite.upstream.sample import Shard

_RUNS_ON_A_CARD = 3
_LONGEST_DEADLINE = 7 * 24 * 3600


def read_options(flags: SuiteFlags, checks: Sequence[str] = (), *, seed: str | None = None) -> SuiteOptions:
    options = SuiteOptions(
        checks=tuple(named_checks(checks, load_catalog(selection_of(flags).recipes), long=flags.long))
        if checks
        else (),
        step=flags.step,
        long=flags.long,
        deadline=None if flags.deadline is None else _read_deadline(flags.deadline),
        model=None if flags.model is None else _read_model(Path(flags.model).expanduser()),
        mounts=read_mounts(flags.mount),
        environment=dict(map(read_variable, flags.env)),
        seed=None if seed is None else read_count("seed", seed, 0, 10**15),
    )
    if isinstance(flags, RungFlags):
        logs = ("conv", flags.miopen_lines, read_miopen_calls), ("product", flags.rocblas_lines, read_products)
        replays = {kind: read(Path(log).expanduser()) for kind, log, read in logs if log is not None}
        options = replace(options, replays=replays)
    lacks_lines = "conv" not in options.replays and any(check.input == "conv" for check in options.checks)
    if flags.convolutions is not None and lacks_lines:
        raise BadInput(
            "--convolutions chooses a cell, and gives no check its lines.", next_step="Add --miopen-lines FILE."
        )
    if isinstance(flags, UpstreamFlags):
        budget = None if flags.budget is None else 60 * read_count("budget", flags.budget, 1, _LONGEST_DEADLINE // 60)
        shard = Shard() if flags.shard is None else _read_shard(flags.shard)
        options = replace(options, upstream=flags.upstream, budget=budget, shard=shard)
    if isinstance(flags, CardFlags):
        options = replace(options, gpu=flags.gpu, risky=flags.risky)
    if isinstance(flags, CardlessFlags):
        options = replace(options, must_launch=not flags.no_kernels)
    if isinstance(flags, CardlessFlags) and flags.suppressions is not None:
        options = replace(options, suppressions=read_suppressions(Path(flags.suppressions).expanduser()))
    if isinstance(flags, CardlessFlags) and flags.workdir is not None:
        if not flags.workdir.startswith("/"):
            raise BadInput(f"--workdir is {flags.workdir!r}.", next_step="Give an absolute path in the container.")
        options = replace(options, workdir=flags.workdir)
    return options


def read_task(text: str, tasks: Sequence[Task], options: SuiteOptions) -> Task:
    if text.lower() not in tasks:
        raise BadInput(f"--by is {text!r}.", next_step=suggest(text, tasks))
    task = Task(text.lower())
    if not RUNGS[task].on_hardware and options.gpu:
        raise BadInput("--gpu goes only with --by validate.", next_step="Leave one out.")
    return task


def read_repeat(text: str | None, task: Task) -> int:
    if text:
        return read_count("repeat", text, 1, 1000)
    # Without a GPU, the same image gives the same verdict every time.
    return _RUNS_ON_A_CARD if RUNGS[task].on_hardware else 1


def _read_deadline(text: str) -> float:
    try:
        seconds = float(text)
    except ValueError:
        seconds = math.nan
    if not 0 < seconds <= _LONGEST_DEADLINE:
        raise BadInput(f"--deadline is {text!r}.", next_step=f"Give seconds, over 0 and up to {_LONGEST_DEADLINE}.")
    return seconds


def _read_shard(text: str) -> Shard:
    found = re.fullmatch(r"([0-9]{1,4})/([0-9]{1,4})", text)
    if not (found and 1 <= int(found[1]) <= int(found[2])):
        raise BadInput(f"--shard is {text!r}.", next_step="Write NUMBER/COUNT, counting from 1, as in 2/8.")
    return Shard(int(found[1]), int(found[2]))


def _read_model(path: Path) -> Path:
    with path.open("rb") as file:
        if file.read(4) != b"GGUF":
            raise BadInput(f"{path} is not a GGUF file.", next_step="Convert the model with llama.cpp's converter.")
    return path.resolve()


def read_mounts(texts: Sequence[str]) -> tuple[Mount, ...]:
    mounts = tuple(map(_read_mount, texts))
    places = [PurePosixPath(mount.target) for mount in mounts]
    if twice := next((place for place in places if places.count(place) > 1), None):
        raise BadInput(f"Two mounts go to {twice}.", next_step="Give each its own TARGET.")
    return mounts


def _read_mount(text: str) -> Mount:
    place, writable = re.sub(r":r[ow]$", "", text), text.endswith(":rw")
    # A source may have colons in its name, so only one that exists is taken with them.
    source, target = (place, None) if ":" not in place or _exists(place) else place.rsplit(":", 1)
    bad_target = target is not None and not (target.startswith("/") and PurePosixPath(target).name)
    if not source or bad_target or (":" in source and not _exists(source)):
        raise BadInput(f"--mount is {text!r}.", next_step="Write SOURCE[:TARGET][:rw], with TARGET such as /data.")
    path = Path(source).expanduser().resolve(strict=True)
    return Mount(path, target or str(path), writable)


def _exists(name: str) -> bool:
    return os.path.exists(os.path.expanduser(name))  # noqa: PTH110, PTH111 (Path's raise where they may not look)


def read_variable(text: str) -> tuple[str, str]:
    name, has_value, value = text.partition("=")
    if not re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]*", name):
        raise BadInput(f"{name!r} is not the name of a variable.", next_step="Write --env NAME=VALUE.")
    if not has_value and name not in os.environ:
        raise BadInput(f"{name} is not set, so --env has nothing to pass on.", next_step=f"Write --env {name}=VALUE.")
    return name, value if has_value else os.environ[name]
