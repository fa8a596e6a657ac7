"""Components that come as the stack's packages, or that are made in the image from those."""

from gfxforge.catalog import Catalog
from gfxforge.catalog.model import Component, Packaging
from gfxforge.catalog.vendors import packaging_of
from gfxforge.plan.parts import MadeInImage, Packaged
from gfxforge.plan.recipe import has_own_rules
from gfxforge.plan.relabelling import giver_of, has_code
from gfxforge.plan.request import Request
from gfxforge.plan.ways.obstacle import first_limit


def packaging_for(component: Component, request: Request, catalog: Catalog) -> Packaging | None:
    arch, stack = request.target.name, request.stack
    library = catalog.library(component.name, stack, arch)
    return packaging_of(library, stack, arch) if library else component.stacks.get(stack.name)


def why_no_package(component: Component, request: Request, catalog: Catalog) -> str | None:
    arch, stack = request.target.name, request.stack
    packaging = packaging_for(component, request, catalog)
    if packaging is None and not catalog.library(component.name, stack, None):
        return f"{stack.title} has no {component.title} package"
    lacks_target = packaging is None or (packaging.targets is not None and arch not in packaging.targets)
    if lacks_target and not giver_of(component, arch, stack, catalog):
        entry = catalog.relabelling(arch)
        why = entry.not_relabelled.get(component.name) if entry and has_code(component, entry.giver, stack) else None
        return f"the {component.title} package of {stack.title} has no {arch} code" + (f" ({why})" if why else "")
    if component.tensile and not catalog.tensile[request.tensile].from_packages:
        return f"no package is built with --tensile {request.tensile}"
    is_library = catalog.library(component.name, stack, arch)
    # A user's rules for a target with no package of its own were written for a compile.
    if not (is_library or lacks_target):
        return None
    if is_library and component.tensile and (cause := first_limit(catalog.tensile[request.tensile].compiled, request)):
        return cause.reason
    if request.change_of(component.name).of_source or has_own_rules(component.name, request, catalog):
        return "no package has your changes"
    return None


def packaged(component: Component, packaging: Packaging, request: Request, catalog: Catalog) -> Packaged:
    arch, stack = request.target.name, request.stack
    giver = giver_of(component, arch, stack, catalog)
    cut = f", cut down to {giver} and relabelled as {arch}" if giver else f", cut down to {arch}"
    reason = (
        f"{stack.packager}'s package"
        + (cut if any(package.cut for package in packaging.packages) else "")
        + (f", Tensile {request.tensile}" if component.tensile else "")
    )
    release = stack.placeholders["release"] if catalog.library(component.name, stack, arch) else None
    needs = component.needs + packaging.needs
    return Packaged(component=component, reason=reason, packaging=packaging, needs=needs, release=release, giver=giver)


def made_in_image(component: Component, packaging: Packaging, request: Request) -> MadeInImage | None:
    if not (made := component.made_in_image):
        return None
    given = request.change_of(component.name).input
    return MadeInImage(component=component, reason=made.reason, packaging=packaging, needs=component.needs, input=given)
