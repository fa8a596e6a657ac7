"""What an inspection can find. The names of the rules are public and never change."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from gfxforge.catalog.issues import Severity


class Rule(StrEnum):
    TARGET_MISSING = "target-missing"
    TARGET_PARTIAL = "target-partial"
    TARGET_FEATURES = "target-features"
    TARGET_MISLABELLED = "target-mislabelled"
    TARGET_OVERRIDDEN = "target-overridden"
    CODE_TOO_NEW = "code-too-new"
    CODE_EMPTY = "code-empty"
    FILE_DAMAGED = "file-damaged"
    FILE_CHANGED = "file-changed"
    FILE_MISSING = "file-missing"
    FILE_PRIVATE = "file-private"
    ARCHIVE_UNREAD = "archive-unread"
    FILE_UNREADABLE = "file-unreadable"
    FORMAT_UNKNOWN = "format-unknown"
    OVER_LIMIT = "over-limit"
    LINK_LEAVES_ROOT = "link-leaves-root"
    INDEX_MISSING = "index-missing"
    INDEX_FILE_MISSING = "index-file-missing"
    INDEX_KERNEL_MISSING = "index-kernel-missing"
    EXTOP_MISSING = "extop-missing"
    EXTOP_MISMATCH = "extop-mismatch"
    KNOWN_BAD_KERNELS = "known-bad-kernels"
    REGISTER_OVERWRITTEN = "register-overwritten"
    STALE_DESCRIPTOR = "stale-descriptor"
    LIBRARY_MISSING = "library-missing"
    LIBRARY_EXTERNAL = "library-external"
    SYMBOL_MISSING = "symbol-missing"
    SYMBOL_VERSION_MISSING = "symbol-version-missing"
    ROCM_COPIES = "rocm-copies"
    ROCM_MIXED = "rocm-mixed"
    LOADER_NAME_MISSING = "loader-name-missing"
    RUNTIME_COMPILE_MISSING = "runtime-compile-missing"
    NO_DEVICE_CODE = "no-device-code"


@dataclass(frozen=True, slots=True)
class Finding:
    rule: Rule
    severity: Severity
    path: str
    message: str
    cure: str
    # Where others have reported this kind of fault.
    reports: tuple[str, ...] = ()

    def to_json(self) -> dict[str, Any]:
        return {
            "rule": self.rule.value,
            "severity": self.severity.value,
            "path": self.path,
            "message": self.message,
            "cure": self.cure,
            "reports": list(self.reports),
        }


REINSTALL = "Install or build the whole package again; do not mix or prune its files by hand."


def some(names: Iterable[object], shown: int = 3) -> str:
    """The first few of a list that may be very long."""
    texts = [text if len(text := str(name)) <= 200 else f"{text[:197]}..." for name in names]
    return ", ".join(texts[:shown]) + (f" and {len(texts) - shown:,} more" if texts[shown:] else "")
