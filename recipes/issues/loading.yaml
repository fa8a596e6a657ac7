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
      Use a rocBLAS built for the target: `build --arch {arch|TARGET}`. {sibling|} If that is an integrated GPU beside a card, hide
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
      Steer the program to rocBLAS (TORCH_BLAS_PREFER_HIPBLASLT=0, ROCBLAS_USE_HIPBLASLT=0), or use a hipBLASLt that
      was built for the target.
    own_cure: For a target that it serves, `build --arch {arch|TARGET} --with hipblaslt`. Otherwise set ROCBLAS_USE_HIPBLASLT=0.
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
    unless: ['rocBLAS error: Cannot read', '[Nn]o ?Device', 'No devices found']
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
      - 'Triton Error \[HIP\]: +Code: 209'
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
    cure: Use another data type, or a rocBLAS that has it for this target.
    own_cure: Use another data type, or an image built with --tensile no-asm or full. `rehearse` lists the types that work.
  - id: conda-libstdcxx
    title: "Conda's libstdc++ lacks {version|a symbol version}"
    signs: ['(?:conda|mamba|forge)\S*/libstdc\+\+\.so\.6: version .(?P<version>(?:GLIBCXX|CXXABI)_[\d.]+). not found']
    cause: It is older than the system's, and is loaded in its place.
    cure: Run `conda install -c conda-forge libstdcxx-ng` in that environment.
  - id: c-runtime-too-old
    title: "A library needs {version|a symbol version}, which this system's C or C++ runtime lacks"
    rules: [symbol-version-missing]
    signs: ['version .(?P<version>(?:GLIBC|GLIBCXX|CXXABI)_[\d.]+). not found']
    cause: It was built on a newer distribution. Its device code may be right, but its host code cannot load.
    cure: Use a library built for this system, or an image that brings both, as `build` makes.
    reports: [ROCm/legacy-rocm-build#4625]
  - id: rocblas-lacks-ex3
    title: "rocBLAS lacks {symbol|its products of 8-bit floats}"
    signs: ['undefined symbol: (?P<symbol>rocblas_gemm_(?:strided_)?(?:batched_)?ex3)\b']
    unless: 'lld(?:-link)?: error: undefined'
    cause: MIOpen 6 links to it. This rocBLAS was compiled without Tensile, which leaves it out, or is of another major release.
    cure: Use a rocBLAS of MIOpen's own release, compiled with Tensile.
    own_cure: Choose another --tensile than off, or ROCm 6.4, where gfxforge adds the symbol. Or give --without miopen.
  - id: mixed-releases
    title: "A library lacks the symbol {symbol|that was asked for}"
    rules: [symbol-missing]
    signs: ['undefined symbol: (?!_ZNK?(?:3c10|2at|5torch))(?P<symbol>\w{1,80})', 'version .(?P<symbol>(?:hip|ROCR)_[\d.]+). not found']
    unless: 'lld(?:-link)?: error: undefined'
    cause: Parts of different releases are mixed, as when leftovers of one win the search for a library. It is not a matter of GPU support.
    cure: See which files load with LD_DEBUG=libs, then remove the leftovers or correct LD_LIBRARY_PATH and PYTHONPATH.
    reports: [ROCm/amdsmi#186]
  # Of these, the first that matches a line takes it.
  - id: optional-library-missing
    title: "The program looked for {library|a library} that it can do without"
    severity: note
    signs:
      - 'Could not load dynamic library .(?P<library>lib[\w+.-]+).*'
      - '(?P<library>lib[rn]ccl-(?:net|tuner|profiler)[\w.-]*): cannot open shared object file.*'
      - 'Unable to load cudart.*'
    cause: It tries plug-ins and other vendors' libraries, and goes on without them.
    cure: None is needed.
    reports: [ROCm/rccl#1454]
  - id: library-unreadable
    title: "{library|A library} exists, but may not be read"
    signs: ['(?P<library>lib[\w+.-]+): cannot open shared object file: Permission denied']
    cause: The user lacks rights on it or on a directory above it, or SELinux denies a mounted directory.
    cure: Check with `namei -l FILE`. Under SELinux, mount with :z.
  - id: library-missing
    title: "{library|A ROCm library} is not installed, or not on the library path"
    rules: [library-missing]
    signs:
      - '(?P<library>lib(?:amd|hip|roc(?!ks)|hsa|MIOpen|rccl|migraphx|aotriton)[\w+.-]*): cannot open shared object file'
    cause: >-
      It is part of ROCm. If it exists with another number at its end, the program was built for another release:
      that of libamdhip64.so is ROCm's major version.
    cure: >-
      Look with `find /opt/rocm* /usr/lib -name '{library|NAME}'`. If it is there, add its directory to LD_LIBRARY_PATH or
      /etc/ld.so.conf.d. If not, install it from the release that the program was built for.
    own_cure: Add the component with --with, or choose the release with --rocm. `inspect` lists all that is unresolved.
    reports: [ROCm/legacy-rocm-build#1578]
  - id: cuda-library-missing
    title: "The program was built for NVIDIA's GPUs, and wants {library|CUDA}"
    signs:
      - '(?P<library>lib(?:cu(?:da|blas|dnn|fft|rand|sparse|solver|pti|file)|nv|nccl|torch_cuda|c10_cuda)[\w+.-]*): cannot open shared object file'
    cause: That library is CUDA's. A plain `pip install` gives the CUDA build of most packages, and no ROCm provides it.
    cure: Replace the package that asks for it with its ROCm build, or remove it.
  - id: system-library-replaced
    title: "The program needs {library|an old library}, of which newer distributions have only a later version"
    signs:
      - '(?P<library>lib(?:xml2\.so\.2|tinfo\.so\.5|ncursesw?\.so\.5|(?:ssl|crypto)\.so\.1[\d.]*|ffi\.so\.[67]|python3\.[\w.]+|icu\w+\.so\.\d+)): cannot open shared object file'
    cause: >-
      It is the distribution's, not ROCm's, and the program was linked for another system. Ubuntu 25.10 and later have
      only libxml2.so.16, for one, and AMD's lld wants libxml2.so.2.
    cure: Install that version of the library, from an older release if need be, or use a base system that this ROCm release supports.
    reports: [ROCm/legacy-rocm-build#6194, ROCm/legacy-rocm-build#6046]
  - id: system-library-missing
    title: "The distribution's library {library|that the program needs} is not installed"
    signs:
      - '(?P<library>lib(?:numa|elf|dw|drm\w*|E?GL\w*|OpenCL|X\w+|xcb[\w-]*|g(?:lib|thread)-2\.0|g?omp|atomic|gfortran|stdc\+\+|z|zstd|bz2|lzma|ssl|curl|sqlite3|mpi\w*|openblas|ibverbs|vulkan|sndfile)\.so[\d.]*): cannot open shared object file'
    cause: It is not part of ROCm, and slim images lack it.
    cure: "Install its package, which `apt-file search {library|NAME}` or `dnf provides '*/{library|NAME}'` names."
  - id: other-library-missing
    title: "The loader cannot find {library|a library}"
    signs: ['(?P<library>lib[\w+.-]+): cannot open shared object file']
    cause: It is not one of ROCm's. If it is the program's own, as libllama and libggml are, the program was moved without it.
    cure: Add its directory to LD_LIBRARY_PATH, or run `sudo ldconfig` after installing it. `ldd PROGRAM` lists all that is unresolved.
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
    signs: ['Torch not compiled with CUDA enabled', 'Found no NVIDIA driver on your system', 'No CUDA GPUs are available']
    cause: A plain `pip install torch` gives the build for CUDA or for the CPU.
    cure: Install a build whose version ends in +rocm. `inspect WHEEL --arch {arch|TARGET}` tells whether it has the target.
