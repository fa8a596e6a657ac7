"""Decodes every kernel of an image, and lists the instructions that the emulator lacks. Run it with -s to see them."""

import json
import tarfile
import tempfile
from collections import Counter

import pytest

from gfxforge.base import paths
from gfxforge.binaries.formats.code_object import target_of
from gfxforge.binaries.formats.contents import HEAD_SIZE, ContentType, bundles_in, kind_of
from gfxforge.binaries.formats.elf import Elf
from gfxforge.binaries.formats.region import Region
from gfxforge.host.virtual_gpu import LIBRARY
from gfxforge.suite.backends.virtual_gpu import LIBRARY_MOUNT_POINT
from support import build_image

pytestmark = pytest.mark.slow


def code_objects(engine, image):
    with tempfile.TemporaryFile() as file:
        with engine.export(image) as chunks:
            file.writelines(chunks)
        whole = Region.of_file(file)
        file.seek(0)
        with tarfile.open(fileobj=file) as tar:
            for region in (whole.part(member.offset_data, member.size) for member in tar if member.isfile()):
                if kind_of(region.head(HEAD_SIZE)) is ContentType.CODE_OBJECT:
                    yield region
                yield from (entry.code for bundle in bundles_in(region) for entry in bundle.entries if entry.target)


@pytest.mark.parametrize(
    ("target", "most_lacking"),
    [
        ("gfx803", 0),
        *(
            (each, 1e-4)
            for each in ("gfx906", "gfx90a", "gfx942", "gfx1010", "gfx1030", "gfx1100", "gfx1151", "gfx1200")
        ),
    ],
)
def test_the_emulator_has_the_instructions_of_an_image(engine, emulate, tmp_path, target, most_lacking):
    image = build_image("--arch", target, *["--tensile", "full"] * (target == "gfx803"))
    own = (code for code in code_objects(engine, image) if target_of(Elf(code).header).serves(target))
    for number, code in enumerate(own):
        with (tmp_path / f"{number}.co").open("wb") as file:
            file.writelines(code.chunks())
    mounts = ["--mount", f"{tmp_path}:/code:rw", "--mount", f"{paths.EMULATOR / 'tests'}:/tests"]
    script = f"python3 /tests/census.py {target} /code/*.co >/code/census; rm /code/*.co"
    library = f"{LIBRARY_MOUNT_POINT}/{LIBRARY}"
    emulate(*mounts, "--deadline", 3600, "--", "sh", "-ec", script, image=image, exit_code=None, GFXEMU_LIBRARY=library)
    census = json.loads((tmp_path / "census").read_text())
    uses, lacked = Counter(census["uses"]), Counter(census["lacked"])
    print(f"{target}: lacks {len(lacked)} of {len(uses)} opcodes, in {lacked.total():,} of {uses.total():,} uses")
    print(*(f"{count:10,} {census['examples'][opcode]}" for opcode, count in lacked.most_common()), sep="\n")
    assert len(uses) > 200
    assert lacked.total() <= most_lacking * uses.total()
