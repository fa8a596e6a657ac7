#!/bin/sh
# Reads the index of the archive that archive.sh chose.
#
#   index.sh SUITE [OVERLAY_SUITE SOURCE...]
# shellcheck source=common.sh
. "${0%/*}/common.sh"

suite=$1 overlay=${2:-}
if [ -n "$overlay" ]; then
    shift 2
    printf 'Package:%s\nPin: release a=%s\nPin-Priority: 990\n' "$(printf ' src:%s' "$@")" "$overlay" \
        >/etc/apt/preferences.d/gfxforge-rocm
fi

patiently apt_get --error-on=any -o Acquire::Languages=none update ||
    lack "The index of Debian $suite cannot be read. Check the network and the proxy. $about_mirror"
