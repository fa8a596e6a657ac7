"""What a log says besides its errors: the GPUs, an override, whose build it is. It decides between causes."""

import re
from dataclasses import dataclass, field
from itertools import islice

from gfxforge.catalog import Catalog
from gfxforge.catalog.chips import is_integrated, override_for, processor_of_override
from gfxforge.catalog.issues import Situation
from gfxforge.catalog.spelling.cards import CardNames
from gfxforge.catalog.values import version_of
from gfxforge.explain.scan import LogBlock

_GFX = r"(?P<arch>gfx(?!000)\d{1,2}[0-9a-f]{2})\b"
# Where programs name the GPU at hand. File names are no guide: libraries list those of other targets.
_SHOWS_TARGET = (
    rf"GPU arch ?: {_GFX}(?![\w:+-]*[;, ] ?gfx)",
    rf"Raw device name: {_GFX}",
    rf"Device \d+: .*, {_GFX}",
    rf"^Name: +{_GFX}",
    rf"gcnArchName\W+{_GFX}",
    rf"compute={_GFX}",
    rf"gpu_type={_GFX}",
    rf"gfx_target={_GFX}",
    rf"AMD arch: {_GFX}",
    rf"amdgpu too old {_GFX}",
    rf"generated when compiling for {_GFX}",
    rf"GPU models and configuration: .*\({_GFX}",
)
# A build may have many targets, and fail for one.
_FAILS_FOR_TARGET = rf"errors? generated when compiling for {_GFX}"
_INSTALLED = (r"Successfully installed (.+)", r"Requirement already satisfied: (\S+)")
# An override changes the target that is shown, but not the card's name.
_SHOWS_CARD = (
    r"Device \d+: ([^,]{3,80}),",
    r"Device: cuda:\d+ ([^:]{3,80})",
    r"^(?:GPU|Card series): +(.{3,80})",
    r'description="([^"]{3,80})"',
    r"Marketing Name: +((?!.*(?:Ryzen|RYZEN)).{3,80})",
)
_OVERRIDE = r"""HSA_OVERRIDE_GFX_VERSION["']?[=:] ?["']?(\d+\.\d+\.\d+)\b"""
_OWN_LOG = (r"\bgfxforge(?::gfx|-base|-sdk| run | build )", r"\./inv (?:run|build|validate|rehearse|emulate)\b")
_UNUSED_OPTIONS = "variables were not used by the project:"
_UNUSED_CHARACTERS = 2000
_MOST_NAMES = 64


@dataclass
class LogContext:
    catalog: Catalog
    # The target that the user named.
    given: str | None = None
    shown: set[str] = field(default_factory=set)
    failed: set[str] = field(default_factory=set)
    named: set[str] = field(default_factory=set)
    installed: set[str] = field(default_factory=set)
    overrides: set[str] = field(default_factory=set)
    is_own: bool = False
    _after_cmake_warning: str = ""

    def read(self, block: LogBlock) -> None:
        self.shown.update(match["arch"] for pattern in _SHOWS_TARGET for _, match in block.matches(pattern))
        self.failed.update(match["arch"] for _, match in block.matches(_FAILS_FOR_TARGET))
        lists = (match[1] for pattern in _INSTALLED for _, match in block.matches(pattern))
        self.installed.update(_module_of(package) for each in lists for package in each.split())
        self.overrides.update(match[1] for _, match in islice(block.matches(_OVERRIDE), _MOST_NAMES))
        if names := {match[1] for pattern in _SHOWS_CARD for _, match in islice(block.matches(pattern), _MOST_NAMES)}:
            known = CardNames(self.catalog)
            self.named.update(filter(None, (_only(known.targets_of(name)) for name in names)))
        self.is_own = self.is_own or any(any(block.matches(pattern)) for pattern in _OWN_LOG)
        start = 0 if self._after_cmake_warning else block.text.find(_UNUSED_OPTIONS)
        if start >= 0:
            room = _UNUSED_CHARACTERS - len(self._after_cmake_warning)
            self._after_cmake_warning += block.text[start : start + room]

    @property
    def arch(self) -> str | None:
        return self.given or _only(self.failed or self.shown or self._cards())

    def facts(self, caught: dict[str, str]) -> dict[str, str | None]:
        """For the texts of an issue, with what its sign caught."""
        card = _only(self._cards()) or caught.get("arch")
        return {
            "arch": self.arch,
            "card_arch": card,
            "override": _only(self.overrides),
            "effective": self._posed(),
            "sibling": self._sibling_advice(card),
            "copy": _copy_at(caught.get("path", "")),
            "unused": ", ".join(_unused_options(self._after_cmake_warning)),
            **caught,
        }

    def shows(self, situation: Situation, facts: dict[str, str | None]) -> bool:
        """The facts are those of the line in question."""
        arch = facts["arch"]
        cards = self._cards()
        integrated = {card for card in cards if is_integrated(card, self.catalog)}
        posed = self._posed()
        match situation:
            case Situation.OVERRIDE_ACROSS_GENERATIONS:
                return bool(posed and cards) and _generation(posed or "") not in map(_generation, cards)
            case Situation.OVERRIDE_IN_EFFECT:
                return bool(posed and cards) and posed not in cards and arch in (None, posed, *cards)
            case Situation.INTEGRATED_ALONE:
                return bool(cards) and cards == integrated
            case Situation.INTEGRATED_BESIDE_CARD:
                return bool(integrated) and cards != integrated and arch in (None, *integrated)
            case Situation.MODULE_INSTALLED:
                return _module_of(facts.get("module") or "?") in self.installed

    def _posed(self) -> str | None:
        return processor_of_override(_only(self.overrides) or "")

    def _cards(self) -> set[str]:
        """The real targets, as far as they can be told."""
        return {self.given} if self.given else self.named | (self.shown - {self._posed()})

    def _sibling_advice(self, card: str | None) -> str | None:
        if not (other := self.catalog.compatible_target(card)):
            return None
        return f"Stock packages that lack {card} need HSA_OVERRIDE_GFX_VERSION={override_for(other)}, for {other}."


def _only(values: set[str]) -> str | None:
    return next(iter(values)) if len(values) == 1 else None


def _module_of(name: str) -> str:
    """From `PyYAML-6.0.1`, `joblib>=1.4` or `Tensile.Common`. A module is mostly named as its package, less the Py."""
    return re.split(r"-\d|[^\w-]", name.lower())[0].replace("-", "_").removeprefix("py") or name


def _generation(processor: str) -> tuple[int, int]:
    major, minor, _ = version_of(processor)
    # RDNA3.5 runs most of RDNA3's code.
    return major, 0 if major == 11 else minor


def _unused_options(text: str) -> list[str]:
    """CMake lists them one to a line, indented, and other tools put their own marks before each line."""
    names: list[str] = []
    for line in text.splitlines()[1:]:
        if found := re.fullmatch(r"[#\d.\s]*([A-Za-z]\w*)\s*", line):
            names.append(found[1])
        elif names or re.search("[A-Za-z]", line):
            break
    return names


def _copy_at(path: str) -> str | None:
    """Whose ROCm a file belongs to. Repairing the system's copy does nothing for a bundled one."""
    plain = re.sub(r"\\+", "/", path)
    if wheel := re.search(r"(?:site|dist)-packages/+([\w.-]+)", plain):
        return f"the copy inside the Python package {wheel[1]} (the system's ROCm is not used)"
    if plain.startswith(("/opt/rocm", "/usr/lib/x86_64", "/usr/lib64", "/usr/lib/roc", "/usr/lib/hip", "/lib/")):
        return "the system's copy"
    directory = re.sub(r"/+(rocblas|hipblaslt)/library$", "", plain.rpartition("/")[0])
    return f"the copy in {directory}" if directory else None
