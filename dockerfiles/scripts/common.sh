# shellcheck shell=sh
# Shared by the build steps.
set -eu
export DEBIAN_FRONTEND=noninteractive LC_ALL=C.UTF-8
# Dates that packages write, as in /etc/shadow, would make two builds differ.
export SOURCE_DATE_EPOCH=946684800

fail() {
    echo "gfxforge: error: $*" >&2
    exit 1
}

# The fault lies in this machine's way to the packages. gfxforge exits with the same code.
lack() {
    echo "gfxforge: error: $*" >&2
    exit 3
}

# Base images turn apt's cache off, and each call would then spend seconds on parsing the index again.
with_cache() {
    "$@" -o Dir::Cache::pkgcache=pkgcache.bin -o Dir::Cache::srcpkgcache=srcpkgcache.bin
}

# Whom the building machine trusts, for an https mirror. It lies beside the index, so it enters no image.
authorities=/var/lib/apt/lists/gfxforge/authorities.pem

trusting() {
    [ ! -s $authorities ] || set -- "$@" -o Acquire::https::CaInfo=$authorities
    "$@"
}

apt_get() {
    with_cache trusting apt-get --yes --quiet --no-install-recommends -o Acquire::Retries=3 -o Dpkg::Use-Pty=0 "$@"
}

# apt's downloader, for apt's proxy settings.
apt_helper() {
    trusting /usr/lib/apt/apt-helper -o Acquire::Retries=3 -o APT::Sandbox::User=root "$@"
}

# A mirror of today's sid is no way round a snapshot, as it lacks the stack's versions.
about_mirror="A --mirror takes the snapshot's place, so it must hold the same versions."

# Runs a download, and again after a wait if it is told to slow down. It gives up after 10 minutes with no new file.
patiently() {
    busy='^ +429 ' pause=5 fewest=99999 said=$(mktemp)
    snapshot_host=$(sed -nE 's#^URIs: *https?://([^/]+).*/[0-9]{8}T[0-9]{6}Z.*#\1#p' \
        /etc/apt/sources.list.d/debian.sources 2>/dev/null || true)
    # A snapshot also sheds load by failing, and by banning an address for a while. A dead proxy is not waited for.
    [ -z "$snapshot_host" ] ||
        busy="^ +((429|50[234]) |Connection (failed|timed out)|Error reading from server|(Could not|Unable to) connect to ${snapshot_host}[: ])"
    while :; do
        { "$@" 2>&1 && rm "$said"; } | tee "$said.log"
        [ -e "$said" ] || break
        grep -qE "$busy" "$said.log" || return 1
        left=$(grep -c '^E: Failed to fetch' "$said.log" || true)
        [ "$left" -ge "$fewest" ] || fewest=$left pause=5
        [ $pause -le 320 ] ||
            lack "The package archive still limits our rate after 10 minutes. Try again later. $about_mirror"
        echo "The package archive limits our rate. Waiting $pause seconds."
        sleep $pause
        pause=$((pause * 2))
    done
    rm "$said.log"
}

# Resolving and downloading come first, so that a mirror's fault is told apart from a recipe's.
apt_download() {
    apt_get --simulate "$@" >/dev/null || {
        apt_get --simulate "$@" || fail "apt cannot satisfy: $*"
    }
    patiently apt_get --download-only "$@" || download_failed
}

download_failed() {
    lack "Packages could not be downloaded intact. Try again; if the mirror has moved on, add --refresh.$(about_fallback)"
}

about_fallback() {
    sed -n 's/^# In place of \(.*\)/ The snapshot \1 did not answer; --refresh asks it again./p' \
        /etc/apt/sources.list.d/debian.sources 2>/dev/null || true
}

# Logs and caches differ from build to build, and no user needs them.
tidy() {
    rm -rf /var/cache/apt/archives/*.deb /var/cache/apt/*.bin /var/cache/debconf/*-old /var/cache/ldconfig/aux-cache \
        /var/lib/dpkg/*-old /var/log/apt/* /var/log/*.log
}

# In KiB. What `du` says depends on the file system and on chance, and would change the image's content ID.
installed_size() {
    find "$1" -type f -printf '%s\n' | awk '{ sum += int(($1 + 1023) / 1024) } END { print sum + 0 }'
}
