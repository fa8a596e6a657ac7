"""From selectors and --image to images. Where no target is named, it is the image's own, or this machine's cards'."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from gfxforge.base.errors import BadInput
from gfxforge.binaries.targets import TargetId
from gfxforge.catalog import Catalog, load_catalog
from gfxforge.catalog.spelling import read_targets
from gfxforge.engine import Engine
from gfxforge.host import Host, present_targets, read_host
from gfxforge.image.origin import origin_of
from gfxforge.plan import Cell, Selection, make_plan

HostReader = Callable[[Catalog], Host]


@dataclass(frozen=True)
class Selected:
    name: str
    # With the xnack and sramecc modes that were named.
    target: TargetId
    # None for an image that was given by name.
    cell: Cell | None = None


def select_images(selection: Selection, image: str | None = None, host: HostReader = read_host) -> list[Selected]:
    """Each image with each target and mode. The cells need not be built."""
    catalog = load_catalog(selection.recipes)
    if image is None:
        cells = make_plan(with_present_targets(selection, host)).cells
        return [Selected(cell.image, target, cell) for cell in cells for target in modes_of(cell, selection, catalog)]
    if not (named := image_targets(selection, catalog)):
        machine, engine = host(catalog), Engine.connect()
        origin = origin_of(engine, engine.require_image(image))
        own = [origin.arch] if origin and origin.arch in catalog.targets else present_targets(machine, catalog)
        named = [TargetId(arch) for arch in own]
    return [Selected(image, target) for target in named]


def modes_of(cell: Cell, selection: Selection, catalog: Catalog) -> list[TargetId]:
    """The cell's target, in each mode that --arch names."""
    return [each for each in _named_targets(selection, catalog) if each.processor == cell.arch] or [TargetId(cell.arch)]


def only_one(selected: Sequence[Selected], why: str, next_step: str) -> Selected:
    if selected[1:]:
        listed = "\n".join(f"{each.name} as {each.target}" for each in selected[:10])
        raise BadInput(f"{why}, and there are {len(selected)} to choose from.", detail=listed, next_step=next_step)
    return selected[0]


def with_present_targets(selection: Selection, host: HostReader = read_host) -> Selection:
    if selection.names_targets:
        return selection
    catalog = load_catalog(selection.recipes)
    return replace(selection, arch=present_targets(host(catalog), catalog))


def image_targets(selection: Selection, catalog: Catalog) -> list[TargetId]:
    """Those of --arch, the one selector that goes with --image."""
    others = [*(name for name in selection.axes if name != "arch"), selection.matrix and "matrix"]
    if selection.input:
        raise BadInput(
            "--image names one image, and --convolutions and --input choose a cell.",
            next_step="For the lines of the check miopen-lines, give --miopen-lines.",
        )
    if flag := next(filter(None, [*others, selection.cell and "cell"]), None):
        raise BadInput(f"--image names one image, so --{flag} cannot go with it.", next_step="Give one of the two.")
    return _named_targets(selection, catalog)


def _named_targets(selection: Selection, catalog: Catalog) -> list[TargetId]:
    return list(dict.fromkeys(target for text in selection.arch for target in read_targets(text, catalog)))
