#!/bin/sh
# Fetches one directory of a component's source into /gfxforge/source, and notes exactly what came.
#
#   fetch.sh PLACE archive ADDRESS SHA256
#   fetch.sh PLACE git ADDRESS REF PATHS SUBMODULES
#
# An archive's address may be a path in the stack's Debian archive. A REF of @FILE is read from that file.
# shellcheck source=common.sh
. "${0%/*}/common.sh"

place=$1 kind=$2 address=$3
directory=/gfxforge/source/$place
mkdir -p "$directory" /gfxforge/facts

note() {
    echo "$place $kind $address $1" >>/gfxforge/facts/sources
}

fetch_archive() {
    url=$address
    case $url in
    http://* | https://*) ;;
    *) url=$(sed -n 's/^URIs: *//p' /etc/apt/sources.list.d/debian.sources | head -n1 | sed 's,/$,,')/$address ;;
    esac
    patiently apt_helper download-file "$url" /tmp/archive ||
        lack "${address##*/} cannot be downloaded. Try again, or give --mirror a snapshot that still has it."
    found=$(sha256sum /tmp/archive | cut -d' ' -f1)
    [ "$found" = "$1" ] || fail "${address##*/} has the SHA-256 $found, and the recipe expects $1"
    case $address in
    *.deb) dpkg-deb --extract /tmp/archive "$directory" ;;
    *) tar --extract --file /tmp/archive --directory "$directory" --strip-components=1 --no-same-owner ;;
    esac
    rm /tmp/archive
    note "$found"
}

fetch_git() {
    ref=$1 paths=$2 submodules=$3
    case $ref in
    @*) ref=$(tr -d '[:space:]' <"/gfxforge/source/${ref#@}") || fail "the source has no ${1#@}, which names the ref of $place" ;;
    esac
    export GIT_TERMINAL_PROMPT=0
    cd "$directory"
    git init --quiet .
    git remote add origin "$address"
    # shellcheck disable=SC2086  # lists of words
    [ -z "$paths" ] || git sparse-checkout set --cone $paths
    git fetch --depth=1 --no-tags ${paths:+--filter=blob:none} origin -- "$ref" || {
        git ls-remote origin HEAD >/dev/null || lack "$address cannot be reached. Check the network and the proxy."
        fail "$address has no tag, branch or commit $ref. A commit must be given in full."
    }
    git -c advice.detachedHead=false checkout --quiet FETCH_HEAD || lack "The files of $address could not be fetched."
    # shellcheck disable=SC2086
    [ -z "$submodules" ] || git submodule update --init --depth=1 -- $submodules ||
        lack "The submodules of $address could not be fetched."
    note "$(git rev-parse HEAD)"
    # Git's files differ from fetch to fetch, and would make BuildKit compile the same source again.
    find . -name .git -prune -exec rm -rf {} +
    find . -type f -exec touch --date="@$SOURCE_DATE_EPOCH" {} +
}

shift 3
"fetch_$kind" "$@"
# The compile runs as the user, and some write into their source.
chmod -R a+rwX "$directory"
