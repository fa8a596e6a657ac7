# Failures of a program that has loaded.
format: 1
issues:
  - id: no-device
    title: The runtime found no GPU
    signs:
      - 'no ROCm-capable device is detected'
      - 'hipErrorNoDevice'
      - 'No HIP GPUs are available'
      - 'Could not initialize Tensile host: No devices found'
      - 'no usable GPU found'
      - 'hsa_init failed'
    symptom: true
    cause: >-
      The devices were not passed to the container or may not be opened, a variable hides them, or the runtime does not
      know the card. llama.cpp then goes on with the CPU alone.
    cure: "`doctor` tells which, and `run` passes the right devices and groups."
    reports: [ggml-org/llama.cpp#20142]
  - id: no-gpu-target
    title: A tool found no GPU, and printed gfx000
    severity: warning
    signs: ['^gfx000$']
    unless: '^gfx(?!000)\w+$'
    cause: gfx000 stands for the CPU. It is never a target.
    cure: Run `doctor`. During an image build there is no GPU, so name the target.
  - id: runtime-out-of-resources
    title: The runtime could not get what it needs
    signs: ['HSA_STATUS_ERROR_OUT_OF_RESOURCES']
    symptom: true
    cause: >-
      At start-up, it could not open the devices, or HSA_OVERRIDE_GFX_VERSION is empty or malformed. Later, GPU memory
      or scratch space has run out.
    cure: Check that /dev/kfd and /dev/dri/renderD* can be opened, and unset the override. Later in a run, use less memory.
    reports: [ROCm/ROCR-Runtime#354]
  - id: gpu-out-of-memory
    title: The GPU ran out of memory
    signs:
      - '(?:HIP|CUDA) out of memory'
      - 'hipErrorOutOfMemory'
      - 'Malloc failed: out of memory'
      - '(?:ROCm|HIP) error: out of memory'
      - '(?:unable|failed) to allocate ROCm\d+ buffer'
      - 'would exceed allowed memory'
    cause: The model, its context or the batch needs more than is free. A desktop on the same card takes its share.
    cure: Use a smaller batch, context or quantisation. With llama.cpp, offload fewer layers (-ngl) or lower -c. ComfyUI has --lowvram.
  - id: apu-out-of-memory
    title: The integrated GPU ran out of memory
    explains: [gpu-out-of-memory]
    situation: integrated-alone
    cause: It may use only what the firmware sets aside for it, or the part of the system's memory that the kernel lends it.
    cure: Raise ttm.pages_limit on the kernel's command line, for which `doctor` gives a value, or use a smaller model or context.
    reports: [ROCm/legacy-rocm-build#5444]
  - id: tiny-gpu-memory
    title: The job runs on a GPU with 512 MiB, which is an integrated one
    signs: ['out of memory.*total capaci?ty of 512\.00 MiB']
    cause: That is what the firmware sets aside for the processor's own GPU.
    cure: If there is a card too, choose it with HIP_VISIBLE_DEVICES. If not, set aside more in the firmware's set-up, or use Linux 6.10 or later.
    reports: [Comfy-Org/ComfyUI#2431]
  - id: gpu-launch-failure
    title: A kernel did not finish
    signs: ['(?:error|warning): unspecified launch failure', 'hipErrorLaunchFailure']
    symptom: true
    cause: Mostly the driver reset the GPU after a hang or a fault. The kernel's log says which.
    cure: Explain the output of `sudo dmesg`. On RDNA3 and later, amdgpu.cwsr_enable=0 on the kernel's command line is reported to help.
    reports: [ROCm/TheRock#2846, Comfy-Org/ComfyUI#12762]
  - id: gpu-memory-fault
    title: A kernel touched memory that it does not own
    signs:
      - 'Memory access fault by GPU'
      - 'HSA_STATUS_ERROR_MEMORY_(?:APERTURE_VIOLATION|FAULT)'
      - 'an illegal memory access was encountered'
      - 'PROTECTION_FAULT_STATUS'
    cause: Mostly a bug in the kernel, or code for another target run under an override. Firmware and overclocked memory have caused it too.
    cure: >-
      Unset HSA_OVERRIDE_GFX_VERSION, if it is set. With AMD_SERIALIZE_KERNEL=3 and AMD_LOG_LEVEL=3, the last kernel named is the one.
      `validate` tells a bad stack from a bad program.
    reports: [ROCm/legacy-rocm-build#5724, ROCm/tensorflow-upstream#302]
  - id: gpu-illegal-instruction
    title: The GPU met an instruction that it does not have
    signs: ['HSA_STATUS_ERROR_(?:ILLEGAL_INSTRUCTION|INVALID_ISA)']
    cause: The code is for another target, as under an override across generations.
    cure: Unset HSA_OVERRIDE_GFX_VERSION, and use code built for the real target, which `doctor` names.
    reports: [ROCm/rocBLAS#1251]
  - id: gpu-hang
    title: The GPU hung
    signs:
      - 'HW Exception by GPU node'
      - 'ring \S+ timeout, signaled seq'
      - 'MES failed to respon[ds]'
      - 'GPU reset begin'
    cause: A kernel never returned, or the firmware stopped answering. Driver and firmware belong to the host, not to the image.
    cure: Try another kernel and firmware on the host, and no override. `validate` runs each check with a deadline, and names the one that hangs.
    reports: [ROCm/legacy-rocm-build#5724, ROCm/TheRock#5509]
  - id: gfx1013-compute-queue
    title: The BC-250's compute queue gives wrong numbers in large launches, and can freeze the machine
    targets: [gfx1013]
    fault: true
    cause: The cause is not known. Mesa does not use that queue on this chip, and ROCm has no other.
    cure: >-
      No image cures it; Vulkan avoids it. amdgpu.sched_policy=2 on the kernel's command line is reported to help against
      the freezes only.
    reports: [ROCm/legacy-rocm-build#6313]
  - id: unknown-chip-revision
    title: ROCr's code for textures does not know this chip's revision
    signs: ['gfx10addrlib\.cpp:\d+: .*HwlConvertChipFamily.*Assertion']
    cause: A ROCr with assertions, such as Debian's, aborts on an RDNA 2 APU of revision 0, such as the Steam Deck's.
    cure: Set HSA_DISABLE_IMAGE=1, as gfxforge's images for these chips do. Textures and OpenCL images are then off.
    reports: [ROCm/ROCR-Runtime#262, ROCm/rocm-systems#1155]
  - id: comgr-cache-mixes-bundles
    title: hipBLASLt finds none of its kernels after the first file of them
    stacks: [sid]
    cause: The cache of Debian's comgr 7.0.2 answers for each compressed bundle with the code of the first that it has seen.
    cure: Set AMD_COMGR_CACHE=0, as gfxforge's images do.
  - id: opencl-refuses-gfx803
    title: This ROCm's OpenCL refuses cards older than Vega
    targets: [gfx803]
    signs: ['Unsupported HSA device gfx80\d']
    cause: ROCm 6 no longer reads ROC_ENABLE_PRE_VEGA, so the platform starts with no device. HIP still works.
    cure: Use ROCm 5.7 with ROC_ENABLE_PRE_VEGA=1, as `build --arch gfx803 --with opencl` does.
    reports: [ROCm/legacy-rocm-build#3664]
  - id: ipc-handle
    title: Processes cannot share GPU memory
    signs: ['hipIpcGetMemHandle.{0,20}invalid argument', 'Failed to create memory for IPC']
    cause: The runtime has two ways to share it, and the host's driver lacks the one chosen. Some images set the old one.
    cure: Set HSA_ENABLE_IPC_MODE_LEGACY=0.
    reports: [ROCm/rocm-systems#2209]
  - id: blas-not-supported
    title: The BLAS library refused a call
    signs: ['BLAS_STATUS_(?:NOT_SUPPORTED|INTERNAL_ERROR|INVALID_VALUE)', 'rocblas_status_(?:internal_error|not_implemented)']
    symptom: true
    cause: Mostly it has no kernel for that data type on this target, or could not load one.
    cure: "`rehearse` tries every type and transpose without a GPU, and names the file that is missing."
    reports: [ggml-org/llama.cpp#14576]
  - id: miopen-header-missing
    title: "MIOpen cannot compile a kernel: the header {header|that it includes} is missing"
    component: miopen
    signs: ['fatal error: .(?P<header>[\w./+-]+). file not found']
    when: &miopen ['HIPRTC_ERROR_COMPILATION', 'MIOpen(?:\(HIP\))?:? (?:Error|Warning)']
    unless: &cupy 'cupy\.cuda\.compiler|/cupy/'
    cause: MIOpen compiles kernels on first use, so some headers are needed at run time. Slim images lack them.
    cure: Install the package that has it (libstdc++-dev for the C++ library's), or use an image from `build`, whose MIOpen is set up to compile.
    reports: [ROCm/MIOpen#2049]
  - id: miopen-assembly
    title: "A kernel of MIOpen uses assembly that {arch|this target} does not have"
    component: miopen
    explains: [instruction-not-on-target]
    when: *miopen
    unless: *cupy
    cause: Its batch-norm kernels do so with `row_bcast`, which RDNA lacks. Nothing is missing from the installation.
    cure: >-
      Use an image that gfxforge has built, which mends those kernels from ROCm 6.2 to 7.2. Or do without MIOpen, in PyTorch under
      `torch.backends.cudnn.enabled = False`.
    reports: [ROCm/rocm-libraries#2169, ROCm/MIOpen#3796]
    mends:
      - &no-row-broadcast
        kind: text
        targets: [gfx1010, gfx1011, gfx1012, gfx1013]
        rocm: ">=6.2,<7.14"
        files: [libMIOpen.so*]
        within: MIOPEN_USE_AMDGCN
        find: 'defined\(__AMDGCN__\)(?=[\s\\]+&&[\s\\]+![(\s]*(?:defined\()?MIO_BN_GFX103X)'
        put: "0"
        why: the sums go through LDS, as on the RDNA targets that MIOpen knows
      - <<: *no-row-broadcast
        targets: [gfx1150, gfx1151, gfx1152, gfx1153]
        rocm: ">=6.2,<7"
      - <<: *no-row-broadcast
        rocm: ">=7.2,<7.14"
        within: use_amdgnc
        find: 'MiopenConfig::use_amdgnc &&'
        put: 'false &&'
  - id: miopen-source-error
    title: "The compiler refuses a kernel of MIOpen for {arch|this target}"
    component: miopen
    signs: ['\.(?:cpp|hpp|h|cl|s|inc):\d+:\d+: error: ']
    when: *miopen
    unless: ['fatal error: .* file not found']
    symptom: true
    cause: This line is the compiler's own message. Mostly MIOpen is older than the target, or of another release than the compiler.
    cure: Use a MIOpen and a comgr of one release, which knows the target.
  - id: miopen-compile-failed
    title: MIOpen could not compile a kernel
    component: miopen
    signs: ['HIPRTC_ERROR_COMPILATION', 'Code object build failed', "MIOpen Error: .*(?:Can't find file|Unknown kernel source|Failed to load kernel source)"]
    unless: *cupy
    symptom: true
    cause: It compiles kernels on first use. A header, an assembly source or the compiler is missing, or the solver does not suit the target.
    cure: MIOPEN_LOG_LEVEL=5 shows the compiler's message.
    reports: [ROCm/MIOpen#2049]
  - id: miopen-database
    title: MIOpen cannot use its database or cache
    component: miopen
    signs:
      - 'Internal error while accessing SQLite database'
      - 'open memvfs: unable to open database file'
      - 'filesystem.*(?:\.config|\.cache)/miopen'
    cause: Its directory may not be written to, or lies on a network file system where locks fail.
    cure: Point MIOPEN_USER_DB_PATH and MIOPEN_CUSTOM_CACHE_DIR at a local directory that you own, as `run` does.
    reports: [ROCm/MIOpen#2214, ROCm/MIOpen#1010]
  - id: miopen-no-solver
    title: MIOpen has no solver for this convolution
    component: miopen
    signs: ['No suitable algorithm was found to execute the required convolution', 'MIOpen Error: .*No invoker was registered']
    cause: Each solver that applies is turned off, failed to compile, or needs more workspace than it was given.
    cure: Look for compile errors above, and unset MIOPEN_DEBUG_CONV_* and MIOPEN_FIND_MODE.
  - id: miopen-wrong-result
    title: MIOpenDriver's result differs from its reference
    component: miopen
    signs: ['Convolution(?: \w+){0,2} (?:FAILED|Failed):']
    cause: The solver that it chose is wrong for this shape on this card. MIOpenDriver exits with 0 all the same.
    cure: Find the solver with MIOPEN_LOG_LEVEL=5, and turn it off with its MIOPEN_DEBUG_CONV_* variable.
    reports: [ROCm/TheRock#436]
  - id: miopen-failed
    title: A MIOpen call failed
    component: miopen
    signs: ['miopenStatus(?:InternalError|UnknownError|BadParm)']
    symptom: true
    cause: The status says little. MIOpen prints the reason before it, in a line that starts with `MIOpen`.
    cure: Run again with MIOPEN_LOG_LEVEL=5, and explain that log.
  - id: model-file
    title: llama.cpp could not load the model
    component: llama-cpp
    signs: ['failed to open GGUF file', 'invalid magic characters']
    cause: The file is not there, or is not in GGUF format.
    cure: Check the path. Under `run`, only the working directory and what --mount names exist in the container.
  - id: model-too-new
    title: "This llama.cpp does not know the model's {part|architecture}, {name|which is newer than it}"
    component: llama-cpp
    signs: ['unknown (?:model )?(?P<part>architecture|pre-tokenizer type|projector type): .?(?<![\w.-])(?P<name>\w[\w.-]*)']
    unless: 'unknown model architecture: .clip.'
    cause: >-
      The file was found and read. Each family of models needs code of its own in llama.cpp, and this one came after this
      release, or exists only in a fork. The GPU and ROCm play no part.
    cure: >-
      Use a later llama.cpp, or a later release of the program that holds it. A newer ggml or HIP backend alone does not help.
      In gfxforge, build with `--with llama-upstream --ref llama-upstream=master`. Or take a model of an older family.
    reports: [abetlen/llama-cpp-python#1994, ggml-org/llama.cpp#14951]
  - id: model-is-projector
    title: The file is a model's image projector, not the model
    component: llama-cpp
    signs: ['unknown model architecture: .clip.']
    cause: A model that sees comes as two GGUF files, and the one with mmproj in its name holds no language model.
    cure: Give the other file to -m, and this one to --mmproj.
  - id: launch-bounds
    title: "A kernel was launched with more than the {threads|number of} threads that it was compiled for"
    signs: ['are larger than launch bounds \((?P<threads>\d+)\)']
    cause: >-
      The compiler shares out the registers by the largest block that a kernel declares. Where it declares none, some
      compilers assume 256 threads. The runtime refuses a larger block.
    cure: Give the kernel `__launch_bounds__(1024)`, or compile with --gpu-max-threads-per-block=1024. Or launch smaller blocks.
    reports: [ggml-org/llama.cpp#10610]
  - id: too-many-open-files
    title: A process ran out of file descriptors
    signs: ['Too many open files']
    cause: The limit is often 1,024. Many parallel jobs can pass it, and so can a MIOpen that keeps a file open for each kernel that it compiles.
    cure: Raise it with `ulimit -n 65536`, or for a container with --ulimit nofile=65536.
    reports: [ROCm/MIOpen#2911]
  - id: crashed
    title: The program crashed
    signs: ['Segmentation fault', '\bAborted(?: +\(core dumped\)|$)', '\bSIG(?:SEGV|ABRT)\b', 'terminate called after throwing']
    symptom: true
    cause: >-
      This line does not say why. A silent crash in a matrix product is often a missing Tensile file, and on gfx803 some
      host kernels crash where others work.
    cure: Run `inspect` and `rehearse` on the image, and the program again with AMD_LOG_LEVEL=3.
  - id: rocsparse-itilu0-norm-race
    title: rocSPARSE's fused iterative ILU may read a norm that another wave has overwritten
    component: rocsparse
    signs: ['lds-race in kernel _ZN9rocsparseL6kernelILi\w*floating_traits']
    cause: >-
      With `rocsparse_itilu0_alg_sync_split_fusion`, all waves read the reduced norm from LDS, and no barrier keeps the first
      from starting the next reduction there. A wave may then stop iterating too early or too late.
    cure: Use `rocsparse_itilu0_alg_default`, which has no such kernel.
  - id: ggml-row-overread
    title: llama.cpp reads a few rows past quantized weights whose rows are not a multiple of 8
    component: llama-cpp
    signs: ['(?:out-of-bounds|global-race|undefined-value) in kernel \w*mul_mat_vec_q']
    cause: >-
      For up to 8 tokens, a block takes several rows, and only its writes stop at the last. What it reads beyond is dropped,
      so no number is wrong. A card would fault only if the weights ended where its mapped memory does.
    cure: Nothing is needed for a model that runs. In your own graph, round the rows up to a multiple of 8.
