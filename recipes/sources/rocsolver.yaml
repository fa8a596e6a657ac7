format: 1
component: rocsolver
rules:
  - version: "{release}"
    fetch: {rocsolver: {git: https://github.com/ROCm/rocSOLVER, ref: "{tag}"}}
    build_packages: [gfortran, git]
    device_code: ["**/librocsolver.so*"]
    job_mb: 3000
    estimate: {cpu_minutes: 120, disk_mb: 3000, basis: "a guess from its size beside rocBLAS"}
  - {rocm: "<6.4", options: {AMDGPU_TARGETS: "{arch}"}}
  - {rocm: ">=6.4", options: {GPU_TARGETS: "{arch}"}}
  - {rocm: ">=4.5", build_packages: [libfmt-dev]}
  # Ubuntu 20.04's fmt is older than the 7 that rocSOLVER is written for.
  - vendor: amd
    rocm: ">=4.5,<5.7"
    fetch: {fmt: {git: https://github.com/fmtlib/fmt, ref: 7.1.3}}
    install_first: {fmt: -DFMT_TEST=OFF -DFMT_DOC=OFF}
  - {vendor: amd, rocm: ">=5.6", options: {BUILD_WITH_SPARSE: "OFF"}}
  - {vendor: amd, rocm: ">=6.2,<7.14", build_packages: [rocprim-dev]}
  - {vendor: amd, rocm: ">=7.14", build_packages: ["amdrocm-ccl-dev{series}"]}
  - vendor: amd
    rocm: ">=7.2"
    fetch: {rocsolver: {git: https://github.com/ROCm/rocm-libraries, paths: [projects/rocsolver, cmake]}}
    directory: projects/rocsolver

  - vendor: debian
    options:
      ROCM_SYMLINK_LIBS: "OFF"
      # Its kernels are unrolled for each size, and single files of them compile for over 8 minutes.
      OPTIMAL: "OFF"
    environment: {KERNELS_IN_HEADERS: "1"}
    lacks: ["the faster LU and inverse of matrices up to 64 columns, which the option OPTIMAL adds for hours of compiling"]
  - vendor: debian
    rocm: "<7"
    options:
      BUILD_FILE_REORG_BACKWARD_COMPATIBILITY: "OFF"
      # Neighbouring files instantiate the same kernels. In a release that was not tried, their names may clash.
      CMAKE_UNITY_BUILD: "ON"
      CMAKE_UNITY_BUILD_BATCH_SIZE: "32"
  - vendor: debian
    rocm: ">=6"
    build_packages: [librocprim-dev]
    options:
      BUILD_WITH_SPARSE: "OFF"
      BUILD_OFFLOAD_COMPRESS: "OFF"
      ROCSOLVER_EMBED_FMT: "OFF"
      # As older hipcc does. Kernels of one group would share functions, which no mend follows and gfx8 miscompiles.
      CMAKE_CXX_FLAGS: -mllvm=-amdgpu-early-inline-all=true -mllvm=-amdgpu-function-calls=false

  - stacks: [trixie]
    version: 5.5.1
    patches: [rocsolver-5.5-lds-name.patch]
    fetch:
      rocsolver:
        archive: pool/main/r/rocsolver/rocsolver_5.5.1.orig.tar.gz
        sha256: 8bf843e42d2e89203ea5fdb6e6082cea90da8d02920ab4c09bcc2b6f69909760

  - stacks: [sid]
    version: 6.4.3
    fetch:
      rocsolver:
        archive: pool/main/r/rocsolver/rocsolver_6.4.3.orig.tar.gz
        sha256: 6c2c6019eaf49abb30fc54f09b3d755ebcfbbd30d9b71052aa13bb0cbc26d2bb

  - stacks: [experimental]
    version: 7.2.4
    fetch:
      rocsolver:
        archive: pool/main/r/rocsolver/rocsolver_7.2.4.orig.tar.gz
        sha256: 174ddf22656950984dea1768d9232df5278a81c747a6eb272670e80cfac262a7
