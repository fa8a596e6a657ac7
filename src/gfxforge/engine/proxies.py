"""The host's proxy settings, which builds need and whose passwords no log may show."""

import os
import re
from urllib.parse import unquote

_NAMES = ("http_proxy", "https_proxy", "ftp_proxy", "all_proxy", "no_proxy")
_LOGIN = re.compile(r"(?<=://)[^/\s@]*:([^/\s]*)@")


def proxy_variables() -> list[str]:
    return [name for lower in _NAMES for name in (lower, lower.upper()) if os.environ.get(name)]


def without_passwords(text: str) -> str:
    for name in proxy_variables():
        login = re.search(r"^(?:\w+://)?[^:/]*:(.+)@", os.environ[name])
        for secret in {login[1], unquote(login[1])} if login else ():
            # A very short one would blank out ordinary words; the pattern below still hides it in an address.
            if len(secret) > 3:
                text = text.replace(secret, "***")
    return _LOGIN.sub("***@", text)
