"""The tasks of the workflows."""

from gfxforge.cli.flags.base import option, switch
from gfxforge.cli.flags.groups import MIRROR_HELP, GitHubFlags, ResultsFlag, Selectors


class CiJobsFlags(Selectors):
    """For the workflows: turn cells into jobs, and add them to $GITHUB_OUTPUT.

    Example: ci-jobs --matrix --runners gfx803,gfx90a --hosted public
    """

    runners: str = option("The targets that have a self-hosted runner, as a list.", "")
    hosted: str = option(
        "public or private: leave out the cells that do not fit GitHub's runner for such a repository.", ""
    )
    large_runner: str = option("The label of a runner that builds those cells instead.", "")


class CiSbomFlags(ResultsFlag):
    """For the workflows: have syft list the packages of each image that the records show as newly built and pushed.

    Example: ci-sbom --results out/records --out out/sbom
    """

    out: str = option("Where to write CELL.spdx.json and subjects.txt. Default: sbom.", "sbom")


class CiWaitFlags(GitHubFlags):
    """For the workflows: wait for this run's jobs on cards, and give up on those whose runner is dead.

    Example: ci-wait --targets 'gfx803 gfx90a'
    """

    targets: str = option("The targets whose `validate` jobs to wait for.", "")
    queued: str = option("Minutes for which a job may wait for its runner while none runs. Default: 20.", "20")
    total: str = option("Minutes to wait in all. Default: 300.", "300")


class CiProjectFlags(Selectors):
    """For the reusable workflow: build another project in the toolchain image, inspect it, and rehearse or test it.

    The image has the toolchain, and the components that --with names.

    Example: ci-project --arch gfx90a --build 'cmake -B build && cmake --build build' --test 'build/tests'
    """

    directory: str = option(
        "The project's source, which the commands see as /project. Default: the working directory.", "."
    )
    build: str = option("The shell commands that build it. $GPU_TARGETS is the target.", "")
    inspect: str = option("What to inspect afterwards, relative to the source. Default: build.", "build")
    test: str = option("The shell commands that test it. With no card they are rehearsed, and only a crash counts.", "")
    rehearse: str = option("Shell commands to rehearse in place of --test. Their exit code counts.", "")
    packages: str = option("Debian packages to add to the image, as a list.", "")
    python: bool = switch("Give the commands a virtual environment.")
    pytorch: str = option("Requirements to install there from PyTorch's index for this ROCm, such as 'torch'.", "")
    pytorch_index: str = option("Another index to take them from.", "")
    on_card: bool = switch("Run --test on this machine's card, and rehearse nothing.")
    images: str = option(
        "A repository, as HOST/PATH, to take the toolchain image from. If it is not there, it is built.", ""
    )
    mirror: str = option(MIRROR_HELP, "")
    junit: str = option("Also write each step's result to this file, as JUnit XML.", "")
    emulate: bool = switch("With no card, run --test on the emulator. Its exit code counts.")
    suppressions: str = option("A file of the findings that are not to fail the tests, relative to the source.", "")
    no_kernels: bool = switch("The tests need not launch a kernel, as with those of host functions alone.")
