"""Servers on loopback that stand between gfxforge and the real mirror or engine, and misbehave on request."""

import contextlib
import re
import select
import socket
import socketserver
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import requests


@contextlib.contextmanager
def serving(server):
    server.daemon_threads = True
    threading.Thread(target=server.serve_forever, kwargs={"poll_interval": 0.05}, daemon=True).start()
    try:
        yield server
    finally:
        server.shutdown()
        server.server_close()


class Mirror(ThreadingHTTPServer):
    """Serves the real mirror, also as an HTTP proxy. `fault(path)` gives a status, STALL or a change of content."""

    STALL = object()

    def __init__(self, upstream):
        super().__init__(("127.0.0.1", 0), _MirrorHandler)
        self.upstream = upstream
        self.fault = lambda path: None
        self.logins = set()
        self.stalled = threading.Event()
        self.hung_up = threading.Event()
        self._kept = {}

    @property
    def host(self):
        return f"127.0.0.1:{self.server_port}"

    @property
    def address(self):
        return f"http://{self.host}/debian"

    def fetch(self, path):
        if path not in self._kept:
            response = requests.get(f"{self.upstream}/{path}", timeout=120)
            self._kept[path] = response.status_code, response.content
        return self._kept[path]

    def handle_error(self, request, client_address):
        """Clients that hang up are part of the tests."""


class _MirrorHandler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def do_GET(self):
        self.server.logins.add(self.headers.get("Proxy-Authorization"))
        path = re.sub(r"^\d{8}T\d{6}Z/", "", self.path.partition("/debian/")[2])
        fault = self.server.fault(path)
        if fault is Mirror.STALL:
            self.server.stalled.set()
            self.close_connection = True
            with contextlib.suppress(OSError):
                while self.connection.recv(4096):
                    pass
            self.server.hung_up.set()
            return
        status, content = (fault, b"") if isinstance(fault, int) else self.server.fetch(path)
        content = fault(content) if callable(fault) else content
        self.send_response(status)
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *_):
        pass


def flip_a_byte(content):
    middle = len(content) // 2
    return content[:middle] + bytes([content[middle] ^ 1]) + content[middle + 1 :]


class EngineProxy(socketserver.ThreadingUnixStreamServer):
    """Passes everything to the real engine's socket, until it vanishes."""

    def __init__(self, path, upstream):
        super().__init__(str(path), _EngineHandler)
        self.path, self.upstream = path, upstream
        self.gone = threading.Event()

    def vanish(self):
        self.path.unlink()
        self.gone.set()


class _EngineHandler(socketserver.BaseRequestHandler):
    def handle(self):
        with socket.socket(socket.AF_UNIX) as engine, contextlib.suppress(OSError):
            engine.connect(self.server.upstream)
            peers = {self.request: engine, engine: self.request}
            while engine in peers and not self.server.gone.is_set():
                for source in select.select(list(peers), [], [], 0.05)[0]:
                    if data := source.recv(1 << 16):
                        peers[source].sendall(data)
                    else:
                        peers.pop(source).shutdown(socket.SHUT_WR)
