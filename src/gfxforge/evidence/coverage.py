"""How much of each library was launched and judged."""

from collections.abc import Iterable
from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field

_Count = Annotated[int, Field(ge=0, lt=2**31)]
_TITLES = {"miopen-operations": "operations of MIOpen", "miopen-solvers": "solvers of MIOpen"}


class Coverage(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True)

    library: Annotated[str, Field(pattern=r"^[\w.+-]{1,64}$")]
    kernels: _Count | None = Field(default=None, description="How many it has. Absent if it compiles them as it runs.")
    launched: _Count
    which: str = Field(
        default="", pattern=r"^[0-9a-f]*$", description="In hex, a bit for each kernel, in the order of their names."
    )

    @classmethod
    def of(cls, library: str, kernels: int | None, bits: int) -> "Coverage":
        return cls(library=library, kernels=kernels, launched=bits.bit_count(), which=f"{bits:x}" if bits else "")

    def __str__(self) -> str:
        if self.kernels is None:
            return f"{self.launched:,} {_TITLES.get(self.library, self.library)}"
        # Rounded down, so that only all of them make 100%.
        return f"{self.library} {self.launched:,} of {self.kernels:,} ({100 * self.launched // max(self.kernels, 1)}%)"


def joined(coverages: Iterable[Coverage]) -> list[Coverage]:
    """Of several runs on one image."""
    bits: dict[tuple[str, int | None], int] = {}
    for each in coverages:
        bits[each.library, each.kernels] = bits.get((each.library, each.kernels), 0) | int(each.which or "0", 16)
    return [Coverage.of(library, kernels, which) for (library, kernels), which in bits.items()]
