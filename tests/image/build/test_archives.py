"""The way to the packages: an https mirror, a snapshot that limits our rate, and one that does not answer."""

import re
import socket
import ssl
import subprocess
import uuid
from collections import Counter

import pytest

from gfxforge.base import paths
from gfxforge.base.errors import MachineLacks
from gfxforge.engine import Container, Mount
from gfxforge.image.build import builder
from gfxforge.image.build.builder import Builder
from gfxforge.image.build.runner import run_context
from gfxforge.image.render import Context, render_sdk
from support import require_tool
from support.building import shell
from support.loopback import Mirror, serving

SNAPSHOT = "archive/debian/20261030T120000Z"
ALL_WAITS = [5, 10, 20, 40, 80, 160, 320]
INSTALL_HELLO = """FROM index
RUN --mount=source=scripts,target=/scripts sh /scripts/install.sh hello && rm -rf /var/lib/apt/lists/*
"""


@pytest.fixture
def build(engine, catalog, base_image):
    """Builds the stages of a real Dockerfile that come before the one with this title, and then `ending`."""
    made = set()

    def run(title, ending, *, mirror=None, snapshot=None):
        stack = catalog.stacks["trixie"].model_copy(update={"snapshot": snapshot})
        whole = render_sdk(stack, catalog)
        context = Context({**whole.files, "Dockerfile": (whole.dockerfile.split(f"# {title}")[0] + ending).encode()})
        maker = Builder(engine, catalog, mirror=mirror)
        image = run_context(engine, context, "archives", maker.arguments(context, stack), maker.progress)
        made.add(image)
        return image

    yield run
    for image in made:
        engine.remove_image(image)


@pytest.fixture
def run_scripts(engine, base_image):
    """Runs shell text on the base, with the build's scripts at hand and a `sleep` that only tells its seconds."""

    def run(script):
        opening = """printf '#!/bin/sh\\necho "slept $1"\\n' >/usr/local/bin/sleep; chmod +x /usr/local/bin/sleep\n"""
        mounts = [Mount(paths.DOCKERFILES / "scripts", "/scripts")]
        command = ["sh", "-ec", opening + script]
        done = engine.run(Container(base_image, command, mounts=mounts, network="host", user="0:0", timeout=600))
        waits = [int(line.split()[1]) for line in (done.stdout + done.stderr).splitlines() if line.startswith("slept")]
        return done, waits

    return run


def snapshot_on(mirror):
    return f"http://{mirror.host}/{uuid.uuid4().hex}/{SNAPSHOT}"


def test_a_base_without_certificates_uses_an_https_mirror(engine, build, mirror, base_image, tmp_path, monkeypatch):
    key, certificate = tmp_path / "key.pem", tmp_path / "certificate.pem"
    request = ["req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", "/CN=localhost", "-keyout", key]
    names = ["-addext", "subjectAltName=DNS:localhost", "-out", certificate]
    subprocess.run([require_tool("openssl"), *request, *names], check=True, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(certificate, key)
    secure = Mirror(mirror.upstream)
    secure.socket = tls.wrap_socket(secure.socket, server_side=True)
    address = f"https://localhost:{secure.server_port}/debian"
    shell(engine, base_image, "test ! -e /etc/ssl/certs/ca-certificates.crt")
    with serving(secure):
        with pytest.raises(MachineLacks, match="cannot be read") as refused:
            build("Bring the base", INSTALL_HELLO, mirror=address)
        assert "certificate verify failed" in refused.value.detail
        monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
        image = build("Bring the base", INSTALL_HELLO, mirror=address)
    line = certificate.read_text().splitlines()[2]
    assert shell(engine, image, f"hello; ! grep -rlF -e '{line}' /etc /var /usr/local") == "Hello, world!\n"


@pytest.mark.slow
def test_a_snapshot_that_limits_our_rate_is_waited_for(engine, build, mirror):
    asked = Counter()

    def refuse_at_first(path):
        kind = path.rpartition("/")[2].partition("_")[0]
        asked[kind] += 1
        # More often than apt itself asks.
        return 429 if asked[kind] <= {"InRelease": 6, "hello": 4}.get(kind, 0) else None

    mirror.fault = refuse_at_first
    snapshot = snapshot_on(mirror)
    image = build("Bring the base", INSTALL_HELLO, snapshot=snapshot)
    assert (asked["InRelease"], asked["hello"]) == (8, 5)
    assert f"URIs: {snapshot}\n" in shell(engine, image, "hello; cat /etc/apt/sources.list.d/debian.sources")


@pytest.mark.parametrize(("status", "waits", "exit_code"), [(429, ALL_WAITS, 3), (404, [], 1)])
def test_the_wait_has_an_end(run_scripts, mirror, status, waits, exit_code):
    mirror.fault = lambda path: status
    download = f"apt_helper -o Acquire::Retries=0 download-file {mirror.address}/a.deb /tmp/a.deb"
    done, waited = run_scripts(f". /scripts/common.sh; patiently {download}")
    assert (waited, done.exit_code) == (waits, exit_code)


def choose(snapshot):
    return f"sh /scripts/archive.sh trixie {snapshot}; cat /out/debian.sources"


@pytest.mark.parametrize("status", [429, 502, 503, 504])
def test_a_busy_snapshot_is_waited_for_and_not_replaced(run_scripts, mirror, status):
    answers = iter([status] * 4)
    mirror.fault = lambda path: next(answers, None)
    snapshot = snapshot_on(mirror)
    done, waited = run_scripts(choose(snapshot))
    assert waited
    assert f"URIs: {snapshot}\n" in done.stdout


@pytest.fixture
def closed_port():
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{held.getsockname()[1]}"


def test_a_snapshot_that_keeps_refusing_ends_the_build(run_scripts, closed_port):
    done, waited = run_scripts(choose(f"{closed_port}/{SNAPSHOT}"))
    assert (waited, done.exit_code) == (ALL_WAITS, 3)
    assert "must hold the same versions" in done.stderr


def test_a_dead_proxy_is_not_waited_for(run_scripts, mirror, closed_port):
    done, waited = run_scripts(f"export http_proxy={closed_port}; {choose(snapshot_on(mirror))}")
    assert (waited, done.exit_code) == ([], 0)
    assert f"URIs: {mirror.upstream}\n" in done.stdout


def test_the_bases_date_leaves_no_trace(run_scripts):
    def settings_after_upgrade(day):
        """The date stands where debuerreotype, which makes the official image, writes it."""
        done, _ = run_scripts(f"""echo {day} | md5sum >/etc/machine-id
            sed -i 's/:10957:/:{day}:/' /etc/shadow; cp /etc/shadow /etc/shadow-
            sed -i '1a # A snapshot of day {day}' /etc/apt/sources.list.d/debian.sources
            sh /scripts/archive.sh trixie ''; cp /out/debian.sources /etc/apt/sources.list.d/
            {{ sh /scripts/index.sh trixie; sh /scripts/upgrade.sh trixie; }} >&2
            find /etc -type f ! -name 'host*' -printf '%m %U:%G ' -exec md5sum {{}} ';' | sort""")
        assert done.exit_code == 0, done.stderr
        return done.stdout

    earlier = settings_after_upgrade(20300)
    assert re.search(r"^640 0:42 \w+  /etc/shadow$", earlier, re.MULTILINE)
    assert earlier == settings_after_upgrade(20400)


def test_a_fallback_lasts_only_until_the_snapshot_answers(engine, build, mirror, monkeypatch):
    snapshot = snapshot_on(mirror)
    ending = """FROM ${BASE_IMAGE}
COPY --from=archive /out/debian.sources /etc/apt/sources.list.d/
RUN --mount=source=scripts,target=/scripts . /scripts/common.sh; about_fallback >/said; date +%N >/when
"""

    def at_hour(hour):
        monkeypatch.setattr(builder, "_THIS_HOUR", str(hour))
        image = build("Read the package index", ending, snapshot=snapshot)
        return shell(engine, image, "cat /etc/apt/sources.list.d/debian.sources /said /when")

    mirror.fault = lambda path: 404
    fallback = at_hour(1)
    assert f"URIs: {mirror.upstream}\n" in fallback
    assert f"{snapshot} did not answer; --refresh" in fallback
    assert at_hour(2) == fallback, "the same answer keeps the later steps cached"
    mirror.fault = lambda path: None
    assert f"URIs: {snapshot}\n" in at_hour(3)
