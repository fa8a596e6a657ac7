"""An image as the engine describes it."""

import hashlib
import json
from dataclasses import dataclass
from typing import Any

# What changes how a container runs. Labels, dates and history do not.
_RUN_TIME_KEYS = ("Cmd", "Entrypoint", "Env", "ExposedPorts", "StopSignal", "User", "Volumes", "WorkingDir")


@dataclass(frozen=True)
class Image:
    id: str
    tags: tuple[str, ...]
    digests: tuple[str, ...]
    size_bytes: int
    layers: tuple[str, ...]
    labels: dict[str, str]
    environment: dict[str, str]
    # Evidence belongs to this. Docker's own ID differs between image stores, and a digest needs a push.
    content_id: str

    @classmethod
    def from_inspection(cls, facts: dict[str, Any]) -> "Image":
        config = facts.get("Config") or {}
        layers = facts["RootFS"].get("Layers") or []
        content = {"layers": layers, "config": {key: config[key] for key in _RUN_TIME_KEYS if config.get(key)}}
        digest = hashlib.sha256(json.dumps(content, sort_keys=True, separators=(",", ":")).encode()).hexdigest()
        return cls(
            id=facts["Id"],
            tags=tuple(facts.get("RepoTags") or ()),
            digests=tuple(facts.get("RepoDigests") or ()),
            size_bytes=facts["Size"],
            layers=tuple(layers),
            labels=config.get("Labels") or {},
            environment=dict(entry.partition("=")[::2] for entry in config.get("Env") or ()),
            content_id=f"sha256:{digest}",
        )
