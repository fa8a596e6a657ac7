"""GitHub's REST API: the token, redirects, paging, rate limits and retries."""

import ipaddress
import os
import re
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from email.utils import parsedate_to_datetime
from typing import Any
from urllib.parse import urlencode, urljoin, urlsplit

import requests
from tenacity import RetryCallState, Retrying, retry_if_exception, stop_after_attempt, wait_exponential

from gfxforge import __version__
from gfxforge.base.errors import BadInput, Failed, MachineLacks

ATTEMPTS = 5
# The primary limit resets every hour.
_LONGEST_WAIT = 3700
_MOST_REDIRECTS = 5
_TIMEOUTS = (15, 300)


class GitHubRefused(Failed):
    """GitHub understood the request, and said no."""

    def __init__(self, message: str, *, status: int, detail: str, next_step: str = "") -> None:
        super().__init__(message, detail=detail, next_step=next_step)
        self.status = status


class Unsure(MachineLacks):
    """There was no proper answer, so the request may or may not have taken effect."""

    def __init__(self, message: str, *, next_step: str, may_repeat: bool) -> None:
        super().__init__(message, next_step=next_step)
        # Whether that is left to the caller, who must first look what happened.
        self.may_repeat = may_repeat


class RateLimited(MachineLacks):
    def __init__(self, detail: str, seconds: float | None) -> None:
        later = f"Run this again in {seconds / 60:.0f} minutes" if seconds else "Run this again later"
        super().__init__("GitHub's rate limit is used up.", detail=detail, next_step=f"{later}; nothing is lost.")
        self.seconds = seconds


class GitHub:
    def __init__(
        self,
        api: str,
        repository: str,
        token: str | None,
        *,
        progress: Callable[[str], None] = lambda _: None,
        sleep: Callable[[float], None] = time.sleep,
    ) -> None:
        self.api = _read_api(api)
        if not re.fullmatch(r"[\w-]+/(?!\.+$)[\w.-]+", repository, re.ASCII):
            raise BadInput("No repository is named as OWNER/NAME.", next_step="Add --repo OWNER/NAME.")
        if token and not re.fullmatch(r"[!-~]+", token):
            raise BadInput("The token has a space or another character that no token has.", next_step="Set it again.")
        self.repository, self.token, self.progress, self.sleep = repository, token, progress, sleep
        self._session = requests.Session()

    @classmethod
    def from_environment(cls, api: str | None, repository: str | None, progress: Callable[[str], None]) -> "GitHub":
        """The variables are those that GitHub Actions sets."""
        return cls(
            api or os.environ.get("GITHUB_API_URL") or "https://api.github.com",
            repository or os.environ.get("GITHUB_REPOSITORY", ""),
            (os.environ.get("GITHUB_TOKEN") or os.environ.get("GH_TOKEN") or "").strip() or None,
            progress=progress,
        )

    def url(self, path: str) -> str:
        return f"{self.api}/repos/{self.repository}/{path}"

    def find(self, path: str) -> Any:
        """None if there is no such thing."""
        try:
            return self.decoded(self.send("GET", self.url(path)))
        except GitHubRefused as refusal:
            if refusal.status != 404:
                raise
            return None

    def listing(self, path: str, key: str | None = None, **filters: str) -> Iterator[dict[str, Any]]:
        url, seen = self.url(f"{path}?{urlencode({'per_page': 100, **filters})}"), set()
        while url and url not in seen:
            seen.add(url)
            response = self.send("GET", url)
            page = self.decoded(response)
            yield from page[key] if key else page
            url = response.links.get("next", {}).get("url", "")

    def decoded(self, response: requests.Response) -> Any:
        try:
            return response.json()
        except ValueError:
            raise Failed(f"{self.api} did not answer in JSON.", next_step="Check --api, and any proxy.") from None

    def send(self, method: str, url: str, *, download: bool = False, **options: Any) -> requests.Response:
        """Waits out rate limits. Repeats after a fault too, except a POST: its caller must look before it repeats."""
        return self.retrying(_may_pass)(self._follow, method, url, download, options)

    def retrying(self, worth_it: Callable[[BaseException], bool]) -> Retrying:
        """Makes a call again after each error that is `worth_it`."""
        return Retrying(
            retry=retry_if_exception(worth_it),
            stop=stop_after_attempt(ATTEMPTS),
            wait=_wait,
            before_sleep=lambda state: self.progress(f"{_error(state)} Trying again in {_wait(state):.0f} s."),
            sleep=self.sleep,
            reraise=True,
        )

    def trusts(self, url: str) -> bool:
        """Only the API gets the token, and the upload host beside it: uploads.X for api.X."""
        ours, other = urlsplit(self.api), urlsplit(url)
        hosts = (ours.netloc.lower(), re.sub(r"^api\.", "uploads.", ours.netloc.lower()))
        return other.scheme == ours.scheme and other.netloc.lower() in hosts

    def _follow(self, method: str, url: str, download: bool, options: dict[str, Any]) -> requests.Response:
        for _ in range(_MOST_REDIRECTS):
            # Downloads are sent on to a storage host, by an address that needs no token.
            if not self.trusts(url) and not (download and urlsplit(url).scheme in ("https", urlsplit(self.api).scheme)):
                host = urlsplit(url).netloc.rpartition("@")[2]
                raise Failed(f"{self.api} pointed to {host}, which gets no token.", next_step="Check --api.")
            response = self._once(method, url, download, dict(options))
            if not response.ok:
                raise self._refusal(method, response)
            if not response.is_redirect:
                return response
            url = urljoin(url, response.headers["location"])
        raise Failed(f"{self.api} redirects without end.", next_step="Check --api, and any proxy.")

    def _once(self, method: str, url: str, download: bool, options: dict[str, Any]) -> requests.Response:
        # As `auth`, since requests would replace a plain header by a login from ~/.netrc.
        def sign(request: requests.PreparedRequest) -> requests.PreparedRequest:
            if self.token and self.trusts(url):
                request.headers["Authorization"] = f"Bearer {self.token}"
            return request

        headers = {
            "Accept": "application/octet-stream" if download else "application/vnd.github+json",
            "User-Agent": f"gfxforge/{__version__}",
            "X-GitHub-Api-Version": "2022-11-28",
            **options.pop("headers", {}),
        }
        host, cure = urlsplit(url).hostname, "Check the network and GitHub's status, then run this again."
        post = method == "POST"
        try:
            response = self._session.request(
                method, url, headers=headers, auth=sign, allow_redirects=False, timeout=_TIMEOUTS, **options
            )
        except requests.RequestException as error:
            # Not the error's text, which may hold a proxy's password or a signed address.
            raise Unsure(f"{host} did not answer ({type(error).__name__}).", next_step=cure, may_repeat=post) from None
        if response.status_code >= 500:
            raise Unsure(f"{host} answered {response.status_code}.", next_step=cure, may_repeat=post)
        return response

    def _refusal(self, method: str, response: requests.Response) -> GitHubRefused | RateLimited:
        status, text = response.status_code, response.text.replace(self.token, "***") if self.token else response.text
        detail, asked = " ".join(text.split())[:500], _wait_asked_for(response)
        if status == 429 or (status == 403 and (asked is not None or "rate limit" in text.lower())):
            return RateLimited(detail, asked)
        cures = {
            401: "Set GITHUB_TOKEN to a token that has not expired.",
            403: f"Give the token access to {self.repository}; publishing needs `contents: write`.",
            404: f"Check that {self.repository} exists, and that GITHUB_TOKEN has access to it.",
        }
        message = f"GitHub answered {status} to {method} {urlsplit(response.url).path}."
        return GitHubRefused(message, status=status, detail=detail, next_step=cures.get(status, ""))


def _wait_asked_for(response: requests.Response) -> float | None:
    """In seconds, by GitHub's documented rules in their order, and by its clock, since ours may be wrong."""
    headers = response.headers
    with suppress(KeyError, ValueError):
        return max(int(headers["retry-after"]), 0)
    with suppress(KeyError, ValueError):
        if headers["x-ratelimit-remaining"] == "0":
            now = parsedate_to_datetime(headers["date"]).timestamp() if "date" in headers else time.time()
            return max(int(headers["x-ratelimit-reset"]) - now, 0) + 1
    return None


def _may_pass(error: BaseException) -> bool:
    if isinstance(error, RateLimited):
        return (error.seconds or 0) <= _LONGEST_WAIT
    return isinstance(error, Unsure) and not error.may_repeat


def _error(state: RetryCallState) -> BaseException | None:
    return state.outcome.exception() if state.outcome else None


def _wait(state: RetryCallState) -> float:
    if not isinstance(error := _error(state), RateLimited):
        return wait_exponential()(state)
    return wait_exponential(multiplier=60)(state) if error.seconds is None else error.seconds


def _read_api(text: str) -> str:
    with suppress(ValueError):
        parts = urlsplit(text)
        host, _ = parts.hostname or "", parts.port
        if host and "@" not in parts.netloc and not (parts.query or parts.fragment):
            loopback = parts.scheme == "http" and (host == "localhost" or ipaddress.ip_address(host).is_loopback)
            if parts.scheme == "https" or loopback:
                return text.rstrip("/")
    raise BadInput("The API's address must be https, with no login in it.", next_step="Give --api https://HOST/api/v3.")
