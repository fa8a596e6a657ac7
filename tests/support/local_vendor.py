"""Stands in for AMD's servers: real git repositories and a signed apt repository, on loopback."""

import hashlib
import os
import shutil
import subprocess
from email.utils import formatdate
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pysequoia

from support import require_tool

_GIT_ENVIRONMENT = {
    **{f"GIT_{role}_{key}": "tests" for role in ("AUTHOR", "COMMITTER") for key in ("NAME", "EMAIL")},
    "GIT_CONFIG_GLOBAL": os.devnull,
}


def git(directory, *arguments):
    command = [require_tool("git"), "-C", directory, *arguments]
    environment = os.environ | _GIT_ENVIRONMENT
    return subprocess.run(command, env=environment, check=True, capture_output=True, text=True).stdout.strip()


def commit(directory):
    git(directory, "add", "--all")
    git(directory, "commit", "--message", "change")
    return git(directory, "rev-parse", "HEAD")


class Vendor(ThreadingHTTPServer):
    def __init__(self, root):
        super().__init__(("127.0.0.1", 0), partial(_Handler, directory=root))
        self.root, self.address = root, f"http://127.0.0.1:{self.server_port}"
        self._key = pysequoia.Tsk.generate("tests")
        certificate = self._key.extract_certificate()
        self.fingerprint = certificate.fingerprint.upper()
        (root / "key").write_text(str(certificate))

    def add_repository(self, files):
        directory = shutil.copytree(files, self.root / "git" / files.name)
        git(directory, "init", "--initial-branch=main")
        git(directory, "config", "uploadpack.allowAnySHA1InWant", "true")
        return directory

    def add_archive(self, place, suite, packages):
        """`packages` maps each name to its programs: their paths and texts."""
        archive = self.root / place
        self.publish(place, suite, [_pack(archive, name, programs) for name, programs in packages.items()])

    def publish(self, place, suite, debs):
        archive = self.root / place
        (archive / "pool").mkdir(parents=True)
        for deb in debs:
            (archive / "pool" / deb.name).symlink_to(deb)
        index = "".join(map(_record, debs)).encode()
        (archive / f"dists/{suite}/main/binary-amd64").mkdir(parents=True)
        (archive / f"dists/{suite}/main/binary-amd64/Packages").write_bytes(index)
        release = (
            f"Suite: {suite}\nDate: {formatdate(usegmt=True)}\nArchitectures: amd64\nComponents: main\n"
            f"SHA256:\n {hashlib.sha256(index).hexdigest()} {len(index)} main/binary-amd64/Packages\n"
        )
        signed = pysequoia.sign(self._key.signer(), release.encode(), mode=pysequoia.SignatureMode.CLEAR)
        (archive / f"dists/{suite}/InRelease").write_bytes(signed)


def _pack(archive, name, programs):
    tree, control = archive / "trees" / name, f"Package: {name}\nVersion: 99\nArchitecture: amd64\nDescription: x\n"
    for path, text in {"DEBIAN/control": f"{control}Maintainer: tests\n", **programs}.items():
        (tree / path).parent.mkdir(parents=True, exist_ok=True)
        (tree / path).write_text(text)
        (tree / path).chmod(0o755)
    deb = archive / f"{name}.deb"
    subprocess.run([require_tool("dpkg-deb"), "--root-owner-group", "-b", tree, deb], check=True, capture_output=True)
    return deb


def _record(deb):
    control = subprocess.run([require_tool("dpkg-deb"), "--field", deb], check=True, capture_output=True, text=True)
    with deb.open("rb") as file:
        digest = hashlib.file_digest(file, "sha256").hexdigest()
    return f"{control.stdout}Filename: pool/{deb.name}\nSize: {deb.stat().st_size}\nSHA256: {digest}\n\n"


class _Handler(SimpleHTTPRequestHandler):
    def do_GET(self):
        return self.do_POST() if self.path.startswith("/git/") else super().do_GET()

    def do_POST(self):
        path, _, query = self.path.partition("?")
        variables = {
            "GIT_PROJECT_ROOT": self.directory,
            "GIT_HTTP_EXPORT_ALL": "1",
            "GIT_PROTOCOL": self.headers.get("Git-Protocol", ""),
            "REQUEST_METHOD": self.command,
            "PATH_INFO": path,
            "QUERY_STRING": query,
            "CONTENT_TYPE": self.headers.get("Content-Type", ""),
        }
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        done = subprocess.run(["git", "http-backend"], env=os.environ | variables, input=body, capture_output=True)
        self.send_response(404 if done.stdout.startswith(b"Status: 404") else 200)
        self.flush_headers()
        self.wfile.write(done.stdout)

    def log_message(self, *_):
        pass
