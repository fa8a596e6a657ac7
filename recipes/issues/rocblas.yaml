# Faults in rocBLAS's own kernels.
format: 1
issues:
  - id: rocblas-trsm-conjugate
    title: rocBLAS's complex trsm does not conjugate the diagonal
    rocm: ">=5.5"
    component: rocblas
    fault: true
    checks: [rocblas-trsm]
    cause: >-
      With `rocblas_operation_conjugate_transpose`, the kernels that substitute block by block conjugate all of A but its
      diagonal. They serve the left side from 65 to 340 rows and 33 to 128 columns, and batches of 16 or more with fewer
      columns. The solution is wrong unless the diagonal is real.
    cure: gfxforge's images are mended when they are built.
    mends:
      - &substitution
        kind: replacement
        rocm: ">=6,<7.14"
        files: [librocblas.so*]
        source: substitution
        kernels: 'trsm_block_\w+_substitutionI19rocblas_complex_num\w+_Lb(1ELb0|0ELb1|\dELb\dELb1)ELb0EEv'
        signature: >-
          (?x) ((?P<FORWARD>forward)|backward)_substitutionI19rocblas_complex_numI(f|(?P<DOUBLE>d))E S1_ (PKS1_PS1_|(?P<BATCHED>PKPKS1_PKPS1_))
          Lb(?P<TRANSA>\d)E Lb(?P<TRANSB>\d)E (Lb1E)? Lb0EEv (?P<OPERATION>18rocblas_operation_)? (ii|(?P<WIDE_SIZES>ll))
          T0_T1_l(i|(?P<WIDE_LEADING>l))l T2_l[il]l (?P<COUNTED>i)? b?$
        why: the diagonal is conjugated with the rest
      # rocBLAS 5.5 has trsm only with Tensile.
      - {<<: *substitution, rocm: "<6", with_option: BUILD_WITH_TENSILE}
  - id: rocblas-geam-ex-overrun
    title: rocBLAS's min-plus product reads past its operands when k is an odd multiple of 4
    rocm: ">=5.5"
    component: rocblas
    fault: true
    checks: [rocblas-min-plus]
    signs: ['out-of-bounds in kernel \w*geam_min_plus_kernel']
    cause: >-
      `rocblas_geam_ex` takes kernels that check no bounds where m, n and k fill whole tiles. But each round of theirs
      takes two tiles of k, so the last may add whatever follows A and B.
    cure: gfxforge's images are mended when they are built.
    mends:
      - kind: twin
        rocm: "<7.14"
        files: [librocblas.so*]
        kernels: '(geam_min_plus_kernel\w+?Lc\d+ELc\d+ELb\dE)Lb0E'
        put: '\1Lb1E'
        why: the form that checks its bounds is right for every size
  - id: gfx803-check-numerics
    title: On gfx803, rocBLAS's check of numbers takes an fp32 zero for a denormal
    targets: [gfx803]
    rocm: ">=5.5"
    component: rocblas
    fault: true
    checks: [rocblas-numerics]
    cause: >-
      With ROCBLAS_CHECK_NUMERICS, kernels compare each number with the smallest denormal. For gfx803 they are compiled to
      flush denormals, so that one counts as zero. In the mode that fails, every call on data with a zero then does.
    cure: gfxforge's images are mended when they are built.
    mends:
      - kind: denormals
        files: [librocblas.so*]
        kernels: rocblas_check_numerics_
        why: zero is less than the smallest denormal again
