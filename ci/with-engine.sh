#!/bin/sh
# Runs a command, as a user who is not root, against a private engine made from Debian sid's packages.
#
#   with-engine.sh containerd|rootless|podman COMMAND...
#
# The engine has its own mounts, network and processes, so it cannot reach the machine's, and it ends with the command.
# The command starts in this directory, with an empty home. The packages and the base image are kept in $ENGINE_CACHE.
set -eu

checkout=$(cd "$(dirname "$0")/.." && pwd)
case ${2:+$1} in
containerd | rootless | podman) ;;
*)
    echo "Usage: $0 containerd|rootless|podman COMMAND..." >&2
    exit 2
    ;;
esac
[ -x "$checkout/.venv/bin/python" ] || "$checkout/inv" --version >&2
[ "$(id -u)" = 0 ] || exec sudo --preserve-env env "PATH=$PATH" "$0" "$@"
keyring=/usr/share/keyrings/debian-archive-keyring.gpg
if ! command -v mmdebstrap >/dev/null || [ ! -f $keyring ]; then
    echo "error: This needs mmdebstrap and debian-archive-keyring. ci/install-tools.sh installs them." >&2
    exit 3
fi

python=$checkout/.venv/bin/python
cache=${ENGINE_CACHE:-/var/cache/gfxforge-engines}
packages=docker.io,docker-cli,docker-buildx,containerd,runc,podman,conmon,catatonit,rootlesskit,slirp4netns,uidmap
packages=$packages,iproute2,openssh-client,openssh-server
programs=$cache/programs-$(echo "$packages" | cksum | cut -d' ' -f1)
mkdir -p "$cache"
(
    flock 9
    [ ! -d "$programs" ] || exit 0
    rm -rf "$programs.part"
    mirror=$("$python" -c 'from gfxforge.image.build.mirror import host_mirror; print(host_mirror() or "")')
    # A snapshot's index is past its date. Its signature is still checked.
    mmdebstrap --quiet --variant=extract --include="$packages" --aptopt='Acquire::Check-Valid-Until "false"' \
        --keyring=$keyring sid "$programs.part" ${mirror:+"$mirror"} >&2
    mv "$programs.part" "$programs"
) 9>"$cache/lock"

scratch=$(mktemp -d /var/tmp/gfxforge-engine.XXXXXX)
chmod 755 "$scratch"
inside='' network=''
# shellcheck disable=SC2317 # the trap calls it
remove() {
    trap '' INT TERM HUP
    # shellcheck disable=SC2086 # either may be empty
    kill -KILL $inside $network 2>/dev/null || true
    wait
    # Its processes go a moment after their namespace's first one.
    for _ in 1 2 3 4 5; do if rm -rf --one-file-system "$scratch" 2>/dev/null; then break; else sleep 1; fi; done
    find /sys/fs/cgroup -depth -type d -path "*/${scratch##*/}*" -delete 2>/dev/null || true
}
trap remove EXIT
trap 'exit 130' INT
trap 'exit 143' TERM HUP

exec 8<&0
unshare --mount --net --pid --fork --kill-child --mount-proc \
    sh "$checkout/ci/start-engine.sh" "$scratch" "$programs" "$cache" "$python" "$@" <&8 8<&- &
inside=$!
until [ -e "$scratch/unshared" ] || ! kill -0 "$inside" 2>/dev/null; do sleep 0.1; done
libraries=$programs/usr/lib/x86_64-linux-gnu
"$libraries/ld-linux-x86-64.so.2" --library-path "$libraries" "$programs/usr/bin/slirp4netns" \
    --configure --mtu=65520 --cidr=10.0.9.0/24 --disable-host-loopback "$inside" tap0 >"$scratch/network.log" 2>&1 &
network=$!
status=0
wait "$inside" || status=$?
inside=''
exit "$status"
