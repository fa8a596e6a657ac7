"""Docker or Podman: images, containers and builds."""

import re
import shutil
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cached_property, partial
from typing import IO, Any

import docker
import docker.errors
import docker.utils

from gfxforge.base import labels
from gfxforge.base.errors import BadInput, Failed, MachineLacks
from gfxforge.engine import buildcache, containers, identity
from gfxforge.engine.buildah import Buildah
from gfxforge.engine.buildcache import CacheRecord
from gfxforge.engine.building import Build, BuildClient, BuildFailed, run_build
from gfxforge.engine.buildkit import BuildKit
from gfxforge.engine.buildlog import StepEvent
from gfxforge.engine.connection import Connection, connect
from gfxforge.engine.containers import Container, Finished
from gfxforge.engine.facts import EngineFacts
from gfxforge.engine.faults import talking
from gfxforge.engine.images import Image, ListedImage, short_names
from gfxforge.engine.kind import EngineKind
from gfxforge.engine.proxies import without_passwords

# Removing or exporting a large image on a slow disk takes minutes.
_TIMEOUT_SECONDS = 900


class CannotMount(MachineLacks):
    """Also if its socket is here, as for gfxforge in a container of that engine."""


class Engine:
    def __init__(self, connection: Connection) -> None:
        self.client = connection.client
        self.is_local = connection.local
        # The type stubs cover only part of it.
        self._api: Any = self.client.api
        self._api.timeout = _TIMEOUT_SECONDS

    @classmethod
    def connect(cls, program: str | None = None) -> "Engine":
        """`program` is docker or podman. Default: the one that answers."""
        return cls(connect(program))

    @cached_property
    def facts(self) -> EngineFacts:
        with talking("describe itself"):
            return EngineFacts.read(self._api.info())

    @property
    def kind(self) -> EngineKind:
        return self.facts.kind

    @property
    def _is_podman(self) -> bool:
        return self.kind.program == "podman"

    @cached_property
    def builder(self) -> BuildClient:
        if not self._is_podman:
            return BuildKit.find()
        return Buildah.find(self.facts, lambda name: (self._inspect(name) or {"Id": name})["Id"], local=self.is_local)

    def free_bytes(self) -> int | None:
        """Free space where the engine keeps its images, or None if that is on another machine."""
        if not self.is_local or self.facts.in_virtual_machine:
            return None
        try:
            return shutil.disk_usage(self.facts.data_directory).free
        except OSError:
            return None

    def image(self, name: str) -> Image | None:
        if (found := self._inspect(name)) is None:
            return None
        listed, config, layers = self._listed(found), found.get("Config") or {}, found["RootFS"].get("Layers") or []
        if listed.labels.get(labels.IDENTITY) == labels.BY_FILES:
            files = identity.files_of(layers, partial(self.export, listed.id))
            size, content_id = files.size_bytes, identity.id_by_files(files, config)
        else:
            size, content_id = listed.size_bytes, identity.id_by_layers(layers, config)
        environment = dict(entry.partition("=")[::2] for entry in config.get("Env") or ())
        return Image(
            listed.id, listed.tags, listed.digests, size, tuple(layers), listed.labels, environment, content_id
        )

    def _inspect(self, name: str) -> dict[str, Any] | None:
        with talking(f"look up {name}"):
            try:
                return dict(self._api.inspect_image(name))
            except (docker.errors.NotFound, docker.errors.NullResource):
                return None
            except docker.errors.APIError as error:
                if error.is_client_error() or "invalid reference format" in str(error.explanation):
                    return None
                raise

    def _listed(self, found: dict[str, Any]) -> ListedImage:
        size = sum(self._layer_sizes(found["Id"])) if self.facts.containerd_store else found["Size"]
        tags, digests = (short_names(found.get(key), self.kind) for key in ("RepoTags", "RepoDigests"))
        # The newer stores give a digest even to our local names, which no registry has.
        digests = tuple(digest for digest in digests if not re.match(r"gfxforge[a-z-]*@", digest))
        return ListedImage(found["Id"], tags, digests, size, (found.get("Config") or {}).get("Labels") or {})

    def require_image(self, name: str) -> Image:
        if image := self.image(name):
            return image
        raise BadInput(
            f"There is no image {name} on this engine.", next_step=f"Build it, or `{self.kind.program} pull` it, first."
        )

    def images_with_label(self, label: str) -> list[ListedImage]:
        with talking("list its images"):
            ids = [entry["Id"] for entry in self._api.images(filters={"label": label})]
        return [self._listed(found) for found in map(self._inspect, dict.fromkeys(ids)) if found]

    def made_by_gfxforge(self, image: Image | ListedImage) -> bool:
        """An image that is built on one of ours inherits the label, but not as its last instruction."""
        with talking(f"read the history of {image.id}"):
            return buildcache.is_last_instruction(self._api.history(image.id)[0]["CreatedBy"])

    def layer_sizes(self, image: Image) -> list[int]:
        """Lowest first, without the empty ones."""
        return self._layer_sizes(image.id)

    def _layer_sizes(self, name: str) -> list[int]:
        with talking(f"read the history of {name}"):
            return [entry["Size"] for entry in reversed(self._api.history(name)) if entry["Size"]]

    def containers_created_since(self, moment: float) -> int:
        """Ours."""
        filters = {"type": "container", "event": "create", "label": containers.CONTAINER_LABEL}
        with talking("list its events"):
            return sum(1 for _ in self._api.events(since=moment, until=time.time(), filters=filters, decode=True))

    def try_pull(self, name: str) -> str | None:
        """Returns why the image could not be pulled, or None if it was."""
        repository, tag = docker.utils.parse_repository_tag(name)
        with talking(f"pull {name}"):
            try:
                events = self._api.pull(repository, tag or "latest", stream=True, decode=True)
                problems = [str(event["error"]) for event in events if "error" in event]
            except docker.errors.APIError as error:
                problems = [str(error.explanation)]
        return without_passwords(problems[0]) if problems else None

    def tag(self, image_id: str, name: str) -> None:
        repository, tag = docker.utils.parse_repository_tag(name)
        with talking(f"tag {name}"):
            self._api.tag(image_id, repository, tag, force=True)

    def import_image(self, tar: bytes | IO[bytes], name: str) -> Image:
        """An image of just these files."""
        repository, tag = docker.utils.parse_repository_tag(name)
        with talking(f"import {name}"):
            self._api.import_image_from_data(tar, repository, tag)
        return self.require_image(name)

    def remove_image(self, name: str) -> str | None:
        """Returns why the image had to stay, such as a container that uses it, or None."""
        with talking(f"remove {name}"):
            try:
                # Podman would take the image's steps with it, which are its build cache.
                self._api.remove_image(name, noprune=self._is_podman)
            except docker.errors.NotFound:
                pass
            except docker.errors.APIError as error:
                if error.status_code != 409:
                    raise
                return str(error.explanation)
        return None

    def stopped_containers(self) -> list[str]:
        """Ours, which only a killed run leaves behind."""
        with talking("list its containers"):
            ours = self._api.containers(all=True, filters={"label": containers.CONTAINER_LABEL})
        return [entry["Id"] for entry in ours if entry["State"] in ("created", "exited", "stopped", "dead")]

    def remove_container(self, name: str) -> None:
        with talking(f"remove the container {name}"), suppress(docker.errors.NotFound):
            self._api.remove_container(name, v=True)

    def own_build_cache(self, mark: str = "") -> list[CacheRecord]:
        """What gfxforge's builds left, in an order in which it can be removed. With `mark`, the steps that name it."""
        with talking("list its build cache"):
            return list(
                (buildcache.buildah_records if self._is_podman else buildcache.buildkit_records)(self._api, mark)
            )

    def build(self, build: Build, on_event: Callable[[StepEvent], None] | None = None) -> str:
        """Returns the ID of the image, which has no tag yet, or nothing if the build wrote files instead."""
        try:
            names = run_build(self.builder, build, on_event)
        except BuildFailed:
            # The client has many ways to say that the engine went away.
            with talking("answer"):
                self.client.ping()
            raise
        if build.output:
            return ""
        for found in filter(None, map(self._inspect, names)):
            return str(found["Id"])
        raise Failed("The build ended, but its image is not on this engine.", next_step=f"The full log is {build.log}")

    def run(self, container: Container, on_output: Callable[[str, bytes], None] | None = None) -> Finished:
        """`on_output` gets the stream's name, `stdout` or `stderr`, and each chunk as it comes."""
        with talking(f"run {container.image}"):
            try:
                return containers.run(self.client, container, on_output)
            except docker.errors.APIError as error:
                unseen = "bind source path does not exist" in str(error.explanation)
                if not (unseen and all(mount.source.exists() for mount in container.mounts)):
                    raise
                raise CannotMount(
                    "The engine is on another machine, so its containers cannot mount this one's files.",
                    next_step="Run this task there. From here, `build --no-check`, `inspect`, `push` and `pull` work.",
                ) from error

    def stop_running(self) -> None:
        """Ends what other threads `run`, as only the main one hears of a signal."""
        containers.stop_running()

    @contextmanager
    def export(self, name: str, path: str | None = None) -> Iterator[Iterator[bytes]]:
        """The image's files, or those under one path, as chunks of a tar stream. Nothing in the image runs."""
        with talking(f"read the files of {name}"), containers.created(self.client, Container(name, ["-"])) as container:
            yield iter(self._api.get_archive(container.id, path)[0] if path else self._api.export(container.id))
