"""The `parts` task."""

from collections.abc import Iterator
from typing import Any

from gfxforge.base.errors import BadInput, Failed, GfxforgeError, MachineLacks
from gfxforge.cli.builder import open_builder
from gfxforge.cli.flags.publishing import PartsFlags
from gfxforge.cli.output import Output, error_json, format_size
from gfxforge.cli.selection import selection_of
from gfxforge.engine import Engine
from gfxforge.engine.registry import Registry, read_repository
from gfxforge.image.parts.store import SHOWN_DIGITS, BadPart, Inputs, PartStore, StoredPart, name_of
from gfxforge.image.parts.supply import planned_supply
from gfxforge.image.parts.transfer import pull_part, push_part
from gfxforge.image.render.source import Supply, sources_of
from gfxforge.plan import Plan, make_plan


def parts(out: Output, flags: PartsFlags) -> int:
    selection, store = selection_of(flags), PartStore()
    if flags.to is not None and flags.from_ is not None:
        raise BadInput("--to sends parts, and --from takes them.", next_step="Give one of the two.")
    if flags.from_ is not None and selection.is_empty:
        raise BadInput("No cell is named whose parts to pull.", next_step="Add --arch, --cell or --matrix.")
    named = flags.from_ if flags.to is None else flags.to
    repository = None if named is None else read_repository(named)
    wanted = dict.fromkeys(store.keys()) if selection.is_empty else dict(_parts_of(out, make_plan(selection)))
    registry = Registry(Engine.connect(), repository) if repository and wanted else None
    rows, exit_code = [], 0
    for key, inputs in wanted.items():
        part, error = None, None
        try:
            if registry and flags.from_ and inputs:
                state, part = "pulled", _pull(registry, store, inputs, key)
            elif part := store.find(key):
                state = f"pushed as {push_part(registry, part)}" if registry else "here"
            else:
                state = _absent(registry, inputs, key)
        except GfxforgeError as raised:
            out.show_error(error := raised)
            state, exit_code = "refused" if isinstance(raised, BadPart) else "failed", max(exit_code, raised.exit_code)
        rows.append(_row(key, part.description.inputs if part else inputs, part, state, error))
        # With no login or no network, the others would fare no better.
        if isinstance(error, MachineLacks):
            break
    out.document({"parts": rows})
    if rows:
        out.table(map(_line, rows), header=("Component", "Stack", "Target", "Key", "Size", "State"))
    else:
        out.say("There is no part here." if selection.is_empty else "These cells compile nothing.")
    return exit_code


def _parts_of(out: Output, plan: Plan) -> Iterator[tuple[str, Inputs | None]]:
    for cell in plan.cells:
        cell.require_changes()
        supply = Supply()
        if any(part.recipe.moving for part in cell.compiled):
            builder = open_builder(out, plan.catalog, None)
            # A build of the cell uses the same context and log.
            with builder.turn(cell.id):
                supply = planned_supply(builder, cell)
        for build in sources_of(cell, plan.catalog, supply).compiles:
            yield build.key, Inputs.model_validate(build.inputs)


def _pull(registry: Registry, store: PartStore, inputs: Inputs, key: str) -> StoredPart:
    if part := pull_part(registry, store, inputs, key):
        return part
    raise Failed(f"{registry.repository} has no {name_of(inputs, key)}.", next_step="`build` compiles it.")


def _absent(registry: Registry | None, inputs: Inputs | None, key: str) -> str:
    """An image that was pulled comes without its parts, and then whoever built it has sent them."""
    if not (registry and inputs):
        return "missing"
    if registry.digest_of(name_of(inputs, key)):
        return "in the registry already"
    raise Failed(f"{name_of(inputs, key)} is not here.", next_step="`build` with the same selectors makes it.")


def _row(
    key: str, inputs: Inputs | None, part: StoredPart | None, state: str, error: GfxforgeError | None
) -> dict[str, Any]:
    return {
        "key": key,
        **{fact: getattr(inputs, fact, None) for fact in ("component", "stack", "target")},
        "tag": name_of(inputs, key) if inputs else None,
        "size_bytes": part.package.stat().st_size if part else None,
        "sha256": part.description.sha256 if part else None,
        "state": state,
        "error": error_json(error) if error else None,
    }


def _line(row: dict[str, Any]) -> tuple[str, ...]:
    size = format_size(row["size_bytes"]) if row["size_bytes"] else "-"
    target = row["target"] or ("any" if row["component"] else "?")
    return row["component"] or "?", row["stack"] or "?", target, row["key"][:SHOWN_DIGITS], size, row["state"]
