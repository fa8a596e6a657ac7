"""What the stages that download, collect, check and pack a recipe's output are given. A wheel needs no more."""

from dataclasses import dataclass

from gfxforge.catalog.sources import Steps
from gfxforge.image.render.mends import Mends
from gfxforge.image.render.packages import Layer, wanted
from gfxforge.plan import Cell, Part
from gfxforge.plan.parts import FromRecipe
from gfxforge.plan.recipe import PYTHON_ROOT, Recipe


def stage_of(part: Part) -> str:
    return f"built-{part.name}"


@dataclass(frozen=True)
class RecipeBuild:
    cell: Cell
    part: FromRecipe
    # What it is built against: the stack's packages, and what had to be built first.
    packaged: Layer
    needs: tuple["RecipeBuild", ...]
    mends: Mends

    @property
    def template(self) -> str:
        """Of the stages that end in `made-NAME`."""
        return "ways/wheel.j2"

    @property
    def key(self) -> str:
        """For the keys of the parts that are built against it."""
        return self.recipe.digest

    @property
    def name(self) -> str:
        return self.part.name

    @property
    def recipe(self) -> Recipe:
        return self.part.recipe

    @property
    def steps(self) -> Steps:
        return self.recipe.steps

    @property
    def stage(self) -> str:
        return stage_of(self.part)

    @property
    def built_stages(self) -> list[str]:
        return [need.stage for need in self.needs]

    @property
    def downloading(self) -> tuple[str, ...]:
        """The arguments of wheels.sh."""
        wheels = self.steps.wheels
        return (
            (self.steps.python, " ".join(wheels.from_pypi), wheels.index or "", *wheels.requirements) if wheels else ()
        )

    @property
    def collecting(self) -> tuple[str, ...]:
        """The arguments of collect.sh."""
        steps = self.steps
        copies = (path for pair in steps.copy_.items() for path in pair)
        return self.name, steps.python, PYTHON_ROOT, steps.python_module or "", steps.version, *copies

    @property
    def packing(self) -> tuple[str, ...]:
        """The arguments of package.sh."""
        replaced, packaging = self.part.replaced, self.part.packaging
        return (
            self.name,
            wanted(replaced) if replaced else "",
            ",".join(replaced.drop_depends) if replaced else "",
            ", ".join(packaging.headers) if packaging else "",
            " ".join(self.steps.run_packages),
        )

    @property
    def checks(self) -> list[str]:
        """The options of output.py."""
        steps, giver = self.steps, self.part.giver
        lists = {"keep": steps.keep, "leave-out": steps.leave_out, "expect": steps.expects}
        lists |= {"device-code": steps.device_code, "giver": (giver,) if giver else ()}
        patterns = (f"--{flag}={pattern}" for flag, each in lists.items() for pattern in each)
        return [f"--arch={self.cell.arch}", *(["--cut"] if steps.cut or steps.wheels else []), *patterns]

    @property
    def files(self) -> dict[str, bytes]:
        return self.mends.files
