"""Records get published, so their free text must not tell who ran them, or where."""

import getpass
import os
import re
import socket
from contextlib import suppress
from pathlib import Path

from gfxforge.base.masking import without_secrets

# Known issues and cures link to these.
_PUBLIC_HOSTS = re.compile(r"(.*\.)?(github\.com|amd\.com|docker\.com|llvm\.org|kernel\.org)|bugs\.debian\.org")
_URL = re.compile(r"\b([a-z][a-z0-9+]{1,15}://)([^\s/]*@)?(\[[0-9a-f:]+\]|[\w.-]+)(:\d+)?", re.IGNORECASE)
# How apt, curl, git and Docker name a host outside a URL.
_NAMED_HOST = re.compile(
    r"((?:resolve(?: host| proxy)?:?|resolving|connect(?:ing|ion)? to|lookup|dial tcp|IP:) '?)"
    r"([\w-]+(?:\.[\w-]+)+|[\w-]+(?=['’]|:\d| port ))",  # noqa: RUF001
    re.IGNORECASE,
)
_ADDRESS = re.compile(r"(?<=\()\d{1,3}(\.\d{1,3}){3}(?=\))|\b\d{1,3}(\.\d{1,3}){3}(?=:\d)")
_APT_LIST = re.compile(r"(?<=/apt/lists/)(partial/)?[^\s_]+(?=_)")
# The rest are directories of an image or of the kernel, which are the same for everyone.
_LOCAL_DIRECTORY = re.compile(
    r"(?<![\w.>)/*~-])/(?!/|(?:usr|opt|lib|lib64|bin|sbin|etc|dev|sys|proc|var/lib/(?:apt|dpkg))/)(?:[^\s/:'\"]+/)+"
)
_ESCAPES = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]|[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")
# Machines and accounts are often named after these, and so is much else.
_COMMON_NAMES = re.compile(r"root|user|admin|runner|build|test|debian|ubuntu|docker|localhost|rocm|gpu|amd|gfx\w+")


def scrub(text: str) -> str:
    if not text:
        return text
    text = without_secrets(_ESCAPES.sub("", text), os.environ)
    hosts = {match[3] for match in _URL.finditer(text)} | {match[2] for match in _NAMED_HOST.finditer(text)}
    text = _URL.sub(lambda match: match[1] + (match[3] if _PUBLIC_HOSTS.fullmatch(match[3]) else "<host>"), text)
    text = _APT_LIST.sub("<host>", _ADDRESS.sub("<host>", text))
    for directory in _own_directories():
        text = re.sub(rf"(?<![\w.]){re.escape(directory)}(?![\w.-])", "/.../...", text)
    text = _LOCAL_DIRECTORY.sub(".../", text)
    names = {host: "<host>" for host in hosts if not _PUBLIC_HOSTS.fullmatch(host)} | _own_names()
    for name in sorted(names, key=len, reverse=True):
        text = re.sub(rf"(?<![\w.<-]){re.escape(name)}(?![\w-])", names[name], text)
    return text


def _own_directories() -> list[str]:
    """These may have spaces in their names, or lie under /opt."""
    found = [os.environ.get("GFXFORGE_HOME", ""), os.environ.get("HOME", "")]
    with suppress(OSError):
        found.append(str(Path.cwd()))
    return sorted((name for name in found if name.rstrip("/").count("/") > 1), key=len, reverse=True)


def _own_names() -> dict[str, str]:
    host = socket.gethostname()
    names = dict.fromkeys((host, host.partition(".")[0]), "<host>")
    with suppress(OSError, KeyError):
        names[getpass.getuser()] = "<user>"
    return {name: mask for name, mask in names.items() if len(name) > 2 and not _COMMON_NAMES.fullmatch(name)}
