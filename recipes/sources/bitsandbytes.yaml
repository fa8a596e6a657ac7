format: 1
component: bitsandbytes
rules:
  - version: 0.48.2
    fetch: {bitsandbytes: {git: https://github.com/bitsandbytes-foundation/bitsandbytes, ref: 0.48.2}}
    run_packages: [python3-packaging]
    environment: {CXX: g++, HIPCXX: "{prefix}/llvm/bin/clang++"}
    options: {COMPUTE_BACKEND: hip, BNB_ROCM_ARCH: "{arch}"}
    # The build leaves its library inside the Python package.
    copy: {bitsandbytes: "{python}/bitsandbytes"}
    python_module: bitsandbytes
    device_code: ["**/libbitsandbytes_rocm*.so"]
    job_mb: 4000
    estimate: {cpu_minutes: 10, disk_mb: 500, basis: "a guess: it is two files of kernels"}
    limits:
      - {vendor: debian, reason: it is compiled only on AMD's stacks}
  - {vendor: amd, build_packages: [hipcub-dev, rocprim-dev]}

  # The wheel has a library for each ROCm, CUDA and XPU. The image keeps the one that its PyTorch will ask for.
  - ready_made: true
    version: 0.51.0
    cmake: false
    wheels: {from_pypi: [bitsandbytes==0.51.0]}
    build_packages: [python3-pip]
    run_packages: [python3-packaging]
    python_module: bitsandbytes
    leave_out: ["**/libbitsandbytes_cuda*.so", "**/libbitsandbytes_xpu*.so", "**/libbitsandbytes_rocm7[01]*.so"]
    device_code: ["**/libbitsandbytes_rocm*.so"]
    estimate: {cpu_minutes: 1, disk_mb: 500, basis: "a guess: nothing is compiled"}
    limits:
      - except_targets: [gfx908, gfx90a, gfx942, gfx950, gfx1030, gfx1100, gfx1101, gfx1102, gfx1103, gfx1150, gfx1151,
                         gfx1152, gfx1153, gfx1200, gfx1201]
        reason: the bitsandbytes wheel has no {arch} code
      - {rocm: "!=6.4.*,!=7.2.*", reason: the image takes the bitsandbytes wheel on ROCm 6.4 and 7.2}
  - {ready_made: true, rocm: "==6.4.*", leave_out: ["**/libbitsandbytes_rocm72.so"]}
  - {ready_made: true, rocm: "==7.2.*", leave_out: ["**/libbitsandbytes_rocm64.so"]}
