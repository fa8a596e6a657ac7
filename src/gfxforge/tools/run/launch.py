"""One container, as the arguments of `docker run` or `podman run`, and as a Compose service."""

import csv
import io
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from gfxforge.engine import Mount
from gfxforge.host import Access, EngineKind

# A limit, not a reservation. PyTorch's data loaders and RCCL fail in the usual 64 MB.
SHARED_MEMORY = "8g"


@dataclass(frozen=True)
class Launch:
    kind: EngineKind
    image: str
    # Empty for the image's own, which in a cell is a shell.
    command: Sequence[str]
    access: Access
    # None passes on the caller's own value, which so appears in no command line and no file.
    environment: Mapping[str, str | None]
    mounts: Sequence[Mount]
    ports: Sequence[str]
    workdir: str | None

    def arguments(self, *, terminal: bool) -> list[str]:
        return [
            self.kind.program,
            "run",
            "--rm",
            # Without it the command is process 1, which ignores Ctrl-C unless it has a handler.
            "--init",
            "-it" if terminal else "-i",
            *self.access.flags(),
            f"--shm-size={SHARED_MEMORY}",
            *(f"--mount={_mount_option(mount)}" for mount in self.mounts),
            *([f"--workdir={self.workdir}"] if self.workdir else []),
            *(f"--env={setting}" for setting in self._settings()),
            *(f"--publish={port}" for port in self.ports),
            self.image,
            *self.command,
        ]

    def compose_service(self) -> dict[str, Any]:
        volumes = [
            {"type": "bind", "source": str(mount.source), "target": mount.target, "read_only": not mount.writable}
            for mount in self.mounts
        ]
        service = {
            "image": self.image,
            "command": list(self.command),
            "init": True,
            # A server comes back after a crash or a reboot. A job that has ended would be run again for ever.
            "restart": "unless-stopped" if self.ports else "no",
            "stdin_open": not self.command,
            "tty": not self.command,
            "user": self.access.user,
            "devices": [path if ":" in path else f"{path}:{path}" for path in self.access.devices],
            "group_add": list(self.access.groups),
            "security_opt": list(self.access.security_options),
            "shm_size": SHARED_MEMORY,
            "volumes": volumes,
            "working_dir": self.workdir,
            "environment": self._settings(),
            "ports": list(self.ports),
        }
        return {key: _uninterpolated(value) for key, value in service.items() if value}

    def _settings(self) -> list[str]:
        return [name if value is None else f"{name}={value}" for name, value in self.environment.items()]


def _mount_option(mount: Mount) -> str:
    """The engines read it as one row of CSV, so a path with a comma or a quote needs quoting."""
    row = io.StringIO()
    fields = ["type=bind", f"source={mount.source}", f"target={mount.target}"]
    csv.writer(row).writerow(fields if mount.writable else [*fields, "readonly"])
    return row.getvalue().removesuffix("\r\n")


def _uninterpolated(value: Any) -> Any:
    """Compose would take a dollar sign for one of its own variables."""
    if isinstance(value, dict):
        return {key: _uninterpolated(inner) for key, inner in value.items()}
    if isinstance(value, list):
        return list(map(_uninterpolated, value))
    return value.replace("$", "$$") if isinstance(value, str) else value
