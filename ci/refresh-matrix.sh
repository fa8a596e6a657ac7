#!/bin/bash
# Renews the shipped records (results/), the matrix made from them (docs/matrix/matrix.md) and README's screenshot.
# Usage: refresh-matrix.sh            build and check every cell that has shipped records
#        refresh-matrix.sh CELL...    only these, which may be new
#        refresh-matrix.sh --no-build only write the matrix and the screenshot again
set -euo pipefail
shopt -s nullglob
cd "$(dirname "$0")/.."

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
mkdir -p results

cells=("$@")
if [ "${1:-}" = --no-build ]; then
    cells=()
elif [ $# = 0 ]; then
    mapfile -t cells < <(find results -name '*.json' -printf '%f\n' | sed -E 's/\.[0-9]{8}T.*//' | sort -u)
fi

status=0
for cell in "${cells[@]}"; do
    ./inv build --cell "$cell" --emulate --results results || status=1
    # Only the newest record of each kind ships. Their names sort by date.
    for kind in build inspect rehearse emulate; do
        printf '%s\n' results/"$cell".*Z."$kind".*.json | head -n -1 | xargs -r rm
    done
done

./inv matrix --results results --out "$scratch/site"
cp "$scratch/site/matrix.md" docs/matrix/
cp "$scratch/site/record.schema.json" docs/

# The page is our own, and Chromium's sandbox does not start for root.
chromium --headless --no-sandbox --disable-background-networking --user-data-dir="$scratch/browser" --hide-scrollbars \
    --window-size=1200,1000 --screenshot=docs/matrix.png "file://$scratch/site/index.html?card=RX+580" 2>"$scratch/log" ||
    { cat "$scratch/log" >&2; exit 3; }
exit "$status"
