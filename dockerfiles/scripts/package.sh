#!/bin/sh
# Checks what a recipe made, mends it, and packs it as /out/NAME.deb. It may take the place of one of the stack's packages.
#
#   package.sh NAME REPLACED[=VERSION] DROPPED_DEPENDS HEADER_PACKAGES RUN_PACKAGES OPTION_OF_OUTPUT.PY...
# shellcheck source=common.sh
. "${0%/*}/common.sh"
# shellcheck source=records.sh
. "${0%/*}/records.sh"

name=$1 replaced=$2 dropped_depends=$3 headers=$4 run_packages=$5
shift 5
tree=/tmp/tree
/gfxforge/tools/python /gfxforge/scripts/output.py /gfxforge/tree $tree "$@"
[ ! -f /gfxforge/mends.json ] || /gfxforge/tools/python -m binaries mend $tree /gfxforge/mends.json
mkdir -p /out $tree/DEBIAN $tree/usr/share/gfxforge/sources
cp /gfxforge/sources "$tree/usr/share/gfxforge/sources/$name"

if [ -n "$replaced" ]; then
    read_records "$replaced"
    name_licence $tree "gfxforge-${replaced%%=*}" "gfxforge-$name"
    repacked_control "${replaced%%=*}" "$dropped_depends"
else
    printf 'Package: gfxforge-%s\nVersion: 0\nArchitecture: amd64\nMaintainer: gfxforge\n' "$name"
    printf 'Provides: %s\nReplaces: %s\nDescription: %s\n' "$name" "$name" "$name"
fi >/tmp/control

# shellcheck disable=SC2086  # lists of words
depends=$({ sed -n 's/^Depends: //p' /tmp/control; cat /gfxforge/depends; printf '%s\n' $run_packages; } | grep . | paste -sd,)
# A later version than the empty package that holds its place. Its headers win over those of the -dev packages.
sed -e '/^Depends: /d' -e '/^Version: /s/$/+gfxforge/' -e "/^Replaces: /s/\$/${headers:+, $headers}/" \
    -e "s/^Description: .*/Description: $name, built by gfxforge/" /tmp/control >$tree/DEBIAN/control
[ -z "$depends" ] || echo "Depends: $depends" >>$tree/DEBIAN/control
echo "Installed-Size: $(installed_size $tree)" >>$tree/DEBIAN/control
echo 'activate-noawait ldconfig' >$tree/DEBIAN/triggers
pack $tree "/out/$name.deb"
rm -rf $tree
