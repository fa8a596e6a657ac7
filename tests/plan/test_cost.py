"""Estimates, and the label "never built", follow the records."""

from datetime import date

import pytest

from gfxforge.plan import compile_records
from gfxforge.plan.cost import BuildMachine, cost_of
from support import gfxforge, gfxforge_json
from support.planning import cell_of, part_of, write_files

SELECTORS = {"source": "rocblas", "arch": "gfx900", "rocm": "5.4.3", "only": "rocblas"}
LARGE = BuildMachine(cores=8, memory_mb=64_000)


def recipe_of(**more):
    return part_of(cell_of(**SELECTORS | more), "rocblas").recipe


def record_of(recipe, *, changed=False, compiled=100, reused=0):
    usage = compile_records.Usage(
        jobs=2, seconds=1, cpu_seconds=4800, job_mb=500, disk_mb=700, compiled=compiled, reused=reused
    )
    facts = {"component": "rocblas", "stack": "amd-5.4.3", "arch": "gfx900", "date": date(2026, 1, 2)}
    return compile_records.Compile(**facts, recipe=recipe.digest, changed=changed, usage=usage)


def test_a_record_replaces_the_guess():
    recipe = recipe_of()
    guessed, measured = cost_of(recipe, [], LARGE), cost_of(recipe, [record_of(recipe)], LARGE)
    assert (guessed.built, guessed.measured, guessed.basis.startswith("a guess")) == (False, False, True)
    assert (measured.built, measured.minutes, measured.memory_mb, measured.disk_mb) == (True, 10, 4000, 700)
    assert measured.basis == "measured for gfx900 on 2026-01-02"


def test_a_resumed_compile_is_scaled_and_a_cached_one_is_not_believed():
    recipe = recipe_of()
    assert cost_of(recipe, [record_of(recipe, compiled=80, reused=20)], LARGE).cpu_minutes == 100
    cached = cost_of(recipe, [record_of(recipe, compiled=1, reused=99)], LARGE)
    assert (cached.built, cached.measured) == (True, False)


def test_a_compile_from_nothing_for_the_same_target_tells_most():
    recipe = recipe_of()
    other = record_of(recipe).model_copy(update={"arch": "gfx906"})
    records = [record_of(recipe), other, record_of(recipe, compiled=80, reused=20)]
    assert cost_of(recipe, records, LARGE, "gfx900").basis == "measured for gfx900 on 2026-01-02"
    assert cost_of(recipe, records, LARGE, "gfx1030").basis == "measured for gfx906 on 2026-01-02"


def test_a_record_counts_only_for_its_own_recipe(tmp_path):
    records = [record_of(recipe_of())]
    write_files(tmp_path, {"sources/mine.yaml": {"component": "rocblas", "rules": [{"options": {"MINE": "1"}}]}})
    assert cost_of(recipe_of(arch="gfx1010"), records, LARGE).built
    for other in (recipe_of(recipes=tmp_path), recipe_of(tensile="no-asm"), recipe_of(rocm="6.2.4")):
        assert not cost_of(other, records, LARGE).built
    assert not cost_of(recipe_of(), [record_of(recipe_of(), changed=True)], LARGE).built


@pytest.mark.parametrize(("cores", "memory_mb", "jobs"), [(4, 64_000, 4), (64, 8_000, 4), (64, 1_000, 1)])
def test_jobs_follow_cores_and_memory(cores, memory_mb, jobs):
    assert cost_of(recipe_of(), [], BuildMachine(cores, memory_mb)).jobs == jobs


def test_plan_reads_this_machines_records(tmp_path, monkeypatch):
    monkeypatch.setenv("GFXFORGE_HOME", str(tmp_path))
    flags = [f"--{key}={value}" for key, value in SELECTORS.items()]
    assert "never built" in gfxforge("plan", *flags).stdout
    compile_records.save(record_of(recipe_of()))
    (cell,) = gfxforge_json("plan", *flags)["cells"]
    assert cell["components"][1]["ever_built"]
    assert cell["components"][1]["estimate"]["cpu_minutes"] == 80

    (compile_records.own_directory() / "later.json").write_text('{"format": 2}')
    assert "newer format" in gfxforge_json("plan", *flags, exit_code=2)["error"]["message"]
