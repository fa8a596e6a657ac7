"""GitHub's releases and jobs API on loopback, as its documentation describes them. It is not GitHub."""

import hashlib
import json
import re
import threading
from contextlib import contextmanager
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count
from urllib.parse import parse_qs, unquote, urlsplit

REPOSITORY = "octo/forge"
TOKEN = "ghs_only-for-the-loopback-server"


@dataclass
class Fault:
    """Answers in place of the first `times` requests that match. With no status, the connection just closes."""

    request: str
    status: int | None
    headers: dict = field(default_factory=dict)
    message: str = "Server Error"
    times: int = 1
    # What the server does all the same: nothing, "all", or "starter" for an upload that stops halfway.
    effect: str | None = None


class LocalGitHub:
    def __init__(self):
        self.tags = {"v1", "v2", "v3", "nightly/a+b"}
        self.releases, self.assets, self.contents = {}, {}, {}
        self.faults, self.requests, self.storage_logins, self.jobs = [], [], [], []
        # The workflows that were started, and the jobs of other runs by their number.
        self.dispatches, self.other_runs, self.has_pages = [], {}, True
        self.disabled_workflows = set()
        # Those of matrix.yml that have ended, oldest first, and their artifacts by the run's number.
        self.ended_runs, self.artifacts = [], {}
        self.page_size, self.digests, self.immutable = 100, True, False
        self.url = self.storage_url = self.upload_url = ""
        self._ids = count(1)

    @property
    def environment(self):
        return {"GITHUB_API_URL": self.url, "GITHUB_REPOSITORY": REPOSITORY, "GITHUB_TOKEN": TOKEN}

    @property
    def changes(self):
        return [request for request in self.requests if not request.startswith("GET")]

    def release(self, tag):
        (found,) = (release for release in self.releases.values() if release["tag_name"] == tag)
        return found

    def files(self, tag):
        own = [asset for asset in self.assets.values() if asset["release"] == self.release(tag)["id"]]
        return {asset["name"]: self.contents[asset["id"]] for asset in own}

    def add_release(self, tag_name, **facts):
        number = next(self._ids)
        self.releases[number] = {
            "id": number,
            "tag_name": tag_name,
            "body": None,
            "draft": False,
            "prerelease": False,
            "published_at": f"2026-01-01T00:{number // 60:02}:{number % 60:02}Z",
            "html_url": f"{self.url}/{REPOSITORY}/releases/tag/{tag_name}",
            "upload_url": f"{self.upload_url}/repos/{REPOSITORY}/releases/{number}/assets{{?name,label}}",
            **facts,
        }
        self._seal(self.releases[number])
        return self.releases[number]

    def add_asset(self, release, name, content, state="uploaded"):
        number = next(self._ids)
        digest = f"sha256:{hashlib.sha256(content).hexdigest()}" if self.digests else None
        facts = {"name": name, "state": state, "size": len(content), "digest": digest}
        self.assets[number], self.contents[number] = {"id": number, "release": release, **facts}, content
        return self.assets[number]

    def add_run(self, artifacts, event="schedule", expired=False):
        run = next(self._ids)
        self.ended_runs.append({"id": run, "event": event})
        self.artifacts[run] = [{"id": next(self._ids), "name": name, "expired": expired} for name in artifacts]
        self.contents |= {each["id"]: artifacts[each["name"]] for each in self.artifacts[run]}

    def answer(self, method, target, headers, body):
        self.requests.append(f"{method} {target}")
        fault = next((each for each in self.faults if each.times and re.search(each.request, self.requests[-1])), None)
        if fault is None:
            return self._route(method, target, headers, body)
        fault.times -= 1
        if fault.effect:
            _, _, made = self._route(method, target, headers, body)
            if fault.effect == "starter":
                made["state"], self.contents[made["id"]] = "starter", b""
        return fault.status, fault.headers, {"message": fault.message}

    def _route(self, method, target, headers, body):
        if headers.get("Authorization") != f"Bearer {TOKEN}" and (method != "GET" or "Authorization" in headers):
            return 401, {}, {"message": f"Bad credentials: {headers.get('Authorization')}"}
        url = urlsplit(target)
        query = {key: values[0] for key, values in parse_qs(url.query).items()}
        parts = [int(part) if part.isdecimal() else part for part in unquote(url.path).split("/")[1:]]
        match [method, *parts[3:]] if parts[:3] == ["repos", *REPOSITORY.split("/")] else []:
            case ["GET", "git", "ref", "tags", *tag] if "/".join(tag) in self.tags:
                return 200, {}, {"ref": f"refs/tags/{'/'.join(tag)}"}
            case ["GET", "releases"]:
                return self._page(url.path, query, list(reversed(self.releases.values())))
            case ["GET", "releases", "tags", *tag] if found := self._published("/".join(tag)):
                return 200, {}, found
            case ["POST", "releases"]:
                wanted = json.loads(body)
                return (
                    _taken("tag_name") if self._published(wanted["tag_name"]) else (201, {}, self.add_release(**wanted))
                )
            case ["PATCH", "releases", number] if number in self.releases:
                release, changes = self.releases[number], json.loads(body)
                release.update(changes)
                if release["draft"] and "tag_name" not in changes:
                    release["tag_name"] = f"untagged-{number}"
                return 200, {}, self._seal(self.releases[number])
            case ["GET", "releases", number, "assets"] if number in self.releases:
                return self._page(url.path, query, self._assets_of(number))
            case ["POST", "releases", number, "assets"] if number in self.releases:
                if self.releases[number]["immutable"] or not headers.get("Content-Type"):
                    return 422, {}, {"message": "Validation Failed"}
                if any(asset["name"] == query["name"] for asset in self._assets_of(number)):
                    return _taken("name")
                return 201, {}, self.add_asset(number, query["name"], body)
            case ["GET", "releases", "assets", number] if number in self.assets:
                if headers["Accept"] == "application/octet-stream":
                    return 302, {"Location": f"{self.storage_url}/{number}"}, b""
                return 200, {}, self.assets[number]
            case ["PATCH", "releases", "assets", number] if number in self.assets:
                name = json.loads(body)["name"]
                others = (asset for asset in self._assets_of(self.assets[number]["release"]) if asset["id"] != number)
                if any(asset["name"] == name for asset in others):
                    return _taken("name")
                self.assets[number]["name"] = name
                return 200, {}, self.assets[number]
            case ["DELETE", "releases", "assets", number] if self.assets.pop(number, None):
                return 204, {}, b""
            case ["GET", "pages"] if self.has_pages:
                return 200, {}, {"build_type": "workflow"}
            case ["PUT", "actions", "workflows", workflow, "enable"]:
                self.disabled_workflows.discard(workflow)
                return 204, {}, b""
            case ["POST", "actions", "workflows", workflow, "dispatches"] if workflow in self.disabled_workflows:
                return 422, {}, {"message": "Cannot trigger a 'workflow_dispatch' on a disabled workflow"}
            case ["POST", "actions", "workflows", workflow, "dispatches"]:
                self.dispatches.append({"workflow": workflow, **json.loads(body)})
                return 204, {}, b""
            case ["GET", "actions", "workflows", "matrix.yml", "runs"]:
                runs = [run for run in reversed(self.ended_runs) if query.get("event") in (None, run["event"])]
                return 200, {}, {"total_count": len(runs), "workflow_runs": runs}
            case ["GET", "actions", "runs", number, "artifacts"] if number in self.artifacts:
                return 200, {}, {"total_count": len(self.artifacts[number]), "artifacts": self.artifacts[number]}
            case ["GET", "actions", "artifacts", number, "zip"] if number in self.contents:
                return 302, {"Location": f"{self.storage_url}/{number}"}, b""
            case ["GET", "actions", "runs"]:
                runs = [{"id": number} for number in self.other_runs if query["status"] == "in_progress"]
                return 200, {}, {"total_count": len(runs), "workflow_runs": runs}
            case ["GET", "actions", "runs", number, "jobs"]:
                status, links, jobs = self._page(url.path, query, self.other_runs.get(number, self.jobs))
                return status, links, {"total_count": len(self.jobs), "jobs": jobs}
        return 404, {}, {"message": "Not Found"}

    def serve_storage(self, _method, target, headers, _body):
        self.storage_logins.append(headers.get("Authorization"))
        return 200, {}, self.contents.get(int(target[1:]), b"") if target[1:].isdecimal() else {}

    def _seal(self, release):
        release["immutable"] = self.immutable and not release["draft"]
        return release

    def _published(self, tag):
        return next((each for each in self.releases.values() if each["tag_name"] == tag and not each["draft"]), None)

    def _assets_of(self, release):
        return [asset for asset in self.assets.values() if asset["release"] == release]

    def _page(self, path, query, items):
        size, page = min(int(query.get("per_page", 30)), self.page_size), int(query.get("page", 1))
        link = {"Link": f'<{self.url}{path}?per_page={size}&page={page + 1}>; rel="next"'}
        return 200, link if page * size < len(items) else {}, items[(page - 1) * size : page * size]


def _taken(name):
    return 422, {}, {"message": "Validation Failed", "errors": [{"code": "already_exists", "field": name}]}


@contextmanager
def _serving(answer):
    class Handler(BaseHTTPRequestHandler):
        def handle_any(self):
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            status, headers, content = answer(self.command, self.path, self.headers, body)
            if status is not None:
                content = content if isinstance(content, bytes) else json.dumps(content).encode()
                self.send_response_only(status)
                for name, value in {**headers, "Content-Length": len(content)}.items():
                    self.send_header(name, str(value))
                self.end_headers()
                self.wfile.write(content)

        do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = handle_any

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


@contextmanager
def local_github():
    """The storage host, to which downloads are redirected, is a second server."""
    hub = LocalGitHub()
    with _serving(hub.answer) as hub.url, _serving(hub.serve_storage) as hub.storage_url:
        hub.upload_url = hub.url
        yield hub
