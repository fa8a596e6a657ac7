#!/bin/sh
# Unpacks a Python that can run the `binaries` package. Steps mount it, so that it enters no image.
# shellcheck source=common.sh
. "${0%/*}/common.sh"

tools=/gfxforge/tools
mkdir -p "$tools"
apt_download install python3 python3-msgpack python3-pyelftools python3-zstandard
for deb in /var/cache/apt/archives/*.deb; do dpkg-deb --extract "$deb" "$tools"; done

cat >"$tools/python" <<LAUNCHER
#!/bin/sh
export PYTHONHOME=$tools/usr PYTHONPATH=/gfxforge:$tools/usr/lib/python3/dist-packages
LD_LIBRARY_PATH=\${LD_LIBRARY_PATH:+\$LD_LIBRARY_PATH:}$tools/usr/lib/x86_64-linux-gnu exec $tools/usr/bin/python3 "\$@"
LAUNCHER
chmod 755 "$tools/python"
# Also writes the bytecode, which a read-only mount could not.
"$tools/python" -c 'import argparse, ctypes, dataclasses, elftools.elf.elffile, json, msgpack, subprocess, zstandard'
