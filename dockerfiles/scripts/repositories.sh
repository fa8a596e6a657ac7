#!/bin/sh
# Adds a vendor's apt repositories to the base system, and reads the index.
#
#   repositories.sh PREFIX [ADDRESS SUITE KEY_ADDRESS FINGERPRINT]...
# shellcheck source=common.sh
. "${0%/*}/common.sh"

prefix=$1
shift

update() {
    apt_get -o APT::Update::Error-Mode=any -o Acquire::Languages=none update
}

# A base that AMD made lists the repository already, with a key that may have expired since.
rm -f /etc/apt/sources.list.d/rocm.list /etc/apt/sources.list.d/amdgpu.list
update || lack "The base system's index cannot be read. Check the network and the proxy."
apt_download install ca-certificates gpg
apt_get install ca-certificates gpg

GNUPGHOME=$(mktemp -d)
export GNUPGHOME
mkdir -p /etc/apt/keyrings
while [ $# -gt 0 ]; do
    address=$1 suite=$2 key=$3 fingerprint=$4
    shift 4
    rm -f "$GNUPGHOME/key"
    /usr/lib/apt/apt-helper -o Acquire::Retries=3 -o APT::Sandbox::User=root download-file "$key" "$GNUPGHOME/key" ||
        lack "$key cannot be downloaded. Check the network and the proxy."
    gpg --batch --quiet --no-autostart --import "$GNUPGHOME/key" || true
    keyring=/etc/apt/keyrings/$fingerprint.gpg
    gpg --batch --export "$fingerprint" >"$keyring"
    [ -s "$keyring" ] || fail "$key is not the key $fingerprint that the recipe expects"
    echo "deb [arch=amd64 signed-by=$keyring] $address $suite main" >>/etc/apt/sources.list.d/rocm.list
    # Ubuntu has packages of the same names, with higher versions.
    host=${address#*://}
    printf 'Package: *\nPin: origin "%s"\nPin-Priority: 600\n\n' "${host%%[:/]*}" >>/etc/apt/preferences.d/gfxforge-rocm
done
rm -rf "$GNUPGHOME"
update || lack "The index of $address cannot be read, or is not signed by $fingerprint."

# The first packages make neither.
mkdir -p "$prefix"
[ -e /opt/rocm ] || ln -s "$prefix" /opt/rocm
echo "$prefix/lib" >/etc/ld.so.conf.d/gfxforge-rocm.conf
tidy
