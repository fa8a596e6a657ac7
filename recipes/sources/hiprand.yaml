# For bitsandbytes. It has no device code of its own.
format: 1
component: hiprand
rules:
  - vendor: amd
    rocm: ">=6"
    version: "{release}"
    fetch: {hiprand: {git: https://github.com/ROCm/hipRAND, ref: "{tag}"}}
    any_target: true
    build_packages: [gfortran, git]
    expects: ["**/libhiprand.so*"]
    job_mb: 1000
    estimate: {cpu_minutes: 3, disk_mb: 300, basis: "a guess: it is a thin wrapper"}
  - vendor: amd
    rocm: ">=7.2"
    fetch: {hiprand: {git: https://github.com/ROCm/rocm-libraries, paths: [projects/hiprand, cmake]}}
    directory: projects/hiprand
