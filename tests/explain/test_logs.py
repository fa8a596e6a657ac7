"""Messages as the programs print them, and what each must be traced to."""

import gzip

import pytest

from gfxforge.explain import explain_chunks, explain_text
from support import gfxforge, gfxforge_json

CANNOT_READ = "rocBLAS error: Cannot read {}/rocblas/library/TensileLibrary.dat: {}"
NO_KERNELS = (
    CANNOT_READ.format("/opt/rocm/lib", "No such file or directory for GPU arch : gfx1036")
    + '\n List of available TensileLibrary Files :\n"/opt/rocm/lib/rocblas/library/TensileLibrary_lazy_gfx1030.dat"\n'
)
NO_DATABASE = "MIOpen(HIP): Warning [SQLiteBase] Missing system database file: gfx1030_40.kdb Performance may degrade"

FATAL = {
    "kfd: skipped device 1002:67df, PCI rejects atomics 730<0": "kfd-needs-atomics",
    "kfd kfd: amdgpu: device 1002:15d8 NOT added due to errors": "kfd-declined",
    "ROCk module is NOT loaded, possibly no GPU devices": "driver-not-loaded",
    "RuntimeError: HIP error: the operation cannot be performed in the present state": "hostcall-needs-atomics",
    ":1:rocvirtual.cpp:2902: Pcie atomics not enabled, hostcall not supported": "hostcall-needs-atomics",
    "Call returned HSA_STATUS_ERROR: A generic error has occurred.": "old-doorbell",
    "Unable to open /dev/kfd read-write: Permission denied": "device-permission",
    "Unable to open /dev/kfd read-write: No such file or directory": "device-missing",
    'Invalid HSA_OVERRIDE_GFX_VERSION format expected "1.2.3"': "override-malformed",
    "Call returned HSA_STATUS_ERROR_OUT_OF_RESOURCES: The runtime failed": "runtime-out-of-resources",
    "RuntimeError: HIP error: invalid device function": "no-code-object",
    '"hipErrorNoBinaryForGpu: Unable to find code object for all current devices!"': "no-code-object",
    "Cannot find CO in the bundle /lib/librocsolver.so.0 for ISA: amdgcn-amd-amdhsa--gfx906:xnack-": "no-code-object",
    "Illegal instruction (core dumped)": "old-cpu",
    "librocsolver.so: /lib/libc.so.6: version `GLIBC_2.38' not found": "c-runtime-too-old",
    "libstdc++.so.6: version `GLIBCXX_3.4.32' not found": "c-runtime-too-old",
    "HSA_STATUS_ERROR_INVALID_CODE_OBJECT: The code object is invalid.": "code-object-too-new",
    "rocBLAS error: Could not initialize Tensile library": "tensile-not-initialised",
    "libMIOpen.so.1.0: undefined symbol: rocblas_gemm_strided_batched_ex3": "rocblas-lacks-ex3",
    "libamd_smi.so: undefined symbol: amdsmi_get_gpu_partition_metrics_info": "mixed-releases",
    "Could not find the bitsandbytes ROCm binary at /x/libbitsandbytes_rocm63.so": "bitsandbytes-binary-name",
    "RuntimeError: Configured ROCm binary not found at /x/libbitsandbytes_rocm70.so": "bitsandbytes-binary-name",
    "HIPRTC_ERROR_COMPILATION (6)\nconv.cpp:39:10: fatal error: 'limits' file not found": "miopen-header-missing",
    "a.cpp:1:10: fatal error: 'cmath' file not found": "cxx-library-missing",
    "#3 Tensile::PlaceholderLibrary::loadPlaceholderLibrary() const": "tensile-part-missing",
    "Tensile solution found, but kernel not found in any loaded module": "tensile-kernel-missing",
    "Agent ISA gfx908 is not compatible with the device ISA": "wrong-device-isa",
    "RuntimeError: Attempting to use hipBLASLt on a unsupported architecture!": "hipblaslt-refused",
    "rocblaslt error: Cannot read /l/TensileLibrary_lazy_gfx1030.dat: No such file": "hipblaslt-no-kernels",
    "python3 TensileCreateLibrary\nIndexError: list index out of range": "tensile-no-logic",
    "CK is not supported for target gfx803": "component-lacks-target",
    "clang++: error: unable to execute command: Killed": "out-of-host-memory",
    "write /var/lib/docker/tmp/x: no space left on device": "disk-full",
    "The following signatures were invalid: EXPKEYSIG 9386B48A1A693C5C": "apt-key-expired",
    "E: Unable to locate package rocblas-dev": "package-gone",
    "clang: error: cannot find ROCm device library; provide its path": "device-libraries-missing",
    "libamdhip64.so.6: cannot open shared object file: No such file or directory": "library-missing",
    "libamdhip64.so: cannot enable executable stack as shared object requires": "executable-stack",
    "Memory access fault by GPU node-1 (Agent handle: 0x55) on address 0x7f": "gpu-memory-fault",
    "HW Exception by GPU node-1 (Agent handle: 0x55) reason :GPU Hang": "gpu-hang",
    "torch.OutOfMemoryError: HIP out of memory. Tried to allocate 2.00 GiB": "gpu-out-of-memory",
    "step 7 - loss: nan": "wrong-numbers",
    "TA_ASSERT failed: result.data()[0] == arg.data()[0]": "managed-copy-lost",
    "MIOpen Error: convolutionocl.cpp:612: Buffers cannot be NULL": "huge-convolution",
    "MIOpenDriver conv -n 128\n  what():  std::bad_alloc": "huge-convolution",
    "  what():  std::bad_alloc": "out-of-host-memory",
    "hipblaslt::ExtOpMasterLibrary::load(const std::string&): Assertion failed": "hipblaslt-extops",
    "Queue aborting with error : HSA_STATUS_ERROR_EXCEPTION: An HSAIL operation. code: 0x1016": "device-assertion",
    "lds-race in kernel _ZL18syevj_small_kernelIddPdEv at 0x4da8c, `ds_read_b64 v[8:9], v6`": "rocsolver-jacobi-race",
    "lds-race in kernel _ZL18sytrf_kernel_lowerIdPdEv at 0x9860, `ds_read_b32 v4, v24`": "rocsolver-sytrf-race",
    "lds-race in kernel _ZL18getf2_small_kernelILi24EfPfEv at 0xad1a4, `ds_read_b32 v36, v34`": "rocsolver-lu-race",
    "lds-race in kernel _ZL12stein_kernelIffPfEv at 0x115ec, `ds_read_b32 v1, v18`": "rocsolver-bisection-race",
    "the matrix times its inverse is off by -nan in row 0, column 1": "rocsolver-potri-workspace",
    "wrong! device_gemm with these parameters does not support this GEMM problem": "kernel-inapplicable",
}
HARMLESS = (
    NO_DATABASE,
    "UserWarning: Attempting to use hipBLASLt on an unsupported architecture! Overriding blas backend to hipblas",
    ":1:hip_code_object.cpp:628 : Cannot find the function: Cijk_Ailk_Bljk_SB_MT64x64x16",
    "/opt/amdgpu/share/libdrm/amdgpu.ids: No such file or directory",
)


@pytest.mark.parametrize(("log", "rule"), FATAL.items())
def test_the_fatal_line_comes_first_among_noise_and_its_consequences(catalog, log, rule):
    noise = "\n".join(HARMLESS[1:])
    found = explain_text(f"{noise}\n{log}\nAborted (core dumped)\n", catalog)
    assert found.findings[0] is found.cause
    assert found.cause.rule == rule
    assert found.cause.line > len(HARMLESS[1:])
    assert "{" not in found.cause.as_text()


@pytest.mark.parametrize("line", HARMLESS)
def test_noise_gets_no_blame(catalog, line):
    found = explain_text(line, catalog)
    assert (found.cause, [finding.severity for finding in found.findings]) == (None, ["note"])


def test_an_error_that_a_build_step_got_over_is_not_the_cause(catalog):
    said = "7.2 E: Failed to fetch http://snapshot.example/InRelease  Temporary failure resolving 'snapshot.example'"
    survived = f"#6 {said}\n#6 DONE 9.3s\n"
    found = explain_text(f"#6 1.0 E: odd\n{survived}#9 ERROR: exit code: 1\n", catalog)
    assert (found.cause, found.unrecognised) == (None, ((4, "#9 ERROR: exit code: 1"),))
    assert explain_text(f"{survived}#9 {said}\n#9 ERROR: exit code: 1\n", catalog).cause.line == 3


def test_the_target_that_failed_is_named_and_not_one_of_the_list(catalog):
    cause = explain_text(NO_KERNELS, catalog).cause
    assert cause.message == "rocBLAS has no kernels for gfx1036"
    assert "system's copy" in cause.cause
    assert cause.reports[0].startswith("https://github.com/ROCm/")


def test_a_wheels_copy_is_told_apart_and_an_unnamed_target_is_asked_for(catalog):
    log = CANNOT_READ.format("/venv/lib/python3.12/site-packages/torch/lib", "Illegal seek")
    cause = explain_text(log, catalog).cause
    assert "does not name" in cause.message
    assert "Python package torch" in cause.cause
    assert explain_text(log, catalog, "gfx1031").cause.message.endswith("gfx1031")


@pytest.mark.parametrize("size", [1, 7, 100])
def test_how_a_log_is_cut_into_pieces_does_not_matter(catalog, size):
    log = f"{NO_DATABASE}\n{NO_KERNELS}"
    pieces = (log[start : start + size] for start in range(0, len(log), size))
    assert explain_chunks(pieces, catalog) == explain_text(log, catalog)


@pytest.mark.parametrize(
    "encode",
    [
        lambda text: gzip.compress(text.encode()),
        lambda text: text.replace("\n", "\r\n").encode("utf-16"),
        lambda text: b"\xff\xc0 \x1b[31m" + text.replace("error", "\x1b[1merror\x1b[0m").encode(),
    ],
    ids=["gzip", "windows", "colours"],
)
def test_files_as_people_save_them(tmp_path, encode):
    (tmp_path / "log").write_bytes(encode(NO_KERNELS))
    (finding,) = gfxforge_json("explain", tmp_path / "log")["findings"]
    assert (finding["rule"], finding["line"]) == ("rocblas-no-kernels", 1)


def test_an_unknown_error_is_shown_as_unknown(tmp_path):
    said = gfxforge("explain", input="starting\nValueError: the moon is full\n").stdout
    assert said.startswith("No line of this log is recognised.")
    assert "line 2: ValueError: the moon is full" in said
    assert gfxforge("explain", tmp_path / "absent").returncode == 2
