# Failures of a build.
format: 1
issues:
  - id: out-of-host-memory
    title: A process was killed or refused memory, most likely for lack of it
    signs:
      - '(?:^|[\d:] +)Killed(?:$| {2}| signal)'
      - 'exit (?:code|status):? 137\b'
      - 'Out of memory: Killed process'
      - 'virtual memory exhausted'
      - 'LLVM ERROR: out of memory'
      - 'TerminatedWorkerError'
      - 'std::bad_alloc'
    cause: It is the system's memory, not the GPU's. Loading a model has a peak, and so has generating kernels; hipBLASLt's has outgrown 64 GB.
    cure: Add swap, or raise the container's memory limit. In a build, use fewer jobs and one target.
    own_cure: Build one target with fewer jobs, add swap, or raise the engine's memory limit. `plan` shows the estimates.
    reports: [ROCm/hipBLASLt#1834]
  - id: disk-full
    title: The disk is full
    signs: ['o space left on device', "You don't have enough free space in", 'Disk quota exceeded']
    cause: ROCm's packages unpack to several GB each, and a build of Tensile writes up to some 200,000 files.
    cure: Free some space or inodes. pip unpacks into TMPDIR, which may be small.
    own_cure: Free some space or inodes; `clean` removes what gfxforge made. Finished steps are kept.
  - id: apt-key-expired
    title: apt cannot verify a repository's signature
    signs: ['\bEXPKEYSIG\b', '\bNO_PUBKEY\b']
    cause: Its key has expired or is missing. AMD's images up to ROCm 4.2 carry an expired one.
    cure: Import the current key; AMD's is at repo.radeon.com/rocm/rocm.gpg.key. Do not turn off the check.
    reports: [ROCm/legacy-rocm-build#1551]
  - id: apt-release-date
    title: apt refuses a repository's date
    signs: ['Release file for \S+ is (?:expired|not valid yet)']
    cause: The mirror is a snapshot or has fallen behind, or this machine's clock is wrong.
    cure: Check the clock. For a snapshot, set Acquire::Check-Valid-Until to false.
  - id: network
    title: A server could not be reached
    signs:
      - 'Temporary failure (?:resolving|in name resolution)'
      - 'Could not resolve (?:host|proxy|.[\w.-]+.$)'
      - '(?:Could not|Unable to|Failed to) connect to [\w.-]+(?::\w| port)'
      - 'dial tcp(?! 127\.0\.0\.1| \[::1\]).*(?:no such host|i/o timeout|connection refused|unreachable)'
      - 'Network is unreachable'
    cause: The build has no route or no name service. A container does not share the host's proxy, VPN or loopback address by itself.
    cure: Check the address and the proxy variables, or name a mirror that this machine reaches. Then run it again; finished steps are kept.
  - id: certificate
    title: A server's certificate is not trusted
    signs: ['ertificate verif(?:y|ication) failed', 'certificate signed by unknown authority']
    cause: A proxy signs with its own authority, or an old image's certificates have expired.
    cure: Add the authority to the image, or update its ca-certificates.
  - id: package-gone
    title: "The mirror does not have {package|a package that the build needs}"
    signs:
      - 'Unable to locate package (?!linux-(?:headers|modules))(?P<package>\S+)'
      - "Package .(?!linux-headers)(?P<package>[\\w.+-]+). has no installation candidate"
      - "Version .\\S+. for .(?P<package>[\\w.+-]+). was not found"
      - 'Failed to fetch \S+ +404'
    cause: The package lists are old, the repository that has it is not set up, or it has been renamed or dropped.
    cure: Run `apt update`, and check the name against the repository's release.
    own_cure: Debian's sid and experimental move on. Use a snapshot of the stack's date as the mirror, or update the recipe.
  - id: package-conflict
    title: The packages cannot be installed together
    signs: ['Unable to (?:correct problems|satisfy dependencies)', 'The following packages have unmet dependencies']
    cause: Two repositories offer different ROCm releases under the same names, or the mirror is in the middle of a transition.
    cure: Take ROCm from one repository and pin it, or use a snapshot.
  - id: checksum
    title: A download is not what was expected
    signs: ['Hash Sum mismatch', 'computed checksums? did NOT match', 'File has unexpected size', 'does not match expected value']
    cause: The mirror is being updated, a proxy has cached a broken copy, or the file has been replaced.
    cure: Try again. If it stays so, find out why before you accept the new checksum.
  - id: image-not-pulled
    title: The base image could not be pulled
    signs: ['toomanyrequests', 'pull access denied', 'manifest for \S+ not found', 'manifest unknown']
    cause: Docker Hub limits anonymous pulls. AMD's tags drop the .0 of x.y.0, and end in -full instead of -complete from 7.14.
    cure: Run `docker login`, or check the tag.
  - id: git-ref
    title: A git repository lacks the ref that was asked for
    signs: ["couldn't find remote ref", 'Remote branch \S+ not found']
    cause: Tags are rocm-X.Y.Z through 7.2 and therock-X.Y after it, and the libraries moved to rocm-libraries during 7.1 and 7.2.
    cure: Check the ref and the repository.
  - id: patch-rejected
    title: A patch does not apply
    signs: ['Hunk #\d+ FAILED', 'patch does not apply', "can't find file to patch", 'Reversed \(or previously applied\) patch']
    cause: It was made for another version, is already in this one, or names its files from another directory.
    cure: Make it against this version, with paths from the component's own root.
  - id: cmake-option-unused
    title: CMake did not use an option that it was given
    severity: warning
    signs: ['Manually-specified variables were not used by the project']
    cause: "This version does not read {unused|it}, so that changed nothing."
    cure: Use the name that this version reads. Some are read only once another option is on.
  - id: tensile-host-option-gone
    title: rocBLAS no longer reads BUILD_WITH_TENSILE_HOST
    severity: warning
    explains: [cmake-option-unused]
    when: ['(?:^|\s)BUILD_WITH_TENSILE_HOST$']
    cause: "It is gone since ROCm 5.0. CMake did not use {unused|it}."
    cure: For gfx803, `build` with --tensile no-asm or off takes the place of host-off.
  - id: instruction-not-on-target
    title: "The source uses an instruction that {arch|the target} does not have"
    signs:
      - 'error: (?:not a valid operand|instruction not supported on this GPU|invalid operand for instruction)'
      - 'error: .__builtin_amdgcn_\w+. needs target feature'
    cause: Its inline assembly or built-ins were written for another generation.
    cure: Use a version that supports the target, or turn off that part of it.
  - id: tensile-assembler
    title: The assembler refuses a kernel that Tensile wrote
    signs: ['(?:/assembly/|/build_tmp/ops/|Cijk_)\S*\.s:\d+:\d+: error: .*']
    cause: Tensile writes its kernels as text. This one has an instruction or a directive that the target or this release of LLVM lacks.
    cure: Read that line of the .s file, and correct the generator; or use the LLVM that this Tensile was released with.
    own_cure: Correct the generator with --patch tensile=FILE, or leave those kernels out with --tensile no-asm.
    reports: [ROCm/TheRock#154]
  - id: compiler-step-failed
    title: A step of the compiler failed
    signs: ['error: unable to execute command', 'error: [\w-]+ command failed (?:due to signal|with exit code)']
    consequence: true
    cause: The error before it says why.
    cure: Cure that.
  - id: cmake-too-old
    title: "The build needs CMake {version|of a later version}"
    signs: ['CMake (?P<version>[\d.]+) or higher is required', "cmake -E env: unknown option '--'"]
    cause: The base system's is older. rocBLAS 7.1 needs 3.24.4, and hipBLASLt 6.2 needs 3.25.2.
    cure: Install a newer one, as with `pip install cmake`.
    reports: [ROCm/rocm-libraries#1006]
  - id: cmake-package-missing
    title: "CMake cannot find {package|a package}"
    signs:
      - 'Could not find a package configuration file provided by(?: "(?P<package>[\w.+-]+)")?'
      - '(?<!-- )Could NOT find (?P<package>[\w.+-]+)'
      - 'Could not find \w+ using the following (?:names|files): (?P<package>[\w.+/-]+)'
      - 'The following required packages were not found:(?: - (?P<package>[\w.+-]+))?'
      - 'A required package was not found'
    when: 'CMake Error'
    general: true
    cause: Its development package is not installed, or lies outside CMAKE_PREFIX_PATH.
    cure: Install it. If it is hipblaslt and the target has none, configure rocBLAS with -DBUILD_WITH_HIPBLASLT=OFF.
    reports: [pytorch/pytorch#41886, ROCm/legacy-rocm-build#1379]
  - id: cxx-library-missing
    title: ROCm's clang cannot find the C++ library
    signs:
      - 'fatal error: .(?:cmath|cstdlib|cstddef|limits|iostream|type_traits|math\.h). file not found'
      - 'unable to find library -lstdc\+\+'
    cause: It takes the newest GCC directory that it finds, even one without headers. `-isystem /usr/include` hides math.h in the same way.
    cure: Install libstdc++-N-dev for the newest N in /usr/lib/gcc/x86_64-linux-gnu.
    reports: [ROCm/legacy-rocm-build#1843, ROCm/hip#3557]
  - id: device-libraries-missing
    title: clang cannot find ROCm's device libraries
    signs: ['cannot find ROCm device library', 'cannot find HIP runtime', 'oclc_abi_version_\d+\.bc.*(?:not found|No such file)']
    cause: They are not installed, lie elsewhere, or are older than the compiler or the target.
    cure: Install the rocm-device-libs that belong to this clang, or pass --rocm-path and --hip-device-lib-path.
    reports: [ROCm/legacy-rocm-build#3380]
  - id: target-not-detected
    title: The build looked for a GPU to learn its target, and found none
    signs: ['cannot determine amdgcn architecture', 'amdgpu-arch: No such file', 'No GPU arch specified for ROCm build']
    cause: No GPU is visible while an image is built. Some builds then fall back to gfx906 without a word.
    cure: Name the target in the variable that this version reads (GPU_TARGETS, AMDGPU_TARGETS or PYTORCH_ROCM_ARCH), and `inspect` the result.
    reports: [vllm-project/vllm#31060, ggml-org/llama.cpp#9641, huggingface/kernel-builder#142]
  - id: target-unknown-to-compiler
    title: "The compiler does not know the target {name|that it was given}"
    signs:
      - 'invalid target ID:? .?(?P<name>gfx[\w:+,;-]*)?'
      - 'unsupported (?:HIP|CUDA) gpu architecture:? .?(?P<name>gfx[\w:+,;-]*)?'
    cause: It is misspelt, is a list with the wrong separator, or is newer than this ROCm.
    cure: "`targets --arch NAME` gives the right spelling and the ROCm versions that serve it."
  - id: component-lacks-target
    title: "The component does not exist for {arch|this target}"
    signs:
      - 'Unsupported GPU target:? *(?P<arch>gfx\w+)?'
      - 'CK is not supported for target:? *(?P<arch>gfx\w+)?'
      - 'static.assert.*Unsupported architecture'
      - '\d: error: (?:#error )?"?(?:[Uu]nsupported|[Uu]nknown) (?:GPU |AMDGPU |gfx |target )?(?:arch|GPU)'
      - 'Tensile::FATAL: Architecture (?P<arch>gfx[0-9a-f]+)\S* not supported'
    cause: Support goes by component, release and target. Composable Kernel says so and then succeeds, with nothing built.
    cure: Leave the component out of the build, or use a release that has the target.
    own_cure: Leave it out with --without. `plan` shows what exists for a target.
    reports: [ROCm/TheRock#1062, ROCm/hipBLASLt#648]
  - id: tensile-no-logic
    title: "Tensile's generator found no logic files for {arch|the target}"
    signs: ['IndexError: list index out of range']
    when: [TensileCreateLibrary, '[Tt]ensilelite', LibraryLogic]
    cause: The component has no kernels for the target in this release. hipBLASLt has none before gfx908, nor for gfx10.
    cure: Leave it out, and steer PyTorch away from it with TORCH_BLAS_PREFER_HIPBLASLT=0.
    reports: [ROCm/hipBLASLt#648, ROCm/hipBLASLt#516]
  - id: hip-too-old
    title: llama.cpp needs HIP 6.1 or newer
    signs: ['At least ROCM/HIP V[\d.]+ is required']
    cause: Its HIP backend has dropped older releases.
    cure: Install ROCm 6.1 or newer, or use an older llama.cpp.
    own_cure: Build with --rocm 6.4, or --without llama-cpp.
  - id: argument-list-too-long
    title: A command line is longer than the system allows
    signs: ['Argument list too long']
    cause: Tensile names every kernel's object file in one link command, each by its whole path.
    cure: Build in a directory with a short path, or with fewer logic files. Later releases pass the names in a file.
    reports: [ROCm/hipBLASLt#2148, ROCm/Tensile#2074]
  - id: build-input-missing
    title: "The build needs {file|a file} that is not there"
    signs:
      - 'ninja: error: .(?P<file>[^'' ]+)., needed by .*missing and no known rule'
      - 'No rule to make target .(?P<file>[^'' ]+)., needed by'
    general: true
    cause: CMake took down a path that does not exist, or no longer does, as after an upgrade of ROCm, whose libraries have the version in their names.
    cure: Configure again in an empty directory. If it stays, see what lies at that path, and correct the option or the variable that names it.
    reports: [robertrosenbusch/gfx803_rocm62_pt24#2, justxi/rocm#187]
  - id: space-in-path
    title: A path with a space was split in two
    signs: ['error: no such file or directory: .(?:Files[/\\]|C:[/\\]Program.$)']
    cause: ROCm lies under Program Files, and the build passes that path without quotes.
    cure: Name it by its short form, as in C:/PROGRA~1/AMD/ROCm, or through a link whose path has no space.
    reports: [ROCm/MIOpen#3436]
  - id: build-may-not-write
    title: "The build may not write {file|a file}"
    signs:
      - "PermissionError: \\[Errno 13\\] Permission denied: '(?!/dev/)(?P<file>[^']*(?:/build|/Tensile|-packages/)[^']*)'"
      - 'file (?:INSTALL )?cannot (?:copy file|create directory|make directory|set permissions).*(?:Permission denied|privileges|not permitted)'
    general: true
    cause: It belongs to another user, as after a run under sudo, or was copied from a read-only place.
    cure: Build in a new directory of your own. To install without root, set CMAKE_INSTALL_PREFIX, or use a Python environment.
    reports: [NixOS/nixpkgs#302412]
  - id: build-stopped
    title: The build stopped
    signs:
      - 'error: too many errors emitted'
      - 'collect2: error: ld returned'
      - 'Error creating Tensile library'
      - 'CMake Error.* Error generating '
      - 'configure_file Problem configuring file'
      - 'subprocess\.CalledProcessError: '
      - 'error: subprocess-exited-with-error'
      - 'ERROR: Failed building wheel'
      - 'ERROR: A failure occurred in build\(\)'
    consequence: true
    cause: An error before it says why.
    cure: Cure that.
