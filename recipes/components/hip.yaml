format: 1
name: hip
aliases: [clr]
title: HIP runtime
licenses: [MIT, NCSA, Apache-2.0 WITH LLVM-exception]
default: true
environment:
  - name: AMD_COMGR_CACHE
    value: "0"
    stacks: [sid]
    reason: this comgr's cache answers for each compressed bundle with the first one's code, so hipBLASLt finds no kernel
  # Van Gogh has revision 0. So may Mendocino and Rembrandt, and an image cannot know which chip it will meet.
  - name: HSA_DISABLE_IMAGE
    value: "1"
    vendor: debian
    targets: [gfx1033, gfx1035, gfx1036]
    reason: Debian's ROCr aborts in its code for textures if the chip's revision is 0
# AMD's images hold the compiler too: MIOpen runs it for its kernels, and the suite is compiled in the image.
vendors:
  # The first packages name few of their dependencies.
  - {vendor: amd, packages: [rocm-dev, g++, libnuma1, libelf1, libtinfo5, kmod, file, perl]}
  - {vendor: amd, rocm: ">=5.3", packages: [rocm-dev, g++, libnuma1, libelf1]}
  # Their clang takes the newest GCC that it finds, and Ubuntu 22.04 has parts of 12.
  - {vendor: amd, rocm: ">=5.7,<6.4", packages: [rocm-dev, g++, libstdc++-12-dev, libnuma1, libelf1]}
  - {vendor: amd, rocm: ">=6.4", packages: [rocm-dev, g++, libnuma1, libelf1t64]}
  - {vendor: amd, rocm: ">=7.14", packages: ["amdrocm-runtime-dev{series}", g++, libatomic1, libquadmath0]}
# ROCr's package has one name in all releases, and HIP takes any newer one. ROCr 7 refuses gfx803.
stacks:
  trixie:
    packages: [{name: libamdhip64-5, version: 5.7.1}, {name: libhsa-runtime64-1, version: 6.1.2}]
    headers: [libamdhip64-dev]
  sid:
    packages: [{name: libamdhip64-6, version: 6.4.3}, {name: libhsa-runtime64-1, version: 6.4.3}]
    headers: [libamdhip64-dev]
  experimental:
    packages: [{name: libamdhip64-7, version: 7.2.4}, {name: libhsa-runtime64-1, version: 7.2.4}]
    headers: [libamdhip64-dev]
