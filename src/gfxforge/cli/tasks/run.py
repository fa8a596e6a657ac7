"""The `run` task."""

import shlex
import sys
from dataclasses import replace

import yaml

from gfxforge.base.errors import BadInput
from gfxforge.catalog import Catalog, load_catalog
from gfxforge.cli.flags.checking import RunFlags
from gfxforge.cli.invoke.words import trailing_command
from gfxforge.cli.output import Output, program
from gfxforge.cli.selection import selection_of
from gfxforge.cli.suite_options import read_mounts, read_variable
from gfxforge.engine.client import Client, become
from gfxforge.evidence import Results
from gfxforge.host import EngineKind, Host, choose_gpus, read_host
from gfxforge.image.origin import cell_of, not_built
from gfxforge.image.selection import image_targets, only_one, select_images
from gfxforge.plan import Cell, Selection
from gfxforge.tools.run import Launch
from gfxforge.tools.run.evidence_warning import evidence_warning
from gfxforge.tools.run.prepare import NO_GPU, RunOptions, prepare, read_port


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
    cell = _one_cell(selection, host, flags.gpu) if flags.image is None else None
    named = [] if flags.image is None else image_targets(selection, catalog)
    client = Client.find(
        None if flags.engine is None else EngineKind.named(flags.engine), required=not options.on_paper
    )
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


def _one_cell(selection: Selection, host: Host, gpu: str | None) -> Cell | None:
    def usable(_: Catalog) -> Host:
        return host if gpu == NO_GPU else replace(host, gpus=choose_gpus(host, "", gpu or "all"))

    images = {each.name: each for each in select_images(selection, host=usable)}
    return only_one([*images.values()], "A container runs one image", "Choose with --cell, --arch or --gpu.").cell


def _not_there(name: str, cell: Cell | None, client: Client) -> BadInput:
    if cell is None:
        return BadInput(
            f"There is no image {name} on this engine.",
            next_step=f"Build it, or `{client.kind.program} pull` it, first.",
        )
    others = [each for each in client.built_cells() if each.startswith(cell.runs_on) or f"for-{cell.runs_on}" in each]
    return not_built(cell, f"These are, and --cell runs them: {', '.join(others)}." if others else "", program())


def _write_down(out: Output, launch: Launch, compose: bool) -> None:
    if compose:
        services = {"services": {"rocm": launch.compose_service()}}
        out.document(services)
        out.say(yaml.safe_dump(services, sort_keys=False, width=1000).rstrip())
    else:
        arguments = launch.arguments(terminal=not launch.command)
        out.document({"image": launch.image, "command": arguments})
        out.say(shlex.join(arguments))
