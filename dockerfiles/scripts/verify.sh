#!/bin/sh
# Judges the assembled image with the dynamic loader and ROCm's own comgr, then writes its manifest.
#
#   verify.sh [TARGET]
#
# Without a target, device code is not judged here: AMD's compiler and runtime hold code for every GPU.
# shellcheck source=common.sh
. "${0%/*}/common.sh"

python=/gfxforge/tools/python
for arch; do
    "$python" -m binaries audit /usr --arch "$arch"
    "$python" -m binaries verify /usr --arch "$arch"
done
for path in /usr/lib/python3/dist-packages/gfxforge-*.pth; do
    module=$(basename "${path##*/gfxforge-}" .pth)
    [ ! -f "$path" ] || python3 -c "import $module" || fail "Python cannot import $module"
done
mkdir -p /out
"$python" /gfxforge/scripts/manifest.py /gfxforge/cell.json /gfxforge/debs /out/manifest.json
