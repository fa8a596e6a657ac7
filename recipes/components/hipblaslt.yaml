format: 1
name: hipblaslt
title: hipBLASLt
default: true
needs: [hip]
limits:
  - except_targets: [gfx908, gfx90a, gfx942, gfx950, gfx1100, gfx1101, gfx1102, gfx1103, gfx1150, gfx1151, gfx1200,
                     gfx1201]
    reason: hipBLASLt has no {arch} kernels; it needs the matrix instructions of CDNA, or of RDNA3 and later
    instead: rocBLAS and hipBLAS do the matrix products on {arch}. For PyTorch, set TORCH_BLAS_PREFER_HIPBLASLT=0.
stacks:
  sid:
    targets: [gfx908, gfx90a, gfx1100, gfx1101, gfx1102, gfx1103, gfx1150, gfx1151, gfx1200, gfx1201]
    packages: [{name: libhipblaslt1, version: 7.1.1, cut: true, unpacked_mb: 700}]
    headers: [libhipblaslt-dev, libhipblas-common-dev]
  experimental:
    targets: [gfx908, gfx90a, gfx1100, gfx1101, gfx1102, gfx1151, gfx1200, gfx1201]
    packages: [{name: libhipblaslt1, version: 7.2.4, cut: true, unpacked_mb: 890}]
    headers: [libhipblaslt-dev, libhipblas-common-dev]
