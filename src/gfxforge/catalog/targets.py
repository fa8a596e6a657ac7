"""Lays the files of targets over each other, and turns each target's `since` into a limit."""

from collections.abc import Iterable, Sequence

from gfxforge.catalog.model import Component, Limit, Processor, Target, TargetsFile
from gfxforge.catalog.values import overlaid


def targets_of(files: Sequence[TargetsFile]) -> dict[str, Target]:
    """An entry keeps the processor's facts that it does not give, also if that was only recognised before."""
    entries: list[Processor] = [entry for file in files for entry in file.other_processors]
    own = [(target.name, target) for file in files for target in file.targets]
    targets = overlaid(own, "generation", "since", "lds_kib", "large_register_file")
    processors = overlaid([*((entry.name, entry) for entry in entries), *own], "machine", "generic")
    return {
        name: target.model_copy(update={"machine": processors[name].machine, "generic": processors[name].generic})
        for name, target in targets.items()
    }


def with_first_releases(runtime: Component, targets: Iterable[Target]) -> Component:
    """The runtime, refused for each target on the releases that do not know it."""
    limits = (
        Limit(targets=(target.name,), rocm=f"<{target.since}", reason=f"ROCm knows {{arch}} from {target.since}")
        for target in targets
        if target.since
    )
    return runtime.model_copy(update={"limits": (*limits, *runtime.limits)})
