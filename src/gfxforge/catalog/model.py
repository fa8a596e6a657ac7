"""The shape of the recipes for targets, stacks, Tensile variants and components."""

from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from gfxforge.catalog.values import (
    Address,
    Entry,
    Format,
    ImageName,
    Line,
    Name,
    PackageName,
    PathGlob,
    TargetName,
    Variable,
    Version,
    VersionRange,
    in_range,
    matching,
)


class Base(Entry):
    name: Name
    image: ImageName
    suite: Name
    signing_keys: tuple[Annotated[str, matching(r"[0-9A-F]{40}", "a key's full fingerprint")], ...] = ()


class Overlay(Entry):
    suite: Name
    sources: tuple[PackageName, ...]


class Stack(Entry):
    name: Name
    vendor: Name
    rocm: Version
    releases: tuple[Version, ...] = ()
    preferred: bool = False
    base: Name
    suite: Name
    snapshot: Address | None = None
    overlay: Overlay | None = None

    @property
    def title(self) -> str:
        return f"ROCm {self.rocm} ({self.vendor.title()} {self.name})"

    @property
    def version_key(self) -> tuple[int, ...]:
        return tuple(map(int, self.rocm.split(".")))


class Scope(Entry):
    """Where a rule holds. Every condition that is given must be met."""

    targets: tuple[TargetName, ...] = ()
    except_targets: tuple[TargetName, ...] = ()
    stacks: tuple[Name, ...] = ()
    rocm: VersionRange = ""

    def covers(self, arch: str, stack: Stack | None = None) -> bool:
        """With no stack, only the target is compared."""
        if arch in self.except_targets or (self.targets and arch not in self.targets):
            return False
        return stack is None or ((not self.stacks or stack.name in self.stacks) and in_range(stack.rocm, self.rocm))


class Limit(Scope):
    """Something that cannot work, and why. `{arch}` in the texts stands for the target."""

    reason: Line
    instead: Line = ""


class Setting(Scope):
    """An environment variable of the image."""

    name: Variable
    value: Line
    reason: Line


class Card(Entry):
    name: Line
    compute_units: Annotated[int, Field(gt=0)]


class Target(Entry):
    name: TargetName
    family: Line
    wave_size: int
    features: tuple[Literal["sramecc", "xnack"], ...] = ()
    amd_support: Line
    compatible_with: TargetName | None = None
    default_tensile: Name = "full"
    limits: tuple[Limit, ...] = ()
    cards: tuple[Card, ...]

    @property
    def compute_units(self) -> tuple[int, ...]:
        return tuple(sorted({card.compute_units for card in self.cards}))

    @property
    def gfx_version(self) -> tuple[int, int, int]:
        """Major, minor and stepping: gfx90a is 9, 0, 10."""
        return int(self.name[3:-2]), int(self.name[-2], 16), int(self.name[-1], 16)


class TensileVariant(Entry):
    name: Name
    meaning: Line
    from_packages: bool = False
    limits: tuple[Limit, ...] = ()


class Package(Entry):
    name: PackageName
    version: Version | None = None
    cut: bool = False
    drop_depends: tuple[PackageName, ...] = ()
    leave_out: tuple[PathGlob, ...] = ()
    unpacked_mb: int = 0

    @property
    def repacked(self) -> bool:
        return self.cut or bool(self.drop_depends or self.leave_out)


def _named(value: Any) -> Any:
    return {"name": value} if isinstance(value, str) else value


class Packaging(Entry):
    """A component as one stack packages it. The first package gives the component's version."""

    targets: tuple[TargetName, ...] | None = None
    needs: tuple[Name, ...] = ()
    packages: tuple[Annotated[Package, BeforeValidator(_named)], ...] = ()
    headers: tuple[PackageName, ...] = ()

    @property
    def version(self) -> str | None:
        return self.packages[0].version if self.packages else None


class Component(Entry):
    format: Format
    name: Name
    aliases: tuple[Line, ...] = ()
    title: Line
    default: bool = False
    needs: tuple[Name, ...] = ()
    tensile: bool = False
    adds_headers: bool = False
    limits: tuple[Limit, ...] = ()
    environment: tuple[Setting, ...] = ()
    stacks: dict[Name, Packaging] = Field(default_factory=dict)

    def needs_on(self, stack: Stack) -> tuple[str, ...]:
        return self.needs + (self.stacks[stack.name].needs if stack.name in self.stacks else ())


class TargetsFile(Entry):
    format: Format
    targets: tuple[Target, ...]


class StacksFile(Entry):
    format: Format
    bases: tuple[Base, ...] = ()
    stacks: tuple[Stack, ...] = ()


class TensileFile(Entry):
    format: Format
    variants: tuple[TensileVariant, ...]
