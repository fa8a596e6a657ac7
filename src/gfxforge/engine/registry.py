"""Pushes images to an OCI registry and pulls them back, through the engine."""

import os
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

import docker.errors

from gfxforge.base.errors import BadInput, Failed, GfxforgeError, MachineLacks
from gfxforge.engine.engine import Engine
from gfxforge.engine.faults import disk_full, talking
from gfxforge.engine.images import Image
from gfxforge.engine.proxies import without_passwords

USER_VARIABLE = "GFXFORGE_REGISTRY_USER"
PASSWORD_VARIABLE = "GFXFORGE_REGISTRY_PASSWORD"

_HOST = r"(localhost|[a-z0-9-]+(\.[a-z0-9-]+)+|\[[0-9a-f:]+\])(:\d+)?|[a-z0-9-]+:\d+"
_REPOSITORY = re.compile(rf"({_HOST})(/[a-z0-9]+((\.|__?|-+)[a-z0-9]+)*)+")
_TAG = re.compile(r"\w[\w.-]{0,127}", re.ASCII)
_REFUSED = re.compile(r"unauthorized|denied|no basic auth|authentication required|authorization failed", re.IGNORECASE)
_ABSENT = re.compile(r"manifest unknown|name unknown|not found", re.IGNORECASE)
_UNREACHABLE = re.compile(r"dial tcp|timeout|no such host|connection re|x509|HTTP response to HTTPS", re.IGNORECASE)

OnLayer = Callable[[str], None]


class NotInRegistry(Failed):
    pass


@dataclass(frozen=True)
class Registry:
    """One repository of a registry."""

    engine: Engine
    repository: str
    # Otherwise only `docker login` counts, which keeps each login to its own host.
    use_login_variables: bool = True

    def push(self, image: Image, tag: str, on_layer: OnLayer) -> str:
        """Returns the digest."""
        name = f"{self.repository}:{tag}"
        had_the_name = name in image.tags
        self.engine.tag(image.id, name)
        try:
            digest = self._transfer("push", name, self.engine.client.api.push, tag, on_layer)
        finally:
            if not had_the_name:
                self.engine.remove_image(name)
        if not digest:
            raise Failed(f"The engine named no digest for {name}.", next_step="Push again.")
        return digest

    def pull(self, version: str, name: str, on_layer: OnLayer, content_id: str | None = None) -> Image:
        """Pulls a tag or a digest and calls it `name`, unless its content ID is not the one expected."""
        remote = f"{self.repository}{'@' if version.startswith('sha256:') else ':'}{version}"
        had_the_name = self.engine.image(remote) is not None
        self._transfer("pull", remote, self.engine.client.api.pull, version, on_layer)
        try:
            image = self.engine.require_image(remote)
            if content_id and image.content_id != content_id:
                raise Failed(
                    f"{remote} is not the image that the records are about.",
                    detail=f"Its content ID is {image.content_id}, and theirs {content_id}.",
                    next_step="Push the cell again, and use the records of that push.",
                )
            self.engine.tag(image.id, name)
        finally:
            if not had_the_name:
                self.engine.remove_image(remote)
        return image

    def digest_of(self, tag: str) -> str | None:
        """None if there is no such tag."""
        name = f"{self.repository}:{tag}"
        api: Any = self.engine.client.api
        with talking(f"look up {name}"):
            try:
                return str(api.inspect_distribution(name, self._login())["Descriptor"]["digest"])
            except docker.errors.APIError as error:
                if _ABSENT.search(str(error.explanation)):
                    return None
                raise self._fault("look up", name, str(error.explanation)) from error

    def _transfer(
        self, verb: str, name: str, call: Callable[..., Iterable[dict[str, Any]]], version: str, on_layer: OnLayer
    ) -> str | None:
        digest = None
        with talking(f"{verb} {name}"):
            try:
                for event in call(self.repository, version, stream=True, decode=True, auth_config=self._login()):
                    if "error" in event:
                        raise self._fault(verb, name, str(event["error"]))
                    status = str(event.get("status", ""))
                    if status in ("Pushed", "Pull complete"):
                        on_layer(str(event.get("id", "")))
                    if found := re.search(r"[Dd]igest: (sha256:[0-9a-f]{64})", status):
                        digest = found[1]
            except docker.errors.APIError as error:
                raise self._fault(verb, name, str(error.explanation)) from error
        return digest

    def _login(self) -> dict[str, str] | None:
        user, password = os.environ.get(USER_VARIABLE), os.environ.get(PASSWORD_VARIABLE)
        if not self.use_login_variables or not (user or password):
            return None
        if not (user and password):
            raise BadInput(f"Only one of {USER_VARIABLE} and {PASSWORD_VARIABLE} is set.", next_step="Set both.")
        return {"username": user, "password": password}

    def _fault(self, verb: str, name: str, text: str) -> GfxforgeError:
        host, text = self.repository.partition("/")[0], without_passwords(text)
        if password := os.environ.get(PASSWORD_VARIABLE):
            text = text.replace(password, "***")
        if "no space left on device" in text:
            return disk_full()
        if _REFUSED.search(text):
            login = f"{self.engine.kind.program} login {host}"
            cure = f"Run `{login}`, or name the repository and set {USER_VARIABLE} and {PASSWORD_VARIABLE}."
            return MachineLacks(f"{host} does not let you {verb} {name}.", detail=text, next_step=cure)
        if _UNREACHABLE.search(text):
            cure = "Check the name, the network, and that the engine trusts the registry's certificate."
            return MachineLacks(f"The engine cannot reach {host}.", detail=text, next_step=cure)
        if verb == "pull" and _ABSENT.search(text):
            return NotInRegistry(f"There is no {name}.", detail=text, next_step="Push it, or build the cell here.")
        return Failed(
            f"The engine could not {verb} {name}.", detail=text, next_step="Try again; finished layers are kept."
        )


def read_repository(text: str) -> str:
    """GitHub's names may have capitals, and a registry's may not. With no host, Docker would push to Docker Hub."""
    repository = text.strip().lower().rstrip("/")
    if not _REPOSITORY.fullmatch(repository):
        shown = without_passwords(text) if "@" not in text else "That"
        raise BadInput(
            f"{shown} is not a repository of a registry.",
            next_step="Write HOST/PATH, such as ghcr.io/OWNER/gfxforge, with no scheme, login or tag.",
        )
    return repository


def read_tag(text: str) -> str:
    if not _TAG.fullmatch(text):
        raise BadInput(f"{text!r} cannot be an image's tag.", next_step="Use at most 128 letters, digits, _, . and -.")
    return text
