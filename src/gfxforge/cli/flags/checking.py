"""The tasks that check or run an image."""

from collections.abc import Sequence

from gfxforge.base.ladder import LADDER
from gfxforge.cli.flags.base import option, positional, repeated, switch
from gfxforge.cli.flags.groups import (
    ENGINE_HELP,
    IMAGE_HELP,
    CardFlags,
    CardlessFlags,
    ContainerFlags,
    RepeatedResultsFlag,
    ResultsFlag,
    RungFlags,
    Selectors,
    UpstreamFlags,
)

REPRO_TASKS = [rung.task for rung in LADDER if rung.runs_suite]
BISECT_TASKS = [rung.task for rung in LADDER[1:]]


class InspectFlags(ResultsFlag, Selectors):
    """Check device code, kernel indexes and links by reading them. Runs nothing and needs no GPU.

    Example: inspect rocm/pytorch:latest --arch gfx906
    Example: inspect torch-2.9.0-cp312-linux_x86_64.whl --arch "RX 6700 XT"
    Example: inspect --arch gfx803
    """

    what: str = positional(
        "An image, a cell's ID, a wheel, a conda package, a .deb, a tar archive, a directory or a file.", ""
    )
    arch: Sequence[str] = repeated(
        "The targets or cards to judge it for. With no WHAT, this and the other selectors name built cells."
    )


class RehearseFlags(RungFlags, CardlessFlags):
    """Run an image's own runtime and libraries on a virtual GPU, and check that every kernel they choose exists.

    Needs no GPU and computes nothing. After --, give a COMMAND to rehearse in place of the checks.

    Example: rehearse --arch gfx803
    Example: rehearse --image my/app --arch gfx90a:xnack+ --mount .:/src -- /src/app
    """


class EmulateFlags(UpstreamFlags, RungFlags, CardlessFlags):
    """Run an image's own kernels on the CPU, and judge the numbers. Needs no GPU, and never yields `passed`.

    It also finds missing waits, races, undefined values and accesses outside an allocation. After --, give a COMMAND
    to run in place of the checks.

    Example: emulate --arch gfx803
    Example: emulate --arch gfx803 --mount model.gguf:/m.gguf -- llama-completion -m /m.gguf -ngl 99 -n 8 -p Hello
    """

    cost: bool = switch("List the kernels that ran the most instructions, with their bytes, spills and occupancy.")
    seed: str | None = option("The seed of the test data. Default: 1.")
    junit: str | None = option("Also write the results and findings to this file, as JUnit XML.")


class ValidateFlags(UpstreamFlags, RungFlags, CardFlags):
    """Run the GPU suite in an image, and judge whether it computes right answers on this machine's cards.

    With no target, it takes the cards that are present. It finds the image that was built for each.

    Example: validate --arch gfx803 --junit report.xml
    """

    list: bool = switch("Describe the checks and run nothing.")
    seed: str | None = option("The seed of the test data. Default: a new one.")
    junit: str | None = option("Also write the results to this file, as JUnit XML.")


class RunFlags(ContainerFlags, ResultsFlag, Selectors):
    """Start a shell, or the command after --, in an image with this machine's GPUs. Exits as the command does.

    With no target, it takes the card that is present. It finds the image that was built for it and has the command.
    The working directory is mounted, and compiled kernels and downloaded models are kept.

    Example: run --publish 8080 -- llama-server -m model.gguf --host 0.0.0.0 --port 8080
    Example: run --arch gfx803 --gpu 1 --print -- rocminfo
    """

    image: str | None = option(IMAGE_HELP)
    gpu: str | None = option(
        "The GPUs to pass: numbers as `doctor` prints them, all, or none. Default: those that fit the image."
    )
    publish: Sequence[str] = repeated(
        "[ADDRESS:][HOST_PORT:]PORT: open a port, only to this machine unless ADDRESS is given. May repeat."
    )
    user: str | None = option("The user inside. Default: the one whose files are yours.")
    workdir: str | None = option("The directory to start in. Default: /work, which is your working directory.")
    engine: str | None = option(ENGINE_HELP)
    print: bool = switch("Print the `docker run` line and run nothing.")
    compose: bool = switch("Print a Compose service and run nothing.")


class CompareFlags(RepeatedResultsFlag, Selectors):
    """Set two cells side by side: verdicts, sizes, instructions run, kernels chosen, and speeds where a card ran both.

    Example: compare --arch gfx803 --tensile full,no-asm
    """

    kernels: bool = switch("Do not rehearse both images to see which kernels each call chooses.", True)
    check: Sequence[str] = repeated("The checks to rehearse for their kernels. Default: those of `rehearse`.")


class ReproFlags(CardFlags):
    """Turn a failed check into a folder for a bug report, with the smallest case that still fails.

    The folder has a stand-alone program, its compile line, the Dockerfile, host facts, a trace and Markdown to paste,
    and no user name, host name or token. It exits 1 if the check does not fail.

    Example: repro --arch gfx803
    Example: repro --image rocm/pytorch:latest --arch gfx1031 --by rehearse --check rocblas-gemm --out report
    """

    image: str | None = option(IMAGE_HELP)
    check: str | None = option("The check that fails. Default: the one that failed in the image's last recorded run.")
    by: str | None = option(f"Where it fails: {', '.join(REPRO_TASKS)}. Default: as in that run, or else validate.")
    out: str | None = option("The folder to write, which must be new or empty. Default: repro-CHECK.")
    seed: str | None = option("The seed of the test data. Default: that of the recorded run, or else 1.")
    repeat: str | None = option("How often to try for the failure. Default: 3 on a card, else 1.")


class BisectFlags(CardFlags):
    """Find the first ROCm version, Tensile variant or commit at which a check or the command after -- fails.

    It tries built images first, builds as few cells as it can, and steps over those that do not build. If it is
    interrupted, the same command resumes. It exits 1 if it finds no change from passing to failing.

    Example: bisect --arch gfx803 --stack amd --from 3.5 --to 4.5 --check linear-layer
    Example: bisect --arch gfx803 --tensile full,no-asm --by rehearse --check rocblas-gemm --strict
    Example: bisect --arch gfx906 --mount app -- /app/test.sh
    """

    by: str = option(f"Whose verdict counts: {', '.join(BISECT_TASKS)}. Default: validate.", "validate")
    check: Sequence[str] = repeated(
        "The checks that count, or with --by inspect the rules. Default: as those tasks judge."
    )
    from_: str | None = option("The oldest ROCm version to consider, or with --commits the oldest commit.")
    to: str | None = option("The newest ROCm version to consider, or with --commits the newest. Default there: HEAD.")
    commits: str | None = option("COMPONENT=CLONE: search the commits of this git clone, each built as --ref would.")
    image: Sequence[str] = repeated("Images to search in place of cells, oldest first. May repeat.")
    fixed: bool = switch("Find the first that passes instead.")
    strict: bool = switch("Count a warning, such as a kernel that is known to be bad, as a failure.")
    repeat: str | None = option(
        "How often a candidate must pass. Default: 3 on a card, else 1; more once a failure comes and goes."
    )
    mirror: str | None = option("A Debian mirror or snapshot, for the cells that have to be built.")
