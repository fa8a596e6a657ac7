#!/bin/sh
# Compiles the two libraries for --stand-in. Needs the suite in /suite, the scipy-openblas32 package in /openblas, and /out.
set -eu

cd "$(dirname "$0")"
compile="g++ -std=c++17 -shared -pthread -fPIC -Wall -Wextra -D__HIP_PLATFORM_AMD__ -I/suite"
cp /openblas/lib/*.so* /out/
mkdir -p /out/projects/bitsandbytes
: >/out/projects/bitsandbytes/__init__.py
$compile -O1 projects/bitsandbytes.cpp -o /out/projects/bitsandbytes/libbitsandbytes_rocm64.so
$compile projects/blaspp.cpp -o /out/projects/libblaspp.so
# The kernels' sums may be reordered, as on a GPU. That lets the compiler vectorize them.
# shellcheck disable=SC2016
$compile -O3 -fassociative-math -fno-signed-zeros -fno-trapping-math -fno-math-errno -march=native -fcf-protection=none \
    -isystem /openblas/include imitation/*.cpp -L/out -lscipy_openblas -Wl,-rpath,'$ORIGIN' -o /out/libimitation.so
$compile faults.cpp -o /out/libcomputing.so
