"""`build` pulls the image that it would make, from a real registry. The cell is tiny, and nobody builds it."""

import pytest

from gfxforge.base import checkout, labels
from gfxforge.cli.flags.building import BuildFlags
from gfxforge.cli.tasks.build import repositories_of
from gfxforge.engine.building import Build
from gfxforge.engine.registry import Registry
from gfxforge.evidence import read_results
from gfxforge.image.build.builder import Builder
from gfxforge.image.build.cells import new_inputs
from gfxforge.image.build.progress import Progress
from gfxforge.image.build.published import inputs_tag, pull_published
from gfxforge.image.parts.transfer import registries_for
from gfxforge.plan import Selection, make_plan
from support import gfxforge, gfxforge_json
from support.local_registry import local_registry

(CELL,) = make_plan(Selection(arch=["gfx1011"], only=["rocm-smi"])).cells
NAME = f"gfxforge-unchecked:{CELL.id}"


class Notes(Progress):
    def __init__(self):
        self.lines = []

    def note(self, text):
        self.lines.append(text)


@pytest.fixture(scope="module")
def host(tmp_path_factory):
    with local_registry(tmp_path_factory.mktemp("registry"), login=False) as address:
        yield address


@pytest.fixture
def inputs(engine, catalog):
    yield new_inputs(Builder(engine, catalog), CELL)
    for name in (CELL.image, NAME):
        engine.remove_image(name)


@pytest.fixture
def make(engine, tmp_path):
    """Gives the cell's tag to an image of one file that has these labels."""

    def image_of(cell, inputs, last=""):
        said = {labels.CELL: cell, labels.ARCH: CELL.arch, labels.INPUTS: inputs}
        lines = ["FROM scratch", "COPY Dockerfile /", *(f"LABEL {key}={value}" for key, value in said.items()), last]
        (tmp_path / "Dockerfile").write_text("\n".join(lines))
        engine.tag(engine.build(Build(tmp_path, tmp_path / "log")), CELL.image)
        return engine.require_image(CELL.image)

    return image_of


@pytest.fixture
def published(engine, host, inputs, make, tmp_path):
    image, repository = make(CELL.id, inputs), f"{host}/forge"
    gfxforge_json("push", "--cell", CELL.id, "--to", repository, "--results", tmp_path / "sent")
    engine.remove_image(CELL.image)
    return image, repository


def test_build_pulls_what_push_sent_and_says_so(engine, host, published, tmp_path):
    image, repository = published
    flags = ("--cell", CELL.id, "--no-check", "--from", f"{host}/empty,{repository}", "--results", tmp_path / "own")

    done = gfxforge("build", *flags)

    assert f"pulled from {repository} in" in done.stdout, done.stderr
    assert f"{host}/empty has no image" in done.stderr
    here = engine.require_image(CELL.image)
    assert (here.content_id, here.tags) == (image.content_id, (CELL.image,))
    # The time of a download is not that of a build.
    assert [(record.kind, record.seconds) for record in read_results([tmp_path / "own"]).records] == [("build", None)]
    (again,) = gfxforge_json("build", *flags)["cells"]
    assert (again["unchanged"], again["pulled_from"]) == (True, None)


def test_a_pulled_image_that_fails_its_checks_gets_no_tag_and_clean_removes_it(engine, published, tmp_path):
    image, repository = published
    flags = ("--cell", CELL.id, "--from", repository, "--results", tmp_path / "own")
    (cell,) = gfxforge_json("build", *flags, exit_code=1)["cells"]
    assert (cell["pulled_from"], "The image fails" in cell["error"]["message"]) == (repository, True)
    assert engine.image(CELL.image) is None
    gfxforge_json("clean", "--cell", CELL.id)
    assert engine.image(image.id) is None


def asked(engine, catalog, repository, **settings):
    notes = Notes()
    pulled = pull_published(Builder(engine, catalog, notes, image_repositories=[repository], **settings), CELL, NAME)
    return pulled, " ".join(notes.lines)


def test_an_image_of_other_inputs_is_not_downloaded(engine, catalog, published):
    image, repository = published
    pulled, said = asked(engine, catalog, repository, mirror="http://mirror.example/debian")
    assert (pulled, engine.image(image.id)) == (None, None)
    assert "no image of this cell with the same inputs. So it is built here." in said


@pytest.mark.parametrize(
    "wrong", [{"cell": "gfx803-rocm6.4-debian-full"}, {"inputs": "0" * 64}, {"last": "ENV A=b"}], ids=str
)
def test_another_image_under_the_tag_is_refused(engine, catalog, host, inputs, make, wrong):
    image = make(**{"cell": CELL.id, "inputs": inputs} | wrong)
    Registry(engine, f"{host}/mixed-up").push(image, inputs_tag(inputs), print)
    engine.remove_image(CELL.image)
    pulled, said = asked(engine, catalog, f"{host}/mixed-up")
    assert (pulled, engine.image(image.id), "another image than its tag says" in said) == (None, None, True)


def test_a_registry_that_refuses_does_not_stop_the_build(engine, catalog, inputs, tmp_path):
    with local_registry(tmp_path, login=True) as locked:
        pulled, said = asked(engine, catalog, f"{locked}/forge")
    assert (pulled, "does not let you pull" in said) == (None, True)


def test_only_a_named_registry_gets_the_login_or_hears_of_a_changed_cell(monkeypatch):
    monkeypatch.setattr(checkout, "source", lambda: "https://github.com/Octo/Forge")

    def where(named, cell):
        return [(each.repository, each.use_login_variables) for each in registries_for(None, named, cell)]

    changed = f"{CELL.id}_custom-0123456789"
    assert where(None, CELL.id) == [("ghcr.io/octo/forge", False)]
    assert where(None, changed) == where((), CELL.id) == []
    assert where(["a.example/b"], changed) == [("a.example/b", True)]


@pytest.mark.parametrize(
    ("flags", "variable", "expected"),
    [
        ({}, "", (None, None)),
        ({}, "none", ((), ())),
        ({"from_": ["none"]}, "", ((), ())),
        ({"parts_from": ["a.example/p"]}, "", ((), ("a.example/p",))),
        ({"from_": ["a.example/i"]}, "a.example/p", (("a.example/i",), ("a.example/p", "a.example/i"))),
    ],
)
def test_the_projects_own_registry_is_asked_only_if_the_user_names_nothing(monkeypatch, flags, variable, expected):
    monkeypatch.setenv("GFXFORGE_PARTS", variable)
    assert repositories_of(BuildFlags(**flags)) == expected
