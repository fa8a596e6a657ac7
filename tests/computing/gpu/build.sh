#!/bin/sh
# Compiles the computing stand-in. Needs the suite in /suite, the scipy-openblas32 package in /openblas, and /out.
set -eu

cd "$(dirname "$0")"
compile="g++ -std=c++17 -fPIC -Wall -Wextra -D__HIP_PLATFORM_AMD__"
cp /openblas/lib/*.so* /out/
# The kernels' sums may be reordered, as on a GPU. That lets the compiler vectorize them.
for source in *.cpp; do
    case $source in
        kernels.cpp) optimize="-O3 -fassociative-math -fno-signed-zeros -fno-trapping-math -fno-math-errno" ;;
        *) optimize=-O2 ;;
    esac
    # shellcheck disable=SC2086
    $compile $optimize -march=native -fcf-protection=none -I/suite -isystem /openblas/include -c "$source" -o "/tmp/$source.o"
done
mkdir -p /out/projects/bitsandbytes
: >/out/projects/bitsandbytes/__init__.py
$compile -O1 -shared projects/bitsandbytes.cpp -o /out/projects/bitsandbytes/libbitsandbytes_rocm64.so
$compile -shared projects/blaspp.cpp -o /out/projects/libblaspp.so
# shellcheck disable=SC2016
g++ -shared -pthread /tmp/*.cpp.o -L/out -lscipy_openblas -Wl,-rpath,'$ORIGIN' -o /out/libcomputing.so
