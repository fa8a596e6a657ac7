#!/bin/sh
# Installs the packages that recipes made, which are mounted under /gfxforge/debs.
# apt spends seconds on its index, so it is asked only if they need a package that is not there.
# shellcheck source=common.sh
. "${0%/*}/common.sh"

names() { tr ',' '\n' | awk 'NF { sub(/:.*/, "", $1); print $1 }' | sort -u; }

dpkg-query --show --showformat='${db:Status-Status} ${Package},${Provides}\n' | sed -n 's/^installed //p' | names >/tmp/there
missing=$(for deb in /gfxforge/debs/*/*.deb; do dpkg-deb --field "$deb" Depends; done | names | comm -23 - /tmp/there)
rm /tmp/there
[ -z "$missing" ] || exec sh "${0%/*}/install.sh"
dpkg --install /gfxforge/debs/*/*.deb
tidy
