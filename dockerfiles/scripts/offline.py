"""Runs a command behind a proxy that refuses every request, and lists in $WANTED_LOG what was asked for.

The container has no network, but a tool's own error seldom says what it wanted, and some builds go on without it.
This runs on the base system's Python, which may be as old as 3.6.
"""

import os
import socketserver
import subprocess
import sys
import tempfile
import threading
from typing import List  # noqa: UP035
from urllib.parse import urlsplit


def main(command: List[str]) -> int:  # noqa: UP006
    wanted = tempfile.NamedTemporaryFile("w")  # noqa: SIM115 - for as long as this runs

    class Refusal(socketserver.StreamRequestHandler):
        def handle(self) -> None:
            method, place, *_ = [*self.rfile.readline(4096).decode(errors="replace").split(), "", ""]
            address = urlsplit("https://" + place if method == "CONNECT" else place)
            if address.hostname:
                print(f"{address.scheme}://{address.hostname}{address.path}", file=wanted, flush=True)
            self.wfile.write(b"HTTP/1.0 403 A compile has no network\r\n\r\n")

    server = socketserver.ThreadingTCPServer(("127.0.0.1", 0), Refusal)
    server.daemon_threads = True
    threading.Thread(target=server.serve_forever, daemon=True).start()
    proxy = f"http://127.0.0.1:{server.server_address[1]}"
    settings = {"http_proxy": proxy, "https_proxy": proxy, "ftp_proxy": proxy, "all_proxy": proxy, "no_proxy": ""}
    settings.update({name.upper(): value for name, value in settings.items()})
    # pip would ask for its own newest version.
    settings.update(WANTED_LOG=wanted.name, PIP_DISABLE_PIP_VERSION_CHECK="1")
    return subprocess.call(command, env={**os.environ, **settings})


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
