# HIP's runtime is AMD's project CLR. Only its library takes the package's place: hiprtc and the headers stay Debian's.
format: 1
component: hip
rules:
  - stacks: [sid]
    version: 6.4.3
    any_target: true
    fetch:
      hip:
        archive: pool/main/r/rocm-hipamd/rocm-hipamd_6.4.3.orig.tar.gz
        sha256: aa7c9d9d7da3b5fc944b17ca7c032e8924a8dc327ec79eb8cb7f0c9df6fa76dc
        git: https://github.com/ROCm/clr
      hip/debian:
        archive: pool/main/r/rocm-hipamd/rocm-hipamd_6.4.3-5.debian.tar.xz
        sha256: c5fda2daaf8229fda9dbc65ed9d40ac8100f5d676f5fb9b84f237289681d65d9
    debian_patches: true
    # These change ROCm/HIP, whose headers come from the package, patched already.
    without_debian_patches: [0001-dotdots.patch, 0013-fix-FindHIP-search-for-HIP_CLANG_PATH.patch, 0020-spelling.patch]
    patches: [clr-6.4-installed-headers.patch]
    # As ROCr's, so that the two share a layer.
    build_packages: [libamd-comgr-dev, libclang-21-dev, libdrm-dev, libelf-dev, libhsa-runtime-dev, libnuma-dev, llvm-21-dev,
                     mesa-common-dev, pkgconf, xxd, zlib1g-dev]
    environment: {CXX: g++, ROCM_PATH: /usr, CMAKE_PREFIX_PATH: /usr/lib/llvm-21}
    options:
      CMAKE_PROJECT_clr_INCLUDE: "{source}/hip/installed-headers.cmake"
      CMAKE_SKIP_RPATH: "ON"
      CLR_BUILD_HIP: "ON"
      FILE_REORG_BACKWARD_COMPATIBILITY: "OFF"
      HIPCC_BIN_DIR: /usr/bin
      HIP_ENABLE_ROCPROFILER_REGISTER: "OFF"
      # Without it, the version holds the day of the build.
      HIP_OFFICIAL_BUILD: "ON"
      HIP_PLATFORM: amd
      ROCM_PATH: /usr
      USE_PROF_API: "OFF"
    keep: ["**/libamdhip64.so.*"]
    expects: ["**/libamdhip64.so.6*"]
    job_mb: 1000
    estimate: {cpu_minutes: 5, disk_mb: 500, basis: "a guess from its size"}
