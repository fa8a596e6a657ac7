"""Real compiles of the manual's small project: once for a key, resumed, offline, and pulled."""

import os
import re
import shutil
import signal
from dataclasses import replace

import pytest
from debian.debfile import DebFile

from gfxforge.base.errors import Failed, MachineLacks
from gfxforge.engine import EngineKind
from gfxforge.engine.registry import Registry
from gfxforge.image.build.builder import Builder
from gfxforge.image.build.progress import Progress
from gfxforge.image.parts.supply import planned_supply, supply_parts
from gfxforge.image.parts.transfer import push_part
from support import CHECKOUT
from support.building import start, wait_for
from support.local_registry import local_registry
from support.planning import plan_of, write_files

pytestmark = pytest.mark.slow

EXAMPLE = CHECKOUT / "examples/own-component"


class Told(Progress):
    def __init__(self):
        self.compiles, self.notes = 0, []

    def started(self, title):
        self.compiles += title.startswith("Compile saxpy")

    def note(self, text):
        self.notes.append(text)


class Project:
    def __init__(self, engine, directory):
        self.engine, self.told = engine, Told()
        self.top = shutil.copytree(EXAMPLE, directory / "my project")
        self.source = self.top / "saxpy"

    def selectors(self, arch="gfx803", rocm="5.7"):
        tree, recipes = f"saxpy={self.source}", self.top / "recipes"
        return {"arch": arch, "rocm": rocm, "only": "saxpy", "recipes": recipes, "tree": tree}

    def add(self, name, text):
        with (self.source / name).open("a") as file:
            file.write(text)

    def part(self, arch="gfx803", rocm="5.7", **settings):
        plan = plan_of(**self.selectors(arch, rocm))
        builder = replace(Builder(self.engine, plan.catalog, self.told, part_repositories=(), jobs=1), **settings)
        supply = planned_supply(builder, plan.cells[0])
        supply_parts(builder, plan.cells[0], supply)
        return builder.parts.find(supply.packages["saxpy"].parent.name)

    def files(self, arch="gfx803"):
        """How many were compiled, and how many were not."""
        usage = self.part(arch).description.usage
        return usage.compiled, usage.reused


@pytest.fixture
def project(engine, tmp_path, monkeypatch):
    monkeypatch.setenv("GFXFORGE_HOME", str(tmp_path / "home"))
    return Project(engine, tmp_path)


def test_only_what_is_new_is_compiled(project):
    assert (project.files(), project.files(), project.told.compiles) == ((2, 0), (2, 0), 1)
    assert project.files("gfx1100") == (1, 1)
    project.add("main.cpp", 'extern const char mark[] = "a changed file";\n')
    # An older date than the object's must not hide the change.
    os.utime(project.source / "main.cpp", (0, 0))
    assert project.files() == (1, 1)
    assert b"a changed file" in project.part().package.read_bytes()


def test_a_change_that_the_project_has_not_declared_still_counts(project):
    project.add("words.txt", "first words")
    project.add(
        "CMakeLists.txt",
        "add_custom_command(OUTPUT made COMMAND cp ${CMAKE_SOURCE_DIR}/words.txt made)\n"
        "add_custom_target(making ALL DEPENDS made)\ninstall(FILES ${CMAKE_BINARY_DIR}/made DESTINATION share)\n",
    )
    assert b"first words" in project.part().package.read_bytes()
    (project.source / "words.txt").write_text("other words")
    assert b"other words" in project.part().package.read_bytes()


def test_a_kernel_in_a_header_is_compiled_for_each_target(project):
    (project.source / "kernel.cpp").rename(project.source / "kernel.hpp")
    project.add("kernel.cpp", '#include "kernel.hpp"\n')
    # Each part has passed the check for its own target's code.
    assert [project.files(arch) for arch in ("gfx803", "gfx1100")] == [(2, 0), (1, 1)]


def test_a_killed_compile_resumes_with_nothing_from_the_engine(project, tmp_path):
    wait = "touch /gfxforge/work/waiting && test -e /gfxforge/work/go || sleep 600"
    project.add(
        "CMakeLists.txt", f'add_custom_target(slow ALL sh -c "{wait}" VERBATIM)\nadd_dependencies(slow saxpy)\n'
    )
    run = start("build", "--no-check", *(f"--{flag}={value}" for flag, value in project.selectors().items()))
    try:
        (mark,) = wait_for(lambda: list(tmp_path.glob("home/cache/compiles/trees/*/waiting")), "the compile")
    finally:
        os.killpg(run.pid, signal.SIGKILL)
        run.communicate()
    (mark.parent / "go").touch()
    shutil.rmtree(tmp_path / "home/cache/compiles/ccache")
    # A step that the engine has not seen, so that it lays out the source and all after it anew.
    (project.source / "main.cpp").chmod(0o600)
    project.engine = type(project.engine).connect()
    assert project.files() == (0, 2)


def test_fewer_jobs_reach_a_generator_that_ran_out_of_memory(project):
    if project.engine.facts.cpus < 2:
        pytest.skip("It takes two cores to have fewer jobs.")
    rule = {"options": {"THREADS": "{jobs}"}, "job_mb": 10}
    write_files(project.top, {"recipes/sources/more.yaml": {"component": "saxpy", "rules": [rule]}})
    project.add("heavy.sh", 'test "$1" = 1 || ! echo Killed\n')
    project.add("CMakeLists.txt", "add_custom_target(heavy ALL sh ${CMAKE_SOURCE_DIR}/heavy.sh ${THREADS})\n")
    with pytest.raises(MachineLacks, match="lack of memory"):
        project.part(jobs=2)
    assert project.part(jobs=1).description.usage.jobs == 1


@pytest.mark.parametrize(
    ("lines", "wanted"),
    [
        (
            "include(FetchContent)\nFetchContent_Declare(a URL https://a.invalid/a.zip)\nFetchContent_MakeAvailable(a)\n",
            "https://a.invalid/a.zip",
        ),
        (
            "file(DOWNLOAD http://b.invalid/optional.h ${CMAKE_BINARY_DIR}/b.h STATUS ignored)\n",
            "http://b.invalid/optional.h",
        ),
    ],
    ids=["needed", "gone without"],
)
def test_a_recipe_that_downloads_fails_and_names_what_it_wanted(project, lines, wanted):
    project.add("CMakeLists.txt", lines)
    for _ in range(2):
        with pytest.raises(Failed, match=f"tried to download {wanted}, and"):
            project.part()


def test_a_compile_has_only_loopback_and_is_the_users(project, tmp_path, monkeypatch):
    monkeypatch.setattr(EngineKind, "caller", "4321:4321")
    project.add(
        "CMakeLists.txt",
        'execute_process(COMMAND sh -c "echo seen: $(ls /sys/class/net) $(id -u) >${CMAKE_SOURCE_DIR}/seen")\n'
        "install(FILES seen DESTINATION share)\n",
    )
    before = os.umask(0)
    try:
        assert b"seen: lo 4321\n" in project.part().package.read_bytes()
    finally:
        os.umask(before)


def test_a_part_depends_on_no_library_of_32_bits(project):
    depends = DebFile(project.part(rocm="6.4").package).debcontrol()["Depends"]
    assert "libc6" in depends.split(",")
    assert not re.search("lib32|i386", depends)


def test_a_part_that_fails_its_checks_is_not_kept(project, tmp_path):
    write_files(project.top, {"recipes/sources/more.yaml": {"component": "saxpy", "rules": [{"expects": ["absent"]}]}})
    with pytest.raises(Failed, match="made no absent"):
        project.part()
    assert list(tmp_path.glob("home/cache/compiles/parts/*")) == []


def test_a_part_is_pulled_and_a_damaged_one_is_replaced(project, tmp_path):
    part = project.part()
    with local_registry(tmp_path, login=False) as host:
        push_part(Registry(project.engine, f"{host}/forge"), part)
        part.package.write_bytes(b"damaged")
        again = project.part(part_repositories=[f"{host}/empty", f"{host}/forge"])
    assert (again.description, project.told.compiles) == (part.description, 1)
    assert any("its package is damaged" in note for note in project.told.notes)


def test_an_engine_on_another_machine_compiles_in_its_builder(project, monkeypatch, tmp_path):
    monkeypatch.setattr(project.engine, "is_local", False)
    assert b"saxpy_kernel" in project.part().package.read_bytes()
    assert not (tmp_path / "home/cache/compiles/trees").exists()
