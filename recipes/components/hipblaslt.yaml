format: 1
name: hipblaslt
title: hipBLASLt
licenses: [MIT]
default: true
compiled_on_request:
  - {vendor: debian, reason: its recipe was never built}
needs: [hip]
limits:
  - except_targets: [gfx908, gfx90a, gfx942, gfx950, gfx1100, gfx1101, gfx1102, gfx1103, gfx1150, gfx1151, gfx1200,
                     gfx1201]
    reason: hipBLASLt has no {arch} kernels; it needs the matrix instructions of CDNA, or of RDNA3 and later
    instead: rocBLAS and hipBLAS do the matrix products on {arch}. For PyTorch, set TORCH_BLAS_PREFER_HIPBLASLT=0.
  - {rocm: "<6", reason: hipBLASLt is part of ROCm from 6.0}
  - {rocm: "<6.2", targets: [gfx1100, gfx1101], reason: "hipBLASLt has {arch} kernels from ROCm 6.2"}
  - {rocm: "<6.3", targets: [gfx908], reason: "hipBLASLt has {arch} kernels from ROCm 6.3"}
  - {vendor: amd, rocm: "<7", targets: [gfx1103, gfx1150], reason: "hipBLASLt has {arch} kernels from ROCm 7.0"}
  - {vendor: amd, rocm: "<7.14", targets: [gfx1102], reason: "this hipBLASLt rejects {arch} as an unsupported target"}
stacks:
  sid:
    targets: [gfx908, gfx90a, gfx1100, gfx1101, gfx1102, gfx1103, gfx1150, gfx1151, gfx1200, gfx1201]
    packages: [{name: libhipblaslt1, version: 7.1.1, cut: true, unpacked_mb: 700}]
    headers: [libhipblaslt-dev, libhipblas-common-dev]
  experimental:
    targets: [gfx908, gfx90a, gfx1100, gfx1101, gfx1102, gfx1151, gfx1200, gfx1201]
    packages: [{name: libhipblaslt1, version: 7.2.4, cut: true, unpacked_mb: 890}]
    headers: [libhipblaslt-dev, libhipblas-common-dev]
checks:
  - name: hipblaslt-test
    summary: hipBLASLt's own quick tests pass; in a long run, those that it runs before a check-in too.
    runs: upstream
    package: "{package}-tests"
    command: [hipblaslt-test, --gtest_color=no, "--gtest_filter={steps}-*known_bug*"]
    steps: "*quick*"
    long_steps: "*quick*:*pre_checkin*"
    deadline: 7200
    judges_numbers: true
    cases: gtest
