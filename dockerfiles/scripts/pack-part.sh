#!/bin/sh
# Packs what was compiled, as it is, into /out/part.deb. Each cell checks, cuts and mends it for itself.
#
#   pack-part.sh NAME KEY
# shellcheck source=common.sh
. "${0%/*}/common.sh"

name=$1 key=$2 tree=/gfxforge/tree
mkdir -p /out $tree/DEBIAN
cp /gfxforge/sources $tree/DEBIAN/sources
depends=$(paste -sd, /gfxforge/facts/depends)
cat >$tree/DEBIAN/control <<CONTROL
Package: gfxforge-part-$name
Version: 0
Architecture: amd64
Maintainer: gfxforge
Gfxforge-Key: $key
Description: $name, as it was compiled
CONTROL
[ -z "$depends" ] || echo "Depends: $depends" >>$tree/DEBIAN/control
# The source is open to any user, and copies of its files would be too.
chmod -R go-w $tree
dpkg-deb --root-owner-group -Znone --build $tree /out/part.deb >/dev/null
rm -rf $tree
