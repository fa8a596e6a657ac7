#!/bin/sh
# Gathers rocblas-test in /out, with its data and the libraries that it needs. Those that the image under test has
# come first on its search path, so these never take their place.
#
#   upstream.sh PACKAGE
# shellcheck source=common.sh
. "${0%/*}/common.sh"

program=$(dpkg --listfiles "$1" | grep '/rocblas-test$') || fail "$1 holds no rocblas-test"
mkdir -p /out/lib
cp "$program" /out/
cp -RL "/usr/share/$1/data" /out/data
ldd "$program" | awk '$3 ~ /^\// && $1 !~ /^lib(amd|hsa|rocblas|LLVM|clang|c\.|m\.)/ { print $3 }' | xargs cp -Lt /out/lib
chmod -R a+rX /out
