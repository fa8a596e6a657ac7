# PyTorch and what is built on it: ComfyUI, vLLM, Triton and bitsandbytes. TensorFlow too.
format: 1
issues:
  - id: torch-wrong-build
    title: This PyTorch is a build for CUDA or for the CPU
    explains: [torch-sees-no-gpu, vllm-no-platform, torch-half-on-cpu]
    when: ['orch(?: version)?[:= ]+\d[\d.]+\+(?:cpu|cu\d+)', 'ROCM used to build PyTorch: N/A']
    cause: The log shows its version, which does not end in +rocm. Installing another package often replaces the ROCm build.
    cure: Uninstall torch, torchvision and torchaudio, and install all three from a ROCm index.
    reports: [vladmandic/sdnext#436]
  - id: torch-sees-no-gpu
    title: PyTorch sees no GPU
    signs: ['Torch is not able to use GPU', 'but torch\.cuda\.is_available\(\) is False']
    symptom: true
    cause: It is not a ROCm build, or it cannot open the devices. --skip-torch-cuda-test only moves the work to the CPU.
    cure: If `python -c 'import torch; print(torch.version.hip)'` prints None, install a ROCm build. Otherwise run `doctor`.
    reports: [AUTOMATIC1111/stable-diffusion-webui#10932]
  - id: torch-half-on-cpu
    title: A half-precision model is running on the CPU
    signs: ['(?:KernelImpl|_cpu_?)" not implemented for .Half.']
    symptom: true
    cause: PyTorch found no GPU, or was told not to look, and its CPU code lacks that operation.
    cure: Remove --skip-torch-cuda-test, and make PyTorch see the GPU. --no-half only makes the CPU do the work.
    reports: [AUTOMATIC1111/stable-diffusion-webui#9402]
  - id: torch-extension-mismatch
    title: An extension was built for another PyTorch
    signs:
      - 'operator torch(?:vision|audio)::\w+ does not exist'
      - 'undefined symbol: _ZNK?(?:3c10|2at|5torch)\w*'
      - "Couldn't load custom C\\+\\+ ops"
    cause: torchvision, torchaudio and compiled extensions fit one build of torch only. pip often takes one of them from PyPI, for CUDA.
    cure: Install torch, torchvision and torchaudio in one command, from one ROCm index. Compile other extensions again.
    reports: [ROCm/legacy-rocm-build#5899, ROCm/TheRock#5374]
  - id: xformers-without-rocm
    title: xFormers has no attention kernel for this GPU
    signs: ['No operator found for .memory_efficient_attention']
    cause: The build on PyPI is for CUDA, and programs use it whenever it is installed.
    cure: Run `pip uninstall xformers`. ComfyUI also takes --disable-xformers.
    reports: [utensils/comfyui-nix#57]
  - id: flash-attention-target
    title: This FlashAttention does not serve the GPU
    signs: ['FlashAttention only supports', 'invalid or not supported by Flash-Attention']
    cause: Its default kernels are for Instinct MI200 and later, or, in the build on PyPI, for NVIDIA's cards.
    cure: Use PyTorch's own attention (attn_implementation="sdpa"), or on RDNA3 and later its Triton backend.
    reports: [ROCm/flash-attention#24, ROCm/flash-attention#93]
  - id: fp8-unsupported
    title: "{arch|This GPU} has no FP8 matrix instructions that PyTorch can use"
    signs: ['_scaled_mm is only supported on', 'quantization method fp8 is not supported for the current GPU']
    cause: MI300 and later have them, and RDNA4. On older cards FP8 can only store weights.
    cure: Use a model or a kernel that does not compute in FP8, such as one in FP16, AWQ or GPTQ. In ComfyUI, avoid the `_fast` weight types.
    reports: [vllm-project/vllm#51021]
  - id: fp8-needs-newer-torch
    title: This PyTorch's ROCm is too old for FP8 on this GPU
    signs: ['Float8_\w+ is only supported for ROCm [\d.]+ and above']
    cause: The version that counts is the one inside the wheel, not the system's.
    cure: Install a PyTorch that was built for ROCm 7, or use a model that does not compute in FP8.
    reports: [Comfy-Org/ComfyUI#10388, Comfy-Org/ComfyUI#10750]
  - id: black-image
    title: The image holds NaNs, and comes out black
    signs: ['RuntimeWarning: invalid value encountered in cast', 'A tensor with (?:all )?NaNs was produced']
    cause: A half-precision step overflowed, or an attention or GEMM kernel is wrong on this card.
    cure: In ComfyUI try --fp32-vae, then --use-split-cross-attention, then --force-fp32. In the web UI, --no-half-vae, then --no-half.
    reports: [Comfy-Org/ComfyUI#14379, Comfy-Org/ComfyUI#9871]
  - id: vae-tiled
    title: ComfyUI decodes in tiles, for lack of memory
    severity: note
    signs: ['Ran out of memory when regular VAE (?:de|en)coding']
    cause: It recovers by itself, but the failed attempt takes time. A tiled VAE node avoids it.
    cure: None is needed.
    reports: [ROCm/TheRock#4735]
  - id: expandable-segments
    title: PyTorch ignores expandable_segments
    severity: note
    signs: ['expandable_segments not supported on this platform']
    cause: This build lacks that option, and allocates as usual.
    cure: None is needed.
    reports: [ROCm/TheRock#2844]
  - id: visible-devices-conflict
    title: The variables that choose GPUs name one that is not there
    signs:
      - 'HIP_VISIBLE_DEVICES contains more devices than'
      - 'Please use HIP_VISIBLE_DEVICES instead of'
      - 'error: invalid device ordinal'
    cause: ROCR_VISIBLE_DEVICES applies first. HIP_VISIBLE_DEVICES, CUDA_VISIBLE_DEVICES and the program then count what is left, from 0.
    cure: Set HIP_VISIBLE_DEVICES alone, and ask for no more GPUs than it names.
    reports: [ROCm/TheRock#2208, vllm-project/vllm#4131]
  - id: triton-target
    title: "Triton cannot compile for {arch|this GPU}"
    signs: ["error: unsupported target: '(?P<arch>gfx\\w+)'"]
    cause: It serves CDNA and RDNA cards. vLLM and torch.compile depend on it.
    cure: Turn compiling off (TORCHDYNAMO_DISABLE=1), or use llama.cpp, which needs no Triton. gfx906 has community forks.
    reports: [triton-lang/triton#8992, Said-Akbar/triton-gcn5#4]
  - id: triton-shared-memory
    title: A Triton kernel wants more local memory than the GPU has
    signs: ['out of resource: shared memory']
    cause: Its block sizes were chosen for another GPU. Most of AMD's have 64 KiB. Neither VRAM nor /dev/shm is meant.
    cure: Lower the kernel's num_stages or block size, or choose another backend for that operation.
    reports: [vllm-project/vllm#12498, sgl-project/sglang#2384]
  - id: triton-no-compiler
    title: Triton cannot compile its launcher
    signs: ['Failed to find C compiler', 'fatal error: .?Python\.h']
    when: ['Failed to find C compiler', '[Tt]riton', 'hip_utils', '/tmp\w+/\w+\.c:']
    cause: It compiles a small C module on first use, and slim images have no compiler or no headers.
    cure: Install gcc and the python3-dev of this Python.
    reports: [gameltb/ComfyUI_stable_fast#4]
  - id: vllm-no-amdsmi
    title: vLLM cannot see ROCm without amdsmi
    explains: [vllm-no-platform]
    when: ["No module named .amdsmi"]
    cause: It asks that package which GPUs there are.
    cure: Run `pip install /opt/rocm/share/amd_smi`, or install the amdsmi of the same ROCm release.
    reports: [vllm-project/vllm#24576]
  - id: vllm-no-platform
    title: vLLM found no GPU
    signs: ['Failed to infer device type', 'running on UnspecifiedPlatform']
    symptom: true
    cause: The vLLM on PyPI is for CUDA. One for ROCm needs the amdsmi package, and access to the devices.
    cure: Run it with VLLM_LOGGING_LEVEL=DEBUG, which says why ROCm was passed over.
    reports: [vllm-project/vllm#39378, vllm-project/vllm#10653]
  - id: vllm-kv-cache
    title: The GPU has no room for vLLM's KV cache
    signs:
      - 'No available memory for the cache blocks'
      - 'larger than the maximum number of tokens that can be stored in KV cache'
      - 'larger than the available KV cache memory'
    cause: It reserves room for the model's longest context, beside the weights.
    cure: Lower --max-model-len, raise --gpu-memory-utilization, or use a smaller model.
    reports: [vllm-project/vllm#2248, vllm-project/vllm#2418]
  - id: vllm-memory-in-use
    title: vLLM wants more of the GPU's memory than is free
    signs: ['is less than desired GPU memory utilization']
    cause: It claims a fixed share at its start, and the desktop or another program holds some.
    cure: Lower --gpu-memory-utilization, or stop the other program.
  - id: vllm-quantization
    title: vLLM has no ROCm kernels for this quantisation
    signs: ['quantization is currently not supported in (?:rocm|ROCm)', 'Quantization scheme is not supported for']
    cause: Marlin and some other formats exist only for NVIDIA's cards.
    cure: Use the model in another format, or a newer vLLM.
    reports: [vllm-project/vllm#17410, https://github.com/vllm-project/vllm/pull/39754]
  - id: vllm-op-missing
    title: "vLLM's compiled part lacks {op|an operation}"
    signs: ["'_OpNamespace' '_(?:rocm_|moe_)?C\\w*' object has no attribute '(?P<op>\\w+)'"]
    symptom: true
    cause: Either it did not load, which an earlier `Failed to import from vllm._C` shows, or that operation exists only for CUDA.
    cure: Build vLLM again from a clean tree, for this PyTorch. If it did load, use another quantisation or version.
    reports: [vllm-project/vllm#28501, vllm-project/vllm#9319]
  - id: vllm-engine-failed
    title: vLLM's engine did not start
    signs: ['Engine core initialization failed', 'Engine process failed to start', 'EngineCore failed to start', 'WorkerProc initialization failed']
    symptom: true
    cause: This line only reports that a worker failed.
    cure: Explain the whole log, which has the worker's own error further up.
  - id: triton-pass-failed
    title: Triton's compiler stopped
    signs: ['PassManager::run failed']
    consequence: true
    cause: The error before it says why.
    cure: Cure that.
  - id: rccl-failed
    title: Communication between the GPUs failed
    signs: ['NCCL (?:error|Error|failure).*unhandled (?:cuda|system) error']
    symptom: true
    cause: RCCL does not say why unless it is asked.
    cure: Run again with NCCL_DEBUG=INFO, and explain that log. NCCL_P2P_DISABLE=1 tells whether direct copies are the cause.
    reports: [ROCm/rccl-tests#120, ROCm/vllm#390]
  - id: rccl-iommu
    title: RCCL asks for iommu=pt
    severity: warning
    signs: ['Missing "iommu=pt" from kernel command line']
    cause: Without it, direct copies between GPUs hang on some hosts. One GPU is not affected.
    cure: If jobs on several GPUs hang, add it to the kernel's command line, or set NCCL_P2P_DISABLE=1.
    reports: [ROCm/vllm#390]
  - id: bitsandbytes-needs-rocminfo
    title: bitsandbytes cannot run rocminfo
    signs: ["Could not detect ROCm (?:GPU architecture|warp size):.*No such file or directory: 'rocminfo'"]
    cause: It runs that program to learn the GPU's target, and PyTorch's wheels do not bring it.
    cure: Install rocminfo and put it on PATH. AMD's is in /opt/rocm/bin.
    reports: [bitsandbytes-foundation/bitsandbytes#1444]
  - id: bitsandbytes-without-rocm
    title: This bitsandbytes has no ROCm library
    severity: warning
    signs: ['bitsandbytes was compiled without GPU support']
    cause: Only what quantises needs it. Older wheels are for CUDA alone.
    cure: Install a release that has ROCm libraries, or compile it with -DCOMPUTE_BACKEND=hip.
    own_cure: Build the image with --with bitsandbytes.
  - id: cuda-package-missing
    title: "The program wants {module|a package}, which is mostly built for CUDA"
    signs: ['ModuleNotFoundError: No module named .(?P<module>(?:flash_attn|xformers|flashinfer|sageattention)[\w.]*).']
    cause: It only makes attention faster, and a plain `pip install` of it does not serve AMD's GPUs.
    cure: Choose PyTorch's own attention (sdpa) in the program's settings.
  - id: tensorflow-target
    title: "TensorFlow ignores {arch|this GPU}, and uses the CPU"
    signs: ['Ignoring visible gpu device.*with AMDGPU (?:version :|ISA) (?P<arch>gfx\w+)']
    unless: ['Created device \S*GPU:']
    cause: It has a fixed list of targets. In 2.13 and 2.14 that list has the slip `gfx1030gfx1100`, which shuts out both.
    cure: "Use a later tensorflow-rocm that lists the target. {sibling|}"
    reports: [ROCm/tensorflow-upstream#2524, ROCm/tensorflow-upstream#1951]
