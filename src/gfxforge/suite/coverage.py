"""Works out which of an image's kernels a run has launched in steps that went well."""

from collections import defaultdict

from gfxforge.engine import Engine
from gfxforge.evidence.coverage import Coverage
from gfxforge.evidence.report import Run
from gfxforge.inspect import inspect_image
from gfxforge.inspect.libraries import library_of, remembered
from gfxforge.suite.subject import Subject


def coverage_of(run: Run, engine: Engine, subject: Subject) -> list[Coverage]:
    image, arch = subject.image, subject.target.name
    if (kernels := remembered(image.content_id, arch)) is None:
        kernels = inspect_image(engine, subject.catalog, subject.name, arch, image).kernels
    launched: set[tuple[str | None, str]] = set()
    covered: dict[str, int] = defaultdict(int)
    for check in run.checks:
        good = [step for step in check.steps or [check] if step.status.is_good]
        judged = {kernel for step in good for kernel in step.kernels}
        launched |= {(library_of(cost.library), cost.symbol) for cost in check.costs if cost.symbol in judged}
        for group, number in (each for step in good for each in step.covers):
            covered[group] |= 1 << number
    bits = {
        library: sum(1 << index for index, name in enumerate(names) if (library, name) in launched)
        for library, names in kernels.items()
    }
    return [
        *(Coverage.of(library, len(names), bits[library]) for library, names in kernels.items()),
        *(Coverage.of(group, None, which) for group, which in sorted(covered.items())),
    ]
