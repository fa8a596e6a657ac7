# Exceptions to the rule that a cell must pass every check of the components that it holds.
# `checks` and `steps` are shell patterns; without `steps`, a rule covers the whole check.
format: 1

# Calls that a variant cannot make, by design.
left_out:
  - checks: ["*"]
    steps: ["f16/f32 *", "f16>f32 *", "bf16/f32 *", "bf16>f32 *", "i8>i32 *"]
    needs: [rocblas]
    tensile: ["off"]
    reason: without Tensile, rocBLAS has no gemm_ex for mixed types
  - checks: [rocwmma-test]
    stacks: [trixie, sid]
    reason: Debian packages rocWMMA's tests only for ROCm 7.2
  - checks: [hipblaslt-test]
    stacks: [sid]
    reason: Debian packages the data of hipBLASLt's tests only for ROCm 7.2
  - checks: [rocblas-test]
    steps: ["_/logging.*", "_/gemm_strided_batched_ex.*_bad_arg*"]
    reason: these cases judge only a log or a status, and compute with inputs that they never fill
  - checks: [rocsolver-test]
    steps: ["*LOGGING*", "*MEMORY_MODEL*"]
    reason: these cases judge only a log or a size, and compute with inputs that they never fill
  - checks: [rocsolver-test]
    steps: ["*CSRRF*"]
    reason: Debian does not package the matrices that these cases read
  - checks: [rocsparse-test]
    steps: ["*/csrgemm.extra/*_zero"]
    stacks: [sid]
    reason: the test program aborts in freeing its own memory, before the library has launched a kernel
  - checks: [gemm-solutions]
    steps: ["* untuned solution *"]
    targets: [gfx90a, gfx942]
    reason: among these lie rocBLAS's experimental solutions, whose code it does not load
  - checks: [miopen-rnn]
    except_targets: [gfx803, gfx900, gfx906, gfx908, gfx90a, gfx942, gfx1030, gfx1031, gfx1100, gfx1101, gfx1102, gfx1200, gfx1201]
    reason: the weights' gradients need a reduction that MIOpen cannot compile for this target, so the call returns an error

# Known to hang or fault a target, so run only with --risky.
risky:
  - checks: [miopen-grouped]
    targets: [gfx803]
    reason: a grouped convolution is reported to read past its weights and fault a gfx803 card
  - checks: [dense-training]
    targets: [gfx803]
    tensile: [full, repaired, host-off]
    reason: training with Tensile's assembly kernels is reported to hang a gfx803 card

# Run, but not needed for `passed`. A wrong answer still fails the cell.
optional: []

# Findings in the libraries' own tests that can change no result. The keys are those of a suppression.
harmless:
  - checks: [rocblas-test]
    kind: global-race
    kernel: rocblas_check_numerics_*
    reason: each thread reads a flag only to spare a write, and all write true
  - checks: [rocsolver-test]
    kind: global-race
    kernel: bdsqr_chk_completed
    reason: the value is only the first guess of a compare-and-swap
  - checks: [rocsolver-test]
    kind: global-race
    kernel: getf2*_panel_kernel
    reason: several threads read `info`, and all but the one that writes it drop the value
  - checks: [rocsolver-test]
    kind: lds-race
    kernel: "*stedc*_mergeVectors_kernel<*false, *"
    reason: all waves read a norm, and only the one that overwrites it uses it
  - checks: [rocsolver-test]
    kind: global-race
    kernel: stedc*
    test: "*/[SH][YE]GVD*"
    reason: these cases factor a matrix that is not positive definite, and drop the NaNs that follow
  - &indefinite
    checks: [rocsolver-test]
    kind: undefined-value
    test: "*/[SH][YE]GVDX*/3[0-5]"
    reason: these cases factor a matrix that is not positive definite, and drop all that follows
  - {<<: *indefinite, test: "*/[SH][YE]GVDX*/4[2-7]"}
  - &unasked
    checks: [rocsolver-test]
    kind: undefined-value
    kernel: larf_*
    test: "*/GESVDX*"
    reason: the vectors that were not asked for are transformed and copied too, and never used
  - {<<: *unasked, kernel: copy_trans_mat}
  - checks: [rocsolver-test]
    kind: global-race
    kernel: stedcj_solve_kernel
    reason: all blocks write their residual and their count of sweeps to one place, which nothing reads
  - checks: [rocsolver-test]
    kind: out-of-bounds
    kernel: bdsqr_lower2upper
    reason: the last round reads one element past E for a next round, and drops it
  - checks: [rocsolver-test]
    kind: global-race
    kernel: bdsqr_finalize
    reason: the barrier is missing only where there are no right vectors, and then no thread but the first uses the sign
  - checks: [miopen-test]
    kind: lds-race
    kernel: KthvalueFwd
    reason: of several equal elements, any one's index is right
  - checks: [rocsparse-test]
    kind: global-race
    kernel: csrcolor_kernel_jpl
    reason: a neighbour's colour is taken the same way before and after it is set in this round
  - checks: [rocsparse-test]
    kind: undefined-value
    kernel: csrsv_kernel
    test: "*_ND_*"
    reason: a random matrix may lack an element of its diagonal, and then has no solution, which the test knows
  - checks: [rocsparse-test]
    kind: global-race
    test: "*/csritilu0*"
    reason: the iteration is asynchronous by design, and converges on old values as on new ones
  - checks: [rocsparse-test]
    kind: out-of-bounds
    kernel: kernel
    test: "*/csritilu0*"
    reason: more threads write a zero to LDS than its array has elements, and a card drops those writes
