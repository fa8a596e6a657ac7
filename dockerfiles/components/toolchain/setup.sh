#!/bin/sh
# Debian's ROCm lies in /usr, and many projects look only in /opt/rocm. This lays out AMD's tree there, as links.
# One link to /usr would not do: as an include path, /usr/include hides the C headers from the C++ ones.
# shellcheck source=../../scripts/common.sh
. "${0%/*}/../../scripts/common.sh"

rocm=/opt/rocm
[ ! -e $rocm ] || exit 0
mkdir -p $rocm/bin $rocm/include $rocm/lib $rocm/share $rocm/.info

# Another team keeps the device libraries of ROCm 5.7.
files=$(dpkg-query --show --showformat='${binary:Package} ${Maintainer}\n' | awk '/ROCm|^rocm-/ { print $1 }' | xargs dpkg --listfiles)
link() {
    echo "$files" | grep -E "^$1\$" | sort -u | xargs -r ln -sf --target-directory="$rocm/$2"
}
link '/usr/bin/[^/]+' bin
link '/usr/include/[^/]+' include
link '/usr/lib/x86_64-linux-gnu/[^/]+\.so[.0-9]*' lib
link '/usr/share/(hip|rocm[^/]*)' share

# These look for their kernels beside the path that they were loaded by. The kernels come later, with the target.
for name in rocblas hipblaslt; do
    [ ! -L "$rocm/lib/lib$name.so" ] || ln -s "/usr/lib/x86_64-linux-gnu/$name" $rocm/lib
done

# CMake's files find the rest by their own place, so they are included from there.
echo "$files" | grep -E '^/usr/lib/x86_64-linux-gnu/cmake/.*\.cmake$' | while read -r file; do
    forward=$rocm/lib/${file#/usr/lib/x86_64-linux-gnu/}
    mkdir -p "${forward%/*}"
    echo "include(\"$file\")" >"$forward"
done

clang=$(dpkg-query --show --showformat='${Depends}' hipcc | grep -oE 'clang-[0-9]+' | head -n1)
llvm=/usr/lib/llvm-${clang#clang-}
ln -s "$llvm" $rocm/llvm
ln -s "$llvm" $rocm/lib/llvm
# Where Debian's hipcc looks when ROCM_PATH is set.
ln -s "$llvm" $rocm/lib
ln -s "$llvm/bin/clang" $rocm/bin/amdclang
ln -s "$llvm/bin/clang++" $rocm/bin/amdclang++
bitcode=$(echo "$files" | sed -n 's,/bitcode/ocml\.bc$,,p' | head -n1)
ln -s "$bitcode" $rocm/amdgcn
dpkg-query --show --showformat='${Version}\n' libamdhip64-dev | grep -oE '^[0-9.]+' >$rocm/.info/version
