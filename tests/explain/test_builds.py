"""Failures of source builds, in the form of public reports, and sound output that looks like them."""

import re
from typing import get_args

import pytest

from gfxforge.catalog.issues import filled
from gfxforge.evidence.findings import Kind
from gfxforge.explain import explain_chunks, explain_text
from support import CHECKOUT, gfxforge


def cmake(*reason, heading="CMake Error at CMakeLists.txt:12 (message):"):
    return "\n".join((heading, *(f"  {line}" if line else "" for line in reason), "Call Stack (most recent first):"))


def no_package(name, **heading):
    said = ("Could not find a package configuration file provided by", f'"{name}" with any of the following names:')
    return cmake(*said, "", f"  {name}Config.cmake", **heading)


def clang(message, file="src/a.cpp"):
    return f"{file}:31:7: error: {message}\n1 error generated when compiling for gfx1100."


def header(name):
    return f"src/a.cpp:3:10: fatal error: '{name}' file not found"


def no_module(name):
    return f"Traceback (most recent call last):\nModuleNotFoundError: No module named '{name}'"


OLD_POLICY = cmake("Compatibility with CMake < 3.5 has been removed from CMake.", "", "Update the VERSION argument.")
NO_DWORD = "use of undeclared identifier 'CK_BUFFER_RESOURCE_3RD_DWORD'"
LINK_FAILED = "clang++: error: linker command failed with exit code 1 (use -v to see invocation)"
CAUSES = {
    "library-too-large": [
        f"ld.lld: error: a.o:(.text+0x8): relocation R_X86_64_PC32 out of range: 2200000000 is not in\n{LINK_FAILED}",
        "a.cpp:(.text+0x1b): relocation truncated to fit: R_X86_64_PC32 against `.bss'",
        "/usr/bin/ld: failed to convert GOTPCREL relocation; relink with --no-relax\ncollect2: error: ld returned 1",
    ],
    "static-library-not-pic": [f"ld: libblas.a(a.o): relocation R_X86_64_32; recompile with -fPI{c}" for c in "CE"],
    "cmake-target-unknown": [
        "ld: cannot find -lhip::host",
        cmake('Target "torch_hip" links to:', "", "  roc::hipblaslt", "", "but the target was not found."),
    ],
    "build-may-not-write": [
        "PermissionError: [Errno 13] Permission denied: '/src/build/Tensile/library/a.hsaco'",
        cmake('file INSTALL cannot copy file "/b/a.so" to', '"/opt/rocm/lib/a.so": Permission denied.'),
    ],
    "boost-too-old": [clang("function-like macro '__sysconf' is not defined", "boost/thread/pthread/thread_data.hpp")],
    "tensile-assembler": ["/b/library/build_tmp/ops/L_256_gfx1150.s:11:3: error: directive requires gfx90a+"],
    "older-runtime-linked": ["ld: libamdhip64.so.6: undefined reference to `hsa_amd_vmem_unmap@ROCR_1'"],
    "ck-mismatch": [
        "ld: libMIOpen.so.1: undefined reference to `_ZN2ck16tensor_operation6device8instance3addEv'",
        cmake("include could not find requested file:", "", "  /r/composable_kerneldevice_operationsTargets.cmake"),
    ],
    "link-library-missing": ["ld.lld: error: unable to find library -lmiopen", "ld: cannot find -lbz2: No such file"],
    "link-symbol-missing": [
        "ld: libMIOpen.so.1: undefined reference to `rocblas_gemm_ex'",
        "lld-link: error: undefined symbol: bool __cdecl miopen::IsLogging(void)",
    ],
    "hip-compiled-by-gcc": ["g++: error: unrecognized command-line option \u2018--offload-arch=gfx906\u2019"],
    "llvm-tools-mismatch": [
        "clang-offload-bundler: Unknown command line argument '--compress'.",
        "clang++: error: unknown argument: '--offload-compress'",
    ],
    "bitcode-mismatch": ["ocml.bc: error: Unknown attribute kind (91) (Producer: 'LLVM19.0.0' Reader: 'LLVM 17.0.6')"],
    "hardening-flags": [
        "error: option 'cf-protection=branch' cannot be specified on this target",
        "fatal error: error in backend: Cannot select: 0x55d0: i64 = FrameIndex<0>\nPLEASE submit a bug report to x",
    ],
    "libstdcxx-assertions": [
        clang("reference to __host__ function '__glibcxx_assert_fail' in __device__", "/usr/include/c++/15/array")
    ],
    "noinline-macro": [clang("use of undeclared identifier 'noinline'", "/usr/include/c++/12/bits/shared_ptr_base.h")],
    "host-headers-refused": [clang("expected unqualified-id", "/usr/lib/gcc/14/../../include/c++/14/bits/chrono.h")],
    "include-left-out": ["types.h:66:11: error: \u2018uint8_t\u2019 does not name a type"],
    "warning-as-error": [
        "a.h:9:2: error: 'y' may be used uninitialized [-Werror=maybe-uninitialized]",
        clang("unused variable 'n' [-Werror,-Wunused-variable]"),
    ],
    "ck-lacks-target": [clang(NO_DWORD)],
    "miopen-source-error": [f"{clang(NO_DWORD)}\nMIOpen(HIP): Error [BuildHip] HIPRTC_ERROR_COMPILATION (6)"],
    "component-lacks-target": ["Tensile::FATAL: Architecture gfx1036 not supported", clang('"Unsupported GPU arch"')],
    "warp-size-not-constant": [
        clang("constexpr variable 'kWarp' must be initialized by a constant expression") + "\n 31 | kWarp = warpSize;",
        clang("use of undeclared identifier '__AMDGCN_WAVEFRONT_SIZE'"),
    ],
    "hip-platform-undefined": [
        clang('("Must define exactly one of __HIP_PLATFORM_AMD__ or __HIP_PLATFORM_NVIDIA__");')
        + f"\n{clang('unknown type name ' + repr('hipStream_t'))}"
    ],
    "rocm-api-mismatch": [
        clang("unknown type name 'hipblasDatatype_t'"),
        clang("no member named 'gcnArch' in 'hipDeviceProp_tR0600'"),
        "Blas.cpp:5:1: error: 'HIPBLASLT_EPILOGUE_SWISH' was not declared in this scope",
    ],
    "cuda-left-in-hip-build": [f"[7/90] Building HIPCC object a.o\n{header('cuda_runtime.h')}"],
    "half-missing": [
        header("half/half.hpp"),
        "CMake Error: The following variables are used in this project, but they are set to NOTFOUND.\n"
        "Please set them:\nHALF_INCLUDE_DIR\n   used as include directory in directory /src",
    ],
    "openmp-missing": [header("omp.h"), "ld.lld: error: unable to find library -lomp"],
    "reference-blas-missing": [header("cblas.h"), "ld.lld: error: undefined symbol: cblas_dgemm", no_package("cblas")],
    "rocm-header-moved": [header("rocblas.h")],
    "rocm-header-missing": [
        header("thrust/complex.h"),
        "a.h:2:10: fatal error: hipblas-common/hipblas-common.h: No such file or directory",
    ],
    "hip-headers-missing": [header("hip/hip_runtime.h")],
    "header-missing": [header("nlohmann/json.hpp"), "a.c:1:10: fatal error: numa.h: No such file or directory"],
    "kernel-too-large": ["error: local memory (81920) exceeds limit (65536) in 'gemm'"],
    "compiler-crashed": ["fatal error: error in backend: Cannot select: intrinsic %llvm.amdgcn.ds.bpermute"],
    "cmake-too-new": [OLD_POLICY],
    "cmake-too-old": ["cmake -E env: unknown option '--'"],
    "cmake-package-missing": [
        no_package("ROCmCMakeBuildTools"),
        cmake("The following required packages were not found:", "", " - sqlite3"),
    ],
    "cmake-package-version": [
        cmake('Could not find a configuration file for package "hip" that is compatible', 'with requested version "7"'),
        cmake('Could NOT find Boost: Found unsuitable version "1.65", but required is at least "1.79"'),
    ],
    "rocm-cmake-missing": [
        cmake('Unknown CMake command "rocm_install_targets".'),
        cmake("include could not find requested file:", "", "  ROCMSetupVersion"),
    ],
    "cmake-library-not-found": [
        "CMake Error: The following variables are used in this project, but they are set to NOTFOUND.\nROCM_ROCTX_LIB"
    ],
    "cmake-package-broken": [cmake('Imported target "hip::host" includes non-existent path', "", '  "/include"')],
    "fortran-missing": [cmake("No CMAKE_Fortran_COMPILER could be found.")],
    "build-tool-missing": [cmake("The CMAKE_CXX_COMPILER:", "", "  hipcc", "", "is not a full path and was not found")],
    "rocm-compiler-missing": [
        "FileNotFoundError: `amdclang++` either not found or not executable in any search path: /opt/rocm/bin",
        cmake(
            *("The C++ compiler is not able to compile a simple test program.", "It fails with the following output:"),
            '  Can\'t exec "/opt/rocm/llvm/bin/clang++": No such file or directory at hipconfig line 141.',
        ),
    ],
    "compiler-test-failed": [
        cmake("The C compiler", "", '  "hipcc"', "", "is not able to compile a simple test program")
    ],
    "submodules-missing": [
        "Did you run 'git submodule update --init --recursive'?",
        cmake("The source directory", "", "  /src/third_party/fmt", "", "does not contain a CMakeLists.txt file."),
    ],
    "torch-not-hipified": ["CMake Error: File /src/aten/src/ATen/hip/HIPConfig.h.in does not exist."],
    "target-not-detected": [cmake("No GPU arch specified for ROCm build.  Please use PYTORCH_ROCM_ARCH")],
    "rocm-version-unknown": [cmake("file failed to open for reading (No such file):", "", "  /r/.info/version-dev")],
    "aotriton-missing": ["sdp.cpp:9:10: fatal error: aotriton/flash.h: No such file or directory"],
    "download-failed": [cmake("Each download failed!")],
    "checksum": [f"-- SHA256 hash of a.tar.gz\n  does not match expected value\n{cmake('Each download failed!')}"],
    "miopen-databases-not-fetched": [
        cmake("file failed to open for reading (No such file):", "", "  /s/gfx90a.kdb.bz2")
    ],
    "miopen-mlir-missing": [header("Miir.h"), no_package("rocMLIR")],
    "build-input-missing": [
        "ninja: error: '/r/libhsa.so.1.13', needed by 'a.so', missing and no known rule to make it"
    ],
    "argument-list-too-long": ["OSError: [Errno 7] Argument list too long: 'amdclang++'"],
    "too-many-open-files": ["OSError: [Errno 24] Too many open files"],
    "msgpack-missing": [header("msgpack.hpp"), f"Successfully installed msgpack-1.0.8\n{no_package('msgpack')}"],
    "tensile-hidden": [
        f"Successfully installed Tensile-4.40.0\n{no_module('Tensile.TensileCreateLibrary')}\n"
        + cmake("Error creating Tensile library: 1")
    ],
    "tensile-outside-environment": [
        '  File "/b/virtualenv/lib/site-packages/Tensile/bin/TensileCreateLibrary", line 43\n'
        '  File "/usr/lib/python3/dist-packages/Tensile/TensileCreateLibrary.py", line 9\nKeyError: 3'
    ],
    "space-in-path": ["clang++: error: no such file or directory: 'Files/AMD/ROCm/6.4'"],
    "tensile-mismatch": [
        "ImportError: cannot import name 'gfxName' from 'Tensile.Common' (/b/Tensile/Common/__init__.py)",
        "TensileCreateLibrary: error: unrecognized arguments: --lazy-library-loading",
    ],
    "tensile-rocisa": [
        f"{no_module('Tensile')}\nDuring handling of the above exception, another one:\n{no_module('rocisa')}"
    ],
    "tensile-assembler-differs": ["Tensile::FATAL: Cached asm caps differ from derived asm caps for (9, 0, 10)"],
    "python-module-missing": [
        f"Successfully installed joblib-1.4.2\n{no_module('yaml')}",
        no_module("google.protobuf"),
    ],
    "python-module-elsewhere": [
        f"Successfully installed PyYAML-6.0.1 joblib-1.4.2\n{no_module('yaml')}",
        f"Requirement already satisfied: typing-extensions>=4 in /v (4.12)\n{no_module('typing_extensions')}",
    ],
    "python-submodule-missing": [f"Successfully installed triton-3.0.0\n{no_module('triton.ops')}"],
    "python-module-removed": [no_module("distutils"), no_module("pkg_resources")],
    "python-venv-missing": ["The virtual environment was not created successfully because ensurepip is not"],
    "python-headers-missing": ["torch/csrc/stub.c:1:10: fatal error: Python.h: No such file or directory"],
    "triton-no-compiler": ["/tmp/tmpab1_c/main.c:5:10: fatal error: Python.h: No such file or directory"],
    "launch-bounds": ["Launch params (512, 1, 1) are larger than launch bounds (256) for kernel _Z3sumPf please add"],
    "model-too-new": ["error loading model architecture: unknown model architecture: 'qwen4'"],
    "model-is-projector": ["error loading model architecture: unknown model architecture: 'clip'"],
}
SOUND = [
    "-- Could NOT find MKL (missing: MKL_INCLUDE_DIR)\n-- Performing Test HAS_AVX512 - Failed",
    "-- Looking for omp.h - not found\n-- HALF_INCLUDE_DIR: /opt/rocm/include",
    no_package("rocMLIR", heading="CMake Warning at CMakeLists.txt:40 (find_package):"),
    cmake("Compatibility with CMake < 3.10 will be removed", heading="CMake Deprecation Warning at a.txt:1 (x):"),
    "bunzip2: /s/gfx90a.kdb.bz2 is not a bzip2 file.\n-- Configuring done",
    "c++ -Werror=format -fcf-protection -D__HIP_PLATFORM_AMD__ -lomp -fPIC -c half.hpp.cpp",
    "a.cpp:3:1: warning: out-of-bounds access in this kernel [-Warray-bounds]\n    3 | cannot = warpSize;",
    "Tensile::WARNING: Did not detect SupportedISA: [(8, 0, 3)]; cannot benchmark assembly kernels.",
    "[3/9] Building CXX object tests/lds-race.cpp.o\n100% tests passed, 0 tests failed out of 9",
]
# As BuildKit, GitHub's runner and Nix pass a log on.
MARGINS = ["", "#12 41.07 ", "2026-03-02T10:00:00.1234567Z ", "rocblas> "]
CHECKER = (CHECKOUT / "docs/emulator.md").read_text().partition("## The checker")[2].partition("\n#")[0]
KINDS = re.findall(r"^\| `([a-z-]+)` \|", CHECKER, re.MULTILINE)


@pytest.fixture
def explain(catalog):
    return lambda log, margin="": explain_chunks([re.sub("(?m)^", margin, log)], catalog)


@pytest.mark.parametrize(("rule", "log"), [(rule, log) for rule, logs in CAUSES.items() for log in logs])
def test_the_cause_is_found_and_nothing_else_is_blamed(explain, rule, log):
    for margin in MARGINS:
        found = explain(log, margin)
        assert [each.rule for each in found.findings if each.severity == "error" and not each.symptom] in ([], [rule])
        assert found.cause.rule == rule
        assert "{" not in found.cause.as_text()


@pytest.mark.parametrize("log", SOUND)
def test_sound_output_raises_no_alarm(explain, log):
    found = explain(log)
    assert (found.findings, found.unrecognised) == ((), ())


def test_of_many_targets_the_one_that_failed_is_named(explain):
    log = "Building PyTorch for GPU arch: gfx1030;gfx1100\n2 warnings generated when compiling for gfx1030.\n"
    assert explain(log + clang(NO_DWORD)).cause.message.endswith("does not know gfx1100")
    assert explain(log.split("\n")[0]).arch is None


def test_a_package_that_cmake_only_warns_of_is_not_blamed_for_a_later_error(explain):
    warning = no_package("GTest", heading="CMake Warning at CMakeLists.txt:4 (find_package):")
    assert explain(f"{warning}\n{cmake('The moon is full.')}").cause is None


@pytest.mark.parametrize("margin", MARGINS)
def test_an_unknown_cmake_error_is_shown_with_its_reason(explain, margin):
    found = explain(f"-- Probing\n{cmake('The moon', 'is full.')}\nValueError: tide", margin)
    assert found.unrecognised == (
        (2, f"{margin}CMake Error at CMakeLists.txt:12 (message): The moon is full."),
        (6, f"{margin}ValueError: tide"),
    )


@pytest.mark.parametrize("size", [1, 50, 5000])
def test_a_cmake_error_may_be_cut_anywhere(catalog, size):
    log = f"{OLD_POLICY}\n{'-- Probing' * 493}\n{no_package('hip')}\n"
    pieces = (log[start : start + size] for start in range(0, len(log), size))
    assert explain_chunks(pieces, catalog) == explain_text(log, catalog)


def test_a_message_without_the_word_error_is_shown(explain):
    log = "starting\nThe tide exceeds the limit\nstopping"
    assert explain(log).unrecognised == ((2, "The tide exceeds the limit"),)
    assert explain(log + "\nworking" * 40).unrecognised == ()
    assert explain(f"{log}\nValueError: moon").unrecognised == ((4, "ValueError: moon"),)
    said = gfxforge("explain", input="one\ntwo\n\nthree\nthe moon is full\n\n").stdout
    assert said.endswith("It ends with:\n  line 2: two\n  line 4: three\n  line 5: the moon is full\n")


def test_an_unknown_architecture_is_named_and_not_put_down_to_the_path(explain):
    text = explain(CAUSES["model-too-new"][0]).cause.as_text()
    assert "architecture, qwen4" in text
    assert "path" not in text


@pytest.mark.parametrize("form", ["gfxforge virtual GPU: {} in kernel _Z3sumPf at 0x10", "{}: a load in sum.hip:7"])
def test_each_kind_of_the_emulators_findings_is_known(explain, catalog, form):
    assert "lds-race" in KINDS
    assert [explain(form.format(kind)).cause.rule for kind in KINDS] == [f"emulator-{kind}" for kind in KINDS]
    assert explain_text(form.format("lds-race"), catalog).findings == ()


VIRTUAL_GPUS = [
    "stream-race in consume(int*, int const*)",
    "gfxforge virtual GPU: host-race on the host: reads offset 0 of an allocation of 8, and has not waited for a copy",
    "host-access on the host",
    "gfxforge virtual GPU: deadlock in kernel _Z4meetPii at 0x6b30, `s_sleep 1`: 8 of its 8 workgroups wait",
    "deadlock in meet(int*, int)",
    "never-ran in produce(int*, int)",
    "refused-call in a call",
]


def test_each_kind_of_the_virtual_gpus_findings_is_known(explain, catalog):
    kinds = [line.removeprefix("gfxforge virtual GPU: ").split()[0] for line in VIRTUAL_GPUS]
    assert [explain(line).cause.rule for line in VIRTUAL_GPUS] == [f"emulator-{kind}" for kind in kinds]
    assert {*kinds, *KINDS, "assertion"} == set(get_args(Kind))
    assert explain_text("error: this may cause a deadlock in the scheduler", catalog).cause is None


def test_a_librarys_known_fault_comes_before_the_kind(explain):
    assert explain("lds-race in kernel _ZL18syevj_small_kernelIddPdEv").cause.rule == "rocsolver-jacobi-race"


def test_titles_are_whole_without_facts(catalog):
    titles = [filled(issue.title, {}) for issue in catalog.issues.values()]
    assert [title for title in titles if re.search(r"  |= |[:= ]$|\(\)|[{}]", title)] == []
