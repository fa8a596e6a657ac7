#!/bin/sh
# Compiles what the tests put beside the virtual GPU. Needs the suite in /suite, the scipy-openblas32 package in /openblas, and /out.
set -eu

cd "$(dirname "$0")"
compile="g++ -std=c++17 -shared -pthread -fPIC -Wall -Wextra -D__HIP_PLATFORM_AMD__"
cp /openblas/lib/*.so* /out/
mkdir -p /out/projects/bitsandbytes
: >/out/projects/bitsandbytes/__init__.py
$compile -O1 projects/bitsandbytes.cpp -o /out/projects/bitsandbytes/libbitsandbytes_rocm64.so
$compile projects/blaspp.cpp -o /out/projects/libblaspp.so
# shellcheck disable=SC2016
$compile -O3 -march=native -isystem /openblas/include miopen.cpp -L/out -lscipy_openblas -Wl,-rpath,'$ORIGIN' -o /out/libimitation.so
$compile faults.cpp -o /out/libfaults.so
$compile holds_kfd.cpp -o /out/libholds-kfd.so
hipcc --genco -O1 --offload-arch=gfx803 -I/suite narrow_shuffles.hip -o /out/narrow_shuffles.co
