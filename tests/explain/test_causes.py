"""Logs in the form of public reports. The same line has different causes, and the other lines decide."""

import pytest

from gfxforge.explain import explain_chunks
from support import gfxforge

NO_GPU = "RuntimeError: No HIP GPUs are available"
FAULT = "Memory access fault by GPU node-1 (Agent handle: 0x56) on address 0x7f. Reason: Page not present"
NO_CODE = "RuntimeError: HIP error: invalid device function"
NO_KFD = 'Error response from daemon: error gathering device information while adding custom device "/dev/kfd": '
NO_KFD += "no such file or directory"
NO_OFFLOAD = "warning: no usable GPU found, --gpu-layers option will be ignored"
UNUSED = "CMake Warning:\n  Manually-specified variables were not used by the project:\n\n    {}\n\n-- Build files"
ON_CPU = 'level=INFO msg="no compatible GPUs were discovered"'
ON_GPU = 'level=INFO msg="inference compute" id=0 library=ROCm compute=gfx1100'
RTC = "MIOpen(HIP): Error [BuildHip] HIPRTC status = HIPRTC_ERROR_COMPILATION (6)"
TALL = "gfxforge virtual GPU: kernel {} was launched with 1x75000x1 blocks, over the limit of 65536 on y and z"
DPKG = "dpkg: error processing package amdgpu-dkms (--configure):"


def missing(library, why="No such file or directory"):
    return f"ImportError: {library}: cannot open shared object file: {why}"


CAUSES = {
    "wsl": [
        f"6.6.87.2-microsoft-standard-WSL2\n{NO_KFD}",
        "me@pc:/mnt/c/Users/me$ rocminfo\nROCk module is NOT loaded, possibly no GPU devices",
    ],
    "unknown-chip-revision": [
        "llama-bench: ./src/image/addrlib/src/gfx10/gfx10addrlib.cpp:1071: virtual rocr::Addr::ChipFamily "
        "rocr::Addr::V2::Gfx10Lib::HwlConvertChipFamily(unsigned int, unsigned int): Assertion `false' failed.\nAborted"
    ],
    "opencl-refuses-gfx803": ["Unsupported HSA device gfx803 (PCI ID 67df) for ISA amdgcn-amd-amdhsa--gfx803"],
    "wsl-no-gpu": [f"WSL environment detected.\n{NO_GPU}"],
    "windows-no-gpu": [f'File "C:\\ComfyUI\\main.py", line 1\n{NO_GPU}'],
    "engine-in-vm": [f"Context: desktop-linux\n{NO_KFD}"],
    "engine-lacks-device": [NO_KFD, "Error: stat /dev/dri: no such file or directory"],
    "engine-lacks-toolkit": ["CDI device injection failed: unresolvable CDI devices amd.com/gpu=all"],
    "engine-lacks-dxg": [NO_KFD.replace("kfd", "dxg")],
    "packages-of-another-system": [
        "The following packages have unmet dependencies:\n rocm-gdb : Depends: libpython3.10 but it is not installable"
    ],
    "python-externally-managed": ["error: externally-managed-environment"],
    "cuda-package-missing": ["ModuleNotFoundError: No module named 'flash_attn'"],
    "tiny-gpu-memory": [
        "HIP out of memory. Tried to allocate 20 MiB. GPU 0 has a total capacity of 512.00 MiB of which"
    ],
    "engine-gpus-flag": ['docker: could not select device driver "" with capabilities: [[gpu]].'],
    "engine-group-unknown": ["Error response from daemon: Unable to find group render: no matching entries"],
    "devices-not-passed": [f"$ docker run -it rocm/pytorch python train.py\n{NO_GPU}"],
    "render-node-not-passed": [f"$ docker run --device=/dev/kfd rocm/pytorch\n{NO_GPU}"],
    "no-device": [
        f"$ docker run --device=/dev/kfd --device=/dev/dri rocm/pytorch\n{NO_GPU}",
        f"$ docker run -it \\\n{NO_GPU}",
        f'globs="[/usr/lib/wsl/lib/libcuda.so*]" HIP_VISIBLE_DEVICES: HSA_OVERRIDE_GFX_VERSION: HTTP\n{NO_GPU}',
        f"ggml_cuda_init: failed to initialize ROCm: no ROCm-capable device is detected\n{NO_OFFLOAD}",
    ],
    "gpus-turned-off": [f"$ CUDA_VISIBLE_DEVICES=-1 python main.py\n{NO_GPU}"],
    "device-mapping-denied": ["Memory critical error by agent node-0 (Agent handle: 0x1). Reason: Memory in use."],
    "device-permission": [f'msg="permission problems" error="open /dev/kfd: permission denied"\n{ON_CPU}'],
    "device-missing": [f'{ON_CPU}\nmsg="permission problems block access" error="kfd driver not loaded"'],
    "shared-memory-small": ["NCCL WARN Call to posix_fallocate failed: No space left on device"],
    "override-malformed": [f"$ HSA_OVERRIDE_GFX_VERSION={value} ./x\n{NO_GPU}" for value in ("gfx1030", "10.3")],
    "override-fault": [
        f"GPU: Radeon RX 6800\nHSA_OVERRIDE_GFX_VERSION=11.0.0\n{FAULT}",
        f"HSA_OVERRIDE_GFX_VERSION:10.3.0 HTTP_PROXY:\nmsg=x library=rocm compute=gfx906\n{FAULT}",
        "export HSA_OVERRIDE_GFX_VERSION=11.0.0\nAMD arch: gfx1100\nDevice: cuda:0 AMD Radeon RX 6600 : native\n"
        "Segmentation fault (core dumped)",
    ],
    "gpu-memory-fault": [
        f"HSA_OVERRIDE_GFX_VERSION=10.3.0\n  Device 0: AMD Radeon RX 6700 XT, gfx1030 (0x1030)\n{FAULT}",
        f"HSA_OVERRIDE_GFX_VERSION=11.0.0\nmsg=x compute=gfx1151\n{FAULT}",
        f"HSA_OVERRIDE_GFX_VERSION=11.0.0\n{FAULT}",
    ],
    "override-lacks-code": [f"HSA_OVERRIDE_GFX_VERSION=10.3.0\nDevice 0: AMD Radeon RX 6600, gfx1030\n{NO_CODE}"],
    "integrated-gpu-reached": [f"Device 0: RX 7900 XTX, gfx1100\nDevice 1: AMD Radeon Graphics, gfx1036\n{NO_CODE}"],
    "rocblas-no-kernels": [
        "Device 0: RX 6600, gfx1032\nDevice 1: AMD Radeon Graphics, gfx1036\n"
        "rocBLAS error: Cannot read /l/TensileLibrary.dat: Illegal seek for GPU arch : gfx1032"
    ],
    "apu-out-of-memory": ["AMD arch: gfx1151\ntorch.OutOfMemoryError: HIP out of memory."],
    "gpu-out-of-memory": ["AMD arch: gfx1100\ntorch.OutOfMemoryError: HIP out of memory."],
    "gpu-launch-failure": ["torch.AcceleratorError: HIP error: unspecified launch failure"],
    "llama-option-renamed": [f"{UNUSED.format('GGML_HIPBLAS')}", f"cmake -B b -DLLAMA_HIPBLAS=ON\n{NO_OFFLOAD}"],
    "llama-without-hip": [NO_OFFLOAD],
    "miopen-assembly": [f"{RTC}\n<inline asm>:3:1: error: instruction not supported on this GPU"],
    "miopen-source-error": [f"k.cpp:7:9: error: use of undeclared identifier 'X'\n{RTC}"],
    "tensile-assembler": [
        "build_tmp/TENSILE/assembly/Cijk_Alik_Bljk_SB_MT32x32x16.s:412:1: error: instruction not supported on this GPU",
        "Cijk_Ailk_Bljk_HB_MT64x64x8.s:9:1: error: unknown directive",
    ],
    "instruction-not-on-target": ["a.hip:3:1: error: '__builtin_amdgcn_sdot4' needs target feature dot1-insts"],
    "library-missing": [missing("libhipblas.so.2"), missing("libMIOpen.so.1")],
    "cuda-library-missing": [missing("libcudart.so.12")],
    "system-library-replaced": [missing("libtinfo.so.5"), missing("libxml2.so.2")],
    "system-library-missing": [missing("libnuma.so.1"), missing("libGL.so.1")],
    "other-library-missing": [missing("libllama.so")],
    "library-unreadable": [missing("librocblas.so.4", "Permission denied")],
    "conda-libstdcxx": ["/opt/miniconda3/lib/libstdc++.so.6: version `GLIBCXX_3.4.30' not found"],
    "dkms-build-failed": [f"Error! Bad return status for module build on kernel: 6.17.0 (x86_64)\n{DPKG}"],
    "dkms-no-headers": ["E: Unable to locate package linux-headers-6.9.0-custom"],
    "secure-boot": ["modprobe: ERROR: could not insert 'amdgpu': Key was rejected by service"],
    "firmware-missing": ["Direct firmware load for amdgpu/x_mc.bin failed with error -2\nFatal error during GPU init"],
    "gpu-init-failed": ["amdgpu: probe of 0000:83:00.0 failed with error -12"],
    "installer-unsupported-os": ["Unsupported OS: /etc/os-release ID 'zorin'"],
    "apt-no-release": ["E: The repository 'https://example.org/ubuntu wilma Release' does not have a Release file."],
    "package-file-conflict": [f"{DPKG}\n trying to overwrite '/opt/x', which is also in package rocm-smi 5.7"],
    "wheel-not-found": ["ERROR: No matching distribution found for torch"],
    "build-wants-cuda": ["OSError: CUDA_HOME environment variable is not set."],
    "hip-headers-missing": ["a.c:1:10: fatal error: hip/hip_runtime.h: No such file or directory"],
    "program-missing": ["bash: rocminfo: command not found"],
    "ollama-card-too-old": [f'level=WARN msg="amdgpu too old gfx802" gpu=0\n{ON_CPU}'],
    "ollama-target-unsupported": [
        'msg="failure during GPU discovery" detail="error: Cannot read /l/x.dat: Illegal seek for GPU arch : gfx1035"',
        f'msg="amdgpu is not supported (supported types:[gfx1030])" gpu_type=gfx1032\n{ON_CPU}',
        'msg="dropping ROCm device \u2014 no rocblas support for gfx target" gfx_target=gfx1012',
    ],
    "ollama-skips-integrated": [f'msg="dropping integrated GPU; to enable, set OLLAMA_IGPU_ENABLE=1"\n{ON_CPU}'],
    "ollama-without-rocm": [f'msg="amdgpu detected, but no compatible rocm library found."\n{ON_CPU}'],
    "ollama-discovery-failed": [f'msg="failure during GPU discovery" error="runner crashed"\n{ON_CPU}'],
    "ollama-no-gpu": ['msg="inference compute" id=cpu library=cpu compute=""'],
    "ollama-system-memory": ["Error: model requires more system memory (40 GiB) than is available (12 GiB)"],
    "ollama-runner-ended": ["Error: llama runner process has terminated: exit status 2"],
    "torch-wrong-build": ["torch: 2.6.0+cu124\nRuntimeError: Torch is not able to use GPU"],
    "torch-sees-no-gpu": ["torch: 2.6.0+rocm6.2\nRuntimeError: Torch is not able to use GPU"],
    "torch-half-on-cpu": ["RuntimeError: \"addmm_impl_cpu_\" not implemented for 'Half'"],
    "torch-extension-mismatch": [
        "RuntimeError: operator torchvision::nms does not exist",
        "ImportError: flash.so: undefined symbol: _ZN3c105ErrorC2ENS_14SourceLocation",
    ],
    "xformers-without-rocm": ["NotImplementedError: No operator found for `memory_efficient_attention_forward`"],
    "flash-attention-target": ["RuntimeError: FlashAttention only supports AMD MI200 GPUs or newer."],
    "rocblas-tall-grid": [TALL.format(f"Cijk_Ailk_Bljk_SB_MT128x64x8{'_NTA0' * 120}_WG16_16_1_WGM8")],
    "hipblaslt-tall-grid": [TALL.format(f"Cijk_Ailk_Bljk_S_UserArgs_MT8x8x8{'_NTA0' * 120}_WS64_WG8_8_1")],
    "grid-too-tall": [TALL.format("_Z11number_rowsPi")],
    "fp8-unsupported": ["RuntimeError: Engine core initialization failed.\ntorch._scaled_mm is only supported on CUDA"],
    "fp8-needs-newer-torch": ["RuntimeError: Float8_e4m3fn is only supported for ROCm 6.5 and above"],
    "black-image": ["nodes.py:1585: RuntimeWarning: invalid value encountered in cast"],
    "visible-devices-conflict": ["RuntimeError: HIP error: invalid device ordinal"],
    "triton-target": ["loc(x): error: unsupported target: 'gfx906'\nRuntimeError: PassManager::run failed"],
    "triton-shared-memory": ["OutOfResources: out of resource: shared memory, Required: 66560"],
    "triton-no-compiler": ["RuntimeError: Failed to find C compiler. Please specify via CC"],
    "vllm-no-amdsmi": ["ROCm platform is not available because: No module named 'amdsmi'\nFailed to infer device type"],
    "vllm-no-platform": ["RuntimeError: Failed to infer device type"],
    "vllm-kv-cache": ["ValueError: No available memory for the cache blocks."],
    "vllm-memory-in-use": ["Free memory on startup is less than desired GPU memory utilization (0.9, 21 GiB)"],
    "vllm-quantization": ["Value error, gptq_marlin quantization is currently not supported in rocm."],
    "vllm-op-missing": ["AttributeError: '_OpNamespace' '_C' object has no attribute 'rms_norm'"],
    "rccl-failed": ["DistBackendError: NCCL error in: Utils.cpp:77, unhandled cuda error"],
    "bitsandbytes-needs-rocminfo": ["Could not detect ROCm warp size: [Errno 2] No such file or directory: 'rocminfo'"],
    "tensorflow-target": ["Ignoring visible gpu device (device: 0) with AMDGPU version : gfx1032. The supported"],
}
BLAMELESS = [
    f'msg="amdgpu is not supported" gpu=1 gpu_type=gfx1036\n{ON_GPU}',
    f'msg="unsupported Radeon iGPU detected skipping" id=1\n{ON_GPU}',
    f'msg="ollama recommends running the" error="amdgpu version file missing: /sys/module/amdgpu/version"\n{ON_GPU}',
    "NCCL INFO NET/Plugin : dlerror=librccl-net.so: cannot open shared object file: No such file or directory",
    "W Could not load dynamic library 'libcudart.so.11.0'; dlerror: libcudart.so.11.0: cannot open shared object file",
    "Warning: Ran out of memory when regular VAE decoding, retrying with tiled VAE decoding.",
    "W: Possible missing firmware /lib/firmware/amdgpu/navi12_cap.bin for module amdgpu",
    "Direct firmware load for amdgpu/vega20_ta.bin failed with error -2",
    "$ HSA_OVERRIDE_GFX_VERSION=10.3.0 cmake -DLLAMA_HIPBLAS=ON\n-- HIP and hipBLAS found\n" + UNUSED.format("FOO"),
    "server not responding: dial tcp 127.0.0.1:40011: connect: connection refused",
    "Error! Bad return status for module build on kernel: 6.8\nConsult /var/lib/dkms/v4l2loopback/make.log\namdgpu",
    DPKG,
]


@pytest.fixture
def explain(catalog):
    return lambda log: explain_chunks([log], catalog)


@pytest.mark.parametrize(("rule", "log"), [(rule, log) for rule, logs in CAUSES.items() for log in logs])
def test_the_cause_is_found_and_nothing_else_is_blamed(explain, rule, log):
    found = explain(log)
    assert found.cause.rule == rule
    assert [each.rule for each in found.findings[1:] if each.severity == "error" and not each.symptom] == []
    assert "{" not in found.cause.as_text()


@pytest.mark.parametrize("log", BLAMELESS)
def test_no_cause_is_better_than_a_wrong_one(explain, log):
    assert explain(log).cause is None


def test_issues_explain_only_issues_that_have_signs(catalog):
    assert [
        name for issue in catalog.issues.values() for name in issue.explains if not catalog.issues[name].signs
    ] == []


def test_a_wrong_override_is_answered_with_the_right_one(explain):
    text = explain(f"HSA_OVERRIDE_GFX_VERSION=11.0.0\ncompute=gfx1032\n{FAULT}").cause.as_text()
    assert "gfx1032 card run gfx1100 code" in text
    assert "HSA_OVERRIDE_GFX_VERSION=10.3.0" in text


def test_our_flags_are_a_cure_only_for_our_images(explain):
    assert "--with" not in explain(missing("librocsolver.so.0")).cause.cure
    assert "--with" in explain("$ ./inv run -- ./solve\n" + missing("librocsolver.so.0")).cause.cure


def test_unused_options_are_named_and_only_tensiles_gets_tensiles_advice(explain):
    (found,) = explain(UNUSED.format("GPU_TARGETS\n#7 1.5     USE_FOO")).findings
    assert "read GPU_TARGETS, USE_FOO, so" in found.cause
    assert "tensile" not in found.as_text().lower()
    assert "--tensile" in explain(UNUSED.format("BUILD_WITH_TENSILE_HOST")).findings[0].cure


def test_a_failing_step_is_fatal_after_many_that_got_over_the_same_error(explain):
    said = "0.5 Could not resolve 'mirror.example'"
    log = "".join(f"#{step} {said}\n#{step} DONE 1.0s\n" for step in range(1, 40)) + f"#40 {said}\n#40 ERROR: 100\n"
    assert (explain(log).cause.rule, explain(log).cause.line) == ("network", 79)


def test_an_error_of_the_engine_that_is_not_known_is_listed(explain):
    assert explain("docker: Error response from daemon: the moon is full.").unrecognised


def test_a_run_of_carriage_returns_hides_nothing(explain):
    assert explain("\r" * 200_000 + f"x\n{FAULT}\n").cause.rule == "gpu-memory-fault"


@pytest.mark.parametrize("log", ["", " \r\n\n"])
def test_an_empty_log_is_called_empty(log):
    assert gfxforge("explain", input=log).stdout.startswith("The log is empty.")


def test_miopen_is_not_blamed_for_a_kernel_of_cupys(explain):
    log = (
        "cupy_backends.cuda.libs.nvrtc.NVRTCError: HIPRTC_ERROR_COMPILATION (6)\n"
        "cupy.cuda.compiler.CompileException: complex.h:20:10: fatal error: 'thrust/version.h' file not found"
    )
    assert "miopen" not in str(explain(log)).lower()
