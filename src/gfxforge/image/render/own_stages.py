"""What the stages of a component that is made in the image get in their context."""

from gfxforge.base import paths
from gfxforge.catalog.convolutions import ConvolutionList
from gfxforge.image.render.context import shipped_files
from gfxforge.plan import Part


def stage_files(part: Part) -> dict[str, bytes]:
    made = part.component.made_in_image
    files: dict[str, bytes] = {}
    for name in made.suite_files if made else ():
        path = paths.SUITE / name
        files |= shipped_files(path, f"suite/{name}") if path.is_dir() else {f"suite/{name}": path.read_bytes()}
    if "suite/build.sh" in files:
        # The stand-in runtime includes the emulator's interface, even where it only rehearses.
        files |= shipped_files(paths.EMULATOR / "include", "emulator/include")
    if made and made.takes_convolutions:
        home = f"components/{part.name}"
        listed = part.convolutions or ConvolutionList.read(paths.DOCKERFILES / home / "convolutions.txt")
        rows = "".join(f"{problem.as_row()} # {problem.as_line()}\n" for problem in listed.problems)
        files |= {f"{home}/convolutions.txt": listed.text.encode(), f"{home}/rows.txt": rows.encode()}
    return files
