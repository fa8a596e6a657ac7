"""What the stages that can compile device code are told of the compiler's known issues."""

from gfxforge.catalog import Catalog
from gfxforge.catalog.model import Stack


def clang_configurations(stack: Stack, catalog: Catalog, arch: str | None = None) -> list[tuple[str, ...]]:
    """The arguments of configure-clang.sh for each issue: for a stage that compiles for one target, or for any."""
    configurations = []
    for issue in catalog.issues.values():
        processors = [name for name in catalog.targets if issue.clang and issue.covers(name, stack)]
        if (clang := issue.clang) and processors and arch in (None, *processors) and stack.is_distribution:
            configurations.append((str(clang.llvm), *map(" ".join, (processors, clang.features, clang.llvm_options))))
    return configurations
