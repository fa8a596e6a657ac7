#!/bin/sh
# Compiles the kernels in every way that an image offers, each to a code object in the working directory.
set -eu
here=${0%/*}
{ echo '#include <hip/hip_runtime.h>'; grep -v '^#pragma once' /kernels/halves.hpp; } >halves.hip
device="-O3 -Werror --offload-arch=gfx1100 --offload-device-only halves.hip"

# shellcheck disable=SC2086  # a list of words
{
    hipcc -c $device -o hipcc.co
    hipcc -c $device -save-temps -o save-temps.co
    clang++-21 -x hip -c $device -o clang.co
    # ccache must tell this compile from the same one before the cure.
    ccache hipcc -c $device -o ccache.co
}
rm -rf build
cmake -S "$here" -B build -G Ninja -DSOURCE="$PWD/halves.hip" -DCMAKE_HIP_ARCHITECTURES=gfx1100 -DCMAKE_BUILD_TYPE=Release >cmake.log
cmake --build build >>cmake.log
cp "$(find build -name halves.hip.o)" cmake.co
clang-21 -target amdgcn-amd-amdhsa -mcpu=gfx1100 -O3 -Werror "$here/halves.cl" -o clang-opencl.co
sed 1d halves.hip | ../compile hip >hiprtc.co
../compile opencl <"$here/halves.cl" >comgr-opencl.co
