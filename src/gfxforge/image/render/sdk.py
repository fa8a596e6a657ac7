"""The image in which things are compiled for a stack. It suits every target."""

from gfxforge.base import labels
from gfxforge.catalog import Catalog
from gfxforge.catalog.model import Package, Stack
from gfxforge.image.render.clang import clang_configurations
from gfxforge.image.render.context import Context
from gfxforge.image.render.packages import Layer, core_packages, headers_of, unique
from gfxforge.image.render.templates import render_context


def sdk_layer(stack: Stack, catalog: Catalog) -> Layer:
    packagings = {
        name: each.stacks[stack.name] for name, each in catalog.components.items() if stack.name in each.stacks
    }
    compilers = [each for name, each in packagings.items() if catalog.components[name].adds_headers]
    return Layer(
        plain=unique([*(package for each in compilers for package in each.packages), *headers_of(packagings.values())]),
        empty=unique(package for each in packagings.values() for package in each.packages if package.repacked),
    )


def header_packages(stack: Stack, catalog: Catalog) -> tuple[Package, ...]:
    return unique(
        headers_of(each.stacks[stack.name] for each in catalog.components.values() if stack.name in each.stacks)
    )


def render_sdk(stack: Stack, catalog: Catalog, base_image: str | None = None, *, hipcc: bool = True) -> Context:
    """Without hipcc it has only g++ and the headers, which is all that a rehearsal waits for."""
    return render_context(
        "sdk.Dockerfile.j2",
        {},
        stack=stack,
        base_image=base_image or catalog.bases[stack.base].image,
        core=core_packages(stack, catalog),
        headers=header_packages(stack, catalog),
        sdk=sdk_layer(stack, catalog) if hipcc else None,
        clang=clang_configurations(stack, catalog),
        mirror_label=labels.MIRROR,
        labels={"org.opencontainers.image.title": f"Compiler and headers of {stack.title}", labels.ROCM: stack.rocm},
    )
