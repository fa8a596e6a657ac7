#!/bin/sh
# Checks the suite's C++ with clang-format and clang-tidy, but for the files in lint-suite.exempt.
# Usage: lint-suite.sh [DIRECTORY], which holds ROCm's headers. Without one, they come from the compiler image of the
# default gfx803 cell. Reads JOBS.
# shellcheck disable=SC2086  # files are a list of words
set -eu
headers=${1:+$(readlink -f "$1")}
cd "$(dirname "$0")/.."

files=$(find suite dockerfiles/repro examples/reproducers -name '*.[ch]pp' -o -name '*.hip' | grep -vxFf ci/lint-suite.exempt)
# clang-tidy could read the projects' files only beside the sources that they are built with.
clang-format-19 --dry-run --Werror $files recipes/projects/*/*.cpp recipes/projects/*/*.h

if [ -z "$headers" ]; then
    headers=$(mktemp -d)
    trap 'rm -rf "$headers"' EXIT
    .venv/bin/python - "$headers" <<'PYTHON'
import os, sys
from pathlib import Path
from gfxforge.engine import Container, Engine, Mount
from gfxforge.image.build.sdk import ensure_sdk
from gfxforge.plan import Selection, make_plan

engine, plan = Engine.connect(), make_plan(Selection(arch=["gfx803"]))
image = ensure_sdk(engine, plan.catalog, plan.cells[0].stack, print, hipcc=False)
copy = ["cp", "-R", "/usr/include/.", "/headers"]
done = engine.run(Container(image, copy, mounts=[Mount(Path(sys.argv[1]), "/headers", True)], user=str(os.getuid())))
sys.exit(done.stderr if done.exit_code else 0)
PYTHON
fi

hip="-x hip -std=c++17 --cuda-host-only -nogpulib -nogpuinc -include __clang_hip_runtime_wrapper.h -include hip/hip_runtime.h"
for file in $files; do
    case $file in
        # threadIdx.x is such a member.
        *.hip | suite/kernels/*) echo "--checks=-readability-static-accessed-through-instance $file -- $hip" ;;
        *) echo "$file -- -x c++ -std=c++14" ;;
    esac
done | sed "s|\$| -Isuite -Iemulator/include -idirafter $headers -D__HIP_PLATFORM_AMD__ -w -fno-caret-diagnostics|" |
    xargs -L 1 -P "${JOBS:-$(nproc)}" clang-tidy-19 --quiet --config-file=.clang-tidy --header-filter='^$'
