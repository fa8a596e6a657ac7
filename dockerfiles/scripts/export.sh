#!/bin/sh
# Unpacks the packages that are mounted under /gfxforge/debs into /out.
# shellcheck source=common.sh
. "${0%/*}/common.sh"

mkdir -p /out
for deb in /gfxforge/debs/*/*.deb; do dpkg-deb --extract "$deb" /out; done
