#!/bin/sh
# Makes our version of one package: cut down to a target, mended, or with files or dependencies left out.
#
#   repack.sh NAME[=VERSION] DROPPED_DEPENDS LEFT_OUT_GLOBS [OPTION_OF_CUT...]
#
# The unpacked original stays in a cache mount, so it is fetched once for all targets and enters no layer.
# shellcheck source=common.sh
. "${0%/*}/common.sh"
# shellcheck source=records.sh
. "${0%/*}/records.sh"

package=${1%%=*} dropped_depends=$2 left_out=$3
read_records "$1"
shift 3
cache=/gfxforge/cache
original=$cache/$(field "$package" SHA256)
tree=$cache/tree
mkdir -p /out

if [ ! -d "$original" ]; then
    find "$cache" -mindepth 1 -delete
    (cd "$cache" && patiently apt_get -o APT::Sandbox::User=root download "$package") || download_failed
    dpkg-deb --raw-extract "$cache"/*.deb "$cache/partial"
    rm "$cache"/*.deb
    # Named last, so that an interrupted step leaves nothing that looks whole.
    mv "$cache/partial" "$original"
fi

rm -rf "$tree"
if [ $# -gt 0 ]; then
    /gfxforge/tools/python -m binaries cut "$original" "$tree" --report "/out/$package.json" "$@"
else
    cp -a "$original" "$tree"
fi
# Before any files go, or a recipe that leaves out a mend's would fail.
[ ! -f /gfxforge/mends.json ] || /gfxforge/tools/python -m binaries mend "$tree" /gfxforge/mends.json
# shellcheck disable=SC2086  # these are globs
(cd "$tree" && rm -rf -- DEBIAN/md5sums $left_out)
name_licence "$tree" "gfxforge-$package" "$package"
repacked_control "$package" "$dropped_depends" >"$tree/DEBIAN/control"
echo "Installed-Size: $(installed_size "$tree")" >>"$tree/DEBIAN/control"
pack "$tree" "/out/$package.deb"
rm -rf "$tree"
