#!/bin/sh
# The packages are unpacked, so dpkg can run. This has it install them properly, and slims the result as Debian's images are.
set -eu
export PATH=/usr/sbin:/usr/bin DEBIAN_FRONTEND=noninteractive LC_ALL=C.UTF-8 SOURCE_DATE_EPOCH=946684800

cat >/etc/dpkg/dpkg.cfg.d/slim <<SETTINGS
force-unsafe-io
path-exclude /usr/share/doc/*
path-include /usr/share/doc/*/copyright
path-exclude /usr/share/info/*
path-exclude /usr/share/lintian/*
path-exclude /usr/share/locale/*/LC_*/*.mo
path-exclude /usr/share/man/*.gz
SETTINGS
cat >/etc/apt/apt.conf.d/slim <<SETTINGS
Acquire::Languages "none";
APT::AutoRemove::SuggestsImportant "false";
Dir::Cache::pkgcache "";
Dir::Cache::srcpkgcache "";
DPkg::Post-Invoke { "rm -f /var/cache/apt/archives/*.deb"; };
SETTINGS
cat >/etc/apt/sources.list.d/debian.sources <<SOURCES
Types: deb
URIs: $MIRROR
Suites: $SUITE
Components: main
Signed-By: /usr/share/keyrings/debian-archive-keyring.gpg
SOURCES
# No service is to start while an image is built.
printf '#!/bin/sh\nexit 101\n' >/usr/sbin/policy-rc.d
chmod 755 /usr/sbin/policy-rc.d

rm -rf /usr/share/doc/* /usr/share/info/* /usr/share/lintian /usr/share/locale/* /usr/share/man/*
ln -s mawk /usr/bin/awk
debs=${0%/*}/debs
# The others' scripts need users and groups.
dpkg --install --force-depends "$debs/base-passwd.deb"
dpkg --install --force-depends "$debs/base-files.deb" "$debs/libc6.deb" "$debs/dpkg.deb" "$debs/perl-base.deb"
rm /usr/bin/awk
dpkg --install --force-depends "$debs/mawk.deb" "$debs/debconf.deb"
dpkg --install --force-depends --skip-same-version "$debs"/*.deb
apt-get check

# An upgrade may then drop the libraries that it makes obsolete.
dpkg-query --show --showformat='${Package}\n' 'lib*' | xargs apt-mark auto >/dev/null
rm -rf /var/cache/debconf/*-old /var/cache/ldconfig/aux-cache /var/lib/dpkg/*-old /var/log/apt/* /var/log/*.log
