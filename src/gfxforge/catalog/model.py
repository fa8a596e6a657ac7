"""The shape of the recipes for targets, stacks, Tensile variants and components."""

import re
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from gfxforge.catalog.values import (
    Address,
    AddressPattern,
    Directory,
    Fingerprint,
    Format,
    GenericName,
    GitRef,
    ImageName,
    Licence,
    Line,
    MachineNumber,
    Name,
    PackageName,
    PackagePattern,
    PathGlob,
    RecipeEntry,
    Regex,
    RelativePath,
    StackName,
    TargetName,
    Variable,
    Version,
    VersionRange,
    filled,
    in_range,
    matching,
    version_of,
)


class Base(RecipeEntry):
    name: Name
    image: ImageName
    suite: Name
    signing_keys: tuple[Fingerprint, ...] = ()


class Overlay(RecipeEntry):
    suite: Name
    sources: tuple[PackageName, ...]


class Repository(RecipeEntry):
    """An apt repository beside the base system's own. Its key is fetched anew, and must have this fingerprint."""

    address: AddressPattern
    suite: Name | None = None
    key: Address
    fingerprint: Fingerprint


class Stack(RecipeEntry):
    name: StackName
    vendor: Name
    rocm: Version
    releases: tuple[Version, ...] = ()
    preferred: bool = False
    base: Name
    suite: Name
    snapshot: Address | None = None
    overlay: Overlay | None = None
    prefix: Directory = "/usr"
    tag: GitRef = "rocm-{release}"
    # A vendor's, beside those of the base.
    repositories: tuple[Repository, ...] = ()
    # The system that lends its Python, CMake and ccache to the build, as the base's own may be too old.
    tools_base: Name | None = None
    # Whose packages ROCm is: the base system's own, or a vendor's on top of it. Each has its dockerfiles/systems/.
    system: Literal["distribution", "vendor"] = "distribution"
    # Under the prefix.
    library_directory: RelativePath = "lib/x86_64-linux-gnu"
    # The HIP runtime's packages bring the compiler, so every image has it.
    holds_compiler: bool = False

    @model_validator(mode="before")
    @classmethod
    def _as_vendors_do(cls, keys: Any) -> Any:
        usual = {"system": "vendor", "library_directory": "lib", "holds_compiler": True}
        return usual | keys if isinstance(keys, dict) and keys.get("repositories") else keys

    @property
    def is_distribution(self) -> bool:
        return self.system == "distribution"

    @property
    def maker(self) -> str:
        return f"{self.vendor.title()} {self.name}" if self.is_distribution else self.vendor.upper()

    @property
    def packager(self) -> str:
        """The short form of `maker`."""
        return self.name if self.is_distribution else self.maker

    @property
    def title(self) -> str:
        return f"ROCm {self.rocm} ({self.maker})"

    @property
    def in_wheels(self) -> "Stack":
        """The ROCm inside a wheel is AMD's build of the same series, whatever the image is made of."""
        return self.model_copy(update={"vendor": "amd", "name": f"amd-{self.rocm}"})

    @property
    def placeholders(self) -> dict[str, str]:
        major, minor, patch = (*self.version_key, 0, 0)[:3]
        words = {"rocm": self.rocm, "release": f"{major}.{minor}.{patch}", "series": f"{major}.{minor}"}
        return words | {"tag": filled(self.tag, words), "prefix": self.prefix}

    @property
    def version_key(self) -> tuple[int, ...]:
        return tuple(map(int, self.rocm.split(".")))


class Scope(RecipeEntry):
    """Where a rule holds. Every condition that is given must be met."""

    targets: tuple[TargetName, ...] = ()
    except_targets: tuple[TargetName, ...] = ()
    vendor: Name | None = None
    stacks: tuple[StackName, ...] = ()
    rocm: VersionRange = ""

    def covers(self, arch: str, stack: Stack | None = None) -> bool:
        """With no stack, only the target is compared."""
        if arch in self.except_targets or (self.targets and arch not in self.targets):
            return False
        return stack is None or self.covers_stack(stack)

    def covers_stack(self, stack: Stack) -> bool:
        named = self.vendor in (None, stack.vendor) and (not self.stacks or stack.name in self.stacks)
        return named and in_range(stack.rocm, self.rocm)


class VariantScope(Scope):
    """A scope that may also name values of --tensile."""

    variants: tuple[Name, ...] = ()

    def applies(self, arch: str, stack: Stack, tensile: str | None) -> bool:
        return self.covers(arch, stack) and (not self.variants or tensile in self.variants)


class Limit(VariantScope):
    """Something that cannot work, and why. `{arch}` in the texts stands for the target."""

    reason: Line
    instead: Line = ""


class Setting(Scope):
    """An environment variable of the image."""

    name: Variable
    value: Line
    reason: Line


class CardModel(RecipeEntry):
    name: Line
    compute_units: Annotated[int, Field(gt=0)]
    memory_mhz: Annotated[int, Field(gt=0)] | None = None


Generation = Literal["gcn3", "vega", "cdna1", "cdna2", "cdna3", "cdna4", "rdna1", "rdna2", "rdna3", "rdna4"]


class GenericFamily(RecipeEntry):
    name: GenericName
    machine: MachineNumber


class Processor(RecipeEntry):
    name: TargetName
    # EF_AMDGPU_MACH, by which a code object names it.
    machine: MachineNumber | None = None
    generic: GenericName | None = None


class Target(Processor):
    family: Line
    generation: Generation | None = None
    # The first ROCm that knows it.
    since: Version | None = None
    # The local data share that one workgroup may use.
    lds_kib: Annotated[int, Field(gt=0)] = 64
    # An RDNA chip with 1,536 vector registers on a SIMD, and not 1,024.
    large_register_file: bool = False
    given_wave_size: int | None = Field(default=None, alias="wave_size")
    features: tuple[Literal["sramecc", "xnack"], ...] = ()
    amd_support: Line
    # A short way to write an entry of `compatibility`. Ask `Catalog.compatible_target`.
    compatible_with: TargetName | None = None
    default_tensile: Name = "full"
    default_stack: StackName | None = None
    limits: tuple[Limit, ...] = ()
    cards: tuple[CardModel, ...]

    @property
    def compute_units(self) -> tuple[int, ...]:
        return tuple(sorted({card.compute_units for card in self.cards}))

    @property
    def multiprocessor_counts(self) -> list[int]:
        return sorted(set(map(self.multiprocessors, self.compute_units)))

    def multiprocessors(self, compute_units: int) -> int:
        """What HIP reports: from RDNA on, it counts pairs of compute units."""
        return compute_units // 2 if self.gfx_version[0] >= 10 else compute_units

    @property
    def gfx_version(self) -> tuple[int, int, int]:
        """Major, minor and stepping: gfx90a is 9, 0, 10."""
        return version_of(self.name)

    @property
    def wave_size(self) -> int:
        if self.given_wave_size is not None:
            return self.given_wave_size
        is_rdna = self.generation.startswith("rdna") if self.generation else self.gfx_version[0] >= 10
        return 32 if is_rdna else 64


class Compatibility(RecipeEntry):
    """The code of each of `code` runs on the cards of each of `runs_on`."""

    code: Annotated[tuple[TargetName, ...], Field(min_length=1)]
    runs_on: tuple[TargetName, ...]
    grounds: Line
    # Components whose packages are relabelled, from the first of `code`, and why others are not.
    relabel: tuple[Name, ...] = ()
    # Where that has been proved. With none, on every stack.
    stacks: tuple[StackName, ...] = ()
    not_relabelled: dict[Name, Line] = Field(default_factory=dict)

    @property
    def giver(self) -> str:
        return self.code[0]

    @property
    def serves_compatible(self) -> bool:
        """Whether --compatible takes the giver's packages for these cards."""
        return bool(self.relabel)


class CompatibleWith(Compatibility):
    """What a target's `compatible_with` says."""

    @property
    def serves_compatible(self) -> bool:
        return True


class TensileVariant(RecipeEntry):
    name: Name
    meaning: Line
    from_packages: bool = False
    # The cutter takes the assembly kernels out of a package.
    drops_assembly: bool = False
    # Where it is compiled all the same, and why.
    compiled: tuple[Limit, ...] = ()
    limits: tuple[Limit, ...] = ()


class Package(RecipeEntry):
    name: PackageName
    version: Version | None = None
    cut: bool = False
    # It gets the component's mends, in the place of the first package.
    mended: bool = False
    drop_depends: tuple[PackageName, ...] = ()
    leave_out: tuple[PathGlob, ...] = ()
    unpacked_mb: int = 0

    @model_validator(mode="before")
    @classmethod
    def _migrate(cls, keys: Any) -> Any:
        """Stored recipes may ask for barriers, which are now mends of their known issues."""
        return {key: keys[key] for key in keys if key != "add_barriers"} if isinstance(keys, dict) else keys

    @property
    def repacked(self) -> bool:
        return self.cut or bool(self.drop_depends or self.leave_out)


def _named(value: Any) -> Any:
    return {"name": value} if isinstance(value, str) else value


class Packaging(RecipeEntry):
    """A component as one stack packages it. The first package gives the component's version."""

    targets: tuple[TargetName, ...] | None = None
    needs: tuple[Name, ...] = ()
    packages: tuple[Annotated[Package, BeforeValidator(_named)], ...] = ()
    headers: tuple[PackageName, ...] = ()
    # Components that it opens only for some calls, and what is lost without each.
    opens: dict[Name, Line] = Field(default_factory=dict)

    @property
    def serves_no_target(self) -> bool:
        """Its packages hold only the host's side, so the device code is always compiled."""
        return self.targets == ()

    @property
    def version(self) -> str | None:
        return self.packages[0].version if self.packages else None

    @property
    def library(self) -> Package | None:
        """The package that gets the component's mends."""
        return min(self.packages, key=lambda package: not package.mended, default=None)


class VendorPackages(RecipeEntry):
    """A component as a range of one vendor's releases packages it."""

    vendor: Name
    rocm: VersionRange = ""
    packages: tuple[PackagePattern, ...]


def _with_group(pattern: str) -> str:
    if not re.compile(pattern).groups:
        raise ValueError("must have the number in brackets, such as '(\\d+) passed'")
    return pattern


class ProgramCheck(RecipeEntry):
    """A check that runs one program in the image. docs/recipes.md describes each key."""

    name: Name
    summary: Line
    command: Annotated[tuple[Line, ...], Field(min_length=1)]
    # A file under scripts/ in the recipes, whose text is {script} in the command.
    script: RelativePath | None = None
    runs: Literal["quick", "always", "long", "upstream", "on-request"] = "always"
    needs: tuple[Name, ...] = ()
    package: Annotated[str, matching(r"(\{package\}|[a-z0-9])[a-z0-9.+-]+", "a Debian package name")] | None = None
    # The kind of test program that it is, if its cases can be listed and chosen.
    cases: Literal["gtest", "backend-ops"] | None = None
    steps: Line = "*"
    long_steps: Line = ""
    deadline: Annotated[int, Field(gt=0)] = 120
    judges_numbers: bool = False
    launches_kernels: bool = True
    expect: Regex | None = None
    counts: dict[Literal["passed", "failed", "skipped"], Annotated[Regex, AfterValidator(_with_group)]] = Field(
        default_factory=dict
    )


class MadeInImage(RecipeEntry):
    """A component with no package: its stages under dockerfiles/components/ make its files."""

    reason: Line
    suite_files: tuple[RelativePath, ...] = ()
    # For its stages, not for the image.
    packages: tuple[Annotated[Package, BeforeValidator(_named)], ...] = ()
    # The kind of file that --input gives it.
    input: Literal["convolutions"] | None = None

    @model_validator(mode="before")
    @classmethod
    def _migrate(cls, keys: Any) -> Any:
        """Stored recipes may say `takes_convolutions`."""
        if not (isinstance(keys, dict) and "takes_convolutions" in keys):
            return keys
        rest = {key: keys[key] for key in keys if key != "takes_convolutions"}
        return rest | {"input": "convolutions" if keys["takes_convolutions"] else None}


class LibraryPackage(Package):
    name: PackagePattern


class Library(RecipeEntry):
    """A component as a range of a vendor's releases packages it for some targets."""

    component: Name
    rocm: VersionRange = ""
    targets: tuple[TargetName, ...]
    packages: Annotated[tuple[Annotated[LibraryPackage, BeforeValidator(_named)], ...], Field(min_length=1)]
    headers: tuple[PackagePattern, ...] = ()
    needs: tuple[Name, ...] = ()

    @property
    def by_target(self) -> bool:
        return "{arch}" in self.packages[0].name


class Component(RecipeEntry):
    format: Format
    name: Name
    aliases: tuple[Line, ...] = ()
    title: Line
    licenses: tuple[Licence, ...] = ()
    default: bool = False
    # Where the default image does without it, rather than compile it.
    compiled_on_request: tuple[Limit, ...] = ()
    needs: tuple[Name, ...] = ()
    tensile: bool = False
    adds_headers: bool = False
    # Those that it puts on PATH, as shell patterns.
    programs: tuple[Line, ...] = ()
    limits: tuple[Limit, ...] = ()
    environment: tuple[Setting, ...] = ()
    stacks: dict[StackName, Packaging] = Field(default_factory=dict)
    checks: tuple[ProgramCheck, ...] = ()
    made_in_image: MadeInImage | None = None
    # The loader adds these to `stacks`. Where several match, the last one holds.
    vendors: tuple[VendorPackages, ...] = ()

    def needs_on(self, stack: Stack) -> tuple[str, ...]:
        return self.needs + (self.stacks[stack.name].needs if stack.name in self.stacks else ())


class TargetsFile(RecipeEntry):
    format: Format
    targets: tuple[Target, ...] = ()
    other_processors: tuple[Processor, ...] = ()
    generic_families: tuple[GenericFamily, ...] = ()
    compatibility: tuple[Compatibility, ...] = ()

    @property
    def pairs(self) -> list[Compatibility]:
        stated = (
            CompatibleWith(code=(each.compatible_with,), runs_on=(each.name,), grounds="its entry says so")
            for each in self.targets
            if each.compatible_with
        )
        return [*stated, *self.compatibility]


class ReleaseRule(RecipeEntry):
    """Keys of the stacks in a range of releases. A later rule replaces the keys that it gives."""

    rocm: VersionRange = ""
    base: Name | None = None
    tools_base: Name | None = None
    prefix: Directory | None = None
    tag: GitRef | None = None
    repositories: tuple[Repository, ...] | None = None
    library_directory: RelativePath | None = None
    holds_compiler: bool | None = None


class Vendor(RecipeEntry):
    """Stands for one stack for each release."""

    name: Name
    releases: tuple[Version, ...] = ()
    rules: tuple[ReleaseRule, ...] = ()
    libraries: tuple[Library, ...] = ()


class StacksFile(RecipeEntry):
    format: Format
    bases: tuple[Base, ...] = ()
    stacks: tuple[Stack, ...] = ()
    vendors: tuple[Vendor, ...] = ()


class TensileFile(RecipeEntry):
    format: Format
    variants: tuple[TensileVariant, ...]
