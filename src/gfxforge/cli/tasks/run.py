"""The `run` task."""

import re
import shlex
import sys

import yaml

from gfxforge.base.errors import BadInput
from gfxforge.catalog import load_catalog
from gfxforge.cli.flags.checking import RunFlags
from gfxforge.cli.invoke.words import trailing_command
from gfxforge.cli.output import Output
from gfxforge.cli.selection import selection_of
from gfxforge.cli.suite_options import read_mounts, read_variable
from gfxforge.engine.client import Client, become
from gfxforge.evidence import Results
from gfxforge.host import EngineKind, read_host
from gfxforge.image.origin import built_cells, cell_of, not_built
from gfxforge.image.selection import image_targets
from gfxforge.plan import Cell, Selection
from gfxforge.tools.run import Launch
from gfxforge.tools.run.choice import choose_cell
from gfxforge.tools.run.evidence_warning import evidence_warning
from gfxforge.tools.run.prepare import RunOptions, prepare, read_port


def run(out: Output, flags: RunFlags) -> None:
    selection = selection_of(flags)
    if flags.print and flags.compose:
        raise BadInput("--print and --compose each fill standard output.", next_step="Give one of the two.")
    if out.json and not (flags.print or flags.compose):
        raise BadInput("Standard output belongs to the command, so it cannot be JSON.", next_step="Add --print.")
    options = RunOptions(
        command=trailing_command(),
        gpu=flags.gpu,
        user=flags.user,
        workdir=flags.workdir,
        mounts=read_mounts(flags.mount),
        environment={name: None if name in flags.env else value for name, value in map(read_variable, flags.env)},
        ports=[read_port(text) for text in flags.publish],
        on_paper=flags.print or flags.compose,
    )
    catalog = load_catalog(selection.recipes)
    host = read_host(catalog)
    kind = None if flags.engine is None else EngineKind.named(flags.engine)
    client = Client.find(kind, required=False)
    cell, named = None, []
    if flags.image is None:
        cell = choose_cell(selection, host, client.engine, options, out.note)
        catalog = load_catalog(Selection(cell=[cell.id], recipes=selection.recipes).recalled().recipes)
    else:
        named = image_targets(selection, catalog)
    if not (client.engine or options.on_paper):
        # Only now, so that faults of the request are told before those of the machine.
        client = Client.find(kind, required=True)
    name = cell.image if cell else _read_image_name(str(flags.image))
    found = client.image(name)
    if found is None and not options.on_paper:
        raise _not_there(name, cell, client)
    cell = cell or (cell_of(found, catalog) if found else None)
    built_for = cell or (named[0].processor if named else None)

    def warn(text: str) -> None:
        out.note(f"warning: {text}", "yellow")

    launch, gpus = prepare(name, found, built_for, host, client.kind, options, catalog, warn)
    if found is None:
        warn(f"There is no image {name} here yet.")
    elif doubt := evidence_warning(found, cell, gpus, host, Results(flags.results), catalog):
        warn(doubt)
    if options.on_paper:
        _write_down(out, launch, flags.compose)
    else:
        sys.stdout.flush()
        become(launch.arguments(terminal=sys.stdin.isatty() and sys.stdout.isatty()))


def _read_image_name(text: str) -> str:
    if not text[:1].isalnum():
        raise BadInput(f"{text!r} is not the name of an image.", next_step="Give one such as rocm/pytorch:latest.")
    return text


def _not_there(name: str, cell: Cell | None, client: Client) -> BadInput:
    if cell is None:
        return BadInput(
            f"There is no image {name} on this engine.",
            next_step=f"Build it, or `{client.kind.program} pull` it, first.",
        )
    built = built_cells(client.engine) if client.engine else ()
    others = [each for each in built if re.search(rf"(^|_for-){cell.runs_on}(?![0-9a-f])", each)]
    return not_built(cell, f"These are, and --cell runs them: {', '.join(others)}." if others else "")


def _write_down(out: Output, launch: Launch, compose: bool) -> None:
    if compose:
        services = {"services": {"rocm": launch.compose_service()}}
        out.document(services)
        out.say(yaml.safe_dump(services, sort_keys=False, width=1000).rstrip())
    else:
        arguments = launch.arguments(terminal=not launch.command)
        out.document({"image": launch.image, "command": arguments})
        out.say(shlex.join(arguments))
