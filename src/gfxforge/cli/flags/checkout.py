"""The tasks for work on gfxforge itself."""

from collections.abc import Sequence

from gfxforge.cli.flags.base import Flags, option, repeated, switch

GROUPS = (
    "images",
    "relabel",
    "startup",
    "inspect",
    "kernels",
    "emulator",
    "programs",
    "prompt",
    "families",
    "scale",
    "source",
)
# It compiles rocBLAS from nothing.
ONLY_BY_NAME = "source"


class BenchFlags(Flags):
    """Measure size and speed against a plain apt install. Needs an idle machine and 25 GB of disk.

    Example: bench --out docs/performance.md
    Example: bench --group startup
    """

    package = "bench"

    group: Sequence[str] = repeated(
        f"What to measure: {', '.join(GROUPS)}. Default: all but {ONLY_BY_NAME}, which takes hours."
    )
    out: str | None = option("A Markdown page whose table gets the new rows, such as docs/performance.md.")


class TestFlags(Flags):
    """Run gfxforge's own tests, which build the gfx803 image for real. Words after -- go to pytest.

    Example: test --quick
    Example: test -- tests/image/render -x
    """

    quick: bool = switch("Run only the tests that need no engine, on all cores. Takes about a minute.")
    slow: bool = switch("Also build the other stacks, compile from source, and run the long tests. Takes hours.")
