#!/bin/sh
# Runs the reproducer's own compile line. The compiler image has the libraries' headers, but only /subject has their code.
set -eu
mkdir /link /out
for name in $LIBRARIES; do
    found=$(find /subject/usr/lib /subject/usr/local/lib /subject/opt -type f -name "lib$name.so*" 2>/dev/null | head -n 1)
    [ -z "$found" ] || ln -s "$found" "/link/lib$name.so"
done
cp -R /gfxforge/scripts/source/. /out
cd /out
PATH=$PATH:${ROCM_PATH:-/opt/rocm}/bin
eval "$(cat /gfxforge/scripts/compile-line) -L/link -Wl,--allow-shlib-undefined"
