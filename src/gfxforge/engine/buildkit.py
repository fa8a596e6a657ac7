"""Builds with BuildKit, through the docker client."""

import json
import os
import re
import subprocess
from dataclasses import dataclass
from pathlib import Path

from gfxforge.base.errors import MachineLacks
from gfxforge.engine.building import Build, Caching
from gfxforge.engine.buildlog import BuildKitLog

# From this version on, the client reaches BuildKit only through the buildx plugin.
_FIRST_CLIENT_NEEDING_BUILDX = 23


@dataclass(frozen=True)
class BuildKit:
    client: str
    has_buildx: bool

    @classmethod
    def find(cls) -> "BuildKit":
        """The first docker client on PATH that can drive it."""
        places = (Path(directory, "docker") for directory in os.get_exec_path())
        clients = [str(path) for path in places if path.is_file() and os.access(path, os.X_OK)]
        for client in dict.fromkeys(clients):
            if _answer(client, "buildx", "version"):
                return cls(client, has_buildx=True)
            version = re.match(r"Docker version (\d+)", _answer(client, "--version"))
            if version and 19 <= int(version[1]) < _FIRST_CLIENT_NEEDING_BUILDX:
                return cls(client, has_buildx=False)
        raise MachineLacks(
            "No docker client on PATH can drive BuildKit." if clients else "There is no docker client on PATH.",
            next_step="Install the client with its buildx plugin: the package is docker-buildx on Debian, Ubuntu and "
            "Arch, and docker-buildx-plugin in Docker's own repositories.",
        )

    def command(self, build: Build, scratch: Path) -> list[str]:
        command = [self.client, *(["buildx"] if self.has_buildx else []), "build", "--progress=plain"]
        command += self._cache_flags(build.caching)
        if build.output:
            quoted = str(build.output).replace('"', '""')
            return [*command, f'--output=type=local,"dest={quoted}"']
        loading = ["--load", f"--metadata-file={scratch}/metadata"] if self.has_buildx else []
        return [*command, f"--iidfile={scratch}/id", *loading]

    def environment(self) -> dict[str, str]:
        return {"DOCKER_BUILDKIT": "1", "BUILDX_NO_DEFAULT_ATTESTATIONS": "1"}

    def new_log(self) -> BuildKitLog:
        return BuildKitLog()

    def collect(self, build: Build, scratch: Path) -> list[str]:
        if build.output:
            return []
        # The older stores name an image by its configuration, and the containerd store by its manifest.
        metadata = json.loads((scratch / "metadata").read_bytes()) if self.has_buildx else {}
        return [name for name in ((scratch / "id").read_text().strip(), metadata.get("containerimage.digest")) if name]

    def _cache_flags(self, caching: Caching) -> list[str]:
        flags = [f"--cache-from={source}" for source in caching.sources]
        if self.has_buildx:
            # A builder that was chosen with `docker buildx use` cannot see the engine's images. It serves only those
            # who ask for an outside cache, which the engine's own builder, named after the context, may not reach.
            own = None if caching.sources or caching.destination else _answer(self.client, "context", "show").strip()
            given = {"cache-to": caching.destination, "builder": caching.builder or own}
            return flags + [f"--{name}={value}" for name, value in given.items() if value]
        if caching.builder or caching.destination not in (None, "inline", "type=inline"):
            raise MachineLacks(
                "This docker client has no buildx, so it cannot use a builder, and exports only inline cache.",
                next_step="Install the buildx plugin, or use --cache-to type=inline and push the image.",
            )
        return flags + (["--build-arg=BUILDKIT_INLINE_CACHE=1"] if caching.destination else [])


def _answer(*command: str) -> str:
    try:
        return subprocess.run(command, capture_output=True, text=True, timeout=30, check=True).stdout
    except (OSError, subprocess.SubprocessError):
        return ""
