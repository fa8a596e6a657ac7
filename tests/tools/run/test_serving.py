"""llama-server in the default image, on the CPU, with a real browser and the examples of docs/card-owners.md."""

import os
import re
import shlex
import socket
import subprocess
import sys
from contextlib import contextmanager

import pytest
import requests
import tenacity
import yaml
from playwright.sync_api import expect, sync_playwright

from support import CHECKOUT, gfxforge, require_tool

MANUAL = (CHECKOUT / "docs/card-owners.md").read_text()
# One thread, and no more memory than these questions need.
SMALL = ("-t", "1", "-c", "1024", "--temp", "0", "-n", "20")


def example(section, language):
    return re.search(rf"^## {section}$.*?^```{language}\n(.*?)^```", MANUAL, re.M | re.S)[1]


def on_cpu(line, image, port):
    """The words of a `./inv run` line, for a machine with no card whose port 8080 may be taken."""
    _, task, *words = shlex.split(line.partition(" > ")[0].replace("--publish 8080", f"--publish {port}:8080"))
    return [task, "--cell", image, "--gpu", "none", *words, *SMALL]


@pytest.fixture
def port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


@pytest.fixture(scope="module")
def with_model(tmp_path_factory):
    directory = tmp_path_factory.mktemp("chat")
    subprocess.run(
        [sys.executable, CHECKOUT / "tests/suite/rehearse/make_model.py", directory / "model.gguf"], check=True
    )
    return directory


@tenacity.retry(stop=tenacity.stop_after_delay(120), wait=tenacity.wait_fixed(0.5), reraise=True)
def wait_for(port):
    requests.get(f"http://127.0.0.1:{port}/health", timeout=10).raise_for_status()


@contextmanager
def serving(words, directory, port):
    with subprocess.Popen(
        [sys.executable, "-m", "gfxforge", *words], cwd=directory, stdin=subprocess.DEVNULL
    ) as server:
        try:
            wait_for(port)
            yield
        finally:
            server.terminate()


@contextmanager
def chat_page(port):
    """With a question typed in. A request to any other address is stopped in the browser."""
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=require_tool("chromium")).new_page()
        page.route(lambda url: not url.startswith(f"http://localhost:{port}/"), lambda route: route.abort())
        page.goto(f"http://localhost:{port}")
        page.locator("#user-in").fill("What is the capital of France?")
        yield page


def test_the_chat_page_posts_to_the_port_that_it_came_from(default_image, tmp_path, port):
    words = on_cpu("./inv run --publish 8080 -- llama-server --host 0.0.0.0 --port 8080", default_image, port)
    with serving(words, tmp_path, port), chat_page(port) as page:
        with page.expect_request(lambda request: request.method == "POST") as posted:
            page.locator("#user-btn").click()
        assert posted.value.url == f"http://localhost:{port}/chat/completions"


@pytest.mark.slow
def test_the_chat_page_shows_an_answer(default_image, with_model, port):
    line = example("From a card to a chat", "sh").splitlines()[-1]
    with serving(on_cpu(line, default_image, port), with_model, port), chat_page(port) as page:
        page.locator("#user-btn").click()
        expect(page.locator("#chat-div")).to_contain_text("Paris", timeout=120_000)


@pytest.mark.slow
def test_openais_client_gets_an_answer_and_needs_the_key(default_image, with_model, port):
    section = "A server for OpenAI clients"
    program = example(section, "python").replace("8080", str(port))
    with serving(on_cpu(example(section, "sh"), default_image, port), with_model, port):
        right, wrong = (
            subprocess.run([sys.executable, "-c", text], capture_output=True, text=True)
            for text in (program, program.replace("my-key", "another"))
        )
    assert "Paris" in right.stdout, right.stderr
    assert "AuthenticationError" in wrong.stderr


@pytest.mark.slow
def test_a_front_end_reaches_the_server_under_compose(default_image, with_model, port):
    """wget, in our image, stands in for Open WebUI, and has its settings."""
    words = on_cpu(example("A web front end", "sh"), default_image, port)
    (with_model / "compose.yaml").write_text(gfxforge(*words, cwd=with_model).stdout)
    front_end = yaml.safe_load(example("A web front end", "yaml"))
    front_end["services"]["open-webui"]["image"] = default_image
    (with_model / "compose.override.yaml").write_text(yaml.safe_dump(front_end))
    has_plugin = subprocess.run(["docker", "compose", "version"], capture_output=True).returncode == 0
    program = ["docker", "compose"] if has_plugin else [require_tool("docker-compose")]

    def compose(*words):
        command = [*program, "--project-name", f"gfxforge-test-{os.getpid()}", *words]
        done = subprocess.run(command, cwd=with_model, stdin=subprocess.DEVNULL, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout

    ask = """wget --no-proxy -qO- --header "Authorization: Bearer $OPENAI_API_KEY" --post-data "$0" \\
        "$OPENAI_API_BASE_URL/chat/completions" """
    question = '{"messages": [{"role": "user", "content": "What is the capital of France?"}]}'
    try:
        compose("up", "-d", "rocm")
        wait_for(port)
        assert "Paris" in compose("run", "--rm", "-T", "--no-deps", "open-webui", "sh", "-c", ask, question)
    finally:
        compose("down", "--volumes")
