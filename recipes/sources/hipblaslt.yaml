format: 1
component: hipblaslt
rules:
  - version: "{release}"
    fetch: {hipblaslt: {git: https://github.com/ROCm/hipBLASLt, ref: "{tag}"}}
    build_packages: [gfortran, git, python3-dev, python3-joblib, python3-msgpack, python3-packaging, python3-rich,
                     python3-venv, python3-yaml]
    # Without its ExtOp files the library loads, and then fails in layer norm, softmax and amax.
    expects: ["**/libhipblaslt.so*", "**/hipblasltExtOpLibrary*.dat*", "**/hipblasltTransform*.hsaco"]
    device_code: ["**/extop_{arch}*.co", "**/TensileLibrary*{arch}*.co"]
    job_mb: 8000
    estimate: {cpu_minutes: 600, disk_mb: 60000, basis: "a guess; 6.3.3 has run out of 64 GB for all targets (ROCm/hipBLASLt#1834)"}

  - {vendor: amd, build_packages: [libmsgpack-dev]}
  - vendor: amd
    rocm: "<7.1"
    build_packages: [python3-pip, python3-setuptools, python3-wheel]
    environment: {PIP_NO_INDEX: "1", PIP_NO_DEPS: "1", PIP_NO_BUILD_ISOLATION: "false"}
    options: {AMDGPU_TARGETS: "{arch}", Tensile_CPU_THREADS: "{jobs}", BUILD_CLIENTS_TESTS: "OFF"}
  - {vendor: amd, rocm: "<6.3", needs: [hipblas]}
  - {vendor: amd, rocm: ">=6.3,<7.14", run_packages: [hipblas-common-dev]}
  - {vendor: amd, rocm: ">=7.14", run_packages: ["amdrocm-hipblas-common-dev{series}"]}
  - {vendor: amd, rocm: ">=6.4", build_packages: [libmsgpack-cxx-dev]}
  - {vendor: amd, rocm: ">=7", environment: {CXX: "{prefix}/bin/amdclang++", CC: "{prefix}/bin/amdclang"}}
  - vendor: amd
    rocm: ">=7.1"
    fetch:
      hipblaslt:
        git: https://github.com/ROCm/rocm-libraries
        paths: [projects/hipblaslt, shared/origami, shared/rocroller, shared/mxdatagenerator, shared/stinkytofu, cmake]
      # Configuring would clone this commit itself, past the lock file.
      nanobind:
        git: https://github.com/wjakob/nanobind
        ref: 9b3afa9dbdc23641daf26fadef7743e7127ff92f
        submodules: [ext/robin_map]
    directory: projects/hipblaslt
    options: {FETCHCONTENT_SOURCE_DIR_NANOBIND: "{source}/nanobind"}

  # The build was rewritten for 7.1, which is also the version in Debian's 6.4 stack. rocRoller would download its
  # dependencies, and serves only gfx950's MX types.
  - <<: &rewritten
      build_packages: [libboost-filesystem-dev, nanobind-dev, python3-nanobind]
      options:
        GPU_TARGETS: "{arch}"
        HIPBLASLT_ENABLE_CLIENT: "OFF"
        HIPBLASLT_ENABLE_MARKER: "OFF"
        HIPBLASLT_ENABLE_ROCROLLER: "OFF"
        TENSILELITE_BUILD_PARALLEL_LEVEL: "{jobs}"
    vendor: amd
    rocm: ">=7.1"
  - {<<: *rewritten, vendor: debian}
  - {targets: [gfx950], rocm: ">=7.1", lacks: ["rocRoller, which has the kernels for the MX types"]}
  - vendor: debian
    debian_patches: true
    build_packages: [libamd-comgr-dev, libhipblas-common-dev, libmsgpack-cxx-dev, librocm-smi-dev, python3-orjson]
  # TensileLite looks for its tools on PATH, by AMD's names.
  - stacks: [sid]
    build_packages: [libomp-21-dev, llvm-21, clang-tools-21]
    environment: {PATH: "/usr/local/bin:/usr/bin:/usr/sbin:/usr/lib/llvm-21/bin"}
    links: {amdclang: /usr/lib/llvm-21/bin/clang, amdclang++: /usr/lib/llvm-21/bin/clang++}
  - stacks: [experimental]
    build_packages: [libomp-22-dev, llvm-22, clang-tools-22]
    environment: {PATH: "/usr/local/bin:/usr/bin:/usr/sbin:/usr/lib/llvm-22/bin"}
    links: {amdclang: /usr/lib/llvm-22/bin/clang, amdclang++: /usr/lib/llvm-22/bin/clang++}

  - stacks: [sid]
    version: 7.1.1
    fetch:
      hipblaslt:
        archive: pool/main/h/hipblaslt/hipblaslt_7.1.1+dfsg.orig.tar.xz
        sha256: 12df041fcf930751df9406b68defbcfecf069ced05a15ddc16e1e583ad8b41b3
      hipblaslt/origami:
        archive: pool/main/h/hipblaslt/hipblaslt_7.1.1+dfsg.orig-origami.tar.xz
        sha256: d72312040ccd6d8414128b8d545a647721a3cb27bd2c997a558413af42d7ad0f
      hipblaslt/debian:
        archive: pool/main/h/hipblaslt/hipblaslt_7.1.1+dfsg-4.debian.tar.xz
        sha256: 338d76088cebd69cea4605b979c78226eac2df085f3045577044a143ff67d013

  - stacks: [experimental]
    version: 7.2.4
    fetch:
      hipblaslt:
        archive: pool/main/h/hipblaslt/hipblaslt_7.2.4+dfsg.orig.tar.xz
        sha256: 1a18acc8c6cca61cb8451cfa8b68c1dbe21fa344d780c61e77d374d9f9ec464d
      hipblaslt/origami:
        archive: pool/main/h/hipblaslt/hipblaslt_7.2.4+dfsg.orig-origami.tar.xz
        sha256: a52f5d4283f832c569612b8fae93a27b3c3d68268acd4394f09311c364c63e6c
      hipblaslt/debian:
        archive: pool/main/h/hipblaslt/hipblaslt_7.2.4+dfsg-1~exp1.debian.tar.xz
        sha256: c5a4b4ef864e868790f61fec308300f2677e03728bfe74eb4bb7d8c6b1b05d20
