"""Decides what a container gets: image, GPUs, user, directories and a kernel cache that lasts."""

import os
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from gfxforge.base.errors import BadInput, MachineLacks
from gfxforge.catalog import Catalog
from gfxforge.catalog.chips import processor_of_override
from gfxforge.catalog.spelling import read_component
from gfxforge.engine import Image, Mount
from gfxforge.host import Access, EngineKind, Gpu, Host, choose_gpus, gpu_access
from gfxforge.host.facts import KFD
from gfxforge.plan import Cell
from gfxforge.suite.backends.matching import OVERRIDE, matching_gpus
from gfxforge.tools.run.home import HOME, home_of, model_mounts
from gfxforge.tools.run.launch import Launch

WORK = "/work"
NO_GPU = "none"
_PORT = re.compile(r"(?:(\d{1,3}(?:\.\d{1,3}){3}|\[[0-9a-f:]+\]):)?(?:(\d{1,5}):)?(\d{1,5})(/tcp|/udp)?", re.ASCII)
# An image has its own files there.
_SYSTEM = re.compile(r"/(?:bin|dev|etc|lib\w*|opt|proc|sbin|sys|usr|var)(?:/|$)|/(?:tmp/?)?$")


@dataclass(frozen=True)
class RunOptions:
    command: Sequence[str] = ()
    gpu: str | None = None
    user: str | None = None
    workdir: str | None = None
    mounts: Sequence[Mount] = ()
    environment: Mapping[str, str | None] = field(default_factory=dict)
    ports: Sequence[str] = ()
    # The command is only written down, so this machine need not be able to run it.
    on_paper: bool = False

    @property
    def program(self) -> str:
        """The command's name, unless it is given by its path, as the user's own programs are."""
        return self.command[0] if self.command and "/" not in self.command[0] else ""

    @property
    def without_gpu(self) -> bool:
        return self.gpu is not None and self.gpu.strip().lower() == NO_GPU


def require_gpu(host: Host) -> None:
    try:
        choose_gpus(host, "", "all")
    except MachineLacks as lack:
        lack.next_step = f"`doctor` says why. To run the command on the CPU, add --gpu {NO_GPU}."
        raise


def read_port(text: str) -> str:
    """Without an address, a port is open to this machine alone."""
    match = _PORT.fullmatch(text.strip())
    if not match or not all(0 < int(port) < 65536 for port in (match[2] or match[3], match[3])):
        raise BadInput(f"--publish is {text!r}.", next_step="Write [ADDRESS:][HOST_PORT:]PORT, such as 8080.")
    return f"{match[1] or '127.0.0.1'}:{match[2] or match[3]}:{match[3]}{match[4] or ''}"


def prepare(
    name: str,
    image: Image | None,
    built_for: Cell | str | None,
    host: Host,
    kind: EngineKind,
    options: RunOptions,
    catalog: Catalog,
    warn: Callable[[str], None],
) -> tuple[Launch, Sequence[Gpu]]:
    """`built_for` is the image's cell, or the target of its code, if known."""
    given = {key: os.environ[key] if value is None else value for key, value in options.environment.items()}
    for key, value in given.items():
        if key.startswith(OVERRIDE) and processor_of_override(value) is None:
            raise BadInput(
                f"{key} is {value!r}.", next_step="Give three decimal numbers, such as 10.3.0, or leave it out."
            )
    variables = {**(image.environment if image else {}), **given}
    gpus, access = _access(name, built_for, host, kind, options, variables, catalog, warn)

    # Kernels belong to the libraries that compiled them; the rest of a home outlives a rebuild.
    cache = home_of(name)
    kernels = f"kernels-{image.content_id.removeprefix('sha256:')[:12]}" if image else "kernels"
    (cache / kernels).mkdir(exist_ok=True)
    environment = {"HOME": HOME} | dict.fromkeys(
        ("MIOPEN_USER_DB_PATH", "MIOPEN_CUSTOM_CACHE_DIR"), f"{HOME}/{kernels}"
    )
    mounts = {HOME: Mount(cache, HOME, writable=True)}
    mounts |= {mount.target: mount for mount in model_mounts(cache, options.mounts, warn)}
    if (here := Path.cwd()) != Path("/"):
        mounts[WORK] = Mount(here, WORK, writable=True)
    mounts |= {mount.target: mount for mount in options.mounts}
    for word in _out_of_reach(options.command, list(mounts.values())):
        warn(f"{word} is not in the container, which has the working directory as {WORK}. --mount {word} adds it.")
    workdir = options.workdir or (WORK if WORK in mounts else None)
    if workdir and not workdir.startswith("/"):
        raise BadInput(f"--workdir is {workdir!r}.", next_step=f"Give a full path in the container, such as {WORK}.")
    launch = Launch(
        kind,
        name,
        _guarded(options.command, built_for, catalog) if not options.on_paper else options.command,
        replace(access, user=options.user or access.user),
        {**environment, **options.environment},
        tuple(mounts.values()),
        options.ports,
        workdir,
    )
    return launch, gpus


def _guarded(command: Sequence[str], cell: Cell | str | None, catalog: Catalog) -> Sequence[str]:
    """In our own images, which have a shell, a missing program gets a clear word in place of the init process's."""
    if not command or not isinstance(cell, Cell):
        return command
    name = Path(command[0]).name
    if (owner := catalog.component_with(name)) and not cell.has(owner):
        advice = f"The component {owner} has it. Add --with {owner} to `build`."
    elif lacked := catalog.substitute_for(name):
        advice = f"gfxforge has no {lacked.title}. {lacked.instead}"
    elif meant := _programs_meant(name, catalog):
        advice = meant
    else:
        advice = f"`plan` lists what it holds. A program of your own in {WORK} starts with ./"
    script = 'command -v -- "$2" >/dev/null || { printf "%s\\n" "$1" >&2; exit 127; }; shift; exec "$@"'
    return ["/bin/sh", "-c", script, "sh", f"error: {command[0]} is not in this image.\n  {advice}", *command]


def _programs_meant(word: str, catalog: Catalog) -> str | None:
    """For a component's name, such as whisper or python, in place of one of its programs."""
    try:
        component = catalog.components[read_component(word, catalog)]
    except BadInput:
        return None
    if not component.programs or word in component.programs:
        return None
    return f"The programs of --with {component.name} are {', '.join(component.programs)}."


def _access(
    name: str,
    built_for: Cell | str | None,
    host: Host,
    kind: EngineKind,
    options: RunOptions,
    variables: Mapping[str, str],
    catalog: Catalog,
    warn: Callable[[str], None],
) -> tuple[Sequence[Gpu], Access]:
    gpus: Sequence[Gpu]
    arch = built_for.arch if isinstance(built_for, Cell) else built_for
    if options.without_gpu:
        return (), gpu_access(host, (), kind)
    if options.on_paper and not host.gpus and options.gpu is None:
        warn("This machine has no GPU, so all of /dev/dri is passed and the devices' groups are not known.")
        access = gpu_access(host, (), kind)
        return (), replace(access, devices=(KFD, "/dev/dri"), groups=kind.groups_to_add(()))
    require_gpu(host)
    if options.gpu is not None:
        gpus = choose_gpus(host, arch or "", options.gpu)
        for gpu in gpus:
            if arch and gpu.arch != arch and not any(key.startswith(OVERRIDE) for key in variables):
                warn(f"{name} has no code for {gpu.label}, so a job that reaches it will fail.")
    elif built_for:
        gpus = matching_gpus(host, catalog, name, built_for, variables)
    else:
        everything = choose_gpus(host, "", "all")
        gpus = [gpu for gpu in everything if not gpu.integrated] or everything
    return gpus, gpu_access(host, gpus, kind)


def _out_of_reach(command: Sequence[str], mounts: Sequence[Mount]) -> list[str]:
    """The words of a command that are full paths of the caller's files, under no mount."""
    words = (word.rpartition("=")[2] if word.startswith("-") else word for word in command)
    return [
        word
        for word in words
        if word.startswith("/")
        and not _SYSTEM.match(word)
        and os.path.exists(word)  # noqa: PTH110 (Path.exists raises where it may not look)
        and not any(Path(word).is_relative_to(mount.target) for mount in mounts)
    ]
