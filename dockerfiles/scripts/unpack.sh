#!/bin/sh
# Unpacks packages, with all that they depend on, as the root of another system. None of their scripts runs.
#
#   unpack.sh DIRECTORY PACKAGE...
# shellcheck source=common.sh
. "${0%/*}/common.sh"

root=$1
shift
apt_download -o Dir::State::status=/dev/null -o APT::Sandbox::User=root install "$@"
mkdir -p "$root/tmp"
for deb in /var/cache/apt/archives/*.deb; do dpkg-deb --extract "$deb" "$root"; done
# They would only be copied.
rm -rf "$root/usr/share/doc" "$root/usr/share/locale" "$root/usr/share/man" "$root"/usr/lib/gcc/*/*/cc1 "$root"/usr/lib/gcc/*/*/lto1 \
    "$root"/usr/bin/*lto-dump*
tidy
