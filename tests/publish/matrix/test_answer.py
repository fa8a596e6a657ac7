"""What the page tells the owner of a card. The records are made up, but for the shipped ones."""

import json
import re
import shlex
import subprocess

import pytest

from gfxforge.base import checkout, paths
from gfxforge.evidence import read_results
from gfxforge.plan import Selection, make_plan
from gfxforge.publish.matrix import make_matrix
from gfxforge.publish.matrix.commands import for_owner
from gfxforge.publish.matrix.markdown import to_markdown
from gfxforge.publish.matrix.page import to_html
from gfxforge.publish.matrix.programs import Programs
from gfxforge.publish.matrix.variants import Variants
from support import CHECKOUT
from support.sample_records import NO_ASM, checks, on_card, record, rehearsed

SOURCE = "https://github.com/octo/forge"
WHISPER = NO_ASM + "_with-whisper-cpp"


def ran(kind, status, cell=NO_ASM, **outcomes):
    made = [{"name": name.replace("_", "-"), "status": word} for name, word in outcomes.items()]
    return record(kind, status, cell, checks=made)


def applications(records, cells=(NO_ASM,)):
    matrix = make_matrix(make_plan(Selection(cell=list(cells))), records)
    (row,) = matrix.rows
    return {each.title: each for each in Programs(matrix.catalog).applications(row, row.best)}


@pytest.mark.parametrize(
    ("records", "label"),
    [
        ([], "untested"),
        (rehearsed(), "not checked"),
        ([ran("emulate", "emulated", runtime="emulated", llama_ops="skipped")], "not checked"),
        ([ran("emulate", "emulated", llama_ops="emulated")], "emulated"),
        ([ran("rehearse", "rehearsed", llama_ops="rehearsed"), ran("emulate", "emulated", x="emulated")], "rehearsed"),
        ([ran("emulate", "emulated", llama_ops="emulated"), on_card("passed")], "emulated"),
        ([on_card("passed", checks=checks(**{"llama-ops [GPU 1]": "passed"}))], "passed"),
        ([on_card("passed", checks=checks(**{"llama-ops": "passed"})), on_card("failed")], "failed 1, passed 1"),
        ([on_card("passed", image="old", checks=checks(**{"llama-ops": "passed"})), *rehearsed()], "not checked"),
    ],
)
def test_a_program_has_only_what_its_own_checks_proved(records, label):
    assert applications(records)["llama.cpp"].proof.label == label


def test_a_program_that_the_image_lacks_is_found_in_another_or_planned_or_refused():
    alone = applications(rehearsed())
    assert (alone["whisper.cpp"].proof.status, alone["whisper.cpp"].selectors) == ("untested", "--with whisper-cpp")
    assert (alone["PyTorch"].proof.status, alone["PyTorch"].selectors) == ("untested", "--with pytorch")
    refused = applications([], ("gfx1152-rocm6.4-debian-full",))["PyTorch"].proof
    assert (refused.status, "gfx1152" in refused.note) == ("unsupported", True)

    started = [*rehearsed(), ran("emulate", "emulated", WHISPER, whisper_starts="emulated")]
    whisper = applications(started, (NO_ASM, WHISPER))["whisper.cpp"]
    assert (whisper.other.id, whisper.proof.label) == (WHISPER, "only started")


@pytest.fixture(scope="module")
def shipped():
    return make_matrix(
        make_plan(Selection(matrix=CHECKOUT / "matrix.yaml")), read_results([CHECKOUT / "results"]).records
    )


def test_each_answers_commands_select_its_image(shipped):
    for row in (row for row in shipped.rows if row.best):
        lines = [shlex.split(text) for text in for_owner(row, row.best).values() if "doctor" not in text]
        assert [words[1] for words in lines] == ["build", "validate", "run"]
        ((flag, value),) = {tuple(words[2:4]) for words in lines}
        assert [cell.id for cell in make_plan(Selection(**{flag[2:]: [value]})).cells] == [row.best.id]
        assert ("llama-server" in lines[-1]) == row.best.cell.has("llama-cpp")


def test_variants_are_explained(shipped):
    explained = {entry.id: Variants(shipped.catalog).explain(entry) for entry in shipped.row("gfx803").entries}
    assert explained[NO_ASM] == "rocBLAS without Tensile's assembly kernels."
    assert "no gemm_ex for mixed types" in explained["gfx803-rocm6.4-debian-off"]


def test_the_page_stays_light(shipped):
    assert len(to_html(shipped)) < 6000 * len(shipped.entries)


def test_an_owners_own_build_shows_in_the_answer(plan):
    matrix = make_matrix(plan, [on_card("failed", image="own"), *rehearsed()])
    assert "other builds of this image passed 0 of 1 runs" in to_html(matrix)


@pytest.fixture
def copy_of_gfxforge(tmp_path, monkeypatch):
    """Makes this copy a clone of `origin`, or one that was installed with this note."""

    def make(origin, note=None):
        clone, package = tmp_path / "my clone", tmp_path / "site-packages/gfxforge"
        subprocess.run(["git", "init", "--quiet", clone], check=True)
        subprocess.run(["git", "-C", clone, "remote", "add", "origin", origin], check=True)
        (about := package.with_name("gfxforge-1.0.dist-info")).mkdir(parents=True)
        (about / "direct_url.json").write_text(json.dumps(note).replace("CLONE", clone.as_uri()))
        monkeypatch.setattr(paths, "PACKAGE", package)
        monkeypatch.setattr(paths, "DATA", package / "data" if note else clone)
        checkout.source.cache_clear()

    yield make
    checkout.source.cache_clear()


@pytest.mark.parametrize(
    ("origin", "note", "get"),
    [
        ("git@github.com:octo/forge.git", None, f"git clone {SOURCE} gfxforge"),
        ("/home/me/forge", None, None),
        ("/unused", {"url": f"https://me:secret@{SOURCE[8:]}.git", "vcs_info": {}}, f"pipx install git+{SOURCE}"),
        (SOURCE, {"url": "CLONE", "dir_info": {}}, f"pipx install git+{SOURCE}"),
        (SOURCE, {"url": "https://files.example/gfxforge.whl", "archive_info": {}}, None),
    ],
)
def test_links_and_commands_are_those_of_this_copy(plan, copy_of_gfxforge, origin, note, get):
    matrix = make_matrix(plan, rehearsed())
    copy_of_gfxforge(origin, note)
    page = to_html(matrix)
    links = re.findall(r'href="(https?:[^"]*)"', page)

    assert (get in page and SOURCE in links) if get else not (links or "git clone" in page or "pipx" in page)
    assert all(link.startswith(SOURCE) for link in links)
    assert "secret" not in page
    for text in (page, to_markdown(matrix)):
        assert ("./inv" in text, "gfxforge build --cell" in text) == (not note, bool(note))
