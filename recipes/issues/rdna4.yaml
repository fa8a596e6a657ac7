# RDNA 4 numbers a grid's blocks on y and z in 16 bits each. Tensile puts a product's columns on y and its batch on z.
format: 1
issues:
  - id: rocblas-tall-grid
    title: rocBLAS leaves out the last columns of a very wide product
    targets: &rdna4 [gfx1200, gfx1201]
    component: rocblas
    fault: true
    checks: [gemm-tall]
    # A kernel's name is too long to match whole, and its end tells the libraries apart.
    signs: ['_WGM\d+ was launched with \S+ blocks, over the limit of 65536 on y and z']
    cause: >-
      RDNA 4 has 65,536 blocks on y. Tensile launches more for a product with very many columns, and no error is
      returned. In single precision the answer is wrong from column 4,194,304, and with 8-bit integers from 524,288.
    cure: >-
      Split the product. In gfxforge's images it goes to other kernels. `rocblas_gemm_ex` may have none that fits, and
      then returns rocblas_status_not_implemented.
    reports: [ROCm/rocm-libraries#8645]
    mends:
      - &limit
        kind: grid-limit
        variants: [full, no-asm]
        files: [TensileLibrary*.dat, TensileLibrary*.dat.zlib]
        blocks: 65536
        why: rocBLAS then takes wider tiles, or kernels of its own that split the product, or returns an error
      # These variants have no index, but a wheel brings its own.
      - {<<: *limit, variants: ["off", host-off], if_present: true}
  - id: hipblaslt-tall-grid
    title: hipBLASLt leaves out the last columns of a very wide product
    targets: *rdna4
    # Upstream has since laid the whole grid on x.
    rocm: "<7.14"
    component: hipblaslt
    fault: true
    checks: [matmul-tall]
    signs: ['_WG\d+_\d+_\d+ was launched with \S+ blocks, over the limit of 65536 on y and z']
    cause: >-
      RDNA 4 has 65,536 blocks on y and on z. hipBLASLt launches more for a product with very many columns, or for a
      larger batch, and no error is returned. In single precision the answer is wrong from column 524,288.
    cure: >-
      Split the product. In gfxforge's images hipBLASLt chooses a kernel with wider tiles, or offers no algorithm if it
      has none.
    reports: [ROCm/legacy-rocm-build#6595]
    mends:
      - kind: grid-limit
        files: [TensileLibrary*.dat, TensileLibrary*.dat.zlib]
        tensilelite: true
        blocks: 65536
        why: a kernel that would take too many blocks is then not offered
  - id: grid-too-tall
    title: A launch has more than 65,536 blocks on y or z
    symptom: true
    signs: ['blocks, over the limit of 65536 on y and z']
    cause: RDNA 4 has no more, and `hipModuleLaunchKernel` refuses more on any card. Older cards take such a grid from other calls.
    cure: Put the long axis on x, or loop over it in the kernel.
    reports: [ROCm/ROCm#6336]
