"""What the stages of a component that is made in the image get in their context."""

from gfxforge.base import paths
from gfxforge.image.render.context import shipped_files
from gfxforge.inputs.convolutions import ConvolutionList
from gfxforge.plan import Part
from gfxforge.plan.parts import MadeInImage


def stage_files(part: Part) -> dict[str, bytes]:
    made = part.component.made_in_image
    files: dict[str, bytes] = {}
    for name in made.suite_files if made else ():
        path = paths.SUITE / name
        # A user's copy of an earlier recipe may name what the suite no longer has, which adds nothing.
        files |= {f"suite/{name}": path.read_bytes()} if path.is_file() else shipped_files(path, f"suite/{name}")
    if made and made.input and isinstance(part, MadeInImage):
        home = f"components/{part.name}"
        listed = part.input or ConvolutionList.read(paths.DOCKERFILES / home / "convolutions.txt")
        rows = "".join(f"{problem.as_row()} # {problem.as_line()}\n" for problem in listed.problems)
        files |= {f"{home}/convolutions.txt": listed.text.encode(), f"{home}/rows.txt": rows.encode()}
    return files
