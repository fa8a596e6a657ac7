# Wrong numbers from MIOpen, on every target. It holds its kernels as text, so their mends need no compile.
format: 1
issues:
  - id: miopen-batch-norm
    title: MIOpen's batch norm is wrong in training when height times width is no multiple of 4
    component: miopen
    fault: true
    checks: [miopen-batch-norm]
    cause: >-
      Its kernels read four elements at a time, past the end of a channel: backward above 1,024 elements, and forward
      from 4,096. Without saved statistics, the backward pass also counts some elements four times, at even sizes too.
    cure: Use an image that gfxforge has built, which mends those kernels up to ROCm 7.2. Or do batch norm without MIOpen.
    reports: [ROCm/rocm-libraries#6765, ROCm/rocm-libraries#9030, https://github.com/spy1134/rocm-gfx803]
    mends:
      - &batch-norm
        kind: text
        rocm: "<7.14"
        files: [libMIOpen.so*]
        within: MIO_BN_LESS4
        find: '\*\(\(const global _FLOAT4\*\)\((\w+) \+ index\)\)'
        # The empty line lets the directive start its own.
        put: |

          #define GFXFORGE_AT(p, j) (nidx * MIO_BN_HW + hwidx + j >= MIO_BN_NHW ? (_FLOAT)0 : \\
            p[index + j + (hwidx + j) / MIO_BN_HW * (MIO_BN_CHW - MIO_BN_HW)])
          MIO_BN_HW % 4 == 0 ? \g<0> :
            (_FLOAT4)(GFXFORGE_AT(\1, 0), GFXFORGE_AT(\1, 1), GFXFORGE_AT(\1, 2), GFXFORGE_AT(\1, 3))
        why: past a channel's end comes the same channel of the next image, and past the last image come zeros, which add nothing
      - <<: *batch-norm
        find: 'if\(index < \(?MIO_BN_NCHW(?: - 3\))?\)(\s+\{\s+x?read4\b)'
        put: 'if(index < MIO_BN_NCHW)\1'
        why: the last three elements of the tensor count too
      - <<: *batch-norm
        find: 'remkey = \(?lid(?: << 2\))? \+ MIO_BN_LESS4'
        put: 'remkey = (lid << 2) + MIO_BN_LESS4'
        why: each thread reads four elements of the remainder, so the threads must start four apart
      - <<: *batch-norm
        rocm: ">=7.2,<7.14"
        within: MIOpenBatchNormFwdTrainSpatialHIP
        find: '(mio_bn_config::hw >= 4096)(\)\s+\{\s+using fp_type4)'
        put: '\1 && mio_bn_config::hw % 4 == 0\2'
        why: the forward kernel is in HIP here, and at odd sizes it can read one element at a time
  - id: miopen-product
    title: MIOpen's product reduction always gives 0
    rocm: ">=6.3"
    component: miopen
    fault: true
    checks: [miopen-product]
    cause: "`miopenReduceCalculationForward` starts a product from 0, as it does a sum."
    cure: Use an image that gfxforge has built, which mends that kernel up to ROCm 7.2. Or use `miopenReduceTensor`.
    reports: [https://github.com/Schaka/rocm-gfx803]
    mends:
      - kind: text
        rocm: "<7.14"
        files: [libMIOpen.so*]
        within: 'reduce_func<FLOAT_ACCUM, op>\{\}\.calculate\(calculation, val\)'
        find: 'static_cast<FLOAT_ACCUM>\(0\)'
        put: 'FLOAT_ACCUM(op == decltype(op)::Prod)'
        why: a product starts from 1, and a NaN that is to be left out counts as 1
  - id: miopen-lstm-streams
    title: MIOpen's LSTM of several layers races between its streams
    rocm: ">=5.5"
    component: miopen
    checks: [miopen-rnn]
    signs: ['stream-race in kernel .* and Op\ddTensor\w* on stream']
    cause: >-
      From 32 time steps, an fp32 LSTM of several layers runs on several streams. One adds the biases of the upper
      layers, and the stream that computes the second layer does not wait for it.
    cure: Set MIOPEN_RNNFWD_EXP=0, as gfxforge's images do. Before ROCm 6.4, set MIOPEN_RNNFWD_exp=0 too.
  - id: miopen-fused-batch-norm
    title: MIOpen fails or crashes while it compiles a fusion plan with batch norm in training
    rocm: ">=7"
    component: miopen
    signs: ['MIOpen Error: std::bad_cast']
    cause: Not known. On the emulator, MIOpen 7.2.4 does so in `miopenCompileFusionPlan` after other batch norms, and not when the plan comes first.
    cure: Call the batch norm and the activation apart, or use `miopenBatchNormForwardTrainingActivation`.
