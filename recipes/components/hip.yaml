format: 1
name: hip
title: HIP runtime
licenses: [MIT, NCSA, Apache-2.0 WITH LLVM-exception]
default: true
limits:
  - {rocm: "<4.3", targets: [gfx90a, gfx90c, gfx1010, gfx1011, gfx1012, gfx1030], reason: "ROCm knows {arch} from 4.3"}
  - {rocm: "<4.5", targets: [gfx1013], reason: "ROCm knows {arch} from 4.5"}
  - {rocm: "<5.2", targets: [gfx1031, gfx1032, gfx1033, gfx1034, gfx1035, gfx1036], reason: "ROCm knows {arch} from 5.2"}
  - {rocm: "<5.5", targets: [gfx1100, gfx1101, gfx1102, gfx1103], reason: "ROCm knows {arch} from 5.5"}
  - {rocm: "<6", targets: [gfx942], reason: "ROCm knows {arch} from 6.0"}
  - {rocm: "<6.3", targets: [gfx1150, gfx1200, gfx1201], reason: "ROCm knows {arch} from 6.3"}
  - {rocm: "<6.4", targets: [gfx1152, gfx1153], reason: "ROCm knows {arch} from 6.4"}
  - {rocm: "<7", targets: [gfx950], reason: "ROCm knows {arch} from 7.0"}
# Van Gogh has revision 0. So may Mendocino and Rembrandt, and an image cannot know which chip it will meet.
environment:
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
