format: 1
component: rocrand
rules:
  - version: "{release}"
    fetch: {rocrand: {git: https://github.com/ROCm/rocRAND, ref: "{tag}"}}
    device_code: ["**/librocrand.so*"]
    estimate: {cpu_minutes: 10, disk_mb: 1000, basis: "a guess from its size beside rocBLAS"}
    limits:
      - {stacks: [trixie], reason: nothing on this stack needs it}
  - {rocm: "<6.4", options: {AMDGPU_TARGETS: "{arch}"}}
  - {rocm: ">=6.4", options: {GPU_TARGETS: "{arch}"}}
  - {rocm: ">=5.1,<6", options: {BUILD_HIPRAND: "OFF"}}
  - vendor: amd
    rocm: ">=7.2"
    fetch: {rocrand: {git: https://github.com/ROCm/rocm-libraries, paths: [projects/rocrand, cmake]}}
    directory: projects/rocrand
  - {vendor: debian, options: {ROCM_SYMLINK_LIBS: "OFF"}}

  - stacks: [sid]
    version: 6.4.3
    fetch:
      rocrand:
        archive: pool/main/r/rocrand/rocrand_6.4.3.orig.tar.gz
        sha256: 6d174b679c1829e1740d8cb2a59bb43b7a34bd42e9234026860762ead90cccf9

  - stacks: [experimental]
    version: 7.2.4
    fetch:
      rocrand:
        archive: pool/main/r/rocrand/rocrand_7.2.4.orig.tar.gz
        sha256: 9b5ddd4ac403e5c1199728750234c37386effbf648aff873910c6f3299beadaf
