#!/bin/sh
# Lays /gfxforge/part.deb out as collect.sh left it.
# shellcheck source=common.sh
. "${0%/*}/common.sh"

mkdir -p /gfxforge/facts
dpkg-deb --raw-extract /gfxforge/part.deb /gfxforge/tree
mv /gfxforge/tree/DEBIAN/sources /gfxforge/facts/
dpkg-deb --field /gfxforge/part.deb Depends | tr -d ' ' | tr , '\n' >/gfxforge/facts/depends
rm -r /gfxforge/tree/DEBIAN
