# The failures that the suite's checks were written to catch, other than gfx803's own.
format: 1
issues:
  - id: wrong-numbers
    title: The numbers have gone wrong, with no error from the GPU
    signs: ['\b[Ll]oss ?[:=] ?(?:nan|NaN)\b', 'probability tensor contains either .inf., .nan.']
    cause: >-
      If the same program is right on the CPU, suspect a GPU kernel. Kernels are chosen by shape and type, and only some
      are bad; gfx803's assembly GEMM kernels are known for it.
    cure: "`validate` compares many shapes with the CPU. On gfx803, build with --tensile no-asm."
    reports: [ROCm/Tensile#1287, ROCm/rocBLAS#1172, ROCm/rocm-libraries#11530]
  - id: managed-copy-lost
    title: A BLAS copy between managed buffers did nothing
    checks: ["managed-*", blaspp]
    signs: ['TA_ASSERT.*result\.data\(\)\[0\] == arg\.data\(\)\[0\]']
    cause: Reported with BLAS++ on a machine of several GPUs, for hipMallocManaged memory and a queue used from a thread pool. The root cause is not known.
    cure: HIP_VISIBLE_DEVICES=0 avoided it. Make each queue, stream and handle on the device that is current when it is used.
    reports: [ValeevGroup/tiledarray#419]
  - id: huge-convolution
    title: A convolution's tensors did not fit in memory
    component: miopen
    checks: [conv-wide, conv-scaled, conv-huge]
    signs: ['Buffers cannot be NULL', 'std::bad_alloc']
    when: 'MIOpen'
    cause: An allocation failed and nothing checked it. MIOpenDriver holds the tensors of all three directions at once, on the host as well.
    cure: Run one direction at a time (-F 1, 2 or 4), or lower the batch size. Past 4 GiB a tensor also needs 64-bit offsets, which some solvers lack.
    reports: [ROCm/MIOpen#494, ROCm/MIOpen#148]
  - id: hipblaslt-extops
    title: hipBLASLt aborts while it loads its ExtOp library
    component: hipblaslt
    checks: [hipblaslt-load, bitsandbytes]
    rules: [extop-missing]
    signs: ['ExtOpMasterLibrary', 'hipblasltExtOpLibrary\.dat.*(?:No such file|not found)']
    cause: >-
      hipblasltExtOpLibrary.dat is missing or is of another build than the library. It is read at start-up, so merely
      importing bitsandbytes ends the process.
    cure: Use a hipBLASLt whose library and files come from one build, or set HIPBLASLT_EXT_OP_LIBRARY_PATH. `inspect` checks both.
    reports: [ROCm/legacy-rocm-build#2885]
  - id: hipblaslt-extop-race
    title: hipBLASLt's softmax, layer norm and absolute maximum lack a barrier
    component: hipblaslt
    fault: true
    checks: [hipblaslt-extops]
    signs: ['lds-race in kernel (?:Softmax_DT|LayerNorm_DT|AMax_Ti)_']
    cause: >-
      In each of these ExtOps, one wave may overwrite a partial result in LDS before another has read it. The emulator runs
      the waves in an order that shows it. Whether a card ever runs them so is not known.
    cure: Matrix products do not use these kernels. gfxforge's images get the barriers when they are built.
    mends:
      - &softmax
        kind: barrier
        rocm: "<7.14"
        vendor: debian
        files: [extop_*.co]
        kernels: Softmax_
        site: softmax
        why: the first wave puts an exponential where the others still read the row's maximum
      - &halving
        <<: *softmax
        kernels: LayerNorm_|AMax_
        site: halving-loop
        why: each round of the reduction writes where the round before has read
      # AMD's builds have these files only for some targets.
      - {<<: *softmax, vendor: amd, if_present: true}
      - {<<: *halving, vendor: amd, if_present: true}
  - id: hipblaslt-mean-race
    title: The last bits of the mean and variance from hipBLASLt's layer norm depend on which wave ends last
    component: hipblaslt
    checks: [hipblaslt-extops]
    signs: ['global-race in (?:kernel )?LayerNorm_DT_']
    cause: >-
      Each lane of the first wave keeps the sums that it made in its own order, while the other waves take one lane's from
      LDS. Every thread then stores its mean and variance to the same two words.
    cure: The values differ only by rounding. In gfxforge's images, the first wave takes them from LDS too.
    mends:
      - &mean
        kind: shared-mean
        rocm: "<7.14"
        vendor: debian
        files: [extop_*.co]
        kernels: LayerNorm_
        why: all threads store the same mean and variance
      - {<<: *mean, vendor: amd, if_present: true}
  - id: wavefront-size
    title: Code assumes the wrong wavefront size
    checks: [quantize]
    cause: Kernels written for 32 lanes give wrong numbers on gfx9, and those for 64 on RDNA.
    cure: Build for the real target, with a release that reads the size from it.
    reports: [bitsandbytes-foundation/bitsandbytes#1887]
  - id: peer-copy-corrupt
    title: Copies between GPUs report success and corrupt the data
    checks: [peer-copy, gpu-scaling]
    cause: It depends on the host's PCIe layout and IOMMU. A model is right on one GPU, and nonsense when split.
    cure: Use one GPU, or build llama.cpp with GGML_CUDA_NO_PEER_COPY, which needs as much RAM as the cards have memory.
    reports: [ggml-org/llama.cpp#12012, ollama/ollama#7174]
  - id: device-assertion
    title: An assertion failed inside a kernel
    checks: ["bert-gather*", aitemplate-bert]
    signs: ['Device-side assertion', 'HSA_STATUS_ERROR_EXCEPTION', 'device-side assert triggered']
    cause: Mostly an index out of range, as in the embedding gather of upstream AITemplate's BERT example. The runtime reports it as exception 0x1016.
    cure: Check the indices and their width. For AITemplate, use AMD's fork.
    reports: [facebookincubator/AITemplate#118]
  - id: kernel-inapplicable
    title: A Composable Kernel instance does not suit this problem's shape
    checks: [bert-attention]
    signs: ['does not support this (?:GEMM|Gemm|Conv) problem']
    cause: Each instance serves some shapes only. A profiler that takes one refusal for an error stops, as AITemplate's does for BERT's attention.
    cure: Have the caller test IsSupportedArgument and go on to the next instance, or pad the shape.
    reports: [facebookincubator/AITemplate#118, ROCm/aiter#915]
  - id: aitemplate-target
    title: "AITemplate does not know {arch|this GPU}"
    signs: ['Unsupported GPU Arch', 'RuntimeError: Unsupported platform']
    cause: It reads the target from rocminfo, and accepts only a few, such as gfx908 and gfx90a.
    cure: Check that rocminfo runs and shows the GPU. Other targets need a change to its source.
    reports: [https://github.com/ROCm/AITemplate]
