# Failures of Tensile, which writes the kernels of rocBLAS and hipBLASLt while they are built.
format: 1
issues:
  - id: tensile-hidden
    title: Python finds another Tensile than the one that the build installed
    signs: ['No module named .Tensile\.\w+']
    cause: >-
      A package named Tensile is there, but lacks this module. The build's environment sees the system's packages and
      PYTHONPATH too, so a copy there can hide its own. An old pip has led to the same message.
    cure: >-
      Uninstall any Tensile outside the build's environment, unset PYTHONPATH, and upgrade pip. Then configure again in an
      empty directory.
    reports: [lamikr/rocm_sdk_builder#251, ROCm/rocBLAS#1296]
  - id: tensile-outside-environment
    title: "The build's Tensile ran the code of another, in {directory|the system's packages}"
    signs: ['File "(?![^"]*virtualenv)(?P<directory>[^"]+-packages)/Tensile/TensileCreateLibrary[\w/]*\.py"']
    when: 'File "[^"]*virtualenv[^"]*/Tensile/bin/'
    cause: The traceback starts in the build's environment, and goes on outside it. hipBLASLt's Tensile and rocBLAS's share their name, and little else.
    cure: Uninstall that copy or take it off PYTHONPATH, and configure again in an empty directory.
    reports: [lamikr/rocm_sdk_builder#67]
  - id: tensile-import-retried
    title: Tensile's launcher looks for its package a second time
    severity: note
    signs: ['ModuleNotFoundError: No module named .Tensile(?![\w.])']
    when: 'During handling of the above exception'
    cause: It catches this error, and then tries the directory above its own. The traceback after it shows the failure.
    cure: None is needed.
    reports: [ROCm/hipBLASLt#1920]
  - id: tensile-mismatch
    title: This Tensile is not the one that the library was written for
    signs:
      - 'ImportError: cannot import name \S+ from .Tensile\b'
      - 'TensileCreateLibrary\S*: error: (?:unrecognized arguments|argument \S+ invalid choice)'
    cause: >-
      Its options and modules change from release to release, and hipBLASLt has a fork under the same name. A build
      directory keeps the files of the one that it had before.
    cure: Take the library and Tensile from the same ROCm tag, and configure in an empty directory.
    reports: [ROCm/hipBLASLt#1697]
  - id: tensile-rocisa
    title: hipBLASLt's Tensile lacks its compiled module, rocisa
    signs: ['ImportError: cannot import name \S+ from .rocisa\b', 'ModuleNotFoundError: No module named .rocisa\b']
    cause: CMake builds that module. Run from the sources, Python finds only the directory of that name, or nothing.
    cure: Build rocisa first, with the same Python, and put the directory with its library on PYTHONPATH.
    reports: [ROCm/hipBLASLt#1886]
  - id: tensile-assembler-differs
    title: The assembler is not the one that Tensile expects
    signs: ['FATAL: Cached asm caps differ from derived']
    cause: Tensile tries instructions on the assembler, and compares the answers with a table that was made with its own release's LLVM.
    cure: Use the clang of Tensile's own ROCm release. With a distribution's clang, pass --ignore-asm-cap-cache to TensileCreateLibrary.
    reports: [ROCm/Tensile#1612]
  - id: msgpack-missing
    title: Tensile needs msgpack's C++ headers
    signs:
      - 'fatal error: .?msgpack\.h(?:pp)?\b'
      - 'configuration file provided by "msgpack[\w-]*"'
    cause: The Python package msgpack, which pip installs for Tensile, does not have them. From msgpack 4, they are apart from the C library too.
    cure: Install libmsgpack-cxx-dev (libmsgpack-dev on older systems, msgpack-cxx on Arch).
    reports: [lamikr/rocm_sdk_builder#219, ROCm/hipBLASLt#677]
