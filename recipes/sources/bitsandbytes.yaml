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
  - {vendor: amd, build_packages: [hipcub-dev, rocprim-dev]}
