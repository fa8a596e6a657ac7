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

apt_get() {
    with_cache apt-get --yes --quiet --no-install-recommends -o Acquire::Retries=3 -o Dpkg::Use-Pty=0 "$@"
}

# Resolving and downloading come first, so that a mirror's fault is told apart from a recipe's.
apt_download() {
    apt_get --simulate "$@" >/dev/null || {
        apt_get --simulate "$@" || fail "apt cannot satisfy: $*"
    }
    apt_get --download-only "$@" || download_failed
}

download_failed() {
    lack "Packages could not be downloaded intact. Try again; if the mirror has moved on, add --refresh."
}

# Logs and caches differ from build to build, and no user needs them.
tidy() {
    rm -rf /var/cache/apt/archives/*.deb /var/cache/apt/*.bin /var/cache/debconf/*-old /var/cache/ldconfig/aux-cache \
        /var/lib/dpkg/*-old /var/log/apt/* /var/log/*.log
}
