"""Damage planted in the real default image."""

import pytest

from gfxforge.inspect import inspect_image
from support.damage import BY_SCRIPT, F32_CODE, F32_INDEXES, IN_CODE, IN_INDEX, TENSILE, changed_image, files_of
from support.device_code import write

# What the file alone shows, with no checksum to compare.
SEEN_IN_THE_FILE = {
    "text-zeroed": "is zeros",
    "descriptors-zeroed": "lies outside its code",
    "entry-outside": "lies outside its code",
    "note-zeroed": "no metadata note",
    "no-program-headers": "no segment to load",
    "flags-zero": "names no processor",
    "flags-of-gfx900": "its code is for gfx900",
}


@pytest.fixture(scope="module")
def code(engine, default_image):
    return files_of(engine, default_image, F32_CODE)


@pytest.mark.parametrize("kind", SEEN_IN_THE_FILE)
def test_a_damaged_code_object_needs_no_checksum(code, tmp_path, inspect, kind):
    for path, data in code.items():
        name = path.rpartition("/")[2]
        assert inspect(write(tmp_path, {name: data}) / name).findings == ()
        (error,) = inspect(write(tmp_path, {name: IN_CODE[kind](data)}) / name).errors
        assert SEEN_IN_THE_FILE[kind] in error.message


def test_each_kind_is_named_in_the_image(engine, catalog, default_image):
    """All at once, each in a file of its own, since reading the image takes a while."""
    sound = files_of(engine, default_image, f"{TENSILE}/TensileLibrary_Type_[DS][DS]_*.hsaco {F32_INDEXES}")
    spare = [path for path in sound if path.endswith(".hsaco")]
    sound |= (helpers := files_of(engine, default_image, f"{TENSILE}/Kernels.so-*"))
    places = dict(zip(IN_CODE, [*spare, *helpers], strict=True))
    places["more-arguments"] = next(path for path in sound if path.endswith(".dat"))
    files = {path: (IN_CODE | IN_INDEX)[kind](sound[path]) for kind, path in places.items()}
    with changed_image(engine, default_image, files, "; ".join(BY_SCRIPT.values())) as image:
        errors = inspect_image(engine, catalog, image).errors

    places |= {"root-only": spare[0].rpartition("/")[0], "no-llama-server": "/usr/bin/llama-server"}
    rules = dict.fromkeys(SEEN_IN_THE_FILE, "file-damaged") | {
        "flags-of-gfx900": "target-mislabelled",
        "version-9": "code-too-new",
        "bit-flipped": "file-changed",
        "more-arguments": "file-changed",
        "root-only": "file-private",
        "no-llama-server": "file-missing",
    }
    for kind, path in places.items():
        named = [each for each in errors if each.path == path or path.rpartition("/")[2] in each.message]
        assert rules[kind] in {each.rule for each in named}, (kind, errors)
    assert {each.rule for each in errors} == set(rules.values())
