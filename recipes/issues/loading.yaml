# Libraries and device code that do not load.
format: 1
issues:
  - id: rocblas-no-kernels
    title: "rocBLAS has no kernels for {arch|this GPU's target, which the log does not name}"
    component: rocblas
    rules: [target-missing]
    signs:
      - 'rocBLAS error: Cannot read "?(?P<path>.*?TensileLibrary[\w.]*)(?:.* for GPU arch ?: (?P<arch>gfx\w+))?'
      - 'rocBLAS warning: No paths matched (?P<path>\S*?)\*(?P<arch>gfx\w+)\*'
    cause: >-
      The file and the error that it prints are only the last that it tried, and the files that it lists are for other
      targets. The rocBLAS in use is {copy|whichever the program loaded first}.
    cure: >-
      Use a rocBLAS built for the target: `build --arch {arch|TARGET}`. If that is an integrated GPU beside a card, hide
      it with HIP_VISIBLE_DEVICES. `doctor` names the targets of a machine.
    reports: [ROCm/legacy-rocm-build#3015, ROCm/rocBLAS#1339]
  - id: hipblaslt-no-kernels
    title: "hipBLASLt has no kernels for {arch|this GPU's target, which the log does not name}"
    component: hipblaslt
    signs:
      - 'rocblaslt error: (?:Cannot read|Could not load) "?(?P<path>.*?TensileLibrary(?:(?:_lazy)?_(?P<arch>gfx[0-9a-f]+))?\.\w+)'
      - 'rocblaslt warning: No paths matched (?P<path>\S*?)\*(?P<arch>gfx\w+)\*'
    cause: >-
      It serves few targets, and none before gfx908 nor gfx10. The hipBLASLt in use is {copy|whichever the program loaded
      first}. If the file does exist, the process may have run out of file descriptors.
    cure: >-
      Steer the program to rocBLAS (TORCH_BLAS_PREFER_HIPBLASLT=0, ROCBLAS_USE_HIPBLASLT=0), or, for a target that it
      serves, `build --arch {arch|TARGET} --with hipblaslt`.
    reports: [ROCm/TheRock#6175, pytorch/pytorch#137695]
  - id: hipblaslt-refused
    title: PyTorch insists on hipBLASLt, which does not serve this GPU
    component: hipblaslt
    signs: ['Error: Attempting to use hipBLASLt on an? unsupported architecture']
    cause: Unlike the warning of nearly the same words, this is an exception. That PyTorch build does not fall back.
    cure: Set TORCH_BLAS_PREFER_HIPBLASLT=0, or use a PyTorch that falls back to hipBLAS.
    reports: [ROCm/hipBLASLt#1243]
  - id: tensile-not-initialised
    title: rocBLAS found its Tensile files, but could not load them
    component: rocblas
    rules: [rocm-copies]
    signs:
      - 'rocBLAS error: Could not initialize Tensile (?:library|host)'
      - 'rocBLAS error: Could not load (?P<path>.*TensileLibrary\S*)'
    unless: 'rocBLAS error: Cannot read|[Nn]o ?Device|No devices found'
    cause: >-
      Library and files are of different releases. Mostly two copies of ROCm are in one process: a wheel bundles one, and
      an extension was built against the system's.
    cure: Use one release throughout. `inspect` on the image or environment lists every copy.
    reports: [ROCm/pytorch#1340, pytorch/pytorch#141014]
  - id: no-code-object
    title: "{library|A library} has no device code for {arch|this GPU}"
    rules: [target-missing, target-features]
    signs:
      - 'Cannot find CO in the bundle (?:\S*/)?(?P<library>lib[\w+-]+\.so)\S* for ISA:? *\S*?(?P<arch>gfx[0-9a-f]+)'
      - 'Cannot find CO in the bundle(?:.*?(?P<arch>gfx[0-9a-f]+))?'
      - 'hipErrorNoBinaryForGpu'
      - 'no kernel image is available for execution'
      - 'invalid device function'
      - 'hipErrorInvalidDeviceFunction'
      - 'No compatible code objects found for:? *(?P<arch>gfx[0-9a-f]+)?'
      - 'has no device code compatible with HIP arch'
      - 'error: shared object initialization failed'
    cause: >-
      Each library has its own list of targets, and a neighbouring target does not count. The job may also have reached
      an integrated GPU, or the code may be for the other xnack mode.
    cure: >-
      `doctor` lists the GPUs, and `inspect WHAT --arch {arch|TARGET}` every library that lacks the target. Hide an
      integrated GPU with HIP_VISIBLE_DEVICES. For a mode mismatch, set HSA_XNACK=0.
    reports: [ROCm/legacy-rocm-build#4625, ROCm/legacy-rocm-build#3401, ROCm/rocBLAS#1422]
  - id: wrong-device-isa
    title: Code for one GPU was loaded on another
    checks: [alternate-devices]
    signs: ['is not compatible with the device ISA']
    cause: With GPUs of different targets in one process, a library keeps the state of the first for all.
    cure: Give each process GPUs of one target, with HIP_VISIBLE_DEVICES or `run --gpu`.
    reports: [ROCm/rocm-libraries#3413, ROCm/rocBLAS#1346]
  - id: code-object-too-new
    title: The runtime cannot read this code object
    rules: [code-too-new]
    signs: ['HSA_STATUS_ERROR_INVALID_CODE_OBJECT', 'hipErrorInvalidImage', 'device kernel image is invalid']
    cause: >-
      Mostly the compiler is newer than the runtime, and the file is sound. Recent clang writes version 6 code objects,
      which need ROCm 6.3, and version 3 compressed bundles.
    cure: >-
      Use a newer runtime, or compile with -mcode-object-version=5 and COMPRESSED_BUNDLE_FORMAT_VERSION=2. `inspect`
      reports both versions.
    reports: [ROCm/ROCR-Runtime#321]
  - id: tensile-part-missing
    title: Tensile's index names a file that is not there
    component: rocblas
    rules: [index-file-missing]
    signs: ['loadPlaceholderLibrary', 'Error loading \S*TensileLibrary\S*\.dat']
    cause: >-
      Its parts load late, by data type and transpose. Keeping only the files with the target in their name loses
      *_fallback.dat, and the first call that needs one crashes.
    cure: Restore the files. `inspect` names each that is missing.
    reports: [openxla/xla#44993, ROCm/TheRock#7790]
  - id: tensile-kernel-missing
    title: Tensile's index names a kernel that no module has
    component: rocblas
    rules: [index-kernel-missing]
    signs: ['kernel not found in any loaded module', 'Kernel \S+ not found in any loaded module']
    cause: Index and code disagree. A .hsaco or .co file is empty, cut short, or from another build.
    cure: Install or build rocBLAS again. `inspect` names the file.
    reports: [justxi/rocm#184]
  - id: tensile-no-solution
    title: Tensile has no kernel for this matrix product
    component: rocblas
    signs: ['No Tensile solution found', 'rocblas_status_excluded_from_build']
    cause: The library was built without Tensile, or without kernels for this data type on this target.
    cure: Use another data type, or an image built with --tensile no-asm or full. `rehearse` lists the types that work.
  - id: c-runtime-too-old
    title: "A library needs {version|a symbol version}, which this system's C or C++ runtime lacks"
    rules: [symbol-version-missing]
    signs: ['version .(?P<version>(?:GLIBC|GLIBCXX|CXXABI)_[\d.]+). not found']
    cause: It was built on a newer distribution. Its device code may be right, but its host code cannot load.
    cure: Use a library built for this system, or an image that brings both, as `build` makes.
    reports: [ROCm/legacy-rocm-build#4625]
  - id: mixed-releases
    title: "A library lacks the symbol {symbol|that was asked for}"
    rules: [symbol-missing]
    signs: ['undefined symbol: (?P<symbol>\w{1,80})', 'version .(?P<symbol>(?:hip|ROCR)_[\d.]+). not found']
    unless: 'lld: error: undefined'
    cause: Parts of different releases are mixed, as when leftovers of one win the search for a library. It is not a matter of GPU support.
    cure: See which files load with LD_DEBUG=libs, then remove the leftovers or correct LD_LIBRARY_PATH and PYTHONPATH.
    reports: [ROCm/amdsmi#186]
  - id: library-missing
    title: "{library|A library} is not installed, or not on the library path"
    rules: [library-missing]
    signs: ['(?P<library>lib[\w+.-]+): cannot open shared object file']
    cause: If it exists with another number at its end, the program was built for another ROCm release.
    cure: Add the component with --with, or choose the release with --rocm. `inspect` lists all that is unresolved.
    reports: [ROCm/legacy-rocm-build#1578]
  - id: executable-stack
    title: "{library|A library} asks for an executable stack, which glibc 2.41 refuses"
    signs: ['(?P<library>lib[\w+.-]+): cannot enable executable stack']
    cause: The HIP libraries of older releases, and the wheels that bundle them, are marked as needing one.
    cure: Use a newer wheel, or run `patchelf --clear-execstack` on libamdhip64.so and libhiprtc.so.
    reports: [AUTOMATIC1111/stable-diffusion-webui#17051]
  - id: bitsandbytes-binary-name
    title: "bitsandbytes looks for {file|a library}, which was not built"
    signs:
      - 'Could not find the bitsandbytes (?:ROCm|CUDA) binary at(?:.*(?P<file>libbitsandbytes_\w+\.so))?'
      - 'Configured ROCm binary not found at(?:.*(?P<file>libbitsandbytes_\w+\.so))?'
    cause: The build names its library after the system's ROCm, and the import after PyTorch's.
    cure: Match the two versions, or set BNB_ROCM_VERSION (from bitsandbytes 0.50) to the number in the file that exists.
    reports: [ROCm/bitsandbytes#82, bitsandbytes-foundation/bitsandbytes#1878]
  - id: torch-without-rocm
    title: This PyTorch was not built for ROCm
    signs: ['Torch not compiled with CUDA enabled', 'Found no NVIDIA driver on your system']
    cause: A plain `pip install torch` gives the build for CUDA or for the CPU.
    cure: Install a build whose version ends in +rocm. `inspect WHEEL --arch {arch|TARGET}` tells whether it has the target.
