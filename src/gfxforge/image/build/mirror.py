"""Finds the Debian mirror to use: the user's choice, or the one that the host's apt uses."""

import re
import ssl
from collections.abc import Iterator
from pathlib import Path

import certifi
from debian.deb822 import Deb822

from gfxforge.base.errors import BadInput

ADDRESS = r"https?://[A-Za-z0-9._:\[\]-]+(/[A-Za-z0-9._~/%+-]*)?"
# Debian's own suites. Security archives and other vendors' repositories go by other names, or lie at other paths.
_SUITE = re.compile(r"bullseye|bookworm|trixie|forky|duke|sid|(old)*stable|testing|unstable")


def read_mirror(text: str) -> str:
    address = text.strip().rstrip("/")
    if "@" in address:
        raise BadInput(
            "The mirror's address holds a login, which would end up in the image's apt sources.",
            next_step="Give an address without one. A proxy's login may go in http_proxy, which reaches no layer.",
        )
    if not re.fullmatch(ADDRESS, address):
        raise BadInput(
            f"{text!r} is not the address of a mirror.",
            next_step="Give the http(s) address of the directory that holds `dists` and `pool`.",
        )
    return address


def host_authorities() -> str:
    """The file of certificates that this machine trusts. SSL_CERT_FILE names another."""
    return ssl.get_default_verify_paths().cafile or certifi.where()


def host_mirror(apt: Path = Path("/etc/apt")) -> str | None:
    usable = (
        address
        for address, suites in _host_sources(apt)
        if re.fullmatch(ADDRESS, address) and address.endswith("/debian") and any(map(_SUITE.fullmatch, suites))
    )
    return next(usable, None)


def _host_sources(apt: Path) -> Iterator[tuple[str, list[str]]]:
    parts = apt / "sources.list.d"
    for path in (parts / "debian.sources", apt / "sources.list", *sorted(parts.glob("*.*"))):
        try:
            lines = path.read_text(errors="replace").splitlines()
        except OSError:
            continue
        if path.suffix == ".sources":
            for entry in Deb822.iter_paragraphs(lines, use_apt_pkg=False):
                if entry.get("Enabled") != "no" and "main" in entry.get("Components", "").split():
                    yield from (
                        (each.rstrip("/"), entry.get("Suites", "").split()) for each in entry.get("URIs", "").split()
                    )
        elif path.suffix == ".list":
            for line in lines:
                if match := re.match(r"\s*deb\s+(?:\[[^]]*\]\s+)?(\S+)\s+(\S+)\s[^#]*\bmain\b", line):
                    yield match[1].rstrip("/"), [match[2]]
