#!/bin/bash
# Builds, checks and pushes each of $CELLS to $IMAGES, with its compiled parts, and goes on past a cell that fails.
# A cell in $EXPECTED_TO_FAIL is pushed even if a check fails, so that a card can confirm it. The gate judges it.
# Usage: build-cells.sh RESULTS
set -euo pipefail

results=${1:?Name the directory for the records}
inv=$(dirname "$0")/../inv
said=$(mktemp)
trap 'rm -f "$said"' EXIT

# Exit code 1 is a verdict. Any other says that the machine or the request is at fault.
as_expected() {
    [[ $1 = 1 && " ${EXPECTED_TO_FAIL:-} " = *" $cell "* ]]
}

build_and_push() {
    # Without checks first, since an image that fails one would not get the cell's tag.
    "$inv" build --cell "$cell" --no-check --parts-from "${IMAGES:?}" --results "$results" || { as_expected $?; return; }
    # What the emulator cannot run is no fault of the image, and a card can still judge it.
    "$inv" build --cell "$cell" --emulate --results "$results" 2>&1 | tee "$said" ||
        as_expected $? || grep -q '^error: .emulate. came to no verdict' "$said" || return
    # Before the image: a later run that pulls it unchanged has no parts to send.
    "$inv" parts --cell "$cell" --to "$IMAGES" || return
    "$inv" push --cell "$cell" --to "$IMAGES" --suffix "${TAG:-}" --sdk --results "$results"
}

status=0
for cell in ${CELLS:?Name the cells}; do
    build_and_push || status=1
done
exit "$status"
