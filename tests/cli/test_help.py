import re
import shlex
import subprocess
import sys

import pytest

from gfxforge.cli.flags import TASKS
from gfxforge.cli.invoke.manual import page_of
from gfxforge.cli.reference import reference
from support import CHECKOUT, gfxforge, gfxforge_json, require_tool

PAGES = {name: page_of(name) for name in TASKS}
MANUAL = [CHECKOUT / "README.md", *CHECKOUT.glob("docs/**/*.md"), *CHECKOUT.glob("ci/*.md")]


def unknown_words(line):
    task, *words = shlex.split(line.partition(" -- ")[0], comments=True)
    if task.startswith("-") or task == "TASK":
        return []
    known = {"--help", *PAGES[task].flags}
    return [word for word in words if word.startswith("--") and word.partition("=")[0] not in known]


@pytest.mark.parametrize("page", PAGES.values(), ids=PAGES)
def test_every_task_has_examples_with_real_flags_and_every_flag_has_help(page):
    assert page.examples
    assert [word for example in page.examples for word in unknown_words(example)] == []
    assert [word for word, flag in page.flags.items() if not flag.help] == []


def test_the_reference_is_current():
    assert (CHECKOUT / "docs/reference.md").read_text() == reference()


@pytest.mark.parametrize("path", MANUAL, ids=lambda path: str(path.relative_to(CHECKOUT)))
def test_the_manuals_commands_and_links_exist(path):
    text = path.read_text().replace("\\\n", " ")
    commands = re.findall(r"^\./inv (.+)", text, re.MULTILINE)
    assert [word for line in commands for word in unknown_words(line)] == []
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text):
        linked = path.parent / target if target else path
        assert linked.exists(), target
        if anchor and linked.suffix == ".md":
            titles = re.findall(r"^#+ (.*)", linked.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles]


@pytest.mark.parametrize(
    ("words", "advice"),
    [
        (["biuld"], "build"),
        (["plan", "--ach", "gfx803"], "--arch"),
        (["plan", "--arch", "RX", "580"], "quotes"),
        (["build", "--arch"], "--help"),
        (["bench", "--group", "imges"], "images"),
    ],
)
def test_a_usage_error_exits_2_with_advice(words, advice):
    assert advice in gfxforge_json(*words, exit_code=2)["error"]["next"]


def test_help_loads_none_of_the_heavy_libraries():
    command = [sys.executable, "-X", "importtime", "-m", "gfxforge", "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "doctor" in done.stdout
    assert not re.search(r"\| +(docker|pydantic|jinja2|rich|requests)$", done.stderr, re.MULTILINE)


def test_help_has_an_owners_four_tasks_first_and_every_task_once():
    groups = [re.findall(r"^  (\S+)", block, re.MULTILINE) for block in gfxforge("--help").stdout.split(":\n")[1:]]
    assert groups[0] == ["doctor", "build", "validate", "run"]
    assert sorted(name for group in groups for name in group) == sorted(TASKS)


def test_a_flag_that_turns_something_off_says_so():
    turning_off = [flag for page in PAGES.values() for flag in page.flags.values() if flag.default is True]
    assert turning_off
    assert [flag.help for flag in turning_off if not re.search(r"\b(not|without)\b", flag.help.split(".")[0])] == []


def test_plain_invoke_has_the_same_tasks():
    command = [sys.executable, "-m", "invoke", "plan", "--arch", "gfx803"]
    done = subprocess.run(command, cwd=CHECKOUT, capture_output=True, text=True, check=True)
    assert done.stdout == gfxforge("plan", "--arch", "gfx803").stdout


@pytest.mark.parametrize(
    ("typed", "offered"), [("reh", "rehearse"), ("build --tens", "--tensile"), ("build --arch gfx80", "gfx803")]
)
def test_bash_completes(typed, offered):
    script = f"""
        eval "$(gfxforge --print-completion-script bash)"
        COMP_WORDS=(gfxforge {typed}); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1))
        $(complete -p gfxforge | sed -E 's/.*-F ([^ ]+).*/\\1/') gfxforge
        echo "${{COMPREPLY[@]}}"
    """
    path = f"{require_tool('gfxforge').rpartition('/')[0]}:/usr/bin:/bin"
    done = subprocess.run([require_tool("bash"), "-c", script], env={"PATH": path}, capture_output=True, text=True)
    assert done.stdout.split() == [offered], done.stderr
