"""Every recipe on every stack, as far as it can be checked without building."""

import re
import subprocess
from pathlib import Path

import pytest

from gfxforge.base import paths
from gfxforge.catalog import load_catalog
from gfxforge.image.render import output_stages, render_cell
from gfxforge.image.render.source import Supply
from gfxforge.plan import Cell
from gfxforge.plan.request import ComponentChoice
from gfxforge.plan.selectors import ALL, DEFAULT, cells_for
from support import require_tool
from support.planning import cell_of, plan_of


def every_recipe(catalog):
    for stack in catalog.stacks.values():
        yield from cells_for(
            catalog.targets["gfx803"], [stack], ALL, ComponentChoice(source=frozenset(["rocblas"])), catalog
        )
        for name in catalog.sources:
            choice = ComponentChoice(only=frozenset([name]), source=frozenset([name]))
            yield from cells_for(catalog.targets["gfx908"], [stack], DEFAULT, choice, catalog)


@pytest.fixture(scope="module")
def contexts():
    catalog = load_catalog()
    cells = [*(item for item in every_recipe(catalog) if isinstance(item, Cell)), *plan_of(matrix=paths.MATRIX).cells]
    assert {part.name for cell in cells for part in cell.from_recipes} == set(catalog.sources)
    assert {cell.stack.name for cell in cells} == set(catalog.stacks)
    rendered = {cell.id: render_cell(cell, catalog) for cell in cells}
    mixed = cell_of(arch="gfx1031", source="rocblas,llama-cpp")
    rendered["supplied"] = render_cell(mixed, catalog, supply=Supply({"rocblas": Path("part.deb")}))
    endings = (
        output_stages.INPUTS,
        output_stages.files_of(mixed.included, mixed, catalog),
        *(ending(mixed.compiled) for ending in (output_stages.fetched, output_stages.patched)),
        *(
            ending(mixed.compiled[0])
            for ending in (output_stages.checked, output_stages.workshop, output_stages.compiled)
        ),
    )
    for number, output_stage in enumerate(endings):
        rendered[f"output_stage-{number}"] = render_cell(mixed, catalog, output_stage=output_stage)
    return rendered


@pytest.mark.heavy
def test_dockerfiles_and_their_shell_steps_pass_the_linter(contexts, tmp_path):
    """hadolint runs ShellCheck on every RUN. Most stages recur, so each goes to it once."""
    stages = {stage for context in contexts.values() for stage in re.split(r"\n(?=FROM )", context.dockerfile)[1:]}
    for number, stage in enumerate(sorted(stages)):
        (tmp_path / f"{number}.Dockerfile").write_text(re.sub(r"^FROM \S+", "FROM scratch", stage))
    # Alone, a stage cannot name the one that it copies from; the next test covers that.
    command = [require_tool("hadolint"), "--no-color", "--ignore=DL3022", *tmp_path.iterdir()]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout


@pytest.mark.heavy
def test_every_stage_and_file_that_a_step_names_exists(contexts):
    for name, context in contexts.items():
        known = {"scratch", "${BASE_IMAGE}", "${TOOLS_IMAGE}"}
        for stage in re.split(r"\n(?=FROM )", context.dockerfile)[1:]:
            parent, own = re.match(r"FROM (\S+)(?: AS (\S+))?", stage).groups()
            assert {parent, *re.findall(r"from=([^, ]+)", stage)} <= known, (name, own)
            assert own is None or own not in known, (name, own)
            known.add(own)
            for source in re.findall(r"--mount=source=([^,]+),", stage):
                files = (*context.files, *context.parts)
                assert any(file == source or file.startswith(f"{source}/") for file in files), (name, source)


def test_a_compile_waits_for_another_only_if_no_package_has_that_interface(catalog):
    def waits(**selectors):
        text = render_cell(cell_of(arch="gfx1031", source="rocblas,llama-cpp", **selectors), catalog).dockerfile
        return "from=built-rocblas" in re.search(r"AS packages-llama-cpp\n.*AS built-llama-cpp\n", text, re.S)[0]

    assert (waits(), waits(ref="rocblas=develop"), waits(stack="amd", rocm="6.4.4")) == (False, True, True)


def test_the_override_is_set_only_for_a_compatible_target(catalog):
    line = 'ENV HSA_OVERRIDE_GFX_VERSION="10.3.0"'
    assert line in render_cell(cell_of(arch="gfx1031", compatible=True), catalog).dockerfile
    assert "HSA_OVERRIDE" not in render_cell(cell_of(arch="gfx1031"), catalog).dockerfile


@pytest.mark.heavy
def test_only_debians_packages_get_set_up_scripts(contexts):
    """MIOpen's reads Debian's library under /usr, and fails without it."""
    set_up = {name for name, context in contexts.items() if "/components/miopen/setup.sh" in context.dockerfile}
    assert "gfx803-rocm6.4-debian-full" in set_up
    assert not {name for name in set_up if "-amd-" in name}


def test_a_branch_is_fetched_anew_and_a_commit_is_not(catalog):
    def digests(ref):
        cell = cell_of(arch="gfx803", ref=f"rocblas={ref}")
        return {render_cell(cell, catalog, fetched_at=moment).digest() for moment in "12"}

    assert (len(digests("develop")), len(digests("0" * 40))) == (2, 1)
