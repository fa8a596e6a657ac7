#!/bin/sh
# Chooses the archive that a stack's packages come from, and writes apt's sources for it into /out.
#
#   archive.sh SUITE SNAPSHOT [OVERLAY_SUITE]
#
# It is $MIRROR if that is set, else SNAPSHOT if it is there, else the base image's own mirror. A busy one is waited for.
# Later steps are cached by what this one writes, so a fallback lasts only until the snapshot answers again.
# shellcheck source=common.sh
. "${0%/*}/common.sh"

suite=$1 snapshot=$2 overlay=${3:-}
own_sources=/etc/apt/sources.list.d/debian.sources
own_mirror=$(sed -n 's/^URIs: *//p' $own_sources | head -n1)
authorities=/gfxforge/authorities.pem
mkdir -p /out

# Signatures are checked. Their expiry date cannot be, since a stack is the archive as it was on one day.
sources_for() {
    cat <<SOURCES
Types: deb
URIs: $1
Suites: $suite${overlay:+ $overlay}
Components: main
Signed-By: /usr/share/keyrings/debian-archive-keyring.gpg
Check-Valid-Until: no
SOURCES
}

snapshot_answers() {
    # `patiently` knows a snapshot by apt's sources. These are this stage's alone.
    sources_for "$snapshot" >$own_sources
    patiently apt_helper -o Acquire::Retries=1 download-file "$snapshot/dists/$suite/InRelease" /tmp/release >&2 &&
        grep -q 'BEGIN PGP SIGNED MESSAGE' /tmp/release
}

if [ -n "${MIRROR:-}" ]; then
    sources_for "$MIRROR"
elif [ -n "$snapshot" ] && snapshot_answers; then
    sources_for "$snapshot"
elif [ -n "$snapshot" ]; then
    echo "The snapshot does not answer. Using the base image's mirror, if it still has this stack's versions." >&2
    echo "# In place of $snapshot"
    sources_for "$own_mirror"
elif grep -qE "^Suites: $suite( |\$)" $own_sources && [ -z "$overlay" ]; then
    # A stable release keeps the base image's sources, and with them its security updates.
    # Their comments hold the base's date.
    grep -v '^#' $own_sources
else
    sources_for "$own_mirror"
fi >/out/debian.sources

if grep -q '^URIs: *https:' /out/debian.sources; then cat $authorities; fi >/out/authorities.pem
touch --date="@$SOURCE_DATE_EPOCH" /out/*
