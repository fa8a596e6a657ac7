format: 1
issues:
  - id: rocsolver-cholesky-race
    title: rocSOLVER's Cholesky factorization lacks a barrier
    rocm: ">=6.1"
    component: rocsolver
    fault: true
    checks: [rocsolver-potrf, hipsolver-potrf]
    signs: ['lds-race in kernel \w*potf2_kernel_small']
    cause: >-
      In `potf2_simple`, every thread reads a diagonal element from LDS, and the first overwrites it with its root, with no
      barrier between. A wave that comes late takes the root twice. Whether a card ever runs them so is not known.
    cure: gfxforge's images get the barrier when they are built.
    mends:
      - kind: barrier
        rocm: ">=6.2,<7.14"
        files: [librocsolver.so*]
        kernels: potf2_kernel_small
        site: cholesky
        why: every wave must have read the diagonal element before the first overwrites it
