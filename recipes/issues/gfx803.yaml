# Wrong answers and hangs reported on gfx803. Each comes with a success status, so only a check of the numbers finds it.
format: 1
issues:
  - id: gfx803-workgroup-mapping
    title: The WGM4 and WGM8 assembly kernels of rocBLAS 6.4 and 7.2 give wrong numbers
    targets: [gfx803]
    rocm: ">=6.4"
    component: rocblas
    fault: true
    kernels: '_KLA_(.*_)?WGM[48](_|$)'
    checks: [linear-layer, dense-training, gemm-tiny, gemm-large, gemm-sweep, rocblas-gemm]
    rules: [register-overwritten]
    cured_by: [repaired, no-asm, "off"]
    cause: >-
      gfx803 has no s_mul_hi_u32, so the workgroup mapping multiplies in v0 and v1, which still hold each thread's
      place in a matrix. It happens on every run. The kernels of rocBLAS 5.5.1 use other registers.
    cure: Build with --tensile no-asm, which leaves them out, or with --tensile repaired, which mends them.
    reports: [https://github.com/Schaka/rocm-gfx803]
  - id: gfx803-assembly-gemm
    title: Tensile's assembly GEMM kernels are reported to give wrong numbers at times, or to hang
    targets: [gfx803]
    component: rocblas
    fault: true
    kernels: '_KLA(_|$)'
    checks: [linear-layer, dense-training, gemm-tiny, gemm-large, gemm-sweep, rocblas-gemm]
    rules: [known-bad-kernels]
    cured_by: [no-asm, "off"]
    cause: >-
      Not known. With the tuned r9nano kernels, cards have lost the bias of a linear layer at some steps and not at
      others, given NaN losses, and miscomputed tiny shapes.
    cure: Build with --tensile no-asm, which leaves them out.
    reports:
      - https://github.com/ROCm/Tensile/issues/1287
      - https://github.com/ROCm/rocBLAS/issues/1218
      - https://github.com/Schaka/rocm-gfx803
  - id: gfx803-split-k-workspace
    title: Split-K GEMM is right on the first call and wrong on later ones
    targets: [gfx803]
    component: rocblas
    fault: true
    cured_by: ["off"]
    checks: [gemm-split-k]
    cause: The workspace of split-K kernels is not zeroed when it is used again, and may be too small.
    cure: It needs a patched rocBLAS. Run `validate` to learn whether your card shows it.
    reports: [https://github.com/Schaka/rocm-gfx803]
  - id: gfx803-repeated-sgemm
    title: Repeated fp32 GEMM is unreliable for some shapes, with source kernels too
    targets: [gfx803]
    component: rocblas
    fault: true
    checks: [gemm-repeat]
    cause: Not known. On one RX 470 with ROCm 6.4.4, all 55 solutions for one shape gave wrong numbers at times.
    cure: None is known short of replacing SGEMM. Run `validate` to learn whether your card shows it.
    reports: [https://github.com/Schaka/rocm-gfx803]
  - id: gfx803-address-reuse
    title: Reductions go wrong in memory that was freed and allocated again
    targets: [gfx803]
    component: hip
    fault: true
    checks: [address-reuse, miopen-reduce]
    cause: On one RX 470, 10 of 52 reductions were wrong at reused addresses and none at fresh ones.
    cure: It needs a patched runtime. Run `validate` to learn whether your card shows it.
    reports: [https://github.com/Schaka/rocm-gfx803]
  - id: gfx803-fused-winograd
    title: MIOpen's fused Winograd solver gives wrong numbers for 1x1 filters
    targets: [gfx803]
    component: miopen
    checks: [miopen-fusion]
    cause: ConvBinWinogradRxSFused is right only for 3x3 filters. It runs only in fusion plans.
    cure: Set MIOPEN_DEBUG_AMD_FUSED_WINOGRAD=0, as gfxforge's images do.
    reports: [https://github.com/Schaka/rocm-gfx803]
  - id: gfx803-grouped-convolution
    title: MIOpen's direct solver reads past the weights of grouped convolutions
    targets: [gfx803]
    component: miopen
    checks: [miopen-grouped]
    cause: ConvOclDirectFwd and its fused form take grouped problems that they cannot compute, and fault the GPU. On the emulator, the fused form does so on later targets too.
    cure: Set MIOPEN_DEBUG_CONV_DIRECT_OCL_FWD=0, as gfxforge's images do.
    reports: [https://github.com/Schaka/rocm-gfx803]
