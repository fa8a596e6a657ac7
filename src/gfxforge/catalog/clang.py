"""The shape of a cure that is an option for the stack's compiler."""

from typing import Annotated

from pydantic import PositiveInt

from gfxforge.catalog.values import RecipeEntry, matching

Feature = Annotated[str, matching(r"[+-][a-z0-9][a-z0-9-]*", "a target feature, such as -real-true16")]
LlvmOption = Annotated[str, matching(r"-[a-z][a-z0-9-]*(=[\w.-]+)?", "an option of LLVM, such as -disable-lsr")]


class ClangOptions(RecipeEntry):
    # The major version of the stack's LLVM.
    llvm: PositiveInt
    features: tuple[Feature, ...] = ()
    llvm_options: tuple[LlvmOption, ...] = ()
