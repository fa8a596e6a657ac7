"""The `fetch` task."""

import json

from gfxforge.base.errors import BadInput
from gfxforge.base.files import write_atomically
from gfxforge.catalog.spelling import split_list
from gfxforge.cli.flags.publishing import FetchFlags
from gfxforge.cli.output import Output
from gfxforge.evidence import Results
from gfxforge.publish.fetch import Fetched, fetch_latest, fetch_nights, fetch_tag
from gfxforge.publish.github import GitHub
from gfxforge.tools.workflow.outputs import set_outputs


def fetch(out: Output, flags: FetchFlags) -> None:
    if flags.tag and flags.before:
        raise BadInput("--tag names the release, so --before cannot go with it.", next_step="Give one of the two.")
    if flags.nights and (flags.tag or flags.before):
        raise BadInput("--nights takes no release, so --tag and --before cannot go with it.", next_step="Give one.")
    github, store = GitHub.from_environment(flags.api, flags.repo, out.note), Results(flags.results)
    if flags.nights:
        fetched: Fetched | None = fetch_nights(github, split_list(flags.nights))
    else:
        fetched = fetch_tag(github, flags.tag) if flags.tag else fetch_latest(github, flags.before)
    store.directory.mkdir(parents=True, exist_ok=True)
    if fetched is None:
        out.document({"tag": None, "records": 0})
        out.say(f"No release of {github.repository} has records yet.")
        return
    for name, why in fetched.damaged.items():
        out.note(f"warning: skipped {name}: {why}", "yellow")
    if fetched.damaged:
        # A gate that takes these records as its baseline must learn that some are missing.
        write_atomically(store.directory / "not-fetched.json", json.dumps(fetched.damaged, indent=1).encode())
    for record in fetched.records:
        store.save(record)
    if fetched.tag:
        set_outputs({"release": fetched.tag})
    out.document({"tag": fetched.tag, "records": len(fetched.records)})
    out.say(f"{len(fetched.records)} records of {fetched.tag or 'earlier nights'} are in {store.directory}")
