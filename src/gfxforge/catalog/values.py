"""The kinds of value in recipes. Those that reach a Dockerfile or a shell admit only harmless characters."""

import re
from collections.abc import Iterable, Mapping
from functools import cache
from typing import Annotated, TypeVar

from packaging.specifiers import InvalidSpecifier, SpecifierSet
from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, ValidationInfo


class RecipeEntry(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)


AnyEntry = TypeVar("AnyEntry", bound=RecipeEntry)


def overlaid(entries: Iterable[tuple[str, AnyEntry]], *kept: str) -> dict[str, AnyEntry]:
    """A later entry replaces the one of its name, but for the `kept` keys: a user's copy may be older than those."""
    named: dict[str, AnyEntry] = {}
    for name, entry in entries:
        unset = set(kept) - entry.model_fields_set if name in named else ()
        named[name] = entry.model_copy(update={key: getattr(named[name], key) for key in unset})
    return named


def matching(pattern: str, wanted: str) -> AfterValidator:
    def check(value: str) -> str:
        if not re.fullmatch(pattern, value):
            raise ValueError(f"must be {wanted}")
        return value

    return AfterValidator(check)


@cache
def in_range(version: str, versions: str) -> bool:
    """Whether a version lies in a range such as `>=5,<6.2`. The empty range holds all."""
    return SpecifierSet(versions).contains(version)


def version_of(processor: str) -> tuple[int, int, int]:
    """Major, minor and stepping: gfx90a is 9, 0, 10."""
    return int(processor[3:-2]), int(processor[-2], 16), int(processor[-1], 16)


def _machine_number(value: object) -> int:
    if not re.fullmatch(r"0x(?!00)[0-9a-fA-F]{2}", str(value)):
        raise ValueError("must be two hexadecimal digits such as 0x2a")
    return int(str(value), 16)


def _version_range(value: str) -> str:
    try:
        SpecifierSet(value)
    except InvalidSpecifier:
        raise ValueError("must be a range of versions such as '>=5,<6.2'") from None
    return value


def _regular_expression(value: str, info: ValidationInfo) -> str:
    # Most tasks use none of the hundreds that ship, and a test compiles those.
    if info.context and info.context["shipped"]:
        return value
    try:
        re.compile(value)
    except re.error as error:
        raise ValueError(f"must be a regular expression: {error}") from None
    return value


Format = Annotated[int, Field(ge=1)]
Name = Annotated[str, matching(r"[a-z0-9]+(-[a-z0-9]+)*", "lowercase words joined by hyphens")]
StackName = Annotated[str, matching(r"[a-z0-9]+([.-][a-z0-9]+)*", "a stack's name, such as sid or amd-6.4.4")]
TargetName = Annotated[str, matching(r"gfx[0-9]{1,2}[0-9a-f]{2}", "a target such as gfx803")]
GenericName = Annotated[str, matching(r"gfx[0-9]+(-[0-9]+)?-generic", "a generic family such as gfx10-3-generic")]
MachineNumber = Annotated[int, BeforeValidator(_machine_number)]
PackageName = Annotated[str, matching(r"[a-z0-9][a-z0-9.+-]+", "a Debian package name")]
Version = Annotated[str, matching(r"[0-9]+(\.[0-9]+)*", "a version such as 6.4.4")]
VersionRange = Annotated[str, AfterValidator(_version_range)]
Regex = Annotated[str, AfterValidator(_regular_expression)]
Line = Annotated[str, matching(r"[^\x00-\x1f\x7f]*", "one line of text")]
Licence = Annotated[str, matching(r"[A-Za-z0-9.+-]+( WITH [A-Za-z0-9.-]+)?", "an SPDX identifier such as MIT")]
Variable = Annotated[str, matching(r"[A-Za-z_][A-Za-z0-9_]*", "the name of an environment variable")]
ImageName = Annotated[str, matching(r"[a-z0-9][A-Za-z0-9._/:@-]*", "an image name such as debian:trixie-slim")]
Address = Annotated[
    str, matching(r"https?://[A-Za-z0-9._:\[\]-]+(/[A-Za-z0-9._~/%+-]*)?", "an http(s) address without a password")
]
PathGlob = Annotated[
    str, matching(r"(?!.*\.\.)[A-Za-z0-9*][A-Za-z0-9._+*?/\[\]-]*", "a relative path, which may hold * and ?")
]
Fingerprint = Annotated[str, matching(r"[0-9A-F]{40}", "a key's full fingerprint")]
Sha256 = Annotated[str, matching(r"[0-9a-f]{64}", "a SHA-256 sum in hexadecimal")]
GIT_REF = r"(?!.*\.\.)[A-Za-z0-9{][A-Za-z0-9._/+{}-]*"
GitRef = Annotated[str, matching(GIT_REF, "a tag, a branch or a full commit hash")]
# These may hold {placeholders}, which the planner fills.
AddressPattern = Annotated[
    str, matching(r"https?://[A-Za-z0-9._:\[\]-]+(/[A-Za-z0-9._~/%+{}-]*)?", "an http(s) address without a password")
]
PackagePattern = Annotated[str, matching(r"[a-z0-9][a-z0-9.+{}-]+", "a Debian package name")]
RelativePath = Annotated[str, matching(r"(?!.*\.\.)[A-Za-z0-9_{][A-Za-z0-9._+~/{}-]*", "a relative path")]
FilePattern = Annotated[
    str, matching(r"(?!.*\.\.)[A-Za-z0-9*{][A-Za-z0-9._+*?/{}\[\]!-]*", "a relative path, which may hold * and ?")
]
Directory = Annotated[str, matching(r"(?!.*\.\.)(/[A-Za-z0-9._+{}-]+)+", "an absolute path")]


def filled(text: str, values: Mapping[str, str]) -> str:
    """Braces around any other word stay, as in CMake's ${VARIABLE}."""
    if "{" not in text:
        return text
    return re.sub(r"(?<!\$)\{([a-z]+)\}", lambda match: values.get(match[1], match[0]), text)
