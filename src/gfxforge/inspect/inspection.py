"""The result of an inspection."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from gfxforge.base.words import counted
from gfxforge.catalog.issues import Severity
from gfxforge.inspect.findings import Finding

FORMAT = 1


@dataclass(frozen=True, slots=True)
class TargetCode:
    target: str
    size_bytes: int
    code_objects: int
    # Empty for bitcode, and for compressed code of a target that was not asked about.
    versions: tuple[int, ...]


@dataclass(frozen=True, slots=True)
class InspectedFile:
    path: str
    kind: str
    size_bytes: int
    # With their features. For an index, the processors that it names.
    targets: tuple[str, ...]
    code: tuple[TargetCode, ...]
    compressed: bool

    def to_json(self) -> dict[str, Any]:
        return {
            "path": self.path,
            "kind": self.kind,
            "size_bytes": self.size_bytes,
            "targets": list(self.targets),
            "compressed": self.compressed,
            "code": [
                {
                    "target": code.target,
                    "size_bytes": code.size_bytes,
                    "code_objects": code.code_objects,
                    "versions": list(code.versions),
                }
                for code in self.code
            ],
        }


@dataclass(frozen=True)
class Inspection:
    what: str
    arch: str | None
    files: tuple[InspectedFile, ...]
    findings: tuple[Finding, ...]
    cell: str | None = None
    content_id: str | None = None
    # By library. Only of an image that is judged as one target.
    kernels: Mapping[str, Sequence[str]] = field(default_factory=dict)

    @property
    def errors(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.severity is Severity.ERROR]

    @property
    def warnings(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.severity is Severity.WARNING]

    @property
    def ok(self) -> bool:
        return not self.errors

    @property
    def files_with_code(self) -> int:
        return sum(bool(file.code) for file in self.files)

    @property
    def summary(self) -> str:
        files = counted(self.files_with_code, "file")
        verdict = f"{counted(len(self.errors), 'error')}, {counted(len(self.warnings), 'warning')}"
        return f"{files} with device code; " + (f"as {self.arch}: {verdict}" if self.arch else verdict)

    def to_json(self) -> dict[str, Any]:
        return {
            "format": FORMAT,
            "what": self.what,
            "arch": self.arch,
            "cell": self.cell,
            "content_id": self.content_id,
            "ok": self.ok,
            "files": [file.to_json() for file in self.files],
            "findings": [finding.to_json() for finding in self.findings],
        }
