#!/bin/sh
# Downloads wheels, with their dependencies, into /gfxforge/source. pip checks each against the index's hash.
#
#   wheels.sh INDEX REQUIREMENT...
# shellcheck source=common.sh
. "${0%/*}/common.sh"

index=$1
shift
mkdir -p /gfxforge/facts /gfxforge/source/wheels
cd /gfxforge/source/wheels
python3 -m pip download --no-cache-dir --progress-bar off --only-binary :all: --index-url "$index" "$@" ||
    lack "$* cannot be downloaded from $index."
sha256sum -- *.whl | awk -v from="$index" '{ print $2, "wheel", from, $1 }' >>/gfxforge/facts/sources
