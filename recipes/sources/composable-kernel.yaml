format: 1
component: composable-kernel
rules:
  - version: "{release}"
    fetch: {composable-kernel: {git: https://github.com/ROCm/composable_kernel, ref: "{tag}"}}
    build_packages: [git]
    options: {BUILD_DEV: "OFF"}
    expects: ["**/ck/ck.hpp"]
    device_code: ["**/libdevice_*operations.a"]
    job_mb: 6000
    estimate: {cpu_minutes: 1500, disk_mb: 30000, basis: "a guess from its thousands of template instances"}
  # GPU_TARGETS alone would build the tests and examples too.
  - {rocm: "<6.3", options: {GPU_TARGETS: "{arch}", INSTANCES_ONLY: "ON"}}
  - {rocm: ">=6.3", options: {GPU_ARCHS: "{arch}"}}
  - {vendor: amd, environment: {CXX: "{prefix}/llvm/bin/clang++"}}
  - vendor: amd
    rocm: ">=7.14"
    fetch: {composable-kernel: {git: https://github.com/ROCm/rocm-libraries, paths: [projects/composablekernel, cmake]}}
    directory: projects/composablekernel

  - {stacks: [trixie], version: 5.7.1, fetch: {composable-kernel: {ref: rocm-5.7.1}}}
  - {stacks: [sid], version: 6.4.3, fetch: {composable-kernel: {ref: rocm-6.4.3}}}

  - stacks: [experimental]
    version: 7.2.4
    fetch:
      composable-kernel:
        archive: pool/main/c/composable-kernel/composable-kernel_7.2.4.orig.tar.gz
        sha256: ace080bd7a0cbd4abb94d515d9bf08158aa8d5e94901730b71403000192b2dfa
