# Failures before the first compile: CMake, and steps that were left out. A CMake error and its reason count as one line.
format: 1
issues:
  - id: cmake-too-new
    title: This CMake refuses files that were written for an old one
    signs: ['Compatibility with CMake < [\d.]+ has been removed', 'Policy CMP\d+ may not be set to OLD behavior']
    cause: CMake 4 dropped what versions before 3.5 did. Files of ROCm 6.3 and older, and libraries inside PyTorch, still ask for it.
    cure: Set CMAKE_POLICY_VERSION_MINIMUM=3.5 in the environment, where nested builds see it too. Or `pip install 'cmake<4'`, which a policy set to OLD needs.
    reports: [lamikr/rocm_sdk_builder#238]
  - id: cmake-package-version
    title: "CMake finds {package|a package}, but of a version that the build does not take"
    signs:
      - 'Could not find a configuration file for package "(?P<package>[\w.+-]+)"'
      - '(?<!-- )Could NOT find (?P<package>[\w.+-]+): Found unsuitable version'
    when: 'CMake Error'
    cause: The message names both versions. Mostly the source is of another release than the installed ROCm, or an older copy is found first.
    cure: Check out the tag of the installed release, or install the version that is asked for and put its prefix first in CMAKE_PREFIX_PATH.
    reports: [ROCm/rocm-cmake#47]
  - id: rocm-cmake-missing
    title: "ROCm's CMake modules lack {name|what the build uses}"
    signs:
      - 'Unknown CMake command "(?P<name>rocm_\w+)"'
      - 'include could not find (?:requested|load) file: (?P<name>ROCM[A-Z]\w+)'
    cause: rocm-cmake is not installed, or an older one is found first.
    cure: Install the rocm-cmake of the source's release, remove older copies, and put its prefix in CMAKE_PREFIX_PATH.
    reports: [ROCm/MIOpen#2025, ROCm/MIOpen#1473]
  - id: cmake-library-not-found
    title: CMake did not find a library or a header that a target uses
    signs: ['variables are used in this project, but they are set to NOTFOUND']
    unless: 'HALF_INCLUDE_DIR(?: \(ADVANCED\))?$'
    cause: The next lines name its variable. Its development package is not installed, or this ROCm no longer has it.
    cure: Install it, or set that variable to its path. A name with HCC in it needs a later source, since ROCm dropped that compiler.
    reports: [pytorch/pytorch#45623, pytorch/pytorch#31049]
  - id: cmake-package-broken
    title: An installed package's CMake files name a path that does not exist
    signs:
      - 'Imported target "[\w:+-]+" includes non-existent path'
      - 'The imported target "[\w:+-]+" references the file'
      - 'include could not find (?:requested|load) file: \S+[Tt]argets\.cmake'
    general: true
    cause: They work out their prefix from where they were found, which a link or a moved ROCm upsets. Or only a part of the package is installed.
    cure: Set CMAKE_PREFIX_PATH and ROCM_PATH to the real directory, and configure in an empty one. Reinstall the package if the file is nowhere.
    reports: [ROCm/rocBLAS#1414, ROCm/rocBLAS#1277]
  - id: fortran-missing
    title: The build needs a Fortran compiler
    signs: ['No CMAKE_Fortran_COMPILER could be found', 'CMAKE_Fortran_COMPILER: +\S+ +is not a full path', 'CMAKE_Fortran_PREPROCESS_SOURCE']
    cause: ROCm's BLAS libraries turn that language on for their tests and their Fortran bindings.
    cure: Install gfortran, or name a compiler in FC.
    reports: [ROCm/TheRock#52, ROCm/rocm-libraries#1608]
  - id: rocm-compiler-missing
    title: "ROCm's tools cannot find {program|their compiler}"
    signs:
      - 'Can.t exec "(?P<program>[^"]*(?:clang[\w+-]*|hcc))": No such file'
      - 'sh: (?:line )?\d+: (?P<program>/\S*/(?:amd)?clang[\w+-]*): (?:not found|No such file)'
      - 'FileNotFoundError: `*(?P<program>[^` ]+)`* either not found or not executable'
      - "FileNotFoundError: .*No such file or directory: '(?P<program>[^']*(?:clang\\+*|clang-offload-bundler))'"
    cause: hipcc and Tensile look for LLVM below ROCM_PATH, or else /opt/rocm. It is not installed there.
    cure: Install rocm-llvm. If it lies elsewhere, set ROCM_PATH and HIP_CLANG_PATH, and put both bin directories on PATH.
    reports: [ROCm/rocBLAS#1182, xuhuisheng/rocm-build#6]
  - id: build-tool-missing
    title: "CMake cannot find {tool|a compiler or a build program}"
    signs:
      - 'No (?P<tool>CMAKE_\w+_COMPILER) could be found'
      - 'The (?P<tool>CMAKE_\w+_COMPILER): .*is not a full path'
      - 'Could not find compiler set in environment variable'
      - 'unable to find a build program corresponding to "(?P<tool>[^"]+)"'
    general: true
    cause: It is not installed, not on PATH, or not at the path that was given.
    cure: Install it, or give its whole path. ROCm's compilers are in /opt/rocm/bin, which is not on PATH by itself.
  - id: compiler-test-failed
    title: The compiler fails CMake's first test
    signs: ['is not able to compile a simple test program']
    symptom: true
    cause: The compiler's own words follow this message. Mostly its installation is incomplete, or it refuses a flag from the environment.
    cure: Unset CFLAGS, CXXFLAGS and LDFLAGS, and compile an empty program with it by hand.
    reports: [ROCm/rocBLAS#1182]
  - id: submodules-missing
    title: The source's submodules are not checked out
    signs:
      - 'Did you run .git submodule update'
      - 'The source directory \S*(?:third[_-]party|extern\w*|deps)/\S+ does not contain a CMakeLists\.txt'
    cause: A plain clone leaves their directories empty, and so does GitHub's archive of a tag.
    cure: Run `git submodule sync && git submodule update --init --recursive`. If one stays empty, add --force.
    reports: [pytorch/pytorch#25002, ROCm/pytorch#728]
  - id: torch-not-hipified
    title: PyTorch's sources have not been translated to HIP
    signs:
      - '/(?:c10|ATen|THH)/\S*(?:hip_cmake_macros|HIPConfig|THHGeneral)\.h\.in does not exist'
      - 'Cannot find source file: \S*(?:c10|ATen|caffe2)/\S*hip/'
      - 'No SOURCES given to target: (?:c10|torch)_hip'
      - "can't open file '[^']*amd_build/build_amd\\.py'"
    cause: The repository has only their CUDA form. A script writes the HIP files, and setup.py does not run it.
    cure: Run `python tools/amd_build/build_amd.py` at the top of a git checkout, and again after each pull. Then build in an empty directory.
    reports: [pytorch/pytorch#134555, pytorch/pytorch#21838]
  - id: rocm-version-unknown
    title: The build cannot read ROCm's version
    signs: ['file failed to open for reading.*/\.info/version', 'rocm_version\.h\W+(?:No such file|file not found|could not be found)']
    cause: It reads a file of AMD's package rocm-core, which other packagings lack, and which has moved between releases.
    cure: Install rocm-core, and set ROCM_PATH to its prefix. For .info/version-dev, use a later PyTorch, or copy .info/version to that name.
    reports: [rocm-arch/python-pytorch-rocm#32]
  - id: aotriton-missing
    title: PyTorch's build lacks AOTriton, its library for attention
    signs:
      - 'fatal error: .?aotriton/[\w/]+\.h'
      - 'libaotriton\w*\.(?:a|so)., needed by'
      - 'download-aotriton\w*\.cmake.*Each download failed'
    cause: The build downloads one for its ROCm version, or takes the one at AOTRITON_INSTALLED_PREFIX, which must be of the release that it pins.
    cure: >-
      Unset that variable, or point it at the pinned release. For a target that AOTriton does not serve, set both
      USE_FLASH_ATTENTION=0 and USE_MEM_EFF_ATTENTION=0. PyTorch 2.3 needs the library even so.
    reports: [pytorch/pytorch#125230, pytorch/pytorch#169920]
  - id: download-failed
    title: CMake could not download a dependency
    signs: ['Each download failed', 'Failed to clone repository']
    symptom: true
    cause: The build fetches some of its dependencies itself. The lines around this one give the address and the reason.
    cure: Install that dependency beforehand, or give the build a route to that address.
    reports: [pytorch/pytorch#169920]
  - id: miopen-databases-not-fetched
    title: MIOpen's checkout lacks its kernel databases
    signs: ['file failed to open for reading.*\.kdb\.bz2', '\.kdb\.bz2 is not a bzip2 file', 'db could not be extracted, file is empty']
    when: ['CMake Error', 'FAILED: ', '\] Error \d']
    cause: They are kept outside git, in Git LFS and later in DVC. A clone has only pointers to them, or nothing.
    cure: Install git-lfs, and run `git lfs pull --exclude=`. In rocm-libraries, run `dvc pull`.
    reports: [ROCm/MIOpen#2255, ROCm/rocm-libraries#1594, pytorch/builder#1541]
  - id: miopen-mlir-missing
    title: MIOpen's build cannot find rocMLIR
    signs: ['fatal error: .?Miir\.h', 'Could not find LIBMLIRMIOPEN', 'configuration file provided by "rocMLIR"']
    cause: Some optional solvers use it, as a static library of the commit that MIOpen pins.
    cure: Configure with -DMIOPEN_USE_MLIR=OFF, or build it with MIOpen's install_deps.cmake.
    reports: [rocm-arch/rocm-arch#942, ROCm/MIOpen#1604]
