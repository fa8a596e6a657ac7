"""Bad requests, which both tasks refuse before they reach the engine."""

import pytest

from gfxforge.base.errors import BadInput
from gfxforge.cli.flags.checking import RehearseFlags
from gfxforge.cli.suite_options import read_options
from gfxforge.engine import Mount
from support import gfxforge_json

NO_ENGINE = {"DOCKER_HOST": "unix:///nonexistent"}


def options(**given):
    flags = RehearseFlags(**given)
    return read_options(flags, flags.check)


@pytest.mark.parametrize(
    ("flags", "said"),
    [
        ({"check": ["rocblas-gem"]}, "no check named 'rocblas-gem'"),
        ({"check": [""]}, "no check named ''"),
        *(({"deadline": text}, "--deadline is") for text in ("0", "-1", "nan", "inf", "soon", "1e9")),
        *(({"mount": [text]}, "--mount is") for text in ("", ":/a", ".:data", ".:/", ".:/a:/b", ".:/a:z")),
        ({"mount": [".:/a", "..:/a/"]}, "Two mounts go to /a"),
        ({"env": ["A B=1"]}, "not the name of a variable"),
        ({"env": ["GFXFORGE_NOT_SET"]}, "is not set"),
        ({"model": __file__}, "not a GGUF file"),
    ],
)
def test_a_bad_value_is_refused(flags, said):
    with pytest.raises(BadInput, match=said):
        options(**flags)


def test_a_source_may_have_colons_in_its_name(tmp_path):
    (source := tmp_path / "12:00:30").mkdir()
    mounts = options(mount=[str(source), f"{source}:/a:rw"]).mounts
    assert mounts == (Mount(source, str(source)), Mount(source, "/a", writable=True))


def test_mounts_are_read_only_unless_they_say_otherwise(tmp_path):
    mounts = options(mount=[f"{tmp_path}:rw", f"{tmp_path}:/a", f"{tmp_path}:/b:ro", f"{tmp_path}:/c:rw"]).mounts
    assert mounts == (
        Mount(tmp_path, str(tmp_path), writable=True),
        Mount(tmp_path, "/a"),
        Mount(tmp_path, "/b"),
        Mount(tmp_path, "/c", writable=True),
    )


def test_variables_keep_their_text(monkeypatch):
    monkeypatch.setenv("MINE", "$(id) x")
    assert options(env=["A=b=c", "EMPTY=", "MINE"]).environment == {"A": "b=c", "EMPTY": "", "MINE": "$(id) x"}


@pytest.mark.parametrize(
    ("words", "said"),
    [
        (["rehearse", "--image", "x", "--tensile", "full"], "--tensile cannot go with it"),
        (["rehearse", "--arch", "gfx803", "--check", "runtime", "--", "true"], "in place of the checks"),
        (["rehearse", "--arch", "gfx803", "--mount", "/nonexistent/file"], "/nonexistent"),
        (["rehearse", "--arch", "gfx803", "--results", "/proc/records"], "Cannot write records"),
        (["validate", "--arch", "gfx803", "--seed", "1.5"], "--seed is"),
        (["validate", "--arch", "gfx803", "--", "true"], "takes no command"),
        (["validate", "--arch", "gxf803"], "gxf803"),
    ],
)
def test_a_bad_request_exits_2(words, said):
    assert said in gfxforge_json(*words, exit_code=2, env=NO_ENGINE)["error"]["message"]
