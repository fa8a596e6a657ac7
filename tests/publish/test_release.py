import json

import pytest

from gfxforge.base.errors import BadInput, Failed, GfxforgeError, MachineLacks
from gfxforge.evidence import read_results
from gfxforge.evidence.archive import pack
from gfxforge.publish.fetch import fetch_latest, fetch_tag
from gfxforge.publish.github import ATTEMPTS, GitHub
from gfxforge.publish.matrix.site import FILES
from gfxforge.publish.release import Publication
from gfxforge.tools.workflow.wait import Patience, wait_for_cards
from support import gfxforge, gfxforge_json
from support.local_github import REPOSITORY, TOKEN, Fault, local_github
from support.sample_records import every_status, on_card, rehearsed, saved

OLD, NEW = ({name: f"{age} {name}".encode() for name in FILES} for age in ("old", "new"))


@pytest.fixture
def hub():
    with local_github() as server:
        server.waits = []
        yield server


def client(hub, token=TOKEN):
    return GitHub(hub.url, REPOSITORY, token, sleep=hub.waits.append)


def publish(hub, files=NEW, tag="v1", token=TOKEN, **options):
    job = Publication(client(hub, token), tag, files, **options)
    job.publish()
    return job


def test_records_go_out_with_a_release_and_come_back(hub, tmp_path):
    records, site = every_status(), tmp_path / "site"
    gfxforge_json("matrix", "--results", saved(tmp_path / "ours", records), "--out", site)

    done = gfxforge("publish", "--tag", "v1", "--site", site, "--debug", env=hub.environment)
    fetched = gfxforge_json("fetch", "--results", tmp_path / "theirs", env=hub.environment)

    assert done.returncode == 0
    assert TOKEN not in done.stdout + done.stderr
    assert hub.files("v1") == {name: (site / name).read_bytes() for name in FILES}
    assert not hub.release("v1")["draft"]
    assert fetched == {"tag": "v1", "records": len(records)}
    assert [each.id for each in read_results([tmp_path / "theirs"]).records] == [each.id for each in records]
    assert hub.storage_logins == [None]


@pytest.mark.parametrize("digests", [True, False])
def test_a_repeat_changes_only_what_changed(hub, digests):
    hub.digests = digests
    publish(hub, OLD, "nightly/a+b")
    assert publish(hub, OLD, "nightly/a+b").calls == []

    files = OLD | {"matrix.md": NEW["matrix.md"]}
    outcomes = publish(hub, files, "nightly/a+b").outcomes
    assert outcomes == dict.fromkeys(FILES, "unchanged") | {"matrix.md": "replaced"}
    assert hub.files("nightly/a+b") == files


@pytest.mark.parametrize("before", [None, OLD], ids=["new", "replacing"])
@pytest.mark.parametrize("effect", [None, "all"])
def test_a_run_that_is_cut_off_at_any_call_loses_nothing_and_can_be_finished(hub, before, effect):
    class CutOff(Exception):
        pass

    class Interrupted(Publication):
        def _call(self, *call, **options):
            if len(self.calls) < self.limit:
                return super()._call(*call, **options)
            if effect:
                super()._call(*call, **options)
            raise CutOff

    for limit in range(6):
        hub.releases.clear()
        if before:
            publish(hub, before)
        job = Interrupted(client(hub), "v1", NEW)
        job.limit = limit
        with pytest.raises(CutOff):
            job.publish()
        if before:
            assert {name.removeprefix("incoming-") for name in hub.files("v1")} == set(FILES)
        publish(hub)
        assert (hub.files("v1"), hub.release("v1")["draft"]) == (NEW, False)


@pytest.mark.parametrize(
    "fault",
    [
        lambda: Fault("POST.*name=.*matrix.json", 502, effect="starter"),
        lambda: Fault("POST.*name=.*matrix.json", 502, effect="all"),
        lambda: Fault("POST.*name=.*matrix.json", None, times=2),
        lambda: Fault("POST.*name=.*matrix.json", 422, message="already_exists", effect="all"),
        lambda: Fault("PATCH", 500, effect="all"),
        lambda: Fault("GET", 503, times=3),
    ],
    ids=["starter", "answer-lost", "connection", "raced", "patch", "read"],
)
@pytest.mark.parametrize("before", [None, OLD], ids=["new", "replacing"])
def test_faults_are_overcome_in_the_same_run(hub, before, fault):
    if before:
        publish(hub, before)
    hub.faults = [fault(), Fault("DELETE", 502, effect="all"), Fault("POST.*releases$", 504, effect="all")]
    publish(hub)
    assert (hub.files("v1"), hub.release("v1")["draft"], hub.faults[0].times) == (NEW, False, 0)


RESET = {"x-ratelimit-remaining": "0", "x-ratelimit-reset": "1767225720", "Date": "Thu, 01 Jan 2026 00:00:00 GMT"}


@pytest.mark.parametrize(
    ("status", "headers", "waits"),
    [
        (429, {"retry-after": "7"}, [7, 7, 7]),
        (403, RESET | {"retry-after": "7"}, [7, 7, 7]),
        (403, RESET, [121, 121, 121]),
        (403, {}, [60, 120, 240]),
        (429, {"retry-after": "soon"}, [60, 120, 240]),
    ],
)
def test_rate_limits_are_waited_out_as_documented(hub, status, headers, waits):
    hub.faults = [Fault("POST.*index.html", status, headers, "You have exceeded a secondary rate limit", times=3)]
    publish(hub)
    assert (hub.waits, hub.files("v1")) == (waits, NEW)


@pytest.mark.parametrize(
    ("fault", "error", "tries"),
    [
        (Fault("POST", 403, message="Resource not accessible by integration", times=99), Failed, 1),
        (Fault("POST", 429, {"retry-after": "86400"}, times=99), MachineLacks, 1),
        (Fault("POST", 429, times=99), MachineLacks, ATTEMPTS),
        (Fault("POST", 502, times=99), MachineLacks, ATTEMPTS),
        (Fault("GET", 502, times=99), MachineLacks, ATTEMPTS),
    ],
)
def test_trying_comes_to_an_end(hub, fault, error, tries):
    hub.faults = [fault]
    with pytest.raises(error):
        publish(hub)
    assert 99 - fault.times == tries


def test_a_draft_and_its_files_are_found_on_later_pages(hub):
    hub.page_size = 2
    draft = hub.add_release("v1", draft=True, body="Still being written.")
    for number in range(5):
        hub.add_release(f"v0.{number}")
        hub.add_asset(draft["id"], f"theirs-{number}.tar", b"kept")
    hub.add_asset(draft["id"], "index.html", b"old")

    publish(hub)

    assert hub.files("v1") == {f"theirs-{number}.tar": b"kept" for number in range(5)} | NEW
    assert (draft["draft"], draft["body"]) == (True, "Still being written.")


def test_an_immutable_release_is_filled_before_it_is_sealed(hub):
    hub.immutable = True
    publish(hub, OLD)
    with pytest.raises(Failed, match="immutable"):
        publish(hub, NEW)
    assert hub.files("v1") == OLD


def test_a_dry_run_shows_the_calls_that_a_real_one_makes(hub):
    publish(hub, OLD)
    hub.requests.clear()
    planned = publish(hub, dry_run=True).calls
    assert hub.changes == []

    made = publish(hub).calls
    assert (
        [call.split()[0] for call in planned] == [call.split()[0] for call in made] == ["POST", "DELETE", "PATCH"] * 5
    )


def test_a_dry_run_needs_no_token_and_then_asks_nothing(hub):
    calls = publish(hub, token=None, dry_run=True).calls
    assert (len(calls), calls[0], hub.requests) == (7, f"POST {hub.url}/repos/{REPOSITORY}/releases", [])
    with pytest.raises(BadInput, match="no token"):
        publish(hub, token=None)


def test_a_mistyped_tag_is_not_made(hub):
    with pytest.raises(BadInput, match="has no tag v9"):
        publish(hub, tag="v9")
    assert hub.changes == []


@pytest.mark.parametrize("way", ["upload_url", "redirect", "link"])
def test_no_other_host_gets_the_token(hub, way):
    elsewhere = f"{hub.storage_url}/x"
    if way == "upload_url":
        hub.upload_url = hub.storage_url
    elif way == "redirect":
        hub.faults = [Fault("POST", 307, {"Location": elsewhere})]
    else:
        hub.faults = [Fault("GET.*per_page", 200, {"Link": f'<{elsewhere}>; rel="next"'})]
    with pytest.raises(Failed, match="gets no token"):
        list(client(hub).listing("releases")) if way == "link" else publish(hub)
    assert hub.storage_logins == []


def test_a_renamed_repository_is_followed(hub):
    hub.faults = [Fault("POST /repos/octo/old/releases", 307, {"Location": f"/repos/{REPOSITORY}/releases"})]
    github = GitHub(hub.url, "octo/old", TOKEN)
    github.send("POST", github.url("releases"), json={"tag_name": "v1"})
    assert hub.release("v1")


def test_the_upload_host_beside_the_api_is_trusted():
    github = GitHub("https://api.hub.example", REPOSITORY, TOKEN)
    hosts = ["https://uploads.hub.example", "http://api.hub.example", "https://api.hub.example@other.example"]
    assert [github.trusts(f"{host}/x") for host in hosts] == [True, False, False]


def test_netrc_does_not_replace_the_token(hub, tmp_path, monkeypatch):
    (tmp_path / "netrc").write_text("machine 127.0.0.1 login me password other")
    monkeypatch.setenv("NETRC", str(tmp_path / "netrc"))
    publish(hub)
    assert hub.files("v1") == NEW


@pytest.mark.parametrize("token", ["wrong-secret", "two\nlines-secret"])
def test_no_error_shows_the_token(hub, token):
    with pytest.raises(GfxforgeError) as caught:
        publish(hub, token=token)
    assert "secret" not in json.dumps([caught.value.message, caught.value.detail, caught.value.next_step])


@pytest.mark.parametrize(
    ("api", "repository"),
    [
        ("http://hub.example", "a/b"),
        ("https://me:pw@hub.example", "a/b"),
        ("hub", "a/b"),
        ("https://hub.example", "a/.."),
    ],
)
def test_unsafe_addresses_are_refused(api, repository):
    with pytest.raises(BadInput):
        GitHub(api, repository, TOKEN)


def test_the_baseline_is_the_last_release_that_the_gate_let_through(hub):
    assert fetch_latest(client(hub), None) is None
    for tag in ("v1", "v2", "v3"):
        publish(hub, NEW | {"records.zip": pack(rehearsed(image=tag))}, tag, prerelease=tag == "v2")
    hub.add_release("v4")

    assert fetch_latest(client(hub, token=None), None).tag == "v3"
    assert fetch_latest(client(hub), "v3").tag == "v1"
    assert len(fetch_tag(client(hub), "v2").records) == 3
    with pytest.raises(BadInput, match="no release v4 with records"):
        fetch_tag(client(hub), "v4")


def test_a_sound_rerun_ends_our_own_prerelease_only(hub):
    publish(hub, prerelease=True)
    hub.add_release("v2", prerelease=True)
    publish(hub)
    publish(hub, tag="v2")
    assert (hub.release("v1")["prerelease"], hub.release("v2")["prerelease"]) == (False, True)


def job(arch, status, conclusion=None):
    return {"name": f"validate {arch}", "status": status, "conclusion": conclusion}


def test_a_dead_runner_is_given_up_but_a_busy_one_is_not(hub):
    hub.page_size = 1

    def pass_a_minute(seconds):
        hub.waits.append(seconds)
        # One machine serves two targets, for 30 minutes each.
        first, second = (len(hub.waits) >= minutes for minutes in (30, 60))
        hub.jobs = [
            job("gfx803", "queued"),
            job("gfx906", "completed", "failure") if first else job("gfx906", "in_progress"),
            job("gfx90a", "completed", "success") if second else job("gfx90a", "in_progress" if first else "queued"),
        ]

    github = GitHub(hub.url, REPOSITORY, TOKEN, sleep=pass_a_minute)
    states = wait_for_cards(github, "7", ["gfx803", "gfx906", "gfx90a"], Patience(queued=5, total=300))
    assert states == {"gfx803": "queued", "gfx906": "failure", "gfx90a": "success"}
    assert len(hub.waits) == 64


def test_a_job_that_hangs_is_given_up_too(hub):
    hub.jobs = [job("gfx803", "in_progress")]
    assert wait_for_cards(client(hub), "7", ["gfx803"], Patience(queued=5, total=9)) == {"gfx803": "in_progress"}
    assert len(hub.waits) == 9


@pytest.mark.parametrize(("label", "minutes"), [("gfx803", 40), ("ubuntu-24.04", 5)])
def test_a_card_that_another_run_holds_is_waited_for(hub, label, minutes):
    hub.jobs, hub.other_runs = [job("gfx803", "queued")], {8: [{"status": "in_progress", "labels": ["linux", label]}]}
    assert wait_for_cards(client(hub), "7", ["gfx803"], Patience(queued=5, total=40)) == {"gfx803": "queued"}
    assert len(hub.waits) == minutes


def test_a_persons_draft_keeps_its_tag_when_it_becomes_a_prerelease(hub):
    hub.add_release("v1", draft=True, body="Still being written.")
    for _ in range(2):
        Publication(client(hub), "v1", NEW, prerelease=True).publish()
    assert [(each["tag_name"], each["draft"], each["prerelease"]) for each in hub.releases.values()] == [
        ("v1", True, True)
    ]


def test_each_cards_last_night_is_fetched(hub, tmp_path):
    old, first, second, forged = (on_card(status) for status in ("passed", "failed", "passed", "passed"))
    other = on_card("passed", "gfx906-rocm6.4-debian-full")
    hub.add_run({"records-gfx803-1": pack([old]), "records-gfx906-1": pack([other])})
    hub.add_run({"records-gfx803-1": pack([first]), "records-gfx803-2": pack([second])})
    hub.add_run({"records-gfx906-1": b""}, expired=True)
    hub.add_run({"records-build-0": pack(rehearsed())})
    hub.add_run({"records-gfx803-1": pack([forged])}, event="pull_request")

    said = gfxforge_json("fetch", "--nights", "gfx803 gfx906 gfx1100", "--results", tmp_path, env=hub.environment)

    assert said == {"tag": None, "records": 3}
    assert {record.id for record in read_results([tmp_path]).records} == {first.id, second.id, other.id}
    assert set(hub.storage_logins) == {None}
