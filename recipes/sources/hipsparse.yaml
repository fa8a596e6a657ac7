# For bitsandbytes. It has no device code of its own.
format: 1
component: hipsparse
rules:
  - vendor: amd
    rocm: ">=6"
    version: "{release}"
    fetch: {hipsparse: {git: https://github.com/ROCm/hipSPARSE, ref: "{tag}"}}
    any_target: true
    build_packages: [gfortran, git]
    expects: ["**/libhipsparse.so*"]
    job_mb: 1000
    estimate: {cpu_minutes: 3, disk_mb: 300, basis: "a guess: it is a thin wrapper"}
  - {vendor: amd, rocm: ">=6", options: {BUILD_CLIENTS_SAMPLES: "OFF"}}
  - vendor: amd
    rocm: ">=7.2"
    fetch: {hipsparse: {git: https://github.com/ROCm/rocm-libraries, paths: [projects/hipsparse, cmake]}}
    directory: projects/hipsparse
