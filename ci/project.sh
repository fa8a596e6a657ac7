#!/bin/bash
# Runs `ci-project` for each of $CELLS, with the reusable workflow's inputs, and goes on past a cell that fails.
# Usage: project.sh SOURCE JUNIT_DIRECTORY [--on-card]
set -euo pipefail

source=${1:?Name the directory of the project}
junit=${2:?Name the directory for the JUnit files}
shift 2
[ "${IMAGES:-}" != none ] || IMAGES=
# Each cell builds in a copy, since what one leaves, such as CMake's cache, would mislead the next.
scratch=$(mktemp -d "${RUNNER_TEMP:-${TMPDIR:-/tmp}}/project.XXXXXX")
trap 'rm -rf "$scratch"' EXIT

status=0
for cell in ${CELLS:?Name the cells}; do
    cp -a "$source/." "$scratch/$cell"
    "$(dirname "$0")/../inv" ci-project --cell "$cell" --directory "$scratch/$cell" \
        --build "${BUILD:-}" --inspect "${INSPECT:-build}" --test "${TEST:-}" --rehearse "${REHEARSE:-}" \
        --packages "${PACKAGES:-}" --pytorch "${PYTORCH:-}" ${WITH_PYTHON:+--python} ${EMULATE:+--emulate} \
        --suppressions "${SUPPRESSIONS:-}" ${NO_KERNELS:+--no-kernels} \
        --images "${IMAGES:-}" --mirror "${MIRROR:-}" --junit "$junit/$cell.xml" "$@" || status=1
done
exit "$status"
