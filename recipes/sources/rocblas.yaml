format: 1
component: rocblas
rules:
  - version: "{release}"
    fetch: {rocblas: {git: https://github.com/ROCm/rocBLAS, ref: "{tag}"}}
    build_packages: [gfortran, git]
    options: {ROCM_PATH: "{prefix}"}
    device_code: ["**/librocblas.so*"]
    estimate: {cpu_minutes: 60, disk_mb: 10000, basis: "a guess from the compiles for gfx803, which has few tuned kernels"}
  - targets: [gfx908, gfx90a, gfx942, gfx950]
    estimate: {cpu_minutes: 240, disk_mb: 10000, basis: "a guess from builds of every target, which took 20 CPU-hours in 2021"}
  - stacks: [trixie]
    except_targets: [gfx908, gfx90a]
    estimate: {cpu_minutes: 16, disk_mb: 1000, basis: "a guess from the compile for gfx803 with --tensile full"}
  - {rocm: ">=3.8", options: {RUN_HEADER_TESTING: "OFF"}}
  - {rocm: ">=6.3", options: {BUILD_WITH_HIPBLASLT: "OFF"}}
  - rocm: ">=6.3"
    targets: [gfx942, gfx950, gfx1200, gfx1201]
    lacks: ["hipBLASLt as a back end, to which AMD's build can hand the matrix products of {arch}"]

  # Each era reads the target from other variables, and builds more targets if one is missing.
  - {rocm: "<5", options: {Tensile_ARCHITECTURE: "{arch}"}}
  - {rocm: "<6.4", options: {AMDGPU_TARGETS: "{arch}"}}
  - {rocm: ">=6.4", options: {GPU_TARGETS: "{arch}"}}
  # Tensile compiles its source kernels for every target, whatever it is told (ROCm/Tensile#1395).
  - {rocm: "<4.5", cut: true}
  # Tensile's tuned kernels for these exist only in one xnack mode. Managed memory on gfx90a needs the other too.
  - {rocm: ">=4.3,<5", targets: [gfx906, gfx908], options: {Tensile_ARCHITECTURE: "{arch}:xnack-"}}
  - {rocm: ">=4.3,<5", targets: [gfx90a], options: {Tensile_ARCHITECTURE: &both-modes "{arch}:xnack+;{arch}:xnack-"}}
  - {vendor: amd, rocm: ">=4.3,<6.4", targets: [gfx906, gfx908], options: {AMDGPU_TARGETS: "{arch}:xnack-"}}
  - {vendor: amd, rocm: ">=4.3,<6.4", targets: [gfx90a], options: {AMDGPU_TARGETS: *both-modes}}
  - {vendor: amd, rocm: ">=6.4", targets: [gfx906, gfx908], options: {GPU_TARGETS: "{arch}:xnack-"}}

  - variants: [repaired]
    limits:
      - reason: --tensile repaired mends the kernels of Debian's package, and here rocBLAS would be compiled
        instead: Use --tensile no-asm.
  - {variants: ["off"], options: {BUILD_WITH_TENSILE: "OFF"}}
  - {variants: ["off"], rocm: "==6.4.*", patches: [rocblas-6.4-without-tensile.patch]}
  - variants: &tensile [full, no-asm, host-off]
    build_packages: [python3-yaml, python3-msgpack]
    options: {BUILD_WITH_TENSILE: "ON", Tensile_LOGIC: asm_full, Tensile_COMPILER: hipcc}
    limits:
      - targets: [gfx902, gfx90c, gfx1013, gfx1033, gfx1036, gfx1152, gfx1153]
        reason: Tensile does not know {arch}
        instead: Use --tensile off, or --compatible.
      - {rocm: "<5.5", targets: [gfx1031], reason: "Tensile knows {arch} from ROCm 5.5"}
      - rocm: "<7.2"
        targets: [gfx1032, gfx1034, gfx1035]
        reason: Tensile makes no library for {arch} before ROCm 7.2
        instead: Use --tensile off, or --compatible.
      - {rocm: "<7", targets: [gfx1150], reason: "Tensile knows {arch} from ROCm 7.0", instead: Use --tensile off.}
      - {rocm: "<7.1", targets: [gfx1103], reason: "rocBLAS builds Tensile for {arch} from ROCm 7.1"}
  - variants: [full]
    targets: [gfx1010, gfx1011, gfx1012, gfx1031, gfx1032, gfx1034, gfx1035]
    lacks: ["tuned kernels, since Tensile has no logic for {arch}: matrix products use its slower generic ones"]
  - {variants: *tensile, rocm: "<5.5", options: {Tensile_CODE_OBJECT_VERSION: V3}}
  - {variants: *tensile, rocm: ">=5.1", options: {Tensile_CPU_THREADS: "{jobs}"}}
  - {variants: *tensile, rocm: ">=5.6", build_packages: [python3-joblib, python3-rich, procps]}
  # With either of these on, a target without tuned logic gets no library and no error (ROCm/Tensile#1757).
  - variants: *tensile
    rocm: ">=5.3,<6.2"
    options: {Tensile_SEPARATE_ARCHITECTURES: "OFF", Tensile_LAZY_LIBRARY_LOADING: "OFF"}
  - {variants: [full, no-asm], device_code: ["**/Kernels.so-000-{arch}*.hsaco"]}
  - {variants: [full, no-asm], rocm: "<6.2", expects: ["**/TensileLibrary.[dy]a*"]}
  - {variants: [full, no-asm], rocm: ">=6.2", expects: ["**/TensileLibrary_lazy_{arch}.dat*"]}
  # What is left, hip*, is the logic of the source kernels.
  - {variants: [no-asm], remove: ["library/src/blas3/Tensile/Logic/asm_full/[!h]*"]}

  - {variants: [full, no-asm], rocm: "<5", options: {BUILD_WITH_TENSILE_HOST: "ON"}}
  - {variants: [host-off], options: {BUILD_WITH_TENSILE_HOST: "OFF"}}
  - {variants: [host-off], rocm: "==4.0.*", patches: [rocblas-4.0-old-client.patch]}

  - {vendor: amd, rocm: "<3.7", build_packages: [llvm-6.0-dev, libomp-dev, zlib1g-dev]}
  - vendor: amd
    variants: *tensile
    build_packages: [libmsgpack-dev, python3-pip, python3-setuptools, python3-venv, python3-wheel]
    # Configuring installs Tensile with pip, which must take what it needs from the packages above.
    environment: {PIP_NO_INDEX: "1", PIP_NO_DEPS: "1", PIP_NO_BUILD_ISOLATION: "false"}
  - vendor: amd
    variants: *tensile
    rocm: "<7.2"
    fetch: {tensile: {git: https://github.com/ROCm/Tensile, ref_in: rocblas/tensile_tag.txt}}
    bundles: {tensile: tensile}
    options: {Tensile_TEST_LOCAL_PATH: "{source}/tensile"}
  - {vendor: amd, variants: *tensile, rocm: ">=6.3", options: {Tensile_COMPILER: amdclang++}}
  - {vendor: amd, variants: *tensile, rocm: ">=6.4", build_packages: [libmsgpack-cxx-dev]}
  - {vendor: amd, rocm: ">=6.3", environment: {CXX: "{prefix}/bin/amdclang++"}}
  - vendor: amd
    rocm: ">=7.2"
    fetch: {rocblas: {git: https://github.com/ROCm/rocm-libraries, paths: [projects/rocblas, shared/tensile, cmake]}}
    directory: projects/rocblas
  - {vendor: amd, variants: *tensile, rocm: ">=7.2", bundles: {tensile: rocblas/shared/tensile}}
  - {vendor: amd, rocm: ">=7.14", build_packages: ["amdrocm-profiler-base{series}"]}

  - vendor: debian
    options: {ROCM_SYMLINK_LIBS: "OFF"}
  - {vendor: debian, rocm: "<7", options: {BUILD_FILE_REORG_BACKWARD_COMPATIBILITY: "OFF"}}
  # Debian's clang is newer than its HIP runtime, which cannot read the bundles that it compresses.
  - {vendor: debian, rocm: ">=6.3", build_packages: [libroctx-dev], options: {BUILD_OFFLOAD_COMPRESS: "OFF"}}
  # Tensile looks for its tools under /opt/rocm. Debian's patches teach it /usr, and expect it inside rocBLAS's tree.
  - vendor: debian
    variants: *tensile
    debian_patches: true
    bundles: {tensile: rocblas/tensile}
    build_packages: [libmsgpack-cxx-dev]
  - vendor: debian
    variants: *tensile
    rocm: ">=6"
    options:
      BUILD_WITH_PIP: "OFF"
      Tensile_ROOT: "{source}/rocblas/tensile/Tensile"
      Tensile_DIR: "{source}/rocblas/tensile/Tensile/cmake"

  - stacks: [trixie]
    version: 5.5.1
    fetch:
      rocblas:
        archive: pool/main/r/rocblas/rocblas_5.5.1+dfsg.orig.tar.xz
        sha256: 613bc543ea732cbb2d1a63db3a9e884f79a9c25b5dabd07ce99c6885014709f8
  - stacks: [trixie]
    variants: *tensile
    fetch:
      rocblas/tensile:
        git: https://github.com/ROCm/Tensile
        archive: pool/main/r/rocblas/rocblas_5.5.1+dfsg.orig-tensile.tar.xz
        sha256: f93fb057f96deba0c6e145221e34f5b95ae3d0575bf7a929391dcce972c5892b
      rocblas/debian:
        archive: pool/main/r/rocblas/rocblas_5.5.1+dfsg-7.debian.tar.xz
        sha256: 64356b8820e96e6369c97c3f5b93f7c895954ae870892ae3f2bfae170b9eb7d7
    build_packages: [llvm-17, clang-tools-17]
    environment:
      PATH: /usr/bin:/usr/sbin:/usr/lib/llvm-17/bin
      TENSILE_ROCM_ASSEMBLER_PATH: /usr/bin/clang++-17
      TENSILE_ROCM_OFFLOAD_BUNDLER_PATH: /usr/bin/clang-offload-bundler-17
    options: {ROCBLAS_TENSILE_LIBRARY_DIR: "/usr/{lib}/rocblas/2.47.0"}
  # With it, these cards would ask for the kernels of a neighbour, which are not compiled.
  - stacks: [trixie]
    variants: *tensile
    targets: [gfx1011, gfx1012, gfx1031]
    without_debian_patches: [0012-expand-isa-compatibility.patch]

  - stacks: [sid]
    version: 6.4.4
    fetch:
      rocblas:
        archive: pool/main/r/rocblas/rocblas_6.4.4.orig.tar.gz
        sha256: bc374b57579fa8458132f73d9a152517af63b9f411a2176b72829f4a1d6021c1
  - stacks: [sid]
    variants: *tensile
    fetch:
      rocblas/tensile:
        git: https://github.com/ROCm/Tensile
        archive: pool/main/r/rocblas/rocblas_6.4.4.orig-tensile.tar.gz
        sha256: 48ee6a9b33631625c7613e1fb8872290cb7c70977506c4f8b7ed102f293fdf38
      rocblas/debian:
        archive: pool/main/r/rocblas/rocblas_6.4.4-4.debian.tar.xz
        sha256: b68bd406cf11771e47dcac25ee3dea1e36c10c10fca71bb27a1840a1d90c5eb7
    build_packages: [llvm-21, clang-tools-21]
    environment:
      PATH: /usr/bin:/usr/sbin:/usr/lib/llvm-21/bin
      TENSILE_ROCM_ASSEMBLER_PATH: /usr/bin/clang++-21
      TENSILE_ROCM_OFFLOAD_BUNDLER_PATH: /usr/bin/clang-offload-bundler-21
    options: {ROCBLAS_TENSILE_LIBRARY_DIR: "/usr/{lib}/rocblas/4.4.1"}

  - stacks: [experimental]
    version: 7.2.4
    fetch:
      rocblas:
        archive: pool/main/r/rocblas/rocblas_7.2.4.orig.tar.gz
        sha256: fd909c8ee626be20641d1aad20eec5b1c4535d14d4ba6f488874df230a3b3b04
  - stacks: [experimental]
    variants: *tensile
    fetch:
      rocblas/tensile:
        git: https://github.com/ROCm/Tensile
        archive: pool/main/r/rocblas/rocblas_7.2.4.orig-tensile.tar.gz
        sha256: 3d31f46117a5d982d01032c2fed65eae5a3c26b33d496acb9cd19f60d107cce9
      rocblas/debian:
        archive: pool/main/r/rocblas/rocblas_7.2.4-1~exp1.debian.tar.xz
        sha256: 0d442a0ca666fa763c5458c2fd0511d5d1ff1e6deafc1211106ba0912d49589e
    build_packages: [llvm-22, clang-tools-22]
    environment:
      PATH: /usr/bin:/usr/sbin:/usr/lib/llvm-22/bin
      TENSILE_ROCM_ASSEMBLER_PATH: /usr/bin/clang++-22
      TENSILE_ROCM_OFFLOAD_BUNDLER_PATH: /usr/bin/clang-offload-bundler-22
    options: {ROCBLAS_TENSILE_LIBRARY_DIR: "/usr/{lib}/rocblas/5"}
