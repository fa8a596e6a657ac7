# Headers only, so dockerfiles/components/rocwmma/ compiles a kernel with them for the target.
format: 1
component: rocwmma
rules:
  - version: "{release}"
    fetch: {rocwmma: {git: https://github.com/ROCm/rocWMMA, ref: "{tag}"}}
    build_packages: [git]
    options: {ROCWMMA_BUILD_TESTS: "OFF", ROCWMMA_BUILD_SAMPLES: "OFF"}
    expects: ["**/rocwmma/rocwmma.hpp", "**/rocwmma/internal/config.hpp"]
    job_mb: 500
    estimate: {cpu_minutes: 1, disk_mb: 100, basis: "a guess: nothing is compiled"}
  - {rocm: "<6.4", options: {AMDGPU_TARGETS: "{arch}"}}
  - {rocm: ">=6.4", options: {GPU_TARGETS: "{arch}"}}
  - vendor: amd
    rocm: ">=7.2"
    fetch: {rocwmma: {git: https://github.com/ROCm/rocm-libraries, paths: [projects/rocwmma, cmake]}}
    directory: projects/rocwmma

  - {stacks: [trixie], version: 5.7.1, fetch: {rocwmma: {ref: rocm-5.7.1}}, build_packages: [libomp-17-dev]}
  - {stacks: [sid], version: 6.4.3, fetch: {rocwmma: {ref: rocm-6.4.3}}, build_packages: [libomp-21-dev, librocm-smi-dev]}

  - stacks: [experimental]
    version: 7.2.4
    fetch:
      rocwmma:
        archive: pool/main/r/rocwmma/rocwmma_7.2.4.orig.tar.gz
        sha256: 0d92dad3d7e8a16aa0aca9f09c018412630a81312cb0f8a3dae690aea9856049
    build_packages: [libomp-22-dev, librocm-smi-dev]
