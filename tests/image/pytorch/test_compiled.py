"""The compiled PyTorch, on the emulator and against the CPU. The first test compiles it."""

import re
import shutil
import ssl
from pathlib import Path

import pytest
import requests

from support import CHECKOUT, build_image, gfxforge, gfxforge_json
from support.building import shell

pytestmark = [pytest.mark.slow, pytest.mark.timeout(6 * 3600)]

CELL = ("--arch", "gfx803", "--with", "pytorch")
SMOLLM2 = "https://huggingface.co/HuggingFaceTB/SmolLM2-135M-Instruct/resolve/main"
# ComfyUI's requirements, with the modules that they hold. Left out are its pictures of workflows, and its window.
_NAMED_ALIKE = (
    "aiohttp alembic av blake3 einops kornia psutil pydantic requests safetensors scipy sentencepiece simpleeval "
    "spandrel sqlalchemy tokenizers torchsde tqdm yarl comfy_aimdo comfyui_embedded_docs comfyui_frontend_package "
    "pydantic_settings"
)
COMFYUI = {name: name for name in _NAMED_ALIKE.split()} | {
    "comfy-kitchen==0.2.39": "comfy_kitchen",
    "pyopengl": "OpenGL",
    "pyyaml": "yaml",
}


@pytest.fixture(scope="module")
def image(engine):
    return build_image(*CELL)


@pytest.fixture(scope="module")
def work(image, tmp_path_factory):
    """A user's folder, with the programs and with what pip has installed for them."""
    folder = shutil.copytree(Path(__file__).with_name("programs"), tmp_path_factory.mktemp("pytorch") / "work")
    shutil.copy(CHECKOUT / "examples/pytorch/picture.py", folder)
    shutil.copy(ssl.get_default_verify_paths().cafile or requests.certs.where(), folder / "authorities.pem")
    on_cpu(folder, "pip", "install", "--user", "--cert", "authorities.pem", "transformers", "diffusers", *COMFYUI)
    folder.chmod(0o777)
    return folder


def output_of(done):
    assert done.returncode == 0, done.stdout[-4000:] + done.stderr[-4000:]
    return done.stdout + done.stderr


def on_cpu(folder, *command):
    flags = ("--gpu", "none", "--env", "PYTHONUSERBASE=/work/site")
    return output_of(gfxforge("run", *CELL, *flags, "--", *command, cwd=folder))


def emulated(folder, *command, cell=CELL):
    flags = ("--mount", f"{folder}:/work:rw", "--env", "PYTHONUSERBASE=/work/site", "--workdir", "/work")
    return output_of(gfxforge("emulate", *cell, *flags, "--deadline", "7200", "--", "python3", *command))


def status_of(check, *flags, exit_code=0):
    (run,) = gfxforge_json("emulate", *flags, "--check", check, exit_code=exit_code)["runs"]
    return next(each for each in run["checks"] if each["name"] == check)


def test_the_first_import_compiles_no_bytecode(engine, image):
    program = "import torch, torchvision, torchaudio; print('product', (torch.ones(2, 2) @ torch.ones(2, 2)).sum())"
    said = shell(engine, image, f'PYTHONDONTWRITEBYTECODE=1 python3 -v -c "{program}" 2>&1')
    assert "product tensor(8.)" in said
    assert re.search(r"code object from '.*/torch/__pycache__/.*\.pyc'", said)
    # torchvision has torch write one module into /tmp.
    assert re.findall(r"code object from (/(?!tmp/).*\.py)$", said, re.MULTILINE) == []


def test_pip_keeps_this_torch(work):
    modules = ", ".join(["torch", "transformers", "diffusers", *COMFYUI.values()])
    said = on_cpu(work, "python3", "-c", f"import {modules}; print(torch.__version__, torch.version.hip)")
    assert "2.6.0+rocm6.4 6.4" in said
    newer = ("pip", "install", "--user", "--cert", "authorities.pem", "--dry-run", "torch>=2.7")
    done = gfxforge("run", *CELL, "--gpu", "none", "--", *newer, cwd=work)
    assert (done.returncode, "(constraint) torch==2.6.0+rocm6.4" in done.stdout + done.stderr) == (1, True)


@pytest.mark.parametrize(("tensile", "exit_code"), [("no-asm", 0), ("repaired", 0), ("full", 1)])
def test_the_reported_training_loop(image, tensile, exit_code):
    build_image(*CELL, "--tensile", tensile)
    check = status_of("pytorch-training", *CELL, "--tensile", tensile, exit_code=exit_code)
    assert check["required"]
    assert check["status"] in (("wrong", "hazard") if exit_code else ("emulated",))


def test_what_cards_and_the_joining_of_two_builds_have_got_wrong(work):
    said = emulated(work, "gpu.py")
    assert said.count(" is right") == 10
    assert "built without hipBLASLt" in said


def test_rocsparse_solves_a_tridiagonal_system(work):
    assert "is right" in emulated(work, "tridiagonal.py")


def test_every_operator(image):
    check = status_of("pytorch-operators", *CELL)
    assert check["status"] == "emulated"
    assert check["counts"]["passed"] > 1000


def test_resnet_trains(work):
    assert "moved as on the CPU" in emulated(work, "resnet.py")


def test_a_language_model_gives_the_cpus_tokens(work):
    (work / "model").mkdir()
    for name in ("config.json", "model.safetensors", "tokenizer.json", "tokenizer_config.json"):
        response = requests.get(f"{SMOLLM2}/{name}", timeout=600)
        response.raise_for_status()
        (work / "model" / name).write_bytes(response.content)
    assert re.search("The capital of France.*Paris", emulated(work, "tokens.py", "model"))


def test_the_example_draws_the_cpus_picture(work):
    on_cpu(work, "python3", "tiny_diffusion.py", "tiny")
    example = ("picture.py", "a cat", "--model", "tiny", "--steps", "2")
    on_cpu(work, "python3", *example, "--device", "cpu", "--out", "wanted.png")
    emulated(work, *example)
    compare = (
        "import numpy, PIL.Image; "
        "a, b = (numpy.asarray(PIL.Image.open(f), int) for f in ('picture.png', 'wanted.png'));"
        "print('same' if abs(a - b).max() <= 1 and b.std() > 10 else (abs(a - b).max(), b.std()))"
    )
    assert "same" in on_cpu(work, "python3", "-c", compare)


@pytest.mark.parametrize("arch", ["gfx906", "gfx1010"])
def test_a_sample_on_other_targets(work, arch):
    cell = ("--arch", arch, "--with", "pytorch")
    build_image(*cell)
    assert emulated(work, "gpu.py", cell=cell).count(" is right") == 10
    check = status_of("pytorch-operators", *cell, "--step", "nn.functional.*:float32,s*:float16")
    assert (check["status"], check["counts"]["passed"] > 100) == ("emulated", True)
