# For bitsandbytes, through hipSPARSE.
format: 1
component: rocsparse
rules:
  - vendor: amd
    rocm: ">=6"
    version: "{release}"
    fetch: {rocsparse: {git: https://github.com/ROCm/rocSPARSE, ref: "{tag}"}}
    build_packages: [gfortran, git]
    options: {BUILD_CLIENTS_SAMPLES: "OFF"}
    device_code: ["**/librocsparse.so*"]
    job_mb: 3000
    estimate: {cpu_minutes: 150, disk_mb: 4000, basis: "a guess from its size beside rocBLAS"}
  - {rocm: "<6.4", options: {AMDGPU_TARGETS: "{arch}"}}
  - {rocm: ">=6.4", options: {GPU_TARGETS: "{arch}"}}
  - {rocm: ">=6.2", needs: [rocblas]}
  - {rocm: "<7.14", build_packages: [rocprim-dev]}
  - {rocm: ">=7.14", build_packages: ["amdrocm-ccl-dev{series}"]}
  - vendor: amd
    rocm: ">=7.2"
    fetch: {rocsparse: {git: https://github.com/ROCm/rocm-libraries, paths: [projects/rocsparse, cmake]}}
    directory: projects/rocsparse
