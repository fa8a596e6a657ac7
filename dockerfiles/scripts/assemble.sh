#!/bin/sh
# Installs the packages that are mounted under /gfxforge/debs, and keeps apt from bringing their originals back.
# shellcheck source=common.sh
. "${0%/*}/common.sh"

[ ! -d /gfxforge/debs ] || find /gfxforge/debs -name '*.deb' | sort | xargs -r dpkg --install

ours=$(dpkg-query --show --showformat='${Package}\n' | sed -n 's/^gfxforge-//p')
rm -f /etc/apt/preferences.d/gfxforge-repacked
for name in $ours; do
    echo "gfxforge-$name hold" | dpkg --set-selections
    printf 'Package: %s\nPin: version *\nPin-Priority: -1\n\n' "$name" >>/etc/apt/preferences.d/gfxforge-repacked
done

# On fuse-overlayfs a file comes back if one step replaces and then removes it, as dpkg does with a purged package's list.
known=" $(dpkg-query --show --showformat='${Package} ${binary:Package} ')"
for list in /var/lib/dpkg/info/*.list; do
    name=${list##*/}
    case $known in *" ${name%.list} "*) ;; *) rm "$list" ;; esac
done
tidy
