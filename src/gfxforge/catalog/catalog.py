"""The loaded recipes."""

from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import cached_property
from pathlib import Path

from gfxforge.base.cell_id import CellId
from gfxforge.base.textfile import read_text
from gfxforge.base.yamlfile import read_document
from gfxforge.catalog.issues import IssuesFile, KnownIssue
from gfxforge.catalog.model import Base, Compatibility, Component, Library, ProgramCheck, Stack, Target, TensileVariant
from gfxforge.catalog.sources import SourceRule
from gfxforge.catalog.substitutes import Substitute, SubstitutesFile
from gfxforge.catalog.values import in_range


def recipe_files(directories: tuple[Path, ...], kind: str) -> list[Path]:
    """`KIND.yaml` and `KIND/*.yaml` of each directory, the ones that override last."""
    return [
        path
        for directory in directories
        for path in (*directory.glob(f"{kind}.y*ml"), *sorted(directory.glob(f"{kind}/*.y*ml")))
    ]


def recipe_path(directories: tuple[Path, ...], kind: str, name: str) -> Path:
    """Of a patch, a project or a script, whose name the loader has checked. The user's comes before the shipped one."""
    return next(path for directory in reversed(directories) if (path := directory / kind / name).exists())


@dataclass(frozen=True)
class Catalog:
    directories: tuple[Path, ...]
    targets: dict[str, Target]
    bases: dict[str, Base]
    stacks: dict[str, Stack]
    tensile: dict[str, TensileVariant]
    # Each comes after those that it needs.
    components: dict[str, Component]
    # For each component that can be compiled, its rules in order.
    sources: dict[str, tuple[SourceRule, ...]]
    # For each vendor, its rules in order.
    libraries: dict[str, tuple[Library, ...]]
    # A user's entries come first.
    compatibility: tuple[Compatibility, ...]

    def library(self, component: str, stack: Stack, arch: str | None) -> Library | None:
        """The vendor's packages that hold a component for a target, or for any, unless it names its own."""
        if component not in self.components or stack.name in self.components[component].stacks:
            return None
        rules = (rule for rule in reversed(self.libraries.get(stack.vendor, ())) if rule.component == component)
        return next((rule for rule in rules if arch in (None, *rule.targets) and in_range(stack.rocm, rule.rocm)), None)

    def script_of(self, check: ProgramCheck) -> str:
        return read_text(recipe_path(self.directories, "scripts", check.script)) if check.script else ""

    def runs(self, card: str, code: str) -> bool:
        """Whether a card of one target can run the code of another, and so may pose as it."""
        return card == code or any(code in each.code and card in each.runs_on for each in self.compatibility)

    def compatible_target(self, arch: str | None) -> str | None:
        """The target whose packages --compatible takes for these cards."""
        entries = (each for each in self.compatibility if each.serves_compatible and arch in each.runs_on)
        return next((each.giver for each in entries), None)

    def relabelling(self, arch: str) -> Compatibility | None:
        """The entry that names a target's giver."""
        return next((each for each in self.compatibility if each.relabel and arch in each.runs_on), None)

    @cached_property
    def issues(self) -> dict[str, KnownIssue]:
        """Read on first use, since planning needs none."""
        files = (read_document(path).parse(IssuesFile) for path in recipe_files(self.directories, "issues"))
        issues: dict[str, KnownIssue] = {}
        for issue in (issue for file in files for issue in file.issues):
            issues[issue.id] = issue.replacing(issues.get(issue.id))
        return issues

    @property
    def overlays(self) -> list[str]:
        """The user's own directories."""
        return [str(directory) for directory in self.directories[1:]]

    @cached_property
    def bundled(self) -> dict[str, str]:
        """The projects that are compiled as part of a component, each with that component."""
        return {name: owner for owner, rules in self.sources.items() for rule in rules for name in rule.bundles}

    def cell_id(self, text: str) -> CellId:
        return CellId.parse(text, {stack.vendor for stack in self.stacks.values()}, self.tensile)

    def component_with(self, program: str) -> str | None:
        having = (name for name, each in self.components.items() if any(fnmatchcase(program, p) for p in each.programs))
        return next(having, None)

    @cached_property
    def substitutes(self) -> dict[str, Substitute]:
        files = (read_document(path).parse(SubstitutesFile) for path in recipe_files(self.directories, "substitutes"))
        return {each.name: each for file in files for each in file.substitutes}

    def substitute_for(self, word: str) -> Substitute | None:
        return next((each for each in self.substitutes.values() if each.is_called(word)), None)

    def card_faults(self, arch: str) -> list[KnownIssue]:
        """Those of a target in particular, which anyone's image may have."""
        return [issue for issue in self.issues.values() if issue.fault and arch in issue.targets]
