# With this component, the image also gets the headers of every other component in it.
format: 1
name: toolchain
title: hipcc, CMake and headers
programs: [hipcc, hipconfig, g++, cmake, ctest, cpack, ninja, make, ccache, git]
licenses: [MIT, Apache-2.0 WITH LLVM-exception]
needs: [hip]
adds_headers: true
vendors:
  - {vendor: amd, packages: [rocm-cmake, cmake, ninja-build, make, ccache, git]}
  - {vendor: amd, rocm: ">=7.14", packages: ["amdrocm-llvm-dev{series}", cmake, ninja-build, make, ccache, git]}
stacks:
  trixie:
    packages: [{name: hipcc, version: 5.7.1}, g++, cmake, ninja-build, make, ccache, rocm-cmake, git]
  sid:
    packages: [{name: hipcc, version: 7.0.2}, g++, cmake, ninja-build, make, ccache, rocm-cmake, git]
  experimental:
    packages: [{name: hipcc, version: 7.2.4}, g++, cmake, ninja-build, make, ccache, rocm-cmake, git]
