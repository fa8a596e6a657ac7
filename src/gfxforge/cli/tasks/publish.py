"""The `publish` task."""

from pathlib import Path

from gfxforge.base.errors import BadInput
from gfxforge.cli.flags.publishing import PublishFlags
from gfxforge.cli.output import Output
from gfxforge.publish.github import GitHub
from gfxforge.publish.release import Publication, read_site


def publish(out: Output, flags: PublishFlags) -> None:
    if not flags.tag:
        raise BadInput("No release is named.", next_step="Add --tag with the release's tag.")
    github = GitHub.from_environment(flags.api, flags.repo, out.note)
    job = Publication(github, flags.tag, read_site(Path(flags.site).expanduser()), flags.prerelease, flags.dry_run)
    release = job.publish()
    files = [{"name": name, "outcome": outcome} for name, outcome in job.outcomes.items()]
    out.document(
        {"tag": flags.tag, "url": release["html_url"], "dry_run": flags.dry_run, "files": files, "calls": job.calls}
    )
    if flags.dry_run:
        if not github.token:
            out.note("With no token, GitHub was not asked. These are the calls for a new release.")
        out.say("\n".join(job.calls) or "The release is up to date.")
    else:
        out.table(job.outcomes.items())
        out.say(f"{release['html_url']}{' (still a draft)' if release['draft'] else ''}")
