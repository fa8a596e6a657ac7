"""The tasks that lead to an image, and `clean`."""

from collections.abc import Sequence

from gfxforge.cli.flags.base import option, positional, repeated, switch
from gfxforge.cli.flags.groups import (
    ARCH_HELP,
    ENGINE_HELP,
    MirrorFlags,
    RecipesFlag,
    ResultsFlag,
    Selectors,
)

DEFAULT_LOCK = "gfxforge.lock"


class DoctorFlags(RecipesFlag):
    """Name this machine's GPUs, say what will keep them from working, and print the next commands.

    It needs no ROCm and no root. It exits 3 if no GPU is ready.

    Example: doctor
    Example: doctor --rocminfo rocminfo.txt --rocm 7.2
    """

    root: str | None = option("Read the host whose /sys, /proc and /dev lie under this directory.")
    rocminfo: str | None = option("Read the host from this file of rocminfo's output, or from standard input with -.")
    rocm: str | None = option("The ROCm version that you mean to use. Default: the best for each card.")
    engine: str | None = option(ENGINE_HELP)


class TargetsFlags(RecipesFlag):
    """List the GPU targets, their cards, and the ROCm versions that can be built for them.

    Example: targets --arch "RX 580"
    """

    arch: Sequence[str] = repeated(ARCH_HELP)


class PlanFlags(Selectors):
    """Show what would go into each image, what is skipped and why, and what compiling would take. Builds nothing.

    Example: plan --arch gfx803 --tensile all
    """


class ExplainFlags(RecipesFlag):
    """Find the cause of a failure in a build or run log, and its cure.

    Example: explain server.log
    Example: explain --arch "RX 6700 XT" < server.log
    """

    file: str = positional("The log, which may be compressed with gzip. Default, or -: standard input.", "-")
    arch: str | None = option("The GPU's target or card, for messages that do not name it.")


class RenderFlags(Selectors):
    """Write each cell's Dockerfile with its context, for plain `docker build`.

    Example: render --arch gfx803 --out rendered
    """

    out: str = option("Each cell gets a directory of its ID here. Default: rendered.", "rendered")
    base: str | None = option(
        "The image to start from. Default: the stack's official one, or the one that `build` made instead."
    )


class LockFlags(MirrorFlags, Selectors):
    """Record each cell's bases, package versions, commits and checksums, for `build --locked`. Compiles nothing.

    Example: lock --arch gfx803
    """

    out: str = option(f"The lock file. Other cells in it are kept. Default: {DEFAULT_LOCK}.", DEFAULT_LOCK)


class BuildFlags(MirrorFlags, ResultsFlag, Selectors):
    """Make the image for this machine's card, or for each cell named, and check it without a GPU.

    The checks are `inspect` and `rehearse`. If an image of the same inputs is published, it is pulled, and not built.

    Examples: build --arch gfx803
              build --arch "RX 6800" --with toolchain
              build --matrix matrix.yaml --validate
    """

    check: bool = switch("Tag each image without inspecting and rehearsing it. The cell stays `built`.", True)
    emulate: bool = switch("Then run its kernels on the CPU and judge the numbers. An image that fails keeps its tag.")
    validate: bool = switch(
        "Then validate on the cards that are present. With --matrix, also write the matrix to site/."
    )
    locked: str | bool | None = option(
        f"Refuse to build from anything but what this file of `lock` holds. Without a value: {DEFAULT_LOCK}.",
        value_is_optional=True,
    )
    export: str | None = option(
        "Write the libraries to DIR/ID instead of making an image. With --only, just those named."
    )
    name: str | None = option("A name for the cell, by which --cell and `compare` then take it.")
    jobs: str | None = option("The most files to compile at once. Default: as many as the cores and the memory allow.")
    from_: Sequence[str] = repeated(
        "A repository to pull the image from, or else its compiled parts; or none. Default: the project's own."
    )
    parts_from: Sequence[str] = repeated(
        "A repository to pull only compiled parts from, or none. Default: $GFXFORGE_PARTS, else as --from."
    )
    cache_from: Sequence[str] = repeated("A cache for BuildKit to read, as `docker build --cache-from` takes it.")
    cache_to: str | None = option("Where BuildKit writes its cache. Without buildx, only type=inline.")
    builder: str | None = option("A buildx builder, such as a remote one.")


class ImagesFlags(ResultsFlag):
    """List the cells that are built on this engine, with their names, statuses, sizes and changes.

    Example: images
    """


class CleanFlags(Selectors):
    """Remove the images of the cells named. With none: all images, parts, build cache and logs that gfxforge made.

    Records of results always stay.

    Examples: clean --dry-run
              clean --arch gfx803 --tensile full
    """

    dry_run: bool = switch("Only show what would be removed.")
