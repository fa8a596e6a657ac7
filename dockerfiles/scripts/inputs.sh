#!/bin/sh
# Lists the version and checksum of every package in the dpkg databases that are mounted under /gfxforge/status.
# shellcheck source=common.sh
. "${0%/*}/common.sh"

mkdir -p /out
# Ours stand for the archive's packages of the same name.
awk '/^Package: / { name = $2; sub(/^gfxforge-/, "", name) } /^Version: / { print name "=" $2 }' /gfxforge/status/* |
    sort -u >/tmp/wanted
# The base image may hold versions that the archive no longer has. Its own digest covers those.
{ xargs apt-cache show </tmp/wanted 2>/dev/null || true; } |
    awk '/^Package: / { name = $2 } /^Version: / { version = $2 } /^SHA256: / { print name "=" version, $2 }' >/tmp/sums
awk 'FILENAME == "/tmp/sums" { sum[$1] = $2; next } { print $1, sum[$1] }' /tmp/sums /tmp/wanted >/out/packages
