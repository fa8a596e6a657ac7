"""The shape of a mend: a change to a library's files that cures a known issue. docs/mends.md describes each key."""

import re
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import Field, PositiveInt, model_validator

from gfxforge.catalog.model import VariantScope
from gfxforge.catalog.values import Line, Name, Regex, Variable, Version, matching

FileName = Annotated[str, matching(r"[A-Za-z0-9*][A-Za-z0-9._+*?\[\]-]*", "a file's name, which may hold * and ?")]


class BaseMend(VariantScope):
    # Whether it reads machine code with LLVM's disassembler, which comes with the HIP runtime.
    needs_llvm: ClassVar[bool] = False

    files: Annotated[tuple[FileName, ...], Field(min_length=1)]
    # For files that only some builds have. One that is there must still match.
    if_present: bool = False
    # Stacks whose own package has the cure already. What is compiled or comes in a wheel there is still mended.
    cured_in_packages_of: tuple[Name, ...] = ()
    # The CMake option that the code comes with. A compile that turns it off has nothing to mend.
    with_option: Variable | None = None
    # For a mend of speed alone: the one release that it suits, unchanged. The image keeps the stock bytes too.
    tunes: Version | None = None
    why: Line

    def for_build(self) -> dict[str, Any]:
        """Without its scope, so that cells with the same mends share their stages."""
        return self.model_dump(mode="json", exclude={*VariantScope.model_fields, "cured_in_packages_of", "with_option"})


def _check_put(put: str, key: str, pattern: str) -> None:
    try:
        re.sub(pattern, put, "")
    except (re.error, IndexError) as error:
        raise ValueError(f"put does not suit {key}: {error}") from None


class TextMend(BaseMend):
    kind: Literal["text"]
    within: Regex = ""
    find: Regex
    put: str

    @model_validator(mode="after")
    def _names_only_its_groups(self) -> Self:
        _check_put(self.put, "find", self.find)
        return self


class BarrierMend(BaseMend):
    needs_llvm = True

    kind: Literal["barrier"]
    kernels: Regex
    site: Literal["softmax", "halving-loop", "cholesky", "jacobi", "pivot-row", "prefix-sum", "broadcast", "unwaited"]


class ReplacementMend(BaseMend):
    needs_llvm = True

    kind: Literal["replacement"]
    kernels: Regex
    # What each of their names must also match. Its named groups become macros, with the value of a number.
    signature: Regex
    source: Literal["ldl", "triangle-copy", "substitution", "inverse", "quantized-product", "attention"]


class TwinMend(BaseMend):
    kind: Literal["twin"]
    kernels: Regex
    # What takes the place of the match, to give the twin's name.
    put: str

    @model_validator(mode="after")
    def _names_only_its_groups(self) -> Self:
        _check_put(self.put, "kernels", self.kernels)
        return self


class InstructionMend(BaseMend):
    """A kind that needs to be told only its kernels."""

    needs_llvm = True

    kind: Literal["one-wave", "saturation", "shared-mean", "vector-sign", "workgroup-mapping"]
    kernels: Regex


class BufferDescriptorsMend(BaseMend):
    kind: Literal["buffer-descriptors"]


class DenormalsMend(BaseMend):
    kind: Literal["denormals"]
    kernels: Regex


class GridLimitMend(BaseMend):
    kind: Literal["grid-limit"]
    blocks: PositiveInt
    tensilelite: bool = False


Mend = Annotated[
    TextMend
    | BarrierMend
    | ReplacementMend
    | TwinMend
    | InstructionMend
    | BufferDescriptorsMend
    | DenormalsMend
    | GridLimitMend,
    Field(discriminator="kind"),
]
