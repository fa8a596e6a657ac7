"""Makes the HIP sources in the build tree, with PyTorch's own tools. They write into the source, so it is copied first.

hipify.py FETCHED BUILD
"""

import re
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

DYNAMIC_LDS = re.compile(r"extern __shared__ (?!__attribute__)")


def python(*arguments: str | Path, directory: Path) -> None:
    subprocess.run([sys.executable, *arguments], cwd=directory, check=True, stdout=subprocess.DEVNULL)


def align_dynamic_lds(directory: Path) -> None:
    """To 16 bytes, as CUDA does. Kernels store wide values there, and gfx8 rounds such an address down."""
    for path in directory.rglob("*"):
        if path.suffix in (".cu", ".cuh", ".h", ".cpp") and DYNAMIC_LDS.search(text := path.read_text()):
            path.write_text(DYNAMIC_LDS.sub(r"\g<0>__attribute__((aligned(16))) ", text))


def main(fetched: Path, build: Path) -> None:
    torch, vision, generated = build / "pytorch", build / "vision", build / "generated" / "ATen"
    for directory in ("aten", "c10", "caffe2", "tools", "torch", "torchgen"):
        shutil.copytree(fetched / "pytorch" / directory, torch / directory, dirs_exist_ok=True)
    shutil.copytree(fetched / "vision/torchvision/csrc", vision / "torchvision/csrc", dirs_exist_ok=True)
    align_dynamic_lds(torch / "aten")
    python("tools/amd_build/build_amd.py", directory=torch)
    places = "--source-path", "aten/src/ATen", "--install-dir", generated
    python("-m", "torchgen.gen", "--rocm", "--per-operator-headers", "--generate", "sources", *places, directory=torch)

    sys.path.insert(0, str(torch / "torch/utils"))
    from hipify import hipify_python  # noqa: PLC0415 - it is only now there

    kernels = [str(vision / "torchvision/csrc/ops/cuda/*")]
    hipify_python.hipify(str(vision), output_directory=str(vision), includes=kernels, is_pytorch_extension=True)
    for path in generated.glob("UfuncCUDA*.cu"):
        path.rename(path.with_suffix(".hip"))
    with zipfile.ZipFile(next((fetched / "wheels").glob("numpy-*.whl"))) as numpy:
        numpy.extractall(build, [name for name in numpy.namelist() if name.startswith("numpy/_core/include/")])


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
