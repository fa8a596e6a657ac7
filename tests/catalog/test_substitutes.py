"""A program that no component has gets an answer that names what to use."""

import re
import shlex

import pytest

from gfxforge.base.errors import BadInput
from gfxforge.catalog import load_catalog
from gfxforge.catalog.spelling import read_component
from gfxforge.cli.invoke.manual import page_of
from gfxforge.plan import Selection, make_plan
from support import gfxforge_json
from support.planning import write_files


@pytest.mark.parametrize(
    ("asked", "title", "instead"),
    [
        ("ollama", "Ollama", "llama-server"),
        ("whisper,vLLM", "vLLM", "llama-server"),
        ("ComfyUI", "ComfyUI", "diffusers"),
        ("Stable Diffusion", "Stable Diffusion", "docs/pytorch.md"),
        ("onnx_runtime", "ONNX Runtime", "inspect IMAGE"),
    ],
)
def test_the_refusal_names_what_to_use(asked, title, instead):
    error = gfxforge_json("plan", "--arch", "RX 580", "--with", asked, exit_code=2)["error"]
    assert (error["message"], instead in error["next"]) == (f"gfxforge has no {title}.", True)


def test_none_is_there_after_all_and_their_commands_are_real(catalog):
    for each in catalog.substitutes.values():
        for word in (each.name, each.title, *each.aliases):
            assert (catalog.substitute_for(word), catalog.component_with(word)) == (each, None)
            with pytest.raises(BadInput):
                read_component(word, catalog)
        for command in re.findall(r"`(\w[^`]*)`", each.instead):
            own, _, program = command.partition(" -- ")
            task, *words = shlex.split(own)
            assert {word for word in words if word.startswith("--")} <= set(page_of(task).flags)
            assert not program or catalog.component_with(program.split()[0])


@pytest.mark.parametrize("card", ["RX 480", "RX 580", "RX 5700 XT", "RX 7600"])
def test_the_answer_for_pictures_names_what_these_cards_can_build(card):
    with pytest.raises(BadInput) as refusal:
        make_plan(Selection(arch=[card], with_=["comfyui"]))
    assert "--with pytorch" in refusal.value.next_step
    assert make_plan(Selection(arch=[card], with_=["pytorch"])).cells[0].has("pytorch")


def test_a_users_component_of_that_name_is_taken_and_their_answers_are_read(tmp_path):
    ollama = {"name": "ollama", "title": "Ollama", "stacks": {"sid": {"packages": ["hello"]}}}
    answers = {"substitutes": [{"name": "blender", "title": "Blender", "instead": "Ask Kim."}]}
    recipes = write_files(tmp_path, {"components/ollama.yaml": ollama, "substitutes.yaml": answers})
    assert make_plan(Selection(arch=["gfx803"], with_=["ollama"], recipes=[recipes])).cells[0].has("ollama")
    assert load_catalog([recipes]).substitute_for("Blender").instead == "Ask Kim."
