#!/bin/sh
# Judges the assembled image with the dynamic loader and ROCm's own comgr, then writes its manifest.
# shellcheck source=common.sh
. "${0%/*}/common.sh"

arch=$1
python=/gfxforge/tools/python
"$python" -m binaries audit /usr --arch "$arch"
"$python" -m binaries verify /usr --arch "$arch"
mkdir -p /out
"$python" /gfxforge/scripts/manifest.py /gfxforge/cell.json /gfxforge/debs /out/manifest.json
