"""A target's facts stand in its entry, and all else follows from that."""

import pytest

from gfxforge.binaries.processors import TABLE
from gfxforge.binaries.targets import GENERIC_MEMBERS, PROCESSORS
from gfxforge.catalog import load_catalog, processor_table
from support import gfxforge
from support.planning import cell_of, refusal_of, write_files


def recipes_with(directory, name, **keys):
    target = {"name": name, "family": "mine", "amd_support": "never", "cards": [{"name": "Mine", "compute_units": 8}]}
    return write_files(directory, {"targets.yaml": {"targets": [target | keys]}})


def facts_of(target):
    return target.generation, target.machine, target.generic, target.since, target.lds_kib, target.wave_size


def test_the_table_of_processors_is_up_to_date():
    assert processor_table.PATH.read_text() == processor_table.table_text(), f"Run `{processor_table.COMMAND}`."


def test_no_name_or_machine_number_is_given_twice():
    assert len(set(PROCESSORS.values())) == len(TABLE)


def test_every_shipped_target_has_its_facts(catalog):
    for name, target in catalog.targets.items():
        assert target.generation, name
        assert PROCESSORS[target.machine] == name
        assert target.wave_size == (32 if target.family.startswith("RDNA") else 64)
    assert GENERIC_MEMBERS["gfx9-generic"] == ("gfx900", "gfx902", "gfx904", "gfx906", "gfx909", "gfx90c")


@pytest.mark.parametrize(
    ("name", "keys", "facts"),
    [
        ("gfx950", {"wave_size": 64}, ("cdna4", 0x4F, "gfx9-4-generic", "7.0", 160, 64)),
        ("gfx950", {"since": "6.4", "lds_kib": 64}, ("cdna4", 0x4F, "gfx9-4-generic", "6.4", 64, 64)),
        ("gfx1030", {"wave_size": 64}, ("rdna2", 0x36, "gfx10-3-generic", "4.3", 64, 64)),
        ("gfx909", {"wave_size": 64}, (None, 0x31, "gfx9-generic", None, 64, 64)),
        ("gfx1170", {}, (None, None, None, None, 64, 32)),
        ("gfx1170", {"generation": "rdna3", "machine": "0xf0"}, ("rdna3", 0xF0, None, None, 64, 32)),
    ],
)
def test_an_entry_keeps_the_shipped_facts_that_it_does_not_give(tmp_path, name, keys, facts):
    assert facts_of(load_catalog([recipes_with(tmp_path, name, **keys)]).targets[name]) == facts


@pytest.mark.parametrize(("name", "keys", "since"), [("gfx950", {}, "7.0"), ("gfx1170", {"since": "7.2"}, "7.2")])
def test_a_release_before_since_is_refused(tmp_path, name, keys, since):
    selectors = {"arch": name, "only": "hip", "recipes": recipes_with(tmp_path, name, **keys)}
    assert f"ROCm knows {name} from {since}" in refusal_of(rocm="6.4", **selectors)
    assert cell_of(rocm="7.2", **selectors).has("hip")


@pytest.mark.parametrize(
    ("name", "keys", "warns"), [("gfx1170", {}, True), ("gfx1170", {"since": "6.4"}, False), ("gfx900", {}, False)]
)
def test_the_plan_warns_of_a_new_target_with_no_since(tmp_path, name, keys, warns):
    done = gfxforge("plan", "--arch", name, "--only", "hip", "--recipes", recipes_with(tmp_path, name, **keys))
    assert (done.returncode, f"may not know {name}" in done.stdout) == (0, warns)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"machine": "42"}, "machine: must be two hexadecimal digits"),
        ({"generic": "gfx13-generic"}, "'gfx13-generic' is not in the catalog"),
        ({"generation": "rdna3.5"}, "did you mean 'rdna3'?"),
        ({"since": "new"}, "since: must be a version"),
        ({"lds_kib": 0}, "lds_kib: Input should be greater than 0"),
    ],
)
def test_a_bad_fact_is_refused(tmp_path, keys, message):
    assert message in refusal_of(arch="gfx1170", recipes=recipes_with(tmp_path, "gfx1170", **keys))
