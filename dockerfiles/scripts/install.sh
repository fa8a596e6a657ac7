#!/bin/sh
# Installs packages from the archive, and any that are mounted under /gfxforge/debs.
#
#   install.sh [--empty NAME[=VERSION] DROPPED_DEPENDS]... [NAME[=VERSION]]...
#
# An empty package holds the place of one that a later layer brings, and pulls in what that one depends on.
# So this layer is the same for every target.
# shellcheck source=common.sh
. "${0%/*}/common.sh"
# shellcheck source=records.sh
. "${0%/*}/records.sh"

files=$(find /gfxforge/debs -name '*.deb' 2>/dev/null || true)
while [ "${1:-}" = --empty ]; do
    read_records "$2"
    empty=$records/empty/${2%%=*}
    mkdir -p "$empty/DEBIAN"
    repacked_control "${2%%=*}" "$3" >"$empty/DEBIAN/control"
    pack "$empty" "$empty.deb"
    files="$files $empty.deb"
    shift 3
done
[ $# -eq 0 ] || read_records "$@"
names=$(for wanted; do echo "${wanted%%=*}"; done)

# shellcheck disable=SC2086  # lists of words
set -- $files $names
apt_download -o APT::Sandbox::User=root install "$@"
apt_get -o APT::Sandbox::User=root install "$@"
tidy
