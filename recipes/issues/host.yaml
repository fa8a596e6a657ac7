# What keeps a GPU from working on a host. `doctor` raises these by id, and `explain` by their signs.
# A report written OWNER/REPO#NUMBER is a GitHub issue. docs/explain.md describes the keys.
format: 1
issues:
  - id: no-gpu
    title: No AMD GPU was found
    cause: Neither the compute driver, KFD, nor the PCI bus shows one, so there is no target to suggest.
    cure: With --arch, `plan`, `build`, `inspect` and `rehearse` work without a GPU. `validate` cannot run.
  - id: no-gpu-listed
    title: rocminfo lists no GPU
    cause: >-
      That is all it can tell. A card that the kernel declined, or that was not passed to the container, is absent from
      its output just as if there were none.
    cure: >-
      Run `doctor` on the machine itself, or look at `lspci -nn -d 1002:` and `sudo dmesg | grep -i kfd` there. With
      --arch, `plan`, `build`, `inspect` and `rehearse` work without a GPU.
  - id: rocminfo-cut-off
    title: The rocminfo output is cut off
    severity: warning
    cause: It does not end in `*** Done ***`, so later GPUs may be missing.
    cure: Save all of it with `rocminfo > rocminfo.txt`.
  - id: kfd-needs-atomics
    title: "The compute driver, KFD, has not accepted {card|the card}"
    signs: ['skipped device (?P<card>[0-9a-f]{4}:[0-9a-f]{4}), PCI rejects atomics']
    cause: >-
      The likely cause is missing PCIe atomics, which gfx803 needs on the whole path to the CPU, and gfx10 and later
      need with old firmware. The proof is `PCI rejects atomics` in `sudo dmesg | grep kfd`.
    cure: >-
      Put the card in a PCIe 3.0 slot that is wired to the CPU, with no riser, on a CPU and board that have atomics
      (Haswell, Ryzen or later). No image or variable helps.
    reports: [ROCm/legacy-rocm-build#722, ROCm/legacy-rocm-build#1086]
  - id: kfd-declined
    title: "The compute driver, KFD, has not accepted {card|the card}"
    signs:
      - 'kfd: (?:amdgpu: )?device (?P<card>[0-9a-f]{4}:[0-9a-f]{4}) NOT added due to errors'
      - 'not supported in kfd'
    cause: The kernel is too old for the card or lacks its firmware, or the card failed to start.
    cure: "`sudo dmesg | grep -iE 'kfd|amdgpu'` says which. Update the kernel and its firmware. No image or variable helps."
  - id: other-driver
    title: "{card|The card} is held by the driver {driver|radeon}, not by amdgpu"
    cause: ROCm works only through amdgpu. vfio-pci keeps a card for virtual machines, and radeon serves cards too old for ROCm.
    cure: Remove the rule that binds it (see /etc/modprobe.d and /proc/cmdline), and reboot.
  - id: driver-not-loaded
    title: "The amdgpu driver is not loaded{for_card|}"
    signs: ['ROCk module is NOT (?:loaded|live)', 'amdgpu not found in modules', 'Module amdgpu not found']
    cause: >-
      A container uses the host's driver. `nomodeset`, a blacklist left by AMD's installer, a failed DKMS build or
      Secure Boot can keep it from loading.
    cure: On the host, run `sudo modprobe amdgpu`, and read `sudo dmesg | grep amdgpu` if that fails. It needs no ROCm there.
  - id: gpus-hidden
    title: "{count|Some} of KFD's nodes may not be read from here"
    severity: note
    cause: This is normal in a container that was not given those GPUs. The host is not broken.
    cure: To see them, run `doctor` on the host, or pass /dev/kfd and their render nodes.
  - id: hostcall-needs-atomics
    title: "{gpu|The GPU} has no PCIe atomics, so kernels that use hostcall cannot launch"
    signs: ['the operation cannot be performed in the present state', 'Pcie atomics not enabled, hostcall not supported']
    cause: >-
      The GPU is usable, but kernels with printf, assert or malloc fail with `the operation cannot be performed in the
      present state`. Some PyTorch builds have them, so an older build may work where a newer one fails.
    cure: Atomics belong to the slot, not the card. Use a slot that is wired to the CPU, or a build without hostcall.
    reports: [pytorch/pytorch#103973]
  - id: atomics-unknown
    title: "Whether {gpu|the GPU} has PCIe atomics is unknown"
    severity: note
    cause: rocminfo does not show them. Without them the GPU is usable, but kernels that use hostcall fail.
    cure: Run `doctor` on the machine itself.
    reports: [pytorch/pytorch#103973]
  - id: old-doorbell
    title: "The stock ROCm 7 runtime refuses {gpu|cards older than Vega}"
    targets: [gfx803]
    signs:
      - 'HSA_STATUS_ERROR: A generic error has occurred'
      - 'Call returned HSA_STATUS_ERROR$'
      - 'deprecated doorbell type'
    cause: >-
      At start-up it fails, with HSA_STATUS_ERROR, on the doorbell type of cards older than Vega. One such card can stop
      it for every GPU that the process sees.
    cure: Use ROCm 6.4 or older, as `build` does for gfx803, or a patched runtime. Keep the card out of ROCm 7 containers.
    reports: [ROCm/clr#269, ROCm/rocm-systems#6883]
  - id: gfx803-host-kernel
    title: Some host kernels are reported to crash gfx803 images that work on others
    severity: warning
    targets: [gfx803]
    cause: >-
      Users report segmentation faults on Linux 6.13, and on 6.12 before 6.12.21. 6.15 before 6.15.8 follows a null pointer
      when a queue is made. They report success on 6.8 and 6.14.
    tell_owners: true
    host_kernels: [">=6.12,<6.12.21", "==6.13.*", ">=6.15,<6.15.8"]
    cure: If programs crash, try another kernel before another image.
    reports: [robertrosenbusch/gfx803_rocm#8, ROCm/legacy-rocm-build#4965, ROCm/legacy-rocm-build#4919]
  - id: cwsr-off
    title: "amdgpu.cwsr_enable is 0, so a kernel's trap resets {gpu|the card}"
    severity: warning
    targets: [gfx803]
    cause: The driver then installs no trap handler. A failed assert in a kernel takes down all that runs on the card.
    cure: Remove cwsr_enable=0 from the kernel's command line and from /etc/modprobe.d, and reboot.
    reports: [https://github.com/spy1134/rocm-gfx803]
  - id: memory-overclocked
    title: "The memory of {gpu|the card} runs at up to {has|N} MHz, and such cards are rated for {rated|less}"
    severity: warning
    cause: >-
      Cards that were used for mining often keep a BIOS with a faster clock. An RX 470 at 2100 MHz had a memory fault in
      half of its runs, and none at 1750.
    cure: Unless its maker rates your card for this clock, flash the maker's own BIOS, or lower the clock.
    reports: [https://github.com/Schaka/rocm-gfx803]
  - id: aspm-on
    title: "PCIe power saving (ASPM) is on for {gpu|the card}"
    severity: warning
    targets: [gfx803]
    cause: On one such host it caused rare hangs under load.
    cure: If the card hangs, turn ASPM off in the machine's BIOS.
    reports: [https://github.com/Schaka/rocm-gfx803]
  - id: gfx1151-host-kernel
    title: "The kernel {lacks|may lack} a fix without which programs crash on gfx1151"
    severity: warning
    targets: [gfx1151]
    cause: >-
      When work is interrupted, the chip's registers are saved in an area that is a third too small. ROCm 7.2 takes the
      right size from a kernel that reports it.
    cure: >-
      Use Linux 6.18.4 or later, or Ubuntu's OEM kernel from 6.14.0-1018. Until then, add amdgpu.cwsr_enable=0 to the
      kernel's command line.
    reports: [ROCm/TheRock#2991, ROCm/legacy-rocm-build#5590]
  - id: unsupported-by-amd
    title: "AMD does not support {arch|this target} today (on its list: {support|no longer, or never})"
    severity: note
    cause: Its packages and most images lack libraries built for the target.
    cure: "`build` makes an image that has them. `validate` checks its numbers on your card."
  - id: no-target
    title: "gfxforge has no target for {gpu|this GPU}"
    cause: "{arch|Its target} is not in the catalog."
    cure: If ROCm can drive it, describe it in a targets.yaml of your own, and give its directory to --recipes.
  - id: no-cell
    title: "{problem|No image can be built for this card}"
    cause: The planner refuses it.
    cure: "{advice|`targets` shows what each ROCm version serves.}"
  - id: known-faults
    title: "{arch|This target} is reported to give wrong numbers with no error, so results need a numeric check"
    severity: warning
    cause: "{titles|Only some kernels are bad.}"
    cure: The default image cures what it can, and `build` names the rest. `validate` checks the numbers on your card.
    reports: [ROCm/rocBLAS#1218]
  - id: two-routes
    title: "Stock packages that have {other|a sibling target} often lack {arch|this one}"
    severity: note
    cause: >-
      There are two routes. Build for {arch|the target}, or run {other|the sibling's} code with
      HSA_OVERRIDE_GFX_VERSION={value|its version}. The override is a workaround that must be tested: it has worked with
      one ROCm release and crashed with the next.
    cure: >-
      Take one route, never both: under the override the runtime asks for {other|the sibling's} code, and an image with
      only {arch|the real target} fails. `build` takes the first, by relabelling; `build --compatible` takes the second.
    reports: [ROCm/rocBLAS#1299, ollama/ollama#12111]
  - id: xnack-mode
    title: "{arch|This target} has an xnack mode, which {shown|sysfs does not show}"
    severity: note
    cause: Cards start in xnack-. Running in xnack+ mode (HSA_XNACK=1) needs code built for that mode, or for both.
    cure: "`inspect` and `rehearse` with --arch {arch|TARGET}:xnack+ tell whether an image has it."
    reports: [ROCm/legacy-rocm-build#2358]
  - id: integrated-gpu
    title: "{gpu|One GPU} is integrated, and a job may reach it by accident"
    severity: warning
    cause: An image has no code for it, so such a job fails with `invalid device function`. Its memory is the system's.
    cure: >-
      `run` and `validate` pass only the card. Elsewhere set HIP_VISIBLE_DEVICES={indices|0}, or give the container only
      /dev/kfd and {nodes|the card's render node}.
    reports: [ROCm/legacy-rocm-build#3401, ROCm/legacy-rocm-build#3015]
  - id: integrated-gpu-reached
    title: The job reached the integrated GPU, for which it has no code
    explains: [no-code-object, rocblas-no-kernels]
    situation: integrated-beside-card
    cause: The log shows both a card and the processor's own GPU, and programs use every GPU that they see.
    cure: Set HIP_VISIBLE_DEVICES to the card's number alone. If the error stays, the program lacks the card's target too.
    reports: [ROCm/legacy-rocm-build#3401, ROCm/legacy-rocm-build#3015]
  - id: apu-memory-limit
    title: "The integrated GPU may use only {has|a part} of the system's memory"
    severity: note
    cause: The kernel lends it about half by default. Before Linux 6.16.9, ROCm saw at most 15.5 GiB on Strix Halo.
    cure: "For larger models, add {setting|ttm.pages_limit=N, in pages of 4 KiB,} to the kernel's command line. With AMD's DKMS driver it is amdttm.pages_limit."
    reports: [ROCm/legacy-rocm-build#5444, ROCm/legacy-rocm-build#5595]
  - id: long-build
    title: "Packages lack a part of the image for {arch|this target}, so `build` compiles for {time|a long time}"
    severity: warning
    cause: "It compiles {parts|the libraries} from source, once."
    cure: "`plan --arch {arch|TARGET}` shows the time, memory and disk of each."
  - id: mixed-targets
    title: "This machine has cards of {targets|several targets}"
    severity: note
    cause: An image serves one target, and libraries have mixed up devices of different targets within one process.
    cure: Build an image for each. `run` gives it only the cards of its own target.
    reports: [ROCm/rocm-libraries#3413]
  - id: override-malformed
    title: "{variable|HSA_OVERRIDE_GFX_VERSION} is {problem|empty or malformed}"
    signs:
      - 'Invalid HSA_OVERRIDE_GFX_VERSION format'
      - 'HSA_OVERRIDE_GFX_VERSION .{0,20}is invalid'
      - 'HSA_OVERRIDE_GFX_VERSION[=:]["'']?(?:gfx\w+|\d+(?:\.\d+)?(?![\w.])|\d+\.\d+\.[a-f]\b)'
    cause: >-
      It must be three decimal numbers, such as 10.3.0. With anything else, tools show gfx000 and programs fail with
      HSA_STATUS_ERROR_OUT_OF_RESOURCES.
    cure: "{advice|}Remove it with `unset {variable|HSA_OVERRIDE_GFX_VERSION}`; setting it to nothing is not the same."
    reports: [ROCm/ROCR-Runtime#354]
  - id: override-wrong-generation
    title: "{variable|The override} makes {gpu|a GPU} pose as {effective|another target}, of another generation"
    cause: The card cannot execute that code, so kernels crash or hang. The plain variable applies to every GPU.
    cure: "{advice|Unset it.}"
    reports: [ROCm/legacy-rocm-build#5069, ROCm/legacy-rocm-build#1864]
  - id: override-fault
    title: "HSA_OVERRIDE_GFX_VERSION={override|X.Y.Z} makes a {card_arch|Radeon} card run {effective|foreign} code, of another generation"
    explains:
      [gpu-memory-fault, gpu-illegal-instruction, gpu-hang, gpu-launch-failure, no-code-object, rocblas-no-kernels,
       wrong-numbers, black-image, crashed, ollama-runner-ended, ollama-discovery-failed]
    situation: override-across-generations
    cause: The log shows both. The card cannot execute that code, so kernels fault, hang or compute nonsense.
    cure: >-
      {sibling|Unset it.} With no override, a program that lacks the target fails or, as Ollama does, uses the CPU.
      An image from `build --arch {card_arch|TARGET}` needs none.
    reports: [ollama/ollama#8851, ollama/ollama#12915]
  - id: override-lacks-code
    title: "Under HSA_OVERRIDE_GFX_VERSION={override|X.Y.Z} the runtime asks for {effective|other} code, which a library lacks"
    explains: [no-code-object, rocblas-no-kernels]
    situation: override-in-effect
    cause: The override changes which code is looked for, so a library that was built for the real target no longer fits.
    cure: Unset it if the program was built for {card_arch|the real target}. Otherwise name a target of the same generation that it has.
  - id: override-in-effect
    title: "{variable|The override} makes {gpu|a GPU} pose as {effective|another target}"
    severity: warning
    cause: >-
      The runtime then asks for {effective|that target's} code, so an image with only {arch|the real target} fails.
      AMD does not support overrides.
    cure: Unset it when you use code built for {arch|the real target}. `run` does not pass it on from your shell.
  - id: override-no-gpu
    title: "{variable|A per-node override} names no GPU"
    severity: warning
    cause: Its suffix is a KFD node, which counts CPUs too. HIP_VISIBLE_DEVICES counts only GPUs. It needs ROCm 6.2 or later.
    cure: "The GPUs are nodes {nodes|1 and up}."
    reports: [ROCm/ROCT-Thunk-Interface#104]
  - id: gpus-deselected
    title: "{variable|HIP_VISIBLE_DEVICES} is {value|empty}, which names no GPU of this machine"
    severity: warning
    cause: It counts GPUs from 0. Programs started from this shell will find none.
    cure: Unset it, or correct it. `run` does not pass it on, and takes --gpu instead.
  - id: gpus-turned-off
    title: A variable hides every GPU
    explains: [no-device, ollama-no-gpu, torch-sees-no-gpu, vllm-no-platform]
    when: ['(?:HIP|ROCR|CUDA)_VISIBLE_DEVICES(?:[=:]-1\b|=""|=$)']
    cause: The log shows HIP_, ROCR_ or CUDA_VISIBLE_DEVICES set to -1 or to nothing. ROCm reads all three.
    cure: Unset it.
  - id: device-missing
    title: "{path|/dev/kfd} does not exist"
    signs:
      - 'Unable to open (?P<path>/dev/kfd) read-write: No such file or directory'
      - 'cannot access .(?P<path>/dev/kfd).: No such file'
      - 'kfd driver not loaded'
    cause: In a container, the device was not passed in at all. On a host, amdgpu is not loaded or was built without KFD.
    cure: Start the container with --device /dev/kfd and a --device for the GPU's /dev/dri/renderD node, as `run` does.
    reports: [ROCm/legacy-rocm-build#1798]
  - id: device-permission
    title: "{who|The user} may not open {path|/dev/kfd}"
    signs:
      - 'Unable to open (?P<path>/dev/kfd) read-write: (?:Permission denied|Operation not permitted)'
      - '(?P<path>/dev/dri/renderD\d+)\W+Permission denied'
      - 'open (?P<path>/dev/kfd): (?:permission denied|operation not permitted)'
      - 'is not member of "\w+" group'
    cause: >-
      Access goes by the number of the group that owns the device on the host. A name such as `video` is looked up
      inside the image, where it may be absent or have another number.
    cure: >-
      {advice|On the host, join that group (`sudo usermod -aG render,video USER`, with the service's user for a service)
      and log in again. For a container, add `--group-add $(stat -c %g /dev/kfd)`, and the same for the render node; with rootless Podman,
      `--group-add keep-groups`. `run --print` gives the whole line.}
    reports: [ROCm/ROCm-docker#116, ROCm/ROCm-docker#90, ollama/ollama#7723]
  - id: old-cpu
    title: "The CPU {lacks|lacks an instruction that a library uses}"
    signs: ['Illegal instruction(?! in command stream)', '\bSIGILL\b', 'trap invalid opcode']
    cause: >-
      The fault is in host code, not on the GPU. rocBLAS is compiled with -mf16c, and -march=native takes on the
      builder's CPU; on an older one they end in `Illegal instruction`.
    cure: Compile the library for this CPU, without those flags, or use a CPU with AVX and F16C. In a virtual machine, pass the host's CPU through.
    reports: [ROCm/rocBLAS#1422, ggml-org/llama.cpp#3892]
  - id: no-engine
    title: "{problem|No Docker engine answers}"
    signs:
      - 'Cannot connect to the Docker daemon'
      - 'permission denied while trying to connect to the [Dd]ocker'
    cause: Images are built and run by a container engine. Without one, `plan`, `render`, `explain` and `inspect` of files still work.
    cure: "{advice|Start it with `sudo systemctl start docker`, and join its group with `sudo usermod -aG docker $USER`.}"
  - id: no-builder
    title: "{problem|The docker client cannot use BuildKit}"
    signs: ['BuildKit is enabled but the buildx component is missing', 'the --mount option requires BuildKit']
    cause: The Dockerfiles use cache mounts, which need BuildKit.
    cure: "{advice|Install Docker's buildx plugin.}"
  - id: low-disk
    title: "The engine has only {free|little space} free"
    severity: warning
    cause: A build unpacks whole ROCm packages, several GB each, before it cuts them down.
    cure: Free some space; `clean` removes what gfxforge made.
