"""The tasks that pass images and records on."""

from collections.abc import Sequence

from gfxforge.base.ladder import STATUSES
from gfxforge.cli.flags.base import option, repeated, switch
from gfxforge.cli.flags.groups import (
    GitHubFlags,
    RecipesFlag,
    RepeatedResultsFlag,
    ResultsFlag,
    Selectors,
)

SITE = "site"


class MatrixFlags(RepeatedResultsFlag, RecipesFlag):
    """Write the compatibility matrix from the records: index.html, matrix.md, matrix.json and badges.

    Example: matrix --results results --out site
    """

    out: str = option(f"Where to write the files. Default: {SITE}.", SITE)
    matrix: str | None = option("The file that lists the planned cells. Default: matrix.yaml.")


class GateFlags(RepeatedResultsFlag, Selectors):
    """Exit 1 on a regression, a new failure, a selected cell with no evidence, or a record that cannot be read.

    Example: gate --results new --baseline old --matrix
    """

    baseline: Sequence[str] = repeated("A directory of earlier records to compare with. May be repeated.")
    require: str | None = option(f"The rung that the selected cells must reach: {', '.join(STATUSES)}.")
    summary: str | None = option("A file to add a Markdown summary to. Default: $GITHUB_STEP_SUMMARY.")
    optional: str = option("Selected cells that need no evidence, as a list of IDs. Their failures still count.", "")


class PushFlags(ResultsFlag, Selectors):
    """Send built images to an OCI registry, and record their digests.

    Logs in as `docker login` did, or with GFXFORGE_REGISTRY_USER and GFXFORGE_REGISTRY_PASSWORD.

    Example: push --arch gfx803 --to ghcr.io/OWNER/gfxforge
    """

    to: str | None = option("The repository, as HOST/PATH. Each image's tag there is its cell ID.")
    suffix: str | None = option("Also tag each image ID-SUFFIX, so that a release's images keep a tag.")
    moving: bool = switch("Then move each target's tag, such as :gfx803, as `promote` does.")
    sdk: bool = switch("Also send the compiler images in which the cells' checks were compiled.")


class PromoteFlags(RepeatedResultsFlag, Selectors):
    """Move each target's tag, such as :gfx803, to its best pushed image, if that has evidence at least as good.

    Example: promote --matrix --to ghcr.io/OWNER/gfxforge --results results
    """

    to: str | None = option("The repository that the images were pushed to, as HOST/PATH.")
    force: bool = switch("Move a tag whatever its present image has proved, though still never to one that failed.")


class PullFlags(ResultsFlag, Selectors):
    """Get the very images that the records are about from a registry, checked by content ID.

    Example: pull --arch 'RX 580' --results results
    """

    from_: str | None = option("The repository, as HOST/PATH. Default: the one that the records name.")
    latest: bool = switch("Take what --from now has under the cell's ID, whatever the records say.")
    sdk: bool = switch("Also take the compiler images that `push --sdk` left in --from, to spare building them.")


class PartsFlags(Selectors):
    """List, push or pull compiled parts: those of the cells named, or else all that are here. Each is checked.

    Example: parts
    Example: parts --arch gfx1201 --to ghcr.io/OWNER/gfxforge
    """

    to: str | None = option("Send them to this repository, as HOST/PATH.")
    from_: str | None = option("Take them from this repository, as HOST/PATH.")


class PublishFlags(GitHubFlags):
    """Attach the matrix and its records to a GitHub release. Safe to repeat. The token is GITHUB_TOKEN.

    Example: publish --repo OWNER/NAME --tag v1.0 --dry-run
    """

    tag: str | None = option("The release's tag, which must exist. The release is made if need be.")
    site: str = option(f"The directory that `matrix` wrote. Default: {SITE}.", SITE)
    prerelease: bool = switch("Mark the release as a pre-release, which `fetch` passes over.")
    dry_run: bool = switch("Show the calls that would change something, and make none of them.")


class FetchFlags(ResultsFlag, GitHubFlags):
    """Add the records of a GitHub release to yours, for `pull`, `gate` or `matrix`.

    Example: fetch --repo OWNER/NAME --results baseline
    """

    tag: str | None = option("The release's tag. Default: the newest full release that has records.")
    before: str | None = option("Take the newest such release before this tag's.")
    nights: str | None = option("Instead, for this list of targets, take the last nightly run on each one's cards.")
