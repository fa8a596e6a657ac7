#!/bin/sh
# Compiles the computing stand-in. Needs the suite in /suite, the scipy-openblas32 package in /openblas, and /out.
set -eu

cd "$(dirname "$0")"
cp /openblas/lib/*.so* /out/
# The kernels' sums may be reordered, as on a GPU. That lets the compiler vectorize them.
for source in *.cpp; do
    case $source in
        kernels.cpp) optimize="-O3 -fassociative-math -fno-signed-zeros -fno-trapping-math -fno-math-errno" ;;
        *) optimize=-O2 ;;
    esac
    # shellcheck disable=SC2086
    g++ -std=c++17 $optimize -march=native -fcf-protection=none -fPIC -Wall -Wextra -D__HIP_PLATFORM_AMD__ \
        -I/suite -isystem /openblas/include -c "$source" -o "/tmp/$source.o"
done
# shellcheck disable=SC2016
g++ -shared -pthread /tmp/*.cpp.o -L/out -lscipy_openblas -Wl,-rpath,'$ORIGIN' -o /out/libcomputing.so
