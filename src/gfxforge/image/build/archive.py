"""Reads one suite of a Debian archive, trusting only what a pinned key has signed."""

import hashlib
import io
import lzma
import re
import tarfile
from collections.abc import Iterable

import pysequoia
import requests
from debian.arfile import ArError, ArFile
from debian.deb822 import Deb822
from requests.adapters import HTTPAdapter
from urllib3.util import Retry

from gfxforge.base.errors import MachineLacks
from gfxforge.engine.proxies import without_passwords
from gfxforge.image.build.mirror import host_authorities

Record = dict[str, str]

_INDEX = "main/binary-amd64/Packages.xz"
_KEYRING = "./usr/share/keyrings/debian-archive-keyring.pgp"
# A general parser takes ten times as long over an index of 70,000 packages.
_FIELD = re.compile(r"^(Package|Essential|Priority|Pre-Depends|Depends|Provides|Filename|SHA256): (.*)$", re.M)
_TIMEOUT_SECONDS = 60
_ABOUT_MIRROR = "A --mirror serves the stack's packages too, so it must hold their versions."


class Archive:
    def __init__(self, mirror: str, suite: str, signing_keys: Iterable[str]) -> None:
        self._mirror = mirror
        self._session = requests.Session()
        retry = Retry(total=3, backoff_factor=0.5, status_forcelist=(429, 500, 502, 503, 504))
        self._session.mount(mirror, HTTPAdapter(max_retries=retry))
        signed = self._get(f"dists/{suite}/InRelease")
        index = self._get(f"dists/{suite}/{_INDEX}")
        try:
            records = (dict(_FIELD.findall(text)) for text in lzma.decompress(index).decode().split("\n\n"))
            self.packages = {record["Package"]: record for record in records if record}
            # The keys may come from anywhere, since only those with a pinned fingerprint are used.
            keyring = _file_in(self.download(self.packages["debian-archive-keyring"]), _KEYRING)
            pinned = [key for key in pysequoia.Cert.split_bytes(keyring) if key.fingerprint.upper() in signing_keys]
            release = Deb822(pysequoia.verify(bytes=signed, store=lambda _: pinned).bytes or b"")
        except (lzma.LZMAError, tarfile.TarError, ArError, KeyError, ValueError, RuntimeError) as error:
            raise self._untrusted(f"Its index cannot be verified: {str(error).splitlines()[0]}") from error
        if release.get("Codename") != suite:
            raise self._untrusted(f"It serves {release.get('Codename')} as {suite}.")
        listed = [line.split() for line in release.get("SHA256", "").splitlines()]
        if [hashlib.sha256(index).hexdigest(), str(len(index)), _INDEX] not in listed:
            raise self._untrusted("Its package index is not the one that Debian signed.")

    def download(self, record: Record) -> bytes:
        content = self._get(record["Filename"])
        if hashlib.sha256(content).hexdigest() != record["SHA256"]:
            raise self._untrusted(f"Its copy of {record['Package']} has the wrong checksum.")
        return content

    def with_dependencies(self, names: Iterable[str]) -> list[Record]:
        chosen = {name: self.packages[name] for name in names}
        waiting = list(chosen.values())
        for record in waiting:
            for relation in filter(None, f"{record.get('Pre-Depends', '')},{record.get('Depends', '')}".split(",")):
                options = _names(relation, "|")
                provided = {name for each in chosen.values() for name in _names(each.get("Provides", ""), ",")}
                if provided.union(chosen).isdisjoint(options):
                    name = next(option for option in options if option in self.packages)
                    chosen[name] = self.packages[name]
                    waiting.append(chosen[name])
        return waiting

    def _get(self, path: str) -> bytes:
        try:
            response = self._session.get(f"{self._mirror}/{path}", timeout=_TIMEOUT_SECONDS, verify=host_authorities())
            response.raise_for_status()
        except requests.RequestException as error:
            raise MachineLacks(
                f"The mirror {self._mirror} does not serve {path}.",
                detail=without_passwords(str(error)),
                next_step=f"Check the network and the proxy. {_ABOUT_MIRROR}",
            ) from error
        return response.content

    def _untrusted(self, why: str) -> MachineLacks:
        return MachineLacks(
            f"The mirror {self._mirror} cannot be trusted.",
            detail=why,
            next_step=f"It may be in the middle of an update, so try again. {_ABOUT_MIRROR}",
        )


def payload_of(deb: bytes) -> bytes:
    """A package's files, as an uncompressed tar archive."""
    return lzma.decompress(ArFile(fileobj=io.BytesIO(deb)).getmember("data.tar.xz").read())


def _file_in(deb: bytes, name: str) -> bytes:
    with tarfile.open(fileobj=io.BytesIO(payload_of(deb))) as tar:
        file = tar.extractfile(name)
        return file.read() if file else b""


def _names(relations: str, separator: str) -> list[str]:
    return [re.split(r"[ :(]", each.strip())[0] for each in relations.split(separator) if each.strip()]
