# Errors of the linker in a build.
format: 1
issues:
  - id: library-too-large
    title: The library is too large to link
    signs:
      - 'relocation R_X86_64_\w+ out of range'
      - 'relocation truncated to fit'
      - 'failed to convert GOTPCREL relocation'
      - 'PC-relative offset overflow'
    cause: It holds device code for every target, and x86-64 code reaches only 2 GiB. Many targets, or debug information, take it past that.
    cure: Build for fewer targets, in GPU_TARGETS, AMDGPU_TARGETS or PYTORCH_ROCM_ARCH. Or compile with --offload-compress, if this clang has it.
    reports: [ROCm/rocBLAS#1448, pytorch/pytorch#138427]
  - id: static-library-not-pic
    title: "{library|An object file} is not position-independent"
    signs: ['(?P<library>lib[\w+-]+\.a)\(.*recompile with -fPI[CE]', 'recompile with -fPI[CE]']
    cause: A shared library needs that, and so does a program from a recent clang. The static Boost that MIOpen takes by default often is not.
    cure: Link to the shared form, for Boost with -DBoost_USE_STATIC_LIBS=OFF. Or build that library again with -fPIC.
    reports: [ROCm/MIOpen#1169, xuhuisheng/rocm-build#35, ROCm/hipBLASLt#825]
  - id: older-runtime-linked
    title: The linker took an older ROCm runtime than HIP needs
    signs: ['undefined reference(?: to .|: )hsa_\w+@+ROCR_\d']
    cause: The distribution's libhsa-runtime64 is found before ROCm's own. On Ubuntu 24.04, Open MPI brings it in.
    cure: Remove the package libhsa-runtime64-1, or add `-Wl,-rpath-link,/opt/rocm/lib` to LDFLAGS and configure again.
    reports: [ROCm/TheRock#474, pytorch/pytorch#137858]
  - id: ck-mismatch
    title: The installed Composable Kernel lacks parts that MIOpen uses
    signs:
      - 'undefined (?:reference to .|symbol: (?:void )?)(?:_ZN2ck16|ck::)tensor_operation'
      - 'include could not find requested file: \S*/composable_kernel\w+\.cmake'
    cause: MIOpen needs the commit that it pins, built for the same targets.
    cure: Build that commit, or configure MIOpen with -DMIOPEN_USE_COMPOSABLEKERNEL=OFF.
    reports: [ROCm/TheRock#2227, ROCm/MIOpen#2700]
  - id: cmake-target-unknown
    title: "The build links to {name|a CMake target}, which nothing has defined"
    signs:
      - '(?:cannot find|unable to find library) -l(?P<name>\w+::[\w-]+)'
      - 'links to(?: target)?:? "?(?P<name>[\w-]+::[\w-]+)"? but the target was not found'
    cause: The package that should define it was not found, or is of a release that names it otherwise.
    cure: Put the prefix of the source's own ROCm release in CMAKE_PREFIX_PATH, and configure in an empty directory.
    reports: [ROCm/MIOpen#48]
  - id: link-library-missing
    title: "The linker cannot find the library {library|that it was given}"
    signs: ['cannot find -l(?!pthreads)(?P<library>[\w+.-]*[\w+])', 'unable to find library -l(?!pthreads)(?P<library>[\w+.-]*[\w+])']
    general: true
    cause: Its development package is not installed, its directory is not searched, or its name differs, if only in case.
    cure: "Look for lib{library|NAME}.so. Install the package that has it, or add its directory with -L."
    reports: [ROCm/MIOpen#3189]
  - id: link-symbol-missing
    title: The linker finds no definition of a symbol
    # CMake's own probes fail on the pthread functions.
    signs: ['undefined reference to .(?!pthread_)', ': error: undefined (?:hidden |protected )?(?:symbol|reference)\b(?!: pthread_)']
    general: true
    cause: A library is not on the link line, was built without that part, or is of another release than the headers that were used.
    cure: Find the library that should have it with `nm -DC`. Make sure that only one ROCm is on the search paths, and build in an empty directory.
    reports: [rocm-arch/rocm-arch#56, ROCm/TheRock#1276]
