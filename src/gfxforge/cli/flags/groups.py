"""The flags that several tasks share."""

from collections.abc import Sequence

from gfxforge.cli.flags.base import Flags, option, repeated, switch

ARCH_HELP = "Targets or card names, as a list: gfx803, or 'RX 580, Radeon VII'."
ENGINE_HELP = "docker, rootless-docker, podman or rootless-podman. Default: the one that answers."
IMAGE_HELP = "Any ROCm image, by name, in place of a cell. Only --arch goes with it."
MIRROR_HELP = "A Debian mirror or snapshot. Default: the stack's snapshot, else the base image's mirror."
RESULTS_HELP = "The directory of records. Default: gfxforge/results in your state directory."


class RecipesFlag(Flags):
    recipes: Sequence[str] = repeated("A directory of your own recipes, laid over the shipped ones.")


class Selectors(RecipesFlag):
    arch: Sequence[str] = repeated(ARCH_HELP)
    rocm: Sequence[str] = repeated("ROCm versions, as a list, or 'all'. Default: the best that serves the target.")
    stack: str | None = option("Whose ROCm: debian or amd. A stack's name, such as sid, works too.")
    tensile: Sequence[str] = repeated("Tensile variants: full, repaired, no-asm, host-off, off, or 'all'.")
    with_: Sequence[str] = repeated("Components to add to the default ones.")
    without: Sequence[str] = repeated("Components to leave out.")
    only: Sequence[str] = repeated("Just these components, and what they need.")
    source: Sequence[str] = repeated("Components to compile, even where a package would serve.")
    compatible: bool = switch(
        "Use a compatible target's packages under HSA_OVERRIDE_GFX_VERSION, instead of compiling."
    )
    patch: Sequence[str] = repeated("COMPONENT=FILE: compile the component, or tensile, with this patch. May repeat.")
    ref: Sequence[str] = repeated("COMPONENT=REF: compile the component from this git tag, branch or commit.")
    tree: Sequence[str] = repeated("COMPONENT=DIR: compile the component from this directory.")
    input: Sequence[str] = repeated("COMPONENT=FILE: add the component, made from this file in place of its own.")
    convolutions: str | None = option("Short for --input miopen-kernels=FILE: precompile for these MIOpenDriver lines.")
    matrix: str | bool | None = option(
        "Every cell of a matrix file. Without a value: matrix.yaml.", value_is_optional=True
    )
    cell: Sequence[str] = repeated("Cells by ID, as `plan` prints them, or by the name that `build` gave them.")


SELECTORS = {name: flag for name, flag in Selectors.declared().items() if name not in Flags.declared()}


class ResultsFlag(Flags):
    results: str | None = option(RESULTS_HELP)


class RepeatedResultsFlag(Flags):
    results: Sequence[str] = repeated(f"{RESULTS_HELP} May be repeated.")


class MirrorFlags(Flags):
    mirror: str | None = option(MIRROR_HELP)
    refresh: bool = switch("Read the package index anew, for updates or when the mirror has moved on.")


class GitHubFlags(Flags):
    repo: str | None = option("The repository, as OWNER/NAME. Default: $GITHUB_REPOSITORY.")
    api: str | None = option("The address of GitHub's API. Default: $GITHUB_API_URL, or else api.github.com.")


class ContainerFlags(Flags):
    mount: Sequence[str] = repeated(
        "SOURCE[:TARGET][:rw]: a file or directory to mount, read-only unless it says rw. May repeat."
    )
    env: Sequence[str] = repeated("NAME=VALUE, or NAME to pass on your own value. May repeat.")


class SuiteFlags(ContainerFlags, ResultsFlag, Selectors):
    """Of every task that runs checks."""

    step: str | None = option("Run only the steps whose labels match this shell pattern, such as 'f32 TN *'.")
    long: bool = switch("Run every check, with the huge and soak cases.")
    deadline: str | None = option("Seconds that each check may take, in place of its own limit.")
    model: str | None = option("A GGUF model, for the llama-model check.")


class RungFlags(SuiteFlags):
    """Of the tasks that run the suite for a rung of the ladder."""

    image: str | None = option(IMAGE_HELP)
    check: Sequence[str] = repeated(
        "Checks to run, as a list of names or shell patterns. `validate --list` describes them."
    )
    miopen_lines: str | None = option("A file of MIOpenDriver lines, for the miopen-lines check.")
    rocblas_lines: str | None = option("A log that ROCBLAS_LAYER=2 has written, for the rocblas-lines check.")


class UpstreamFlags(Flags):
    upstream: bool = switch("Also run the libraries' own tests, every Tensile kernel and every MIOpen solver.")
    budget: str | None = option("Minutes for each library's own tests. The same command then goes on with the rest.")
    shard: str | None = option("The part of those tests to run, such as 2/8, for one of several jobs.")


class CardFlags(SuiteFlags):
    gpu: str | None = option("The GPUs to use, by number as `doctor` prints them. Default: all that match the image.")
    risky: bool = switch("Also run what is known to hang or fault this target. The card may take your screen with it.")


class CardlessFlags(SuiteFlags):
    kernels: bool = switch("List the kernels that each call chose.")
    workdir: str | None = option("The directory in the container in which a COMMAND starts.")
    no_kernels: bool = switch("The COMMAND need not launch a kernel, as with a test of copies alone.")
    suppressions: str | None = option("A file of the COMMAND's findings that are not to fail it.")
