"""Gets a cell its compiled parts: each from this machine, else from a registry, else by compiling it."""

import shutil
from collections.abc import Collection, Iterator, Sequence
from datetime import UTC, datetime

from gfxforge.base.errors import GfxforgeError, MachineLacks
from gfxforge.image.build.builder import Builder
from gfxforge.image.build.stages import files_from, reach
from gfxforge.image.parts.compiling import compile_part
from gfxforge.image.parts.store import BadPart, Inputs, StoredPart
from gfxforge.image.parts.transfer import pull_part, registries_for
from gfxforge.image.render import output_stages
from gfxforge.image.render.compile_build import CompileBuild
from gfxforge.image.render.recipe_build import RecipeBuild
from gfxforge.image.render.source import Supply, sources_of
from gfxforge.plan import Cell, compile_records
from gfxforge.plan.cost import BuildMachine, cost_of
from gfxforge.plan.parts import FromRecipe, Wheel


def planned_supply(builder: Builder, cell: Cell) -> Supply:
    """Where each part will lie. Only a branch that the user names has to be fetched to know that."""
    pins = dict.fromkeys((part.name for part in cell.compiled), builder.locks.get(cell.id, ""))
    if moving := [part for part in cell.compiled if part.recipe.moving]:
        with files_from(builder, cell, output_stages.fetched(moving)) as directory:
            pins |= {part.name: pins[part.name] + (directory / part.name).read_text() for part in moving}
    builds = sources_of(cell, builder.catalog, Supply(pins=pins)).compiles if pins else []
    return Supply({build.name: builder.parts.package_of(build.key) for build in builds}, pins)


def supply_parts(builder: Builder, cell: Cell, planned: Supply, names: Collection[str] | None = None) -> None:
    """Those of these components, or of all. Each is kept as soon as it is done, whatever becomes of the next."""
    builds = sources_of(cell, builder.catalog, Supply(pins=planned.pins)).builds
    wanted = {each.name for build in builds if names is None or build.name in names for each in _with_needs(build)}
    compiles = [build for build in builds if build.name in wanted and isinstance(build, CompileBuild)]
    missing = {build.name for build in compiles if not (_stored(builder, build) or _pulled(builder, build))}

    def at_hand() -> Supply:
        return Supply({name: path for name, path in planned.packages.items() if name in wanted - missing}, planned.pins)

    to_make = [build for build in builds if build.name in missing or (build.name in wanted and build not in compiles)]
    _weigh(builder, [build.part for build in to_make], cell.arch)
    if missing and to_make[1:]:
        # A patch that does not apply should not wait for hours of another compile.
        reach(builder, cell, output_stages.patched(each.part for each in compiles if each.name in missing), at_hand())
    for build in to_make:
        if isinstance(build, CompileBuild):
            with builder.turn(f"part-{build.key[:16]}"):
                if not _stored(builder, build):
                    _record(build, compile_part(builder, build, at_hand()).description.usage)
            missing.remove(build.name)
        else:
            reach(builder, cell, output_stages.checked(build.part), at_hand())
            _record(build, None)


def _with_needs(build: RecipeBuild) -> Iterator[RecipeBuild]:
    yield build
    for need in build.needs:
        yield from _with_needs(need)


def _stored(builder: Builder, build: CompileBuild) -> StoredPart | None:
    try:
        return builder.parts.find(build.key)
    except BadPart as refusal:
        builder.progress.note(f"warning: {refusal.message}")
        builder.parts.remove(build.key)
        return None


def _pulled(builder: Builder, build: CompileBuild) -> StoredPart | None:
    for registry in registries_for(builder.engine, builder.part_repositories, build.cell.id):
        try:
            with builder.progress.step(f"Look for {build.part.component.title} in {registry.repository}"):
                part = pull_part(registry, builder.parts, Inputs.model_validate(build.inputs), build.key)
        except GfxforgeError as error:
            builder.progress.note(f"warning: {error.message}")
            continue
        if part:
            builder.progress.note(f"{build.part.component.title} was pulled, and need not be compiled.")
            return part
    return None


def _record(build: RecipeBuild, usage: compile_records.Usage | None) -> None:
    compile_records.save(
        compile_records.Compile(
            component=build.name,
            stack=build.cell.stack.name,
            arch=build.cell.arch,
            recipe=build.recipe.digest,
            changed=build.recipe.changed,
            date=datetime.now(UTC).date(),
            usage=usage,
        )
    )


def _weigh(builder: Builder, parts: Sequence[FromRecipe], arch: str) -> None:
    """Says what is about to take long. Only a measured need is reason to refuse."""
    if not parts:
        return
    facts, past = builder.engine.facts, compile_records.load_compile_records()
    machine = BuildMachine(min(facts.cpus, builder.jobs or facts.cpus), facts.memory_bytes // 1_000_000)
    for part in parts:
        cost, title = cost_of(part.recipe, past, machine, arch), part.component.title
        length = f"about {cost.minutes} min" if cost.minutes else "an unknown time"
        news = "" if cost.built else " This recipe has never been built."
        builder.progress.note(f"From an empty cache, {title} takes {length} ({cost.basis}).{news}")
        if cost.memory_mb > machine.memory_mb:
            builder.progress.note(f"It may need {cost.memory_mb} MB of memory, and the engine has {machine.memory_mb}.")
        free = builder.engine.free_bytes()
        if free is not None and not isinstance(part, Wheel):
            free = min(free, shutil.disk_usage(builder.parts.directory()).free)
        if free is not None and cost.disk_mb and cost.disk_mb * 1_000_000 > free:
            short = f"{title} needs about {cost.disk_mb / 1e3:.0f} GB of disk, and {free / 1e9:.1f} GB are free."
            if cost.measured:
                raise MachineLacks(short, next_step="Free some space; `clean` removes what gfxforge made.")
            builder.progress.note(short)
