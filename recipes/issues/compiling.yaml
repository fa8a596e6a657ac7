# Errors of the compiler in a build.
format: 1
issues:
  - id: hip-compiled-by-gcc
    title: GCC was given HIP code
    signs:
      - 'error: unrecognized command.line option .(?:--offload-(?:arch|compress)|--hip-|--amdgpu-target|-f(?:no-)?gpu-rdc|-mllvm|-parallel-jobs)'
      - 'error: language hip not recognized'
    cause: CMake took the system's C++ compiler, and only clang compiles HIP.
    cure: Configure in an empty directory with CXX=/opt/rocm/bin/amdclang++, or with hipcc. CMake keeps the compiler that it found first.
    reports: [ROCm/MIOpen#1416]
  - id: llvm-tools-mismatch
    title: A tool of LLVM is of another release than the build expects
    signs:
      - 'clang[\w+.-]*: error: unknown argument:? .-'
      - '(?:clang|lld|llc|opt)[\w+.() -]*: Unknown command line argument'
      - "clang-offload-bundler: error: Can't find bundles for"
    cause: It does not know an option or a name that it was given. Often the system's LLVM, or an older ROCm's, is found first.
    cure: Put the LLVM of the source's own ROCm release first on PATH, and set ROCM_PATH. If the option is GCC's, take it out of CXXFLAGS.
    reports: [ROCm/TheRock#206, justxi/rocm#187]
  - id: bitcode-mismatch
    title: The device libraries were built by another LLVM than this compiler
    signs: ["\\(Producer: 'LLVM[^']*' Reader: 'LLVM", "linking module flags 'amdgpu_code_object_version': IDs have conflicting"]
    cause: They are bitcode, which an older LLVM cannot read.
    cure: Use the clang and the rocm-device-libs of one release. --rocm-device-lib-path chooses among several.
    reports: [ROCm/MIOpen#99, ROCm/ROCR-Runtime#166]
  - id: hardening-flags
    title: A hardening flag for the CPU reached the GPU's compile
    signs:
      - "option 'cf-protection=\\w+' cannot be specified on this target"
      - 'Cannot select: \S+ i64 = FrameIndex<0>'
      - 'undefined (?:hidden )?symbol: __stack_chk_(?:fail|guard)'
    cause: Distributions put -fcf-protection and -fstack-protector in CXXFLAGS, and older clangs apply them to device code too.
    cure: Add `-fcf-protection=none -fno-stack-protector`, or put -Xarch_host before each such flag.
    reports: [rocm-arch/rocm-arch#604, rocm-arch/rocm-arch#789]
  - id: libstdcxx-assertions
    title: libstdc++'s assertions call a host function from device code
    signs: ['error: reference to __host__ function .(?:std::)?__glibcxx_assert_fail']
    cause: GCC's headers check their arguments under _GLIBCXX_ASSERTIONS, and from GCC 15 in every unoptimised build. This clang has no device form of that call.
    cure: >-
      Take out -D_GLIBCXX_ASSERTIONS, and add -D_GLIBCXX_NO_ASSERTIONS. Or use an older GCC's headers, with --gcc-install-dir,
      or a clang that has llvm/llvm-project#144886.
    reports: [NixOS/nixpkgs#468809, lamikr/rocm_sdk_builder#12]
  - id: noinline-macro
    title: HIP's macro __noinline__ breaks GCC's headers
    signs: ["error: use of undeclared identifier 'noinline'", '\| +\[\[__gnu__::__noinline__\]\]']
    cause: libstdc++ uses that word as an attribute, in <memory> from GCC 12 and in <format> from GCC 16.
    cure: Use a later ROCm, or an older GCC's headers. Or include the standard headers before HIP's.
    reports: [ROCm/hip#2678, ROCm/rocm-systems#9897]
  - id: host-headers-refused
    title: The compiler refuses a header of the system's C or C++ library
    signs:
      - '/include/c\+\+/\d[\w./+-]*:\d+:\d+: error: '
      - '/include/g\+\+-v\d[\w./+-]*:\d+:\d+: error: '
      - '/__clang_(?:cuda|hip)_\w+\.h:\d+:\d+: error: '
      - '/bits/mathcalls[\w-]*\.h:\d+:\d+: error: '
    unless: &at-run-time ['HIPRTC_ERROR_COMPILATION', 'MIOpen(?:\(HIP\))?:? (?:Error|Warning)']
    symptom: true
    cause: ROCm's clang takes the newest GCC's headers, which may be newer than it can read. A misused template ends in those headers too.
    cure: If the source compiles elsewhere, install an older GCC and name it with --gcc-install-dir, or use a later ROCm.
    reports: [llvm/llvm-project#57544]
  - id: boost-too-old
    title: This Boost is too old for the system's C library
    signs: ["thread_data\\.hpp:.*error: (?:function-like macro '__sysconf'|missing binary operator)"]
    cause: From glibc 2.34, PTHREAD_STACK_MIN is a call and no constant. Boost 1.72, which older MIOpens fetch, tests it in the preprocessor.
    cure: Use the system's Boost, or name a later one in MIOpen's requirements.txt.
    reports: [rocm-arch/rocm-arch#676]
  - id: include-left-out
    title: "The source uses {name|a standard name} without including its header"
    signs:
      - "error: '(?:std::)?(?P<name>u?int(?:\\d+|ptr|max)_t)' (?:does not name a type|was not declared|has not been declared|in namespace 'std')"
      - "error: (?:unknown type name|use of undeclared identifier|no type named) '(?P<name>u?int(?:\\d+|ptr|max)_t)'"
    unless: *at-run-time
    cause: It relied on other headers to bring in <cstdint>. Those of GCC 13 and 15 do so less than before.
    cure: 'Add `#include <cstdint>` to that file, or `-include cstdint` to CXXFLAGS. Or use an older GCC.'
    reports: [pytorch/pytorch#153933]
  - id: warning-as-error
    title: "The build treats the warning {warning|of a newer compiler} as an error"
    signs: ['error: .*\[-Werror(?:=|,-W)(?P<warning>[\w#+-]+)']
    unless: *at-run-time
    general: true
    cause: It has -Werror, and this compiler warns of more than the one that the source was tested with. PyTorch's FBGEMM does so from GCC 12.
    cure: "Add -Wno-error={warning|NAME} to both CFLAGS and CXXFLAGS, and configure again. For FBGEMM, USE_FBGEMM=0 leaves it out."
    reports: [pytorch/pytorch#77939, pytorch/pytorch#129358]
  - id: ck-lacks-target
    title: "This Composable Kernel does not know {arch|one of the targets}"
    signs: ['error: use of undeclared identifier .CK_\w*BUFFER_RESOURCE_3RD_DWORD', '/ck_tile/\S+ error: .*get_compiler_target']
    unless: *at-run-time
    cause: Its headers list the targets by name. PyTorch and others hold a copy of their own, so the installed ROCm's does not count.
    cure: >-
      Move that submodule to a commit that knows the target, or take the target out of the list. Or leave Composable Kernel
      out, in recent PyTorch with USE_ROCM_CK_GEMM=0 and USE_ROCM_CK_SDPA=0.
    reports: [ROCm/TheRock#6832, ROCm/TheRock#4768, ROCm/TheRock#6437]
  - id: warp-size-not-constant
    title: The source takes the wavefront's size for a constant
    signs:
      - "non-constexpr function 'operator int' cannot be used in a constant expression"
      - "error: constexpr (?:variable|function) '\\w*(?i:warp|wave)\\w*' (?:must be initialized by|never produces) a constant"
      - 'error: use of undeclared identifier .__AMDGCN_WAVEFRONT_SIZE'
    when: ['warpSize', '__AMDGCN_WAVEFRONT_SIZE']
    unless: *at-run-time
    cause: From ROCm 7, warpSize is known only at run time, and the compiler's macro for it is being withdrawn.
    cure: Use a release of the source that was made for ROCm 7, or build with ROCm 6. In your own code, take 64 under `__GFX8__` or `__GFX9__`, and else 32.
    reports: [ROCm/rocm-libraries#3153, ROCm/rocBLAS#1645]
  - id: hip-platform-undefined
    title: HIP's headers are not told which platform they are for
    signs: ['Must define exactly one of __HIP_PLATFORM']
    cause: hipcc defines it, and a plain C++ compiler does not. ROCm 6 no longer takes the old name, __HIP_PLATFORM_HCC__.
    cure: Add -D__HIP_PLATFORM_AMD__ to CFLAGS and CXXFLAGS, or link to CMake's target hip::host.
    reports: [ROCm/legacy-rocm-build#1789, ROCm/hipBLASLt#1697]
  - id: rocm-api-mismatch
    title: "The source uses {name|a name} that this ROCm's headers do not have"
    signs:
      - "error: (?:use of undeclared identifier|unknown type name|no (?:member|type|template) named) '(?P<name>_*(?:hip|HIP|roc|ROC|miopen|nccl|hsa_|gcnArch)\\w*)'"
      - "error: '(?P<name>_*(?:hip|HIP|roc|ROC|miopen|nccl|hsa_)\\w+)' (?:was not declared|does not name a type|has not been declared)"
      - "error: '(?:struct )?hip\\w+'.* has no member named '(?P<name>\\w+)'"
    unless: [HIPRTC_ERROR_COMPILATION, 'Must define exactly one of __HIP_PLATFORM']
    general: true
    cause: It was written for a later or an earlier release; 6.0 and 7.0 removed many names. Or an older ROCm's headers in /usr/include are found first.
    cure: Check out the tag or the branch that was made for the installed ROCm. Remove the distribution's HIP packages if you use AMD's.
    reports: [ROCm/apex#115, YellowRoseCx/koboldcpp-rocm#136, ROCm/legacy-rocm-build#6110]
  - id: cuda-left-in-hip-build
    title: "A build for ROCm met CUDA's {name|names}"
    signs:
      - 'fatal error: .?(?P<name>cu(?:da|blas|dnn|rand|sparse)\w*\.h)\b'
      - "error: (?:use of undeclared identifier|unknown type name) '(?P<name>cu(?:da|blas)[A-Z]\\w+)'"
    when: ['hipcc', 'HIPCC', 'HIP object', '/hip/', '/opt/rocm', 'USE_ROCM', 'when compiling for gfx']
    cause: That file was not translated to HIP, or the translation does not know the name.
    cure: Run the project's hipify step again, in PyTorch `python tools/amd_build/build_amd.py`, and build in an empty directory. If it stays, that part has no port.
    reports: [pytorch/pytorch#63280, pytorch/pytorch#9219]
  - id: half-missing
    title: The build cannot find ROCm's package half
    signs: ['fatal error: .?(?:half/)?half\.hpp', 'HALF_INCLUDE_DIR(?: \(ADVANCED\))?$', 'Could not find HALF_INCLUDE_DIR']
    when: ['fatal error: ', 'CMake Error']
    unless: *at-run-time
    cause: ROCm's has half/half.hpp. A distribution's, such as libhalf-dev, has half.hpp with no directory, and older sources ask for that.
    cure: Install ROCm's `half`. Or put the header where the source expects it, and name the directory in HALF_INCLUDE_DIR.
    reports: [ROCm/MIOpen#2672, ROCm/MIOpen#153]
  - id: openmp-missing
    title: ROCm's clang has no OpenMP
    signs: ["fatal error: 'omp\\.h' file not found", '(?:cannot find|unable to find library) -lomp\b']
    cause: AMD packages it apart from the compiler. Tests and benchmarks use it on the CPU.
    cure: Install openmp-extras-dev or rocm-openmp-sdk; with a distribution's clang, its libomp-dev. Or build without the clients.
    reports: [ROCm/rocBLAS#1182, ROCm/hip#3069]
  - id: reference-blas-missing
    title: The build lacks a BLAS for the CPU
    signs:
      - 'fatal error: .?(?:cblas|(?:blis/)?blis|lapacke)\.h'
      - 'error: undefined symbol: cblas_'
      - 'undefined reference to .cblas_'
      - 'configuration file provided by "(?:cblas|lapack)"'
    cause: The tests and benchmarks of rocBLAS and hipBLASLt compare with one. The libraries themselves need none.
    cure: Build without the clients, or run `install.sh -dc`, which fetches it. With the system's, add its include directory and -lcblas.
    reports: [ROCm/rocm-libraries#5705, ROCm/rocBLAS#1187]
  - id: rocm-header-moved
    title: "{library|A library}.h is not where the source looks for it"
    signs: ['fatal error: .?(?P<library>(?:roc|hip)(?:blas|sparse|solver|fft|rand)|rccl)\.h\b']
    cause: From ROCm 5.2, each library's headers lie in a directory of its name, and ROCm 6 dropped the old places.
    cure: "Include <{library|NAME}/{library|NAME}.h>, or add that directory with -I. Install the development package if it is not there either."
    reports: [pytorch/pytorch#80848]
  - id: rocm-header-missing
    title: "The headers of {library|a ROCm library} are not found"
    signs:
      - 'fatal error: .?(?P<library>(?:roc|hip|amd_|hsa)[\w-]*|miopen|rccl|thrust|ck|ck_tile)/[\w./+-]+\W+(?:No such file|file not found)'
      - 'fatal error: .?(?P<library>roctracer|roctx)\w*\.h\W+(?:No such file|file not found)'
    unless: '(?<![\w/])hip/hip_runtime(?:_api)?\.h\W+(?:No such file|file not found)'
    cause: Each library's headers are in a development package of their own. Or ROCm lies elsewhere than the build looks.
    cure: Install that library's -dev package (rocthrust-dev for thrust), of the same release as the rest, and set ROCM_PATH to its prefix.
    own_cure: Build the image with --with toolchain and that library. In a recipe, add its package to `build_packages`.
    reports: [ROCm/pytorch#306, ggml-org/llama.cpp#10236]
  - id: header-missing
    title: "The compiler cannot find {header|a header}"
    signs:
      - "fatal error: '(?P<header>[\\w./+-]+)' file not found"
      - 'fatal error: (?P<header>[\w./+-]+\.(?:h|hh|hpp|cuh|inc)): No such file or directory'
    general: true
    cause: A development package is not installed, lies outside the search path, or is of a version without that file. If the header is the project's own, a step that writes it was left out.
    cure: "`apt-file search {header|FILE}` or `dnf provides '*/{header|FILE}'` names the package. Install it, and configure again."
    reports: [ROCm/MIOpen#106]
  - id: kernel-too-large
    title: "A kernel needs more {resource|memory} than the target allows"
    signs: ['error: .*(?P<resource>local memory|stack frame size) \(\d+\) exceeds limit']
    cause: Its shared arrays or its private ones were sized for another GPU. Most targets have 64 KiB of local memory for a workgroup.
    cure: Use smaller tiles or arrays, or leave out that kernel. Build with optimisation, without which frames are far larger.
    reports: [iree-org/iree#21252]
  - id: compiler-crashed
    title: The compiler crashed
    signs: ['error in backend: ', 'error: Illegal instruction detected', 'PLEASE submit a bug report to', 'internal compiler error: ']
    symptom: true
    cause: It has a fault, or the source asks for an operation that one of the targets lacks.
    cure: Name only your own target, build as Release, and clear CXXFLAGS. If it stays, try another release of the compiler.
    reports: [pytorch/pytorch#83795, ROCm/rocm-systems#6817]
