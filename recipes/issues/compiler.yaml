# Faults of the compiler that gfxforge's images hold.
format: 1
issues:
  - id: clang21-high-half
    title: clang 21 takes the low half of a register for the high one
    targets: [gfx1100, gfx1101, gfx1102, gfx1103]
    stacks: [sid]
    checks: [compiler-halves]
    cause: >-
      On RDNA 3, clang 21 keeps 16-bit values in half registers. When it widens the high half of part of a wide load, its
      peephole pass loses track of which half it was. Flags, 16-bit integers, half and bfloat16 are affected, and so is
      Thrust's partition. clang 22 has the fix.
    cure: >-
      Compile with `-Xclang -target-feature -Xclang -real-true16`. In gfxforge's images, clang's configuration files do
      that, for run-time compiles too.
    reports: [llvm/llvm-project#161310]
    clang:
      llvm: 21
      features: [-real-true16]
      # With -save-temps the feature reaches only the preprocessor. This turns off the faulty rewrite itself.
      llvm_options: [-disable-adv-copy-opt]
  - id: gfx803-lost-saturation
    title: On gfx803, a difference that should stop at zero wraps around
    targets: [gfx803]
    signs: ['global-race in kernel \w*device_block_merge_oddeven_kernel']
    cause: >-
      LLVM compiles `x < 512 ? 0 : x - 512` to a subtraction with a clamp, and drops the clamp when it folds in a constant
      above 64. A sum that should stop at the largest number has the same fault. It makes rocPRIM's and Thrust's merge sort wrong
      from one whole block on, mostly 1,024 elements.
    cure: >-
      Hide the constant from the compiler, as with `asm("" : "+v"(limit))`. gfxforge mends the libraries in which it found the
      fault's trace, but not your own kernels.
  - id: gfx803-pytorch-sort
    title: On gfx803, PyTorch's `unique` along a dimension, `mode` and sparse tensors sort wrongly
    targets: [gfx803]
    stacks: [sid]
    component: pytorch
    fault: true
    cause: They use rocPRIM's merge sort, which has the fault `gfx803-lost-saturation`.
    cure: gfxforge's images are mended when they are built.
    mends:
      - kind: saturation
        files: [libtorch_hip.so]
        kernels: rocprim.*block_sort_kernel
        why: the search in a block's last merge must not start below zero
  - id: gfx803-rocsparse-tridiagonal
    title: On gfx803, rocSPARSE's tridiagonal solver without pivots reads outside its rows
    targets: [gfx803]
    stacks: [sid]
    component: rocsparse
    fault: true
    cause: The cyclic reduction of `gtsv_no_pivot` has the fault `gfx803-lost-saturation`.
    cure: gfxforge's images are mended when they are built.
    mends:
      - kind: saturation
        files: [librocsparse.so*]
        kernels: gtsv_nopivot_\w*pcr_(shared|stage2)_kernel
        why: the row 128 to the left must not lie before the first
