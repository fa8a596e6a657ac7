# Replacements come first, since a barrier's detour may take the padding that one needs.
format: 1
issues:
  - id: rocsolver-inverse-race
    title: On RDNA, rocSOLVER's inverse of 33 to 64 rows lacks a barrier
    targets: &rdna [gfx1010, gfx1011, gfx1012, gfx1013, gfx1030, gfx1031, gfx1032, gfx1033, gfx1034, gfx1035, gfx1036, gfx1100,
                    gfx1101, gfx1102, gfx1103, gfx1150, gfx1151, gfx1152, gfx1153, gfx1200, gfx1201]
    rocm: ">=5.4,<7.14"
    component: rocsolver
    fault: true
    checks: [rocsolver-getri]
    signs: ['lds-race in kernel \w*(?:getri|trti2)_kernel_small']
    cause: >-
      A thread has a row, and all share each column through LDS. No barrier keeps the next column from overwriting it, which
      is sound only in one wave. RDNA takes two for these sizes. `getri` and `trtri` run this code.
    cure: gfxforge's images are mended when they are built.
    mends:
      - kind: replacement
        files: [librocsolver.so*]
        with_option: OPTIMAL
        source: inverse
        kernels: (getri|trti2)_kernel_smallILi(3[3-9]|[4-6]\d)E
        signature: >-
          (?x) ILi(?P<ORDER>\d+)E (?P<COMPLEX>19rocblas_complex_numI)? (f|(?P<DOUBLE>d)) E? (?P<BATCHED>PK)? P(f|d|S\d_) E?Ev
          ((?P<TRIANGLE>13rocblas_fill_17rocblas_diagonal_)T1_iil | T1_iilPiilS\d_bb)$
        why: one wave does all the work, as the kernels have no room for a barrier in each column
  - id: rocsolver-sytrf-race
    title: rocSOLVER's symmetric indefinite factorization races, and overruns its workspace
    rocm: ">=5.0,<7.13"
    component: rocsolver
    fault: true
    checks: [rocsolver-sytrf]
    signs: ['(?:lds-race|global-race|out-of-bounds) in kernel \w*(?:sytrf|sytf2|lasyf)_kernel_']
    cause: >-
      In `sytrf`, `sytf2` and `lasyf`, one wave starts a search for a pivot while another still reads the last one's results,
      so the waves may choose different pivots. In a batch of order above 128, `sytrf` also puts each matrix's workspace
      four times too far from the last.
    cure: gfxforge's images get a kernel of gfxforge's own in the place of these. ROCm 7.13 has AMD's cure.
    reports: [ROCm/rocm-libraries#5463]
    mends:
      - kind: replacement
        files: [librocsolver.so*]
        kernels: (sytrf|sytf2|lasyf)_kernel_
        signature: >-
          (?x) (?P<LASYF>lasyf)?_kernel_(lower|(?P<UPPER>upper))
          I(?P<COMPLEX>19rocblas_complex_numI)?(f|(?P<DOUBLE>d))E? (?P<BATCHED>PK)?P([fd]|S\w_)E+
          vi(?(LASYF)iPi)T0_iil(Pi|S\w_)lS\w_(PT_)?$
        source: ldl
        why: with one wave for each matrix and no workspace, nothing can race or overrun
  - id: rocsolver-potri-workspace
    title: rocSOLVER's potri reads workspace that it never wrote
    rocm: ">=4.5"
    component: rocsolver
    fault: true
    checks: [rocsolver-potri]
    signs: ['the matrix times its inverse is off by -?(?:nan|inf)']
    cause: >-
      `potri` copies one triangle to its workspace, and multiplies by the whole square. If earlier work has left NaN or
      infinity in the other triangle, the inverse holds NaN, with `info` 0.
    cure: gfxforge's images get a copy that fills the other triangle with zeros.
    reports: [ROCm/legacy-rocm-build#6629, ROCm/rocm-libraries#10960]
    mends:
      - kind: replacement
        rocm: ">=5.4,<7.14"
        files: [librocsolver.so*]
        kernels: 8copy_matI.*no_mask.*copymat_direction
        signature: >-
          (?x) copy_matI(?P<COMPLEX>19rocblas_complex_numI)?(f|(?P<DOUBLE>d))E? (?P<BATCHED>PK)?P([fd]|S\w_) (NS0_)?7no_maskE+
          v(NS0_)?17copymat_directionE?iiT0_iilPT_T1_13rocblas_fill_17rocblas_diagonal_$
        source: triangle-copy
        why: the triangle that is not copied must be zero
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
  - id: rocsolver-jacobi-race
    title: rocSOLVER's Jacobi eigensolver lacks a barrier
    rocm: ">=5.3"
    component: rocsolver
    fault: true
    checks: [rocsolver-syevj]
    signs: ['lds-race in kernel \w*(?:syevj_small_kernel|stedcj_solve_kernel)']
    cause: >-
      Every thread adds up the matrix's norm from LDS, and the first wave puts a rotation in the same place, with no barrier
      between. A wave that comes late stops at another sweep, and the eigenvectors are wrong with `info` 0. `syevj`, `heevj`,
      `syevdj`, `sygvj`, `gesvdj` and their kin run this code. It is reported of RDNA 3 cards.
    cure: gfxforge's images get the barrier when they are built.
    reports: [ROCm/rocm-libraries#12266, ROCm/rocm-libraries#9135]
    mends:
      - kind: barrier
        rocm: "<7.14"
        files: [librocsolver.so*]
        kernels: syevj_small_kernel|stedcj_solve_kernel
        site: jacobi
        why: every wave must have added up the norm before the first overwrites it with a rotation
  - id: rocsolver-lu-race
    title: rocSOLVER's LU factorization of small matrices and panels lacks a barrier
    rocm: ">=5.4,<7.12"
    component: rocsolver
    fault: true
    checks: [rocsolver-getrf]
    signs: ['lds-race in kernel \w*getf2_small_kernel']
    cause: >-
      Every thread searches a column in LDS for its pivot, and the pivot's thread puts its row in the same place, with no barrier
      between. A wave that comes late finds another pivot. `getf2`, `getrf` and `gesv` run this code, above all for a batch.
    cure: gfxforge's images get the barriers when they are built. ROCm 7.12 has AMD's cure.
    reports: [ROCm/rocm-libraries#3743]
    mends:
      - kind: barrier
        files: [librocsolver.so*]
        cured_in_packages_of: [experimental]
        with_option: OPTIMAL
        kernels: getf2_small_kernel
        site: pivot-row
        why: every wave must have searched the column before the pivot's row overwrites it
  - &panel-wait
    id: rocsolver-panel-wait
    title: rocSOLVER's LU factorization of panels passes a barrier before its writes are done
    # The package's kernels for its other targets have the wait.
    targets: [gfx90a, gfx942, gfx1010, gfx1030, gfx1100, gfx1101, gfx1102, gfx1151]
    stacks: [experimental]
    component: rocsolver
    fault: true
    checks: [rocsolver-getrf]
    signs: ['missing-wait in kernel \w*getf2_panel_kernel']
    cause: The machine code has no wait between the writes to LDS that end one column and the barrier that starts the next.
    cure: gfxforge's images get the wait when they are built.
    mends:
      - kind: barrier
        files: [librocsolver.so*]
        kernels: getf2_panel_kernel
        site: unwaited
        why: the next pivot is searched among the numbers that the other waves have just written
  - <<: *panel-wait
    id: rocsolver-panel-wait-rdna1
    title: rocSOLVER's LU factorization of panels on RDNA 1 passes a barrier before its writes are done
    targets: [gfx1010, gfx1011, gfx1012, gfx1013]
    stacks: [sid]
    signs: []
  - id: rocsolver-bisection-race
    title: rocSOLVER's bisection and inverse iteration lack barriers
    rocm: ">=5.2"
    component: rocsolver
    fault: true
    checks: [rocsolver-syevx]
    signs: ['lds-race in kernel \w*(?:stebz_splitting|stedcx_split|stein)_kernel']
    cause: >-
      In `stebz` and in `stein`, one wave overwrites numbers that another has yet to read. Eigenvalues go missing, or
      the eigenvectors are wrong. `syevx`, `syevdx`, `sygvx`, `gesvdx` and their kin run this code.
    cure: gfxforge's images are mended when they are built.
    reports: [ROCm/rocm-libraries#4735, ROCm/rocSOLVER#775]
    mends:
      - kind: barrier
        rocm: "<7.12"
        files: [librocsolver.so*]
        cured_in_packages_of: [experimental]
        kernels: stebz_splitting_kernel|stedcx_split_kernel
        site: prefix-sum
        why: every wave must have added up the threads' shares before they are overwritten
      - kind: barrier
        rocm: "<7.12"
        files: [librocsolver.so*]
        kernels: stein_kernel
        site: broadcast
        why: every wave must have read the vector's norm before the next search overwrites it
      - kind: vector-sign
        rocm: "<6.3"
        files: [librocsolver.so*]
        kernels: stein_kernel
        why: a wave that reads the largest element after another has scaled it would give its part of the vector the other sign
  - id: rocsolver-unused-access
    title: A rocSOLVER kernel has a race or a stray read that changes no result
    severity: note
    component: rocsolver
    signs:
      - 'global-race in kernel \w*stedcj_solve_kernel.*: writes offset'
      - 'out-of-bounds in kernel \w*bdsqr_lower2upper.*: reads'
      - 'global-race in kernel \w*(?:getf2_panel_kernel|bdsqr_finalize).*: reads offset .* with no barrier between'
    cause: >-
      The workgroups of `syevdj` all write their count of sweeps to one place, which is never read. `gesvd` may read one element
      past the off-diagonal, and drops it. In `getrf` of a singular matrix, and in `gesvd` without right vectors, all waves test
      a value that only the first then changes.
    cure: Suppress the finding. For `gesvd`, allocate one element more for E.
  - id: rocsolver-stedc-race
    title: On RDNA, the two waves of rocSOLVER's divide and conquer race for its counters
    targets: *rdna
    rocm: ">=7.2,<7.3"
    component: rocsolver
    fault: true
    checks: [rocsolver-syevd]
    signs: ['lds-race in kernel \w*stedc_solve_kernel']
    cause: >-
      One thread moves the bounds of the iteration in LDS, and all follow them with no barrier between. That is sound only in
      one wave, and the block has 64 threads. The second wave may skip a rotation, or never end. `syevd` and `gesdd` run this code.
    cure: gfxforge's images are mended when they are built.
    mends:
      - kind: one-wave
        files: [librocsolver.so*]
        kernels: stedc_solve_kernel
        why: one wave does all the work
