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
    cured_by: [no-asm, "off"]
    cause: >-
      gfx803 has no s_mul_hi_u32, so the workgroup mapping multiplies in v0 and v1, which still hold each thread's
      place in a matrix. It happens on every run. The kernels of rocBLAS 5.5.1 use other registers.
    cure: Build with --tensile no-asm, which leaves them out, or with --tensile repaired, which mends them.
    reports: [https://github.com/Schaka/rocm-gfx803]
    mends:
      - kind: workgroup-mapping
        variants: [repaired]
        files: [TensileLibrary*.co]
        kernels: '_WGM(?![01](_|$))'
        why: the mapping gets two registers that hold no value yet, in place of v0 and v1
  - id: gfx803-assembly-gemm
    title: Tensile's assembly GEMM kernels leave stale cache lines, so results are wrong at times
    targets: [gfx803]
    component: rocblas
    fault: true
    kernels: '_KLA(_|$)'
    checks: [linear-layer, dense-training, "gemm-*", rocblas-gemm, address-reuse]
    rules: [known-bad-kernels, stale-descriptor]
    signs: ['stale-cache in kernel Cijk_']
    cured_by: [no-asm, "off"]
    cause: >-
      Their buffer descriptors lack bit 27 of the last word. A line that is fetched through one stays in the cache after
      its kernel ends, and any later load of that address on that compute unit gets the old bytes. So small products go
      wrong in memory that is used again, and a linear layer loses its bias at some steps.
    cure: Build with --tensile no-asm, which leaves them out, or with --tensile repaired, which sets the bit.
    reports:
      - https://github.com/ROCm/Tensile/issues/1287
      - https://github.com/ROCm/rocBLAS/issues/1218
      - https://github.com/spy1134/rocm-gfx803
      - https://github.com/Schaka/rocm-gfx803
    mends:
      - kind: buffer-descriptors
        variants: [repaired]
        files: [TensileLibrary*.co]
        why: with bit 27 set, a descriptor's lines end with their kernel
  - id: gfx803-split-k-workspace
    title: Split-K GEMM is right on the first call and wrong on later ones
    targets: [gfx803]
    component: rocblas
    cured_by: [repaired, no-asm, "off"]
    checks: [gemm-split-k]
    cause: >-
      The stale cache lines of gfx803-assembly-gemm. The fp32 split-K kernels are in assembly, and add into C with no
      workspace, so a later call adds to what an earlier one left in the cache.
    cure: Build with --tensile no-asm or --tensile repaired.
    reports: [https://github.com/Schaka/rocm-gfx803]
  - id: gfx803-repeated-sgemm
    title: Repeated fp32 GEMM is unreliable for some shapes
    targets: [gfx803]
    component: rocblas
    checks: [gemm-repeat]
    cured_by: [repaired, no-asm, "off"]
    cause: >-
      The stale cache lines of gfx803-assembly-gemm. Source kernels leave none, but they read those that an assembly
      kernel has left, so on one RX 470 all 55 solutions for one shape were wrong at times.
    cure: Build with --tensile no-asm or --tensile repaired.
    reports: [https://github.com/Schaka/rocm-gfx803, https://github.com/spy1134/rocm-gfx803]
  - id: gfx803-address-reuse
    title: MIOpen's reductions go wrong in memory that was freed and allocated again
    targets: [gfx803]
    rocm: ">=3.8"
    component: miopen
    fault: true
    checks: [miopen-reduce]
    rules: [stale-descriptor]
    signs: ['stale-cache in kernel gridwise_generic_reduce']
    cause: >-
      The kernels that MIOpen compiles from Composable Kernel's sources build buffer descriptors without bit 27, and so
      leave stale cache lines as Tensile's do. On two cards, 10 to 12 of 52 reductions were wrong.
    cure: Use an image that gfxforge has built, which sets the bit in those sources.
    reports: [https://github.com/Schaka/rocm-gfx803, https://github.com/spy1134/rocm-gfx803]
    mends:
      - kind: text
        files: [libMIOpen.so*]
        find: '(_RESOURCE_3RD_DWORD|\.(?:range|config)\[3\] =) 0x00(02[07]000)\b'
        put: '\1 0x08\2'
        why: with bit 27 set, a descriptor's lines end with their kernel
  - id: gfx803-binary-winograd
    title: MIOpen's binary Winograd solvers corrupt memory and hang the card
    targets: [gfx803]
    component: miopen
    cause: On one RX 590, memory that ConvBinWinogradRxS or ConvBinWinograd3x3U had written went back to their data later. Why is not known.
    cure: Set MIOPEN_DEBUG_CONV_WINOGRAD=0, as gfxforge's images do.
    reports: [https://github.com/spy1134/rocm-gfx803]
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
