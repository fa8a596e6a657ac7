"""A published image in place of a build. It is asked for by its inputs, so no other image is downloaded."""

from dataclasses import dataclass

from gfxforge.base import labels
from gfxforge.base.errors import GfxforgeError
from gfxforge.engine import Image
from gfxforge.engine.registry import NotInRegistry
from gfxforge.image.build.builder import Builder
from gfxforge.image.build.cells import new_inputs
from gfxforge.image.origin import Origin, origin_of
from gfxforge.image.parts.transfer import registries_for
from gfxforge.plan import Cell


@dataclass(frozen=True)
class Pulled:
    image: Image
    repository: str


def inputs_tag(inputs: str) -> str:
    return f"inputs-{inputs}"


def pull_published(builder: Builder, cell: Cell, name: str) -> Pulled | None:
    """Calls it `name`. None if the cell's image is up to date, or no registry has the one that a build would make."""
    engine, note = builder.engine, builder.progress.note
    registries = registries_for(engine, builder.image_repositories, cell.id)
    if not (registries and (inputs := new_inputs(builder, cell))):
        return None
    for registry in registries:
        with builder.progress.step(f"Look for the image in {registry.repository}"):
            try:
                image = registry.pull(inputs_tag(inputs), name, lambda _: None)
            except NotInRegistry:
                problem = f"{registry.repository} has no image of this cell with the same inputs."
            except GfxforgeError as error:
                problem = f"warning: {error.message}"
            else:
                is_the_cell = origin_of(engine, image) == Origin(cell.id, cell.arch, derived=False)
                if is_the_cell and image.labels.get(labels.INPUTS) == inputs:
                    return Pulled(image, registry.repository)
                engine.remove_image(name)
                problem = f"warning: {registry.repository}:{inputs_tag(inputs)} is another image than its tag says."
        note(problem)
    note("So it is built here.")
    return None
