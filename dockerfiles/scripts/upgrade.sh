#!/bin/sh
# Brings the base system to the versions of the archive, down as well as up: the base may be newer than a snapshot.
# shellcheck source=common.sh
. "${0%/*}/common.sh"

pin=/etc/apt/preferences.d/zz-gfxforge-upgrade
printf 'Package: *\nPin: release n=%s\nPin-Priority: 1001\n' "$1" >"$pin"
# Within the base's own release, the pin would undo security updates.
! grep -qx "VERSION_CODENAME=$1" /etc/os-release || rm "$pin"
apt_download --allow-downgrades dist-upgrade
apt_get --allow-downgrades --auto-remove --purge -o Dpkg::Options::=--force-confnew dist-upgrade
rm -rf "$pin" /var/lib/apt/lists/*
tidy

# Each rebuild of the base image writes its date into these, which would change the content ID.
rm -f /etc/machine-id /etc/shadow-
sed -i -E "s/^([^:]*:[^:]*):[0-9]+:/\1:$((SOURCE_DATE_EPOCH / 86400)):/" /etc/shadow
