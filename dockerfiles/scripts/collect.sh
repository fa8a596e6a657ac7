#!/bin/sh
# Completes /gfxforge/tree, and lists the packages whose libraries it needs.
#
#   collect.sh NAME PYTHON PYTHON_ROOT PYTHON_MODULE VERSION [FROM TO]...
# shellcheck source=common.sh
. "${0%/*}/common.sh"

name=$1 python=$2 python_root=$3 module=$4 version=$5
shift 5
top=/gfxforge/source/$name tree=/gfxforge/tree
mkdir -p "$tree/usr/share/doc/gfxforge-$name" /gfxforge/facts

while [ $# -gt 0 ]; do
    mkdir -p "$tree/$2"
    cp -a "$top/$1/." "$tree/$2" || fail "the source has no directory $1"
    shift 2
done
# In one file of this name, since slim bases keep nothing else under doc.
[ ! -d "$top" ] || find "$top" -maxdepth 3 -type f \( -iname 'licen[cs]e*' -o -iname 'copying*' \) -printf '%P\0' |
    sort -z | (cd "$top" && xargs -0r tail -v -n +1) >"$tree/usr/share/doc/gfxforge-$name/copyright"

if [ -d /gfxforge/source/wheels ]; then
    "$python" -m pip install --no-cache-dir --no-index --no-deps --no-compile --target "$tree$python_root" \
        /gfxforge/source/wheels/*.whl
elif [ -n "$module" ]; then
    # Other packages ask importlib.metadata whether this one is there.
    metadata=$tree$python_root/$module-0.dist-info
    case $version in [0-9]*) ;; *) version=0 ;; esac
    mkdir -p "$metadata"
    printf 'Metadata-Version: 2.1\nName: %s\nVersion: %s\n' "$module" "$version" >"$metadata/METADATA"
fi
if [ -n "$module" ]; then
    mkdir -p "$tree/usr/lib/python3/dist-packages"
    echo "$python_root" >"$tree/usr/lib/python3/dist-packages/gfxforge-$module.pth"
    # A read-only container would compile it at every start. Some files are templates, or for another Python.
    "$python" -W ignore -m compileall -qq --invalidation-mode checked-hash -d "$python_root" "$tree$python_root" || true
fi
# Its modules load only into that Python, so the usual names must lead there.
if [ "$python" != python3 ]; then
    mkdir -p "$tree/usr/local/bin"
    ln -s "/usr/bin/$python" "$tree/usr/local/bin/python3"
    for pip in pip pip3; do
        [ ! -e "$tree$python_root/bin/$pip" ] || ln -s "$python_root/bin/$pip" "$tree/usr/local/bin"
    done
fi

find "$tree" -printf '%f\n' | sort -u >/tmp/own
find "$tree" -type f \( -name '*.so*' -o -perm -u+x \) -exec objdump --private-headers {} + 2>/dev/null |
    awk '$1 == "NEEDED" { print $2 }' | sort -u | comm -23 - /tmp/own | while read -r library; do
    # Compilers keep private copies of libraries such as libgomp. The shortest path of 64 bits is the system's.
    dpkg-query --search "*/$library" 2>/dev/null | awk '!/^diversion|\/libx?32\// { print length($NF), $1 }' | sort -n |
        sed -n '1s/^[0-9]* \([^:,]*\).*/\1/p'
done | sort -u >/gfxforge/facts/depends
