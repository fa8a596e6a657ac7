"""The shape of recipes/sources/: how a component is fetched and compiled, as rules that add up."""

from typing import Annotated, Self

from pydantic import Field, model_validator

from gfxforge.catalog.model import Limit, VariantScope
from gfxforge.catalog.values import (
    Address,
    AddressPattern,
    Directory,
    FilePattern,
    Format,
    GitRef,
    Line,
    Name,
    PackageName,
    PackagePattern,
    RecipeEntry,
    RelativePath,
    Sha256,
    Variable,
    matching,
)

Positive = Annotated[int, Field(gt=0)]
Requirement = Annotated[str, matching(r"[A-Za-z0-9][A-Za-z0-9._-]*==[A-Za-z0-9.+]+", "NAME==VERSION")]


class Fetch(RecipeEntry):
    """Where one directory of the source comes from. With both, `archive` is used, and `git` serves --ref."""

    # An address, or a path in the stack's Debian archive.
    archive: AddressPattern | RelativePath | None = None
    sha256: Sha256 | None = None
    git: Address | None = None
    ref: GitRef | None = None
    # A file, fetched before, that holds the ref.
    ref_in: RelativePath | None = None
    # The directories to check out, if not all.
    paths: tuple[RelativePath, ...] = ()
    submodules: tuple[RelativePath, ...] = ()

    @model_validator(mode="after")
    def _is_verified(self) -> Self:
        if self.archive and not self.sha256:
            raise ValueError("an archive needs its sha256")
        return self


class Wheels(RecipeEntry):
    index: Address | None = None
    # From that index, with all that they need.
    requirements: tuple[Requirement, ...] = ()
    # From pip's own index, and only these.
    from_pypi: tuple[Requirement, ...] = ()

    @model_validator(mode="after")
    def _has_a_source(self) -> Self:
        if bool(self.index) != bool(self.requirements) or not (self.index or self.from_pypi):
            raise ValueError("needs an index with its requirements, or from_pypi")
        return self


class OwnRocm(RecipeEntry):
    """The copy of ROCm inside a wheel."""

    # Of its libraries, in the directory that wheels are installed into.
    directory: RelativePath
    brings: tuple[Name, ...]


class Estimate(RecipeEntry):
    cpu_minutes: Positive
    disk_mb: Positive
    basis: Line


class Steps(RecipeEntry):
    """What the rules of a component add up to. docs/recipes.md describes each key."""

    version: Line = ""
    needs: tuple[Name, ...] = ()
    replaces: PackageName | None = None
    fetch: dict[RelativePath, Fetch] = Field(default_factory=dict)
    # Other projects in the source that --patch, --ref and --tree can name, each with its directory.
    bundles: dict[Name, RelativePath] = Field(default_factory=dict)
    debian_patches: bool = False
    without_debian_patches: tuple[RelativePath, ...] = ()
    patches: tuple[RelativePath, ...] = ()
    remove: tuple[FilePattern, ...] = ()
    build_packages: tuple[PackagePattern, ...] = ()
    run_packages: tuple[PackagePattern, ...] = ()
    cmake: bool = True
    # It has no device code of any one target, so one compile serves them all.
    any_target: bool = False
    directory: RelativePath | None = None
    # A CMake project under projects/ in the recipes, which is built in place of the source's own.
    project: Name | None = None
    environment: dict[Variable, Line] = Field(default_factory=dict)
    # Programs to put on PATH under other names.
    links: dict[PackageName, Directory] = Field(default_factory=dict)
    options: dict[Variable, Line] = Field(default_factory=dict)
    build_targets: tuple[Variable, ...] = ()
    # Fetched CMake projects that it is compiled against, each with its options.
    install_first: dict[RelativePath, Line] = Field(default_factory=dict)
    wheels: Wheels | None = None
    own_rocm: OwnRocm | None = None
    copy_: dict[RelativePath, Directory | RelativePath] = Field(default_factory=dict, alias="copy")
    keep: tuple[FilePattern, ...] = ()
    leave_out: tuple[FilePattern, ...] = ()
    cut: bool = False
    expects: tuple[FilePattern, ...] = ()
    device_code: tuple[FilePattern, ...] = ()
    python_module: Variable | None = None
    # The interpreter that its wheels and modules are for.
    python: PackageName = "python3"
    # What AMD's own build has, and this one does not.
    lacks: tuple[Line, ...] = ()
    job_mb: Positive = 2000
    estimate: Estimate | None = None


class SourceRule(VariantScope, Steps):
    # Such rules add up by themselves, to a wheel. The others add up to a compile.
    ready_made: bool = False
    # It fits only its own source, and so gives way to any other rule that has `fetch` or `options`.
    gives_way: bool = False
    limits: tuple[Limit, ...] = ()
    without_options: tuple[Variable, ...] = ()


class SourceFile(RecipeEntry):
    format: Format
    component: Name
    rules: tuple[SourceRule, ...]

    def after(self, earlier: tuple[SourceRule, ...]) -> tuple[SourceRule, ...]:
        """All the component's rules. A file that says nothing of a compile is about the way that the first rule is."""
        compiles = any(rule.fetch or rule.options or rule.patches for rule in self.rules)
        wheel_first = earlier[0].ready_made if earlier else any(rule.wheels for rule in self.rules)
        if compiles or not wheel_first:
            return earlier + self.rules
        return earlier + tuple(rule.model_copy(update={"ready_made": True}) for rule in self.rules)
