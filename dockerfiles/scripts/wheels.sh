#!/bin/sh
# Downloads wheels, with their dependencies, into /gfxforge/source. pip checks each against the index's hash.
#
#   wheels.sh PYTHON FROM_PYPI [INDEX REQUIREMENT...]
# shellcheck source=common.sh
. "${0%/*}/common.sh"

python=$1 from_pypi=$2 index=${3:-}
mkdir -p /gfxforge/facts /gfxforge/source/wheels
cd /gfxforge/source/wheels
[ ! -s /gfxforge/authorities.pem ] || export PIP_CERT=/gfxforge/authorities.pem

download() {
    from=$1
    shift
    "$python" -m pip download --no-cache-dir --progress-bar off --only-binary :all: "$@" 2>/tmp/errors || {
        cat /tmp/errors >&2
        ! grep -qE 'Retrying|HTTP error 5|timed out' /tmp/errors || lack "$from cannot be reached. Check the network and the proxy."
        fail "$from has no wheel that will do: $(grep -m1 '^ERROR' /tmp/errors)"
    }
    touch /gfxforge/facts/sources
    sha256sum -- *.whl | while read -r sum file; do
        grep -qF "$file wheel " /gfxforge/facts/sources || echo "$file wheel $from $sum" >>/gfxforge/facts/sources
    done
}

# shellcheck disable=SC2086  # a list of words
[ -z "$from_pypi" ] || download PyPI --no-deps $from_pypi
[ -n "$index" ] || exit 0
shift 3
# shellcheck disable=SC2086
download "$index" --index-url "$index" --find-links . $from_pypi "$@"
