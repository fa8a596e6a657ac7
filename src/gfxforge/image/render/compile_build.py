"""What the stages that fetch, patch and compile a component are given, and the key of the part that they make."""

import hashlib
import shlex
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from gfxforge.base import paths
from gfxforge.base.digests import digest_of
from gfxforge.catalog.model import Package
from gfxforge.image.render.context import shipped_files
from gfxforge.image.render.packages import wanted
from gfxforge.image.render.recipe_build import RecipeBuild
from gfxforge.plan.changes import Tree
from gfxforge.plan.recipe import SOURCE_ROOT

_SCRIPTS = "/gfxforge/compile"
_COMPILING = ("common.sh", "offline.py", "compile.sh", "build-tree.sh", "launch.sh", "collect.sh", "pack-part.sh")
_PREPARING = ("fetch.sh", "wheels.sh", "patch.sh", "install-first.sh", "configure-clang.sh")
_OF_THE_TOOLCHAIN = {"suite", "snapshot", "overlay", "prefix", "repositories", "tools_base"}
# hipcc wants a target even for a project that has no kernels.
_ANY_TARGET = "gfx900"


@dataclass(frozen=True, kw_only=True)
class CompileBuild(RecipeBuild):
    base_image: str
    toolchain: tuple[Package, ...]
    # The packages that the stages of `packaged` are made from.
    libraries: tuple[Package, ...]
    # The arguments of configure-clang.sh.
    clang: tuple[tuple[str, ...], ...]
    pin: str
    # The part's package, if it is at hand or will be.
    supplied: Path | None

    scripts = _COMPILING

    @property
    def template(self) -> str:
        return "ways/unpack.j2" if self.supplied else "ways/compile.j2"

    @property
    def target(self) -> str | None:
        return None if self.steps.any_target else self.cell.arch

    @cached_property
    def inputs(self) -> dict[str, Any]:
        """All that decides what the compile makes. Cuts, checks and mends come later, and so do not count."""
        scripts = shipped_files(paths.DOCKERFILES / "scripts", "")
        return {
            **self._setting,
            "needs": {need.name: need.key for need in self.needs},
            "scripts": hashlib.sha256(b"\0".join(scripts[name] for name in _COMPILING + _PREPARING)).hexdigest(),
            "sources": {**self.fetches, **{place: tree.digest for place, tree in self.recipe.trees.items()}},
            "wheels": self.downloading,
            "pin": self.pin,
            "patches": [(patch.digest, patch.place) for patch in self.recipe.patches],
            "without": [self._debian_patching, self.steps.remove],
            "collecting": self.collecting,
            **({"project": self.recipe.project_sums} if self.recipe.project else {}),
        }

    @property
    def _setting(self) -> dict[str, Any]:
        """What a build tree is set up for."""
        stack = self.cell.stack
        return {
            "component": self.name,
            "target": self.target,
            "stack": stack.name,
            "toolchain": {
                **stack.model_dump(mode="json", include=_OF_THE_TOOLCHAIN),
                "base": self.base_image,
                "packages": sorted(map(wanted, self.toolchain + self.packaged.plain)),
                "libraries": sorted(map(wanted, self.libraries)),
                "clang": self.clang,
                **({"links": self.steps.links} if self.steps.links else {}),
            },
            "environment": self.environment,
            "install_first": self.steps.install_first,
            "cmake": [self.built, self.options, self.steps.build_targets] if self.steps.cmake else None,
        }

    @cached_property
    def key(self) -> str:
        return digest_of(self.inputs)

    @property
    def tree_name(self) -> str:
        """The user's changes leave it the same, so that they compile only what they touch."""
        needs = [need.key for need in self.needs]
        return f"{self.name}-{self.target or 'any'}-{digest_of([self._setting, needs, self.steps.remove])[:12]}"

    @property
    def part_path(self) -> str:
        """In the context."""
        return f"parts/{self.name}-{self.key}.deb"

    @property
    def top(self) -> str:
        return f"{SOURCE_ROOT}/{self.name}"

    @property
    def project(self) -> str:
        return f"{self.top}/{self.steps.directory}" if self.steps.directory else self.top

    @property
    def built(self) -> str:
        """The directory that CMake is given."""
        return f"{SOURCE_ROOT}/project" if self.recipe.project else self.project

    @property
    def tree_paths(self) -> dict[str, str]:
        """For each directory of the source that is the user's, its place in the context."""
        return {place: f"trees/{self.name}/{number}" for number, place in enumerate(sorted(self.recipe.trees))}

    @property
    def trees(self) -> dict[str, Tree]:
        return {} if self.supplied else {path: self.recipe.trees[place] for place, path in self.tree_paths.items()}

    @property
    def fetches(self) -> dict[str, tuple[str, ...]]:
        """For each directory, the other arguments of fetch.sh."""
        fetches: dict[str, tuple[str, ...]] = {}
        for place, fetch in self.steps.fetch.items():
            if place in self.recipe.trees:
                continue
            if fetch.archive:
                fetches[place] = "archive", fetch.archive, str(fetch.sha256)
            else:
                ref = fetch.ref or f"@{fetch.ref_in}"
                fetches[place] = "git", str(fetch.git), ref, " ".join(fetch.paths), " ".join(fetch.submodules)
        return fetches

    @property
    def patching(self) -> list[str]:
        """The arguments of patch.sh."""
        words = [self.top, self.project, *self._debian_patching]
        for file, patch in zip(self._patch_files, self.recipe.patches, strict=True):
            words += ("--patch", file, patch.place and f"{SOURCE_ROOT}/{patch.place}")
        return words + [word for glob in self.steps.remove for word in ("--remove", glob)]

    @property
    def _debian_patching(self) -> tuple[str, ...]:
        return ("--debian", " ".join(self.steps.without_debian_patches)) if self.steps.debian_patches else ()

    @property
    def _patch_files(self) -> list[str]:
        return [f"{number:03}-{patch.name}" for number, patch in enumerate(self.recipe.patches, 1)]

    @property
    def environment(self) -> dict[str, str]:
        stack = self.cell.stack
        places = {} if stack.is_distribution else {"CMAKE_PREFIX_PATH": stack.prefix}
        return {"CXX": "hipcc", **places, **self.steps.environment} if self.steps.cmake else self.steps.environment

    @property
    def options(self) -> dict[str, str]:
        stack = self.cell.stack
        places = {"CMAKE_INSTALL_PREFIX": stack.prefix, "CMAKE_INSTALL_LIBDIR": stack.library_directory}
        return places | self.steps.options

    @property
    def script(self) -> str:
        """Leaves the part in /out. It runs in the stage `ready-NAME`, and reads the same in a Dockerfile."""
        steps = self.steps
        bundled = " ".join(f"{SOURCE_ROOT}/{place}" for place in steps.bundles.values())
        cmake = (self.built, bundled, self.target or _ANY_TARGET, str(steps.job_mb), " ".join(steps.build_targets))
        compiling = [
            shlex.join(("python3", f"{_SCRIPTS}/offline.py", "sh", f"{_SCRIPTS}/compile.sh", *cmake)),
            *(shlex.quote(f"-D{option}={value}") for option, value in self.options.items()),
        ]
        commands = [
            *([" \\\n      ".join(compiling)] if steps.cmake else []),
            shlex.join(("sh", f"{_SCRIPTS}/collect.sh", *self.collecting)),
            shlex.join(("sh", f"{_SCRIPTS}/pack-part.sh", self.name, self.key)),
        ]
        return " && \\\n    ".join(commands)

    @property
    def files(self) -> dict[str, bytes]:
        if self.supplied:
            return super().files
        patches = zip(self._patch_files, self.recipe.patches, strict=True)
        files = {f"patches/{self.name}/{file}": patch.content for file, patch in patches}
        files |= {f"projects/{self.name}/{file}": content for file, content in self.recipe.project.items()}
        if trees := self.recipe.trees:
            facts = (f"{place} tree local {tree.digest}\n" for place, tree in sorted(trees.items()))
            files[f"trees/{self.name}.facts"] = "".join(facts).encode()
        return files | super().files
