# Lines that look alarming and do no harm.
format: 1
issues:
  - id: miopen-no-kernel-database
    title: MIOpen has no precompiled kernels for this card
    severity: note
    signs: ['Missing system database file', 'Unable to read system database file', 'File is unreadable: \S*\.fdb\.txt']
    cause: It compiles what it needs instead, so the first run is slow. Results are not affected.
    cure: None is needed. `run` keeps the compiled kernels, and --with miopen-kernels compiles them in advance.
    reports: [ROCm/MIOpen#1606]
  - id: hipblaslt-fallback
    title: PyTorch uses hipBLAS in place of hipBLASLt
    severity: note
    signs:
      - '(?:Attempting to use hipBLASLt.*)?Overriding blas backend to hipblas'
      - 'Warning: Attempting to use hipBLASLt on an? unsupported architecture'
      - 'error: \w+ when calling hipblasLt.*Will attempt to recover'
    cause: hipBLASLt does not serve this GPU or this call, and PyTorch falls back.
    cure: None is needed. TORCH_BLAS_PREFER_HIPBLASLT=0 silences it.
    reports: [pytorch/pytorch#138067]
  - id: tensile-module-search
    title: Tensile is searching its modules for a kernel
    severity: note
    signs: ['Cannot find the function: Cijk_', 'hipModuleGetFunction: Returned hipErrorNotFound']
    cause: It asks each module in turn, and the runtime logs every miss.
    cure: None is needed, unless `kernel not found in any loaded module` follows.
    reports: [ROCm/Tensile#1791]
  - id: miopen-optional-part
    title: MIOpen goes on without an optional solver
    severity: note
    signs:
      - 'MIOpen\(HIP\): Warning \[IsEnoughWorkspace\]'
      - 'Warning \[\w+\] CK grouped conv library not found.*'
    cause: That solver is absent or needs more workspace, so another is chosen. It may be slower.
    cure: None is needed.
  - id: no-card-names
    title: libdrm has no table of card names
    severity: note
    signs: ['amdgpu\.ids: No such file or directory']
    cause: The card is then shown as AMD Radeon Graphics. Nothing else changes.
    cure: None is needed.
  - id: amdsmi-unavailable
    title: PyTorch cannot use amdsmi
    severity: note
    signs: ["Can't initialize amdsmi"]
    cause: It wants that library only for monitoring and for counting devices early.
    cure: None is needed.
  - id: attention-fallback
    title: PyTorch has no fused attention for this GPU
    severity: note
    signs: ['Torch was not compiled with (?:memory efficient|flash) attention', 'attention on .* GPU is still experimental']
    cause: It computes attention by plain matrix products, which takes more time and memory.
    cure: None is needed.
  - id: signals-leaked
    title: The runtime counts signals that were not freed
    severity: note
    signs: ['Resource leak detected by SharedSignalPool']
    cause: A ROCr with assertions, such as Debian's, says so when a sound program ends.
    cure: None is needed.
  - id: other-firmware
    title: The initramfs lacks firmware of other cards
    severity: note
    signs: ['Possible missing firmware .*amdgpu/']
    cause: The driver lists the files of every card that it knows. It matters only if yours fails to start.
    cure: None is needed.
    reports: [ROCm/legacy-rocm-build#557]
  - id: debconf
    title: debconf has no terminal
    severity: note
    signs: ['debconf: (?:unable to initialize frontend|delaying package configuration)']
    cause: Image builds have none, so packages take their defaults.
    cure: None is needed.
