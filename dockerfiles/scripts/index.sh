#!/bin/sh
# Points apt at a stack's archive and reads its index.
#
#   index.sh SUITE SNAPSHOT [OVERLAY_SUITE SOURCE...]
#
# The archive is $MIRROR if that is set, else SNAPSHOT if it answers, else the base image's own mirror.
# shellcheck source=common.sh
. "${0%/*}/common.sh"

suite=$1 snapshot=$2 overlay=${3:-}
sources=/etc/apt/sources.list.d/debian.sources
own_mirror=$(sed -n 's/^URIs: *//p' "$sources" | head -n1)

update() {
    apt_get --error-on=any -o Acquire::Languages=none update
}

# Signatures are checked. Their expiry date cannot be, since a stack is the archive as it was on one day.
use_archive() {
    cat >"$sources" <<SOURCES
Types: deb
URIs: $1
Suites: $suite${overlay:+ $overlay}
Components: main
Signed-By: /usr/share/keyrings/debian-archive-keyring.gpg
Check-Valid-Until: no
SOURCES
    update
}

if [ -n "$overlay" ]; then
    shift 3
    printf 'Package:%s\nPin: release a=%s\nPin-Priority: 990\n' "$(printf ' src:%s' "$@")" "$overlay" \
        >/etc/apt/preferences.d/gfxforge-rocm
fi

if [ -n "${MIRROR:-}" ]; then
    use_archive "$MIRROR"
elif [ -n "$snapshot" ]; then
    use_archive "$snapshot" || {
        echo "The snapshot does not answer. Using the base image's mirror, if it still has this stack's versions."
        use_archive "$own_mirror"
    }
elif grep -qE "^Suites: $suite( |\$)" "$sources" && [ -z "$overlay" ]; then
    # A stable release keeps the base image's sources, and with them its security updates.
    update
else
    use_archive "$own_mirror"
fi || lack "The index of Debian $suite cannot be read. Check the network and the proxy, or give --mirror."
