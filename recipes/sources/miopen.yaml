# MIOpen compiles its kernels when they are first used, so the library holds no device code. Its find and tuning
# databases come with the source.
format: 1
component: miopen
rules:
  - version: "{release}"
    fetch: {miopen: {git: https://github.com/ROCm/MIOpen, ref: "{tag}"}}
    build_packages: [git, libboost-filesystem-dev, libbz2-dev, libsqlite3-dev, pkg-config, zlib1g-dev]
    options: {MIOPEN_BACKEND: HIP, Boost_USE_STATIC_LIBS: "OFF"}
    expects: ["**/libMIOpen.so*"]
    estimate: {cpu_minutes: 120, disk_mb: 8000, basis: "a guess from its size beside rocBLAS"}
    limits:
      - {stacks: [trixie], reason: Debian 13 has neither a package nor the source of MIOpen}
  # Configuring unpacks its databases.
  - {rocm: ">=5.7", build_packages: [bzip2, lbzip2]}
  # Each of these needs another large project, and the first two have nothing for the older targets.
  - {rocm: ">=5.1", options: {MIOPEN_USE_MLIR: "OFF"}}
  - {rocm: ">=5.4", build_packages: [nlohmann-json3-dev], options: {MIOPEN_USE_COMPOSABLEKERNEL: "OFF"}}
  - rocm: ">=5.4"
    targets: [gfx908, gfx90a, gfx942, gfx950]
    lacks: ["Composable Kernel, which has the fast convolutions of {arch}", "MLIR, and the models that choose a solver"]
  - {rocm: ">=5.5", options: {MIOPEN_ENABLE_AI_KERNEL_TUNING: "OFF"}}
  - {rocm: ">=5.7", options: {MIOPEN_ENABLE_AI_IMMED_MODE_FALLBACK: "OFF"}}
  - {rocm: ">=6.3", options: {MIOPEN_USE_HIPBLASLT: "OFF"}}
  - rocm: ">=6.2"
    needs: [rocrand]
    build_packages: [libzstd-dev]
    options: {BUILD_TESTING: "OFF", MIOPEN_BUILD_DRIVER: "ON", GPU_TARGETS: "{arch}"}

  # Before 5.0 the driver is neither built nor installed unless asked for by name.
  - {rocm: "<5", build_targets: [all, MIOpenDriver]}
  - {expects: ["**/bin/MIOpenDriver"]}

  - {vendor: amd, environment: {CXX: "{prefix}/llvm/bin/clang++"}}
  - {vendor: amd, rocm: "<7.14", build_packages: [half]}
  # Without a target, HIP's CMake package has every file compiled for several.
  - {vendor: amd, rocm: "<6.2", run_packages: [rocm-clang-ocl], options: {AMDGPU_TARGETS: "{arch}"}}
  # Ubuntu 20.04's nlohmann-json is older than the 3.9.1 that MIOpen asks for.
  - vendor: amd
    rocm: ">=5.4,<5.7"
    fetch: {json: {git: https://github.com/nlohmann/json, ref: v3.9.1}}
    install_first: {json: -DJSON_BuildTests=OFF}
  # Boost is gone, and a standalone build would download what the packages provide.
  - vendor: amd
    rocm: ">=7.14"
    build_packages: ["amdrocm-profiler-base{series}"]
    options: {MIOPEN_STANDALONE_BUILD: "OFF"}
    without_options: [Boost_USE_STATIC_LIBS]
  - vendor: amd
    rocm: ">=7.2"
    fetch: {miopen: {git: https://github.com/ROCm/rocm-libraries, paths: [projects/miopen, cmake]}}
    directory: projects/miopen

  - {vendor: debian, debian_patches: true, build_packages: [libamd-comgr-dev, libhalf-dev, libroctx-dev]}

  - stacks: [sid]
    version: 6.4.3
    fetch:
      miopen:
        archive: pool/main/m/miopen/miopen_6.4.3+dfsg.orig.tar.xz
        sha256: 883864d09dc67c3f31903a592ecd33482d1812bd41a7ca68b445603bf315a4cd
      miopen/debian:
        archive: pool/main/m/miopen/miopen_6.4.3+dfsg-1.debian.tar.xz
        sha256: 8648e3d6ef73caeed534449b27b119ad4cc88a47ad51a52809607b4069ade907
    environment: {CXX: clang++-21}
    # As Debian's package, it runs clang as a program. The set-up script puts that where the library names it.
    options: {MIOPEN_USE_COMGR: "OFF", MIOPEN_USE_HIPRTC: "OFF", HIP_OC_COMPILER: /build/gfxforge/clang-21}

  - stacks: [experimental]
    version: 7.2.4
    fetch:
      miopen:
        archive: pool/main/m/miopen/miopen_7.2.4+dfsg.orig.tar.xz
        sha256: 10a916b936f17ec8693ade230dd5cec999d483cd2f212a281a06b7b5b3133dd4
      miopen/debian:
        archive: pool/main/m/miopen/miopen_7.2.4+dfsg-1.debian.tar.xz
        sha256: 347426dde8efb079e2229f6bae49b504ad4717c1cee7c9b2691578296b43a519
    environment: {CXX: clang++-22}
