#!/bin/sh
# Gathers a test program in /out, with its data and the libraries that it needs. Those that the image under test has
# come first on its search path, so these never take their place.
#
#   upstream.sh PACKAGE PROGRAM
# shellcheck source=common.sh
. "${0%/*}/common.sh"

program=$(dpkg --listfiles "$1" | awk -F/ -v name="$2" '$NF == name { print; exit }')
[ -n "$program" ] || fail "$1 holds no $2"
mkdir -p /out/lib
cp "$program" /out/
find "${program%/*}" -maxdepth 1 -name '*_gtest.data' -exec cp -Lt /out {} +
[ ! -d "/usr/share/$1/data" ] || cp -RL "/usr/share/$1/data" /out/data
ldd "$program" | awk '$3 ~ /^\// && $1 !~ /^lib(amd|hsa|rocblas|LLVM|clang|c\.|m\.)/ { print $3 }' | xargs -r cp -Lt /out/lib
chmod -R a+rX /out
