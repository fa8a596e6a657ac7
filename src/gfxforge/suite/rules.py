"""recipes/checks.yaml, and what it means for one check on one image."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from typing import TypeVar

from gfxforge.base.errors import BadInput, suggest
from gfxforge.base.yamlfile import read_document
from gfxforge.catalog import Catalog
from gfxforge.catalog.catalog import recipe_files
from gfxforge.catalog.model import Scope
from gfxforge.catalog.values import Format, Line, Name, RecipeEntry
from gfxforge.suite.checks import INPUT_FLAGS, Check, all_checks
from gfxforge.suite.options import SuiteOptions
from gfxforge.suite.subject import Subject
from gfxforge.suite.suppressions import Suppression, SuppressionEntry


class CheckRule(Scope):
    checks: tuple[Line, ...]
    steps: tuple[Line, ...] = ()
    # Only the checks that need one of these.
    needs: tuple[Name, ...] = ()
    tensile: tuple[Name, ...] = ()
    reason: Line

    def applies(self, check: Check, subject: Subject, *, in_doubt: bool) -> bool:
        """`in_doubt` settles the conditions that somebody else's image leaves open."""
        if self.tensile and not (subject.cell.tensile in self.tensile if subject.cell else in_doubt):
            return False
        if (self.stacks or self.rocm) and subject.stack is None and not in_doubt:
            return False
        if self.needs and not set(self.needs) & set(check.needs):
            return False
        named = any(fnmatchcase(check.name, pattern) for pattern in self.checks)
        return named and self.covers(subject.target.name, subject.stack)


class HarmlessFinding(CheckRule, SuppressionEntry):
    """A finding in a component's own program that can change no result."""


_Rule = TypeVar("_Rule", bound=CheckRule)


class ChecksFile(RecipeEntry):
    format: Format
    left_out: tuple[CheckRule, ...] = ()
    risky: tuple[CheckRule, ...] = ()
    optional: tuple[CheckRule, ...] = ()
    harmless: tuple[HarmlessFinding, ...] = ()


@dataclass(frozen=True)
class PlannedCheck:
    """How one check is to run on one image."""

    check: Check
    required: bool
    # Why it does not run at all, if it does not.
    skip_reason: str = ""
    steps_left_out: tuple[str, ...] = ()
    # Whether another run could take in more of its steps.
    partial: bool = False
    # Whether it loads the ROCm inside a cell's wheel, and not the image's own.
    on_wheel: bool = False
    harmless: tuple[Suppression, ...] = ()

    def leaves_out(self, step: str) -> bool:
        return any(fnmatchcase(step, pattern) for pattern in self.steps_left_out)


def read_rules(catalog: Catalog) -> list[ChecksFile]:
    documents = [read_document(path) for path in recipe_files(catalog.directories, "checks")]
    files = [document.parse(ChecksFile) for document in documents]
    checks = all_checks(catalog)
    for document, file in zip(documents, files, strict=True):
        for kind in ("left_out", "risky", "optional", "harmless"):
            # The suite's own checks excuse no finding.
            names = [check.name for check in checks if check.program or kind != "harmless"]
            for index, rule in enumerate(getattr(file, kind)):
                # A misspelt name in a risky rule would hang somebody's desktop.
                for key, words, known in (
                    ("checks", rule.checks, names),
                    ("targets", rule.targets, catalog.targets),
                    ("stacks", rule.stacks, catalog.stacks),
                    ("tensile", rule.tensile, catalog.tensile),
                ):
                    for word in words:
                        if not any(fnmatchcase(name, word) for name in known):
                            where = document.where(kind, index, key)
                            raise BadInput(f"{where}: {key}: {word!r} is not known.", next_step=suggest(word, known))
    return files


def plan_checks(checks: Iterable[Check], subject: Subject, options: SuiteOptions) -> list[PlannedCheck]:
    rules = read_rules(subject.catalog)
    return [_plan_check(check, subject, options, rules) for check in checks]


def plan_wheel_checks(checks: Iterable[Check], subject: Subject, options: SuiteOptions) -> list[PlannedCheck]:
    """A wheel's program loads the wheel's libraries, so their checks run on those too. It need not have them all."""
    brought = {name for part in subject.cell.included for name in part.brings} if subject.cell else set()
    libraries = {check: set(check.needs) - {"hip"} for check in checks if check.source}
    fitting = [check for check, needs in libraries.items() if needs and needs <= brought]
    planned = plan_checks(fitting, replace(subject, components=subject.components | brought), options)
    return [replace(each, required=False, on_wheel=True) for each in planned]


def _plan_check(check: Check, subject: Subject, options: SuiteOptions, rules: list[ChecksFile]) -> PlannedCheck:
    def applying(listed: Iterable[_Rule], *, in_doubt: bool = False) -> list[_Rule]:
        return [rule for rule in listed if rule.applies(check, subject, in_doubt=in_doubt)]

    risky = options.risky
    by_design = applying(rule for file in rules for rule in file.left_out)
    dangers = applying((rule for file in rules for rule in file.risky), in_doubt=True)
    reasons = [
        *filter(None, map(subject.lacks, check.needs)),
        *(f"left out by design: {rule.reason}" for rule in by_design if not rule.steps),
        *(f"needs --risky: {rule.reason}" for rule in dangers if not rule.steps and not risky),
        *([f"needs {INPUT_FLAGS.get(check.input, check.input)}"] if check.input and not options.inputs(check) else []),
    ]
    extra = check.is_extra or any(not rule.steps for rule in dangers)
    optional = extra or applying(rule for file in rules for rule in file.optional)
    steps = (step for rule in by_design + ([] if risky else dangers) for step in rule.steps)
    asked = options.inputs(check) or (check.on_request and not reasons)
    required = not (reasons or optional) and all(map(subject.promises, check.needs))
    # The first file is the shipped one. A user's own rule could leave out the very step that has failed.
    by_user = applying(rule for file in rules[1:] for rule in (*file.left_out, *file.harmless))
    partial = options.step is not None or bool(by_user or (dangers and not risky))
    # What the user asked for, or supplied input for, must not be passed over in silence.
    required |= bool(asked)
    excuses = applying(rule for file in rules for rule in file.harmless)
    harmless = tuple(Suppression(f"checks.yaml ({rule.reason})", rule.rule) for rule in excuses)
    return PlannedCheck(check, required, reasons[0] if reasons else "", tuple(steps), partial, harmless=harmless)
