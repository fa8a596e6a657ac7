"""Copy an unpacked package, cut down to one processor, and report what was done to each file."""

import filecmp
import os
import shutil
import stat
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ..errors import FormatError, NotUnderstood, Refusal
from ..formats import bundle, contents
from ..formats.contents import ContentType
from ..formats.region import Region, align_up, open_region, pad_to
from .library import cut_library
from .tensile_directory import TensilePlan, plan_directory

REPORT_FORMAT = 1
_WORTH_LINKING = 1 << 16


@dataclass
class CutReport:
    arch: str
    no_asm: bool
    bytes_before: int = 0
    bytes_after: int = 0
    targets: set[str] = field(default_factory=set)
    has_target: bool = False
    files: list[dict[str, Any]] = field(default_factory=list)
    left_whole: list[dict[str, str]] = field(default_factory=list)
    lacking: list[dict[str, Any]] = field(default_factory=list)

    def to_json(self) -> dict[str, Any]:
        fields = {key: value for key, value in vars(self).items() if key != "has_target"}
        return {"format": REPORT_FORMAT, **fields, "targets": sorted(self.targets)}


def cut_tree(source: Path, destination: Path, processor: str, *, no_asm: bool = False) -> CutReport:
    if not source.is_dir():
        raise Refusal(f"{source} is not a directory")
    if destination.resolve().is_relative_to(source.resolve()):
        raise Refusal(f"{destination} lies inside {source}")
    if destination.exists() and any(destination.iterdir()):
        raise Refusal(f"{destination} exists and is not empty")
    cutter = _Cutter(source, destination, CutReport(processor, no_asm))
    cutter.directory(Path())
    cutter.drop_dead_links()
    report = cutter.report
    if report.targets and not report.has_target:
        raise Refusal(f"{source} has no device code for {processor}; it has {', '.join(sorted(report.targets))}")
    return report


class _Cutter:
    def __init__(self, source: Path, destination: Path, report: CutReport) -> None:
        self._source, self._destination, self.report = source, destination, report
        self._processor = report.arch
        self._by_inode: dict[tuple[int, int], Path] = {}
        self._links: list[Path] = []
        self._dropped: set[Path] = set()

    def directory(self, path: Path) -> None:
        source = self._source / path
        (self._destination / path).mkdir(parents=True, exist_ok=True)
        modes = {child.name: child.lstat().st_mode for child in sorted(source.iterdir())}
        files = [name for name, mode in modes.items() if stat.S_ISREG(mode)]
        plan = plan_directory(source, files, self._processor, no_asm=self.report.no_asm)
        twins: dict[tuple[int, ...], list[Path]] = defaultdict(list)
        for name, mode in modes.items():
            if stat.S_ISDIR(mode):
                self.directory(path / name)
            elif stat.S_ISREG(mode):
                self._file(path / name, plan, twins)
            else:
                self._special(path / name, mode)
        self._copy_attributes(path)

    def drop_dead_links(self) -> None:
        root = self._source.resolve()
        for path in self._links:
            if any(Path(os.path.realpath(root / path)) == root / dropped for dropped in self._dropped):
                (self._destination / path).unlink()
                self._copy_attributes(path.parent)
                self._record(path, "dropped", 0, 0, "a link to a dropped file")

    def _special(self, path: Path, mode: int) -> None:
        source, destination = self._source / path, self._destination / path
        if stat.S_ISLNK(mode):
            destination.symlink_to(source.readlink())
            self._links.append(path)
        else:
            os.mknod(destination, mode, source.lstat().st_rdev)
        self._copy_attributes(path)

    def _file(self, path: Path, plan: TensilePlan, twins: dict[tuple[int, ...], list[Path]]) -> None:
        source, destination = self._source / path, self._destination / path
        status = source.stat()
        first = self._by_inode.setdefault((status.st_dev, status.st_ino), destination)
        if first != destination and first.exists() and path.name not in plan.drop:
            destination.hardlink_to(first)
            return
        action, reason = self._write(path, plan)
        size = 0
        if action == "dropped":
            self._dropped.add(path)
        else:
            self._copy_attributes(path)
            size = destination.stat().st_size
            # Tensile writes the same code object under several names.
            if action == "kept" and size >= _WORTH_LINKING:
                alike = twins[size, status.st_mode, status.st_mtime_ns, status.st_uid, status.st_gid]
                if twin := next((each for each in alike if filecmp.cmp(each, destination, shallow=False)), None):
                    destination.unlink()
                    destination.hardlink_to(twin)
                    action, reason, size = "linked", f"the same bytes as {twin.name}", 0
                else:
                    alike.append(destination)
        self._record(path, action, status.st_size, size, reason)

    def _record(self, path: Path, action: str, before: int, after: int, reason: str) -> None:
        report = self.report
        report.bytes_before += before
        report.bytes_after += after
        if action == "left-whole":
            report.left_whole.append({"path": str(path), "reason": reason})
        if action != "copied":
            entry = {"path": str(path), "action": action, "bytes_before": before, "bytes_after": after}
            report.files.append(entry | ({"reason": reason} if reason else {}))

    def _write(self, path: Path, plan: TensilePlan) -> tuple[str, str]:
        source, destination = self._source / path, self._destination / path
        if path.name in plan.drop:
            return "dropped", plan.drop[path.name]
        if path.name in plan.rewrite:
            destination.write_bytes(plan.rewrite[path.name])
            return "cut", ""
        try:
            if path.name in plan.left_whole:
                raise NotUnderstood(plan.left_whole[path.name])
            with open_region(source) as region:
                action, reason = self._cut_code(path, region)
        except FormatError as error:
            action, reason = "left-whole", str(error)
        if action not in ("cut", "dropped"):
            shutil.copyfile(source, destination)
        return action, reason

    def _cut_code(self, path: Path, region: Region) -> tuple[str, str]:
        targets = contents.targets_in(region)
        if not targets:
            return "copied", ""
        own = {target for target in targets if target.serves(self._processor)}
        self.report.targets |= set(map(str, targets))
        self.report.has_target |= bool(own)
        if own == targets:
            return "kept", ""
        kind = contents.kind_of(region.head(contents.HEAD_SIZE))
        if not own and "gfx" not in str(path):
            self.report.lacking.append({"path": str(path), "targets": sorted(map(str, targets))})
        if not own and kind in (ContentType.CODE_OBJECT, ContentType.BUNDLE, ContentType.KPACK):
            return "dropped", "for another target"
        if kind not in (ContentType.HOST, ContentType.BUNDLE):
            raise NotUnderstood(
                "a static library" if kind is ContentType.ARCHIVE else "a kpack archive of several targets"
            )
        with (self._destination / path).open("wb") as out:
            if kind is ContentType.HOST:
                cut_library(region, self._processor, out)
            else:
                for each in bundle.read_bundles(region):
                    pad_to(out, align_up(out.tell(), bundle.ALIGNMENT))
                    bundle.write_cut(each, self._processor, out)
        return "cut", ""

    def _copy_attributes(self, path: Path) -> None:
        source, destination = self._source / path, self._destination / path
        if os.geteuid() == 0:
            status = source.lstat()
            os.lchown(destination, status.st_uid, status.st_gid)
        shutil.copystat(source, destination, follow_symlinks=False)
