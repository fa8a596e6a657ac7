# hipBLAS has no device code of its own.
format: 1
component: hipblas
rules:
  - version: "{release}"
    fetch: {hipblas: {git: https://github.com/ROCm/hipBLAS, ref: "{tag}"}}
    any_target: true
    needs: [rocsolver]
    build_packages: [gfortran, git]
    expects: ["**/libhipblas.so*"]
    job_mb: 1000
    estimate: {cpu_minutes: 2, disk_mb: 200, basis: "a guess: it is two source files"}
  - {vendor: amd, rocm: ">=6.3,<7.14", run_packages: [hipblas-common-dev]}
  - {vendor: amd, rocm: ">=7.14", run_packages: ["amdrocm-hipblas-common-dev{series}"]}
  - vendor: amd
    rocm: ">=7.2"
    fetch: {hipblas: {git: https://github.com/ROCm/rocm-libraries, paths: [projects/hipblas, cmake]}}
    directory: projects/hipblas

  - {vendor: debian, options: {ROCM_SYMLINK_LIBS: "OFF"}}
  - {vendor: debian, rocm: "<7", options: {BUILD_FILE_REORG_BACKWARD_COMPATIBILITY: "OFF"}}
  - {vendor: debian, rocm: ">=6.3", build_packages: [libhipblas-common-dev]}

  - stacks: [trixie]
    version: 5.5.1
    fetch:
      hipblas:
        archive: pool/main/h/hipblas/hipblas_5.5.1.orig.tar.gz
        sha256: 5920c9a9c83cf7e2b42d1f99f5d5091cac7f6c0a040a737e869e57b92d7045a9

  - stacks: [sid]
    version: 6.4.4
    fetch:
      hipblas:
        archive: pool/main/h/hipblas/hipblas_6.4.4.orig.tar.gz
        sha256: 29b031f25d99241fbdc86c85cf29a900910a4c9b9aac3363aff676946c1d7347

  - stacks: [experimental]
    version: 7.2.4
    fetch:
      hipblas:
        archive: pool/main/h/hipblas/hipblas_7.2.4.orig.tar.gz
        sha256: 5627f0dc9d9bf34a5a3e100312077b275b6fff305c3f25f970824bc1c85a3676
