"""Lays out Debian's torch, torchvision and torchaudio with the HIP libraries, as a wheel of each would be.

install.py FETCHED BUILD SITE_PACKAGES HIP_VERSION
"""

import re
import shutil
import subprocess
import sys
from pathlib import Path

# They need trixie's FFmpeg and SoX. Both packages do without.
LEFT_OUT = shutil.ignore_patterns("video_reader.*.so", "*_sox.so", "__pycache__")


def patchelf(path: Path, *options: str) -> None:
    subprocess.run(["patchelf", *options, path], check=True)


def replace(path: Path, pattern: str, text: str) -> None:
    changed, count = re.subn(pattern, text, path.read_text(), count=1, flags=re.MULTILINE)
    if not count:
        sys.exit(f"Error: {path.name} has no {pattern}")
    path.write_text(changed)


def copy_packages(fetched: Path, build: Path, site: Path) -> None:
    for packages in fetched.glob("debs/*/usr/lib/python3/dist-packages"):
        shutil.copytree(packages, site, symlinks=True, ignore=LEFT_OUT, dirs_exist_ok=True)
    # Into Debian's other packages.
    for link in [path for path in site.rglob("*") if path.is_symlink()]:
        link.unlink()
    # The patches reach the Python files too.
    for path in (site / "torch").rglob("*.py"):
        if (patched := build / "pytorch" / path.relative_to(site)).exists():
            shutil.copyfile(patched, path)


def copy_libraries(fetched: Path, build: Path, site: Path) -> None:
    """Each under its soname. sid's gloo, for one, has the same name and another interface, so they stay private."""
    lib = site / "torch/lib"
    for path in (*fetched.glob("debs/lib*/usr/lib/**/lib*.so.*"), *build.glob("lib/*.so")):
        if not path.is_symlink():
            soname = subprocess.check_output(["patchelf", "--print-soname", path], text=True).strip()
            shutil.copyfile(path, lib / soname)
    (lib / "libtorch_global_deps.so.2.6").rename(lib / "libtorch_global_deps.so")
    for path in (*(each for each in site.rglob("*.so*") if each.is_file()), site / "torch/bin/torch_shm_manager"):
        patchelf(path, "--set-rpath", f"$ORIGIN:$ORIGIN/{lib.relative_to(path.parent, walk_up=True)}")
    patchelf(next(site.glob("torch/_C.*.so")), "--add-needed", "libtorch_python_hip.so")
    patchelf(next(site.glob("torchvision/_C.*.so")), "--add-needed", "libtorchvision_hip.so")


def name_versions(site: Path, hip: str) -> None:
    """With a local part that PyPI's builds lack, so that pip can be told to keep these."""
    local = "+rocm" + ".".join(hip.split(".")[:2])
    for metadata in list(site.glob("*.egg-info")):
        name, version = re.split("[-+]", metadata.stem)[:2]
        replace(metadata / "PKG-INFO", r"^Version: .*", f"Version: {version}{local}")
        replace(site / name / "version.py", r"^__version__ = .*", f"__version__ = '{version}{local}'")
        installed = metadata.rename(site / f"{name}-{version}{local}.dist-info")
        (installed / "PKG-INFO").rename(installed / "METADATA")
    replace(site / "torch/version.py", r"^hip: .*", f"hip: Optional[str] = '{hip}'")


def main(fetched: Path, build: Path, site: Path, hip: str) -> None:
    copy_packages(fetched, build, site)
    copy_libraries(fetched, build, site)
    name_versions(site, hip)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:4]), sys.argv[4])
