"""Host code: what the loader would find, in trees of libraries that a real linker made."""

import subprocess
from pathlib import Path

import pytest

from support import require_tool
from support.device_code import bundle, library, write

LIB = "usr/lib/x86_64-linux-gnu"


@pytest.fixture
def system(tmp_path):
    """The root of a file system: it has a loader."""
    return write(tmp_path / "root", {"lib64/ld-linux-x86-64.so.2": "", "lib": Path("usr/lib")})


def test_a_missing_library_is_named_with_its_users(system, tmp_path, faults):
    hip = library(tmp_path / "libamdhip64.so.6")
    for name in ("librocblas.so.4", "librocfft.so.0"):
        library(system / LIB / name, links=[hip])
    library(system / LIB / "libamdhip64.so.5")
    (line,) = faults(system)
    assert line.startswith("error library-missing librocblas.so.4: It needs libamdhip64.so.6, which is missing; ")
    assert f"only {LIB}/libamdhip64.so.5. So does librocfft.so.0." in line


def test_a_dependency_of_a_dependency_behind_a_dead_link(system, faults):
    real = library(system / LIB / "libz3.so.4.1", soname="libz3.so.4")
    write(system / LIB, {"libz3.so.4": Path(real.name)})
    library(system / LIB / "libamd_comgr.so.3", links=[library(system / LIB / "libLLVM.so.21", links=[real])])
    assert faults(system) == []
    real.unlink()
    (line,) = faults(system)
    assert line.startswith("error library-missing libLLVM.so.21: It needs libz3.so.4, which is a link to libz3.so.4.1")


def test_the_hip_runtime_needs_the_comgr_that_it_opens(system, faults):
    library(system / LIB / "libamdhip64.so.6", source='const char *a = "x", *name = "libamd_comgr.so.3";')
    assert "needs libamd_comgr.so.3" in faults(system)[0]
    library(system / LIB / "libamd_comgr.so.3")
    assert faults(system) == []


def test_a_package_may_expect_libraries_from_the_system(tmp_path, inspect):
    hip = library(tmp_path / "libamdhip64.so.6", source="void hipInit(void) {}")
    library(tmp_path / "package/liba.so", [bundle(["gfx900"])], source="void f(void) { hipInit(); }", links=[hip])
    (finding,) = inspect(tmp_path / "package").findings
    assert (finding.rule, finding.severity) == ("library-external", "note")
    assert "libamdhip64.so.6" in finding.message


def test_but_not_one_that_a_wheel_renamed(tmp_path, faults):
    carried = library(tmp_path / "librocblas-0123abcd.so.4")
    library(write(tmp_path / "wheel", {"a/__init__.py": ""}) / "a/_a.so", links=[carried])
    assert faults(tmp_path / "wheel")[0].startswith("error library-missing _a.so")


def test_the_loader_goes_by_its_cache(system, faults):
    hip = library(system / "opt/rocm/lib/libamdhip64.so.6")
    library(write(system, {"etc/ld.so.conf": "/opt/rocm/lib\n"}) / "usr/bin/app", links=[hip], program=True)
    (line,) = faults(system)
    assert "will not find at opt/rocm/lib/libamdhip64.so.6" in line
    subprocess.run([require_tool("ldconfig"), "-X", "-r", system], check=True)
    assert faults(system) == []


@pytest.mark.parametrize(("tag", "inherited"), [("--disable-new-dtags", True), ("--enable-new-dtags", False)])
def test_rpath_is_inherited_and_runpath_is_not(system, faults, tag, inherited):
    inner = library(system / "opt/app/lib/libinner.so")
    hip = library(system / "opt/app/lib/libamdhip64.so.6", links=[inner])
    library(system / "opt/app/bin/app", links=[hip], flags=[f"-Wl,{tag},-rpath,$ORIGIN/../lib"], program=True)
    assert (faults(system) == []) == inherited


def test_a_library_that_needs_a_newer_c_runtime(system, tmp_path, faults):
    source = "void old(void) {} void new(void) {}"
    newer = library(tmp_path / "libc.so.6", source=source, versions="GLIBC_2.9 { old; }; GLIBC_2.38 { new; };")
    library(system / LIB / "libc.so.6", source=source, versions="GLIBC_2.9 { old; }; GLIBC_2.35 {};")
    library(system / LIB / "librocsolver.so.0", source="void f(void) { old(); new(); }", links=[newer])
    (line,) = faults(system)
    assert line.startswith("error symbol-version-missing librocsolver.so.0: It needs GLIBC_2.38, ")
    assert f"{LIB}/libc.so.6 goes only up to GLIBC_2.35" in line


def test_a_symbol_that_its_version_lacks(system, tmp_path, faults):
    source = "void hipNew(void) {}"
    built_with = library(tmp_path / "libamdhip64.so.6", source=source, versions="hip_6.0 { hipNew; };")
    library(system / LIB / "libamdhip64.so.6", source=source, versions="hip_6.0 {}; hip_6.1 { hipNew; };")
    library(system / LIB / "liba.so", source="void f(void) { hipNew(); }", links=[built_with])
    assert "defines 1 symbol: hipNew@hip_6.0" in faults(system)[0]


def test_weak_symbols_and_pythons_are_not_missed(system, faults):
    hip = library(system / LIB / "libamdhip64.so.6")
    source = "void hipMaybe(void) __attribute__((weak)); void f(void) { hipMaybe(); PyLong_FromLong(1); }"
    library(system / "site/_a.so", source=source, links=[hip])
    assert faults(system) == []
    library(system / "site/_a.so", source="void f(void) { host_callback(); }", links=[hip])
    assert faults(system)[0].startswith("warning symbol-missing _a.so")


def test_leftovers_of_another_release_win_the_search(system, faults):
    call = "amdsmi_get_gpu_partition_metrics_info"
    new = library(system / "opt/rocm-7.1.1/lib/libamd_smi.so", source=f"void {call}(void) {{}}")
    library(system / "opt/rocm-7.0.1/lib/libamd_smi.so")
    write(system, {"opt/rocm": Path("/opt/rocm-7.0.1")})
    tool = system / "opt/rocm-7.1.1/bin/amd-smi"
    library(tool, source=f"void f(void) {{ {call}(); }}", links=[new], flags=["-Wl,-rpath,/opt/rocm/lib"], program=True)
    symbol, copies, mixed = faults(system)
    assert symbol.startswith(f"error symbol-missing amd-smi: No library that it loads defines 1 symbol: {call}")
    assert "opt/rocm-7.0.1/lib/libamd_smi.so (ROCm 7.0.1), not opt/rocm-7.1.1/lib/libamd_smi.so (ROCm 7.1.1)" in symbol
    assert copies.startswith("warning rocm-copies")
    assert mixed.startswith("warning rocm-mixed amd-smi")


@pytest.fixture
def two_rocms(system):
    write(system, {"site/torch/version.py": "cuda = None\nhip: Optional[str] = '5.6.31061-8c743ae5d'\n"})
    own = library(system / "site/torch/lib/librocblas.so", [bundle(["gfx900"])])
    torch = library(system / "site/torch/lib/libtorch_hip.so", links=[own], flags=["-Wl,-rpath,$ORIGIN"])
    rocblas = library(system / "opt/rocm/lib/librocblas.so.4.0.60002", [bundle(["gfx90a"])], soname="librocblas.so.4")
    write(system / "opt/rocm/lib", {"librocblas.so.4": Path(rocblas.name)})
    return torch, rocblas


def test_every_copy_is_listed_with_its_release_targets_and_users(system, two_rocms, faults):
    (line,) = faults(system)
    assert line.startswith("warning rocm-copies")
    assert "site/torch/lib/librocblas.so (ROCm 5.6) for gfx900, loaded by libtorch_hip.so" in line
    assert "opt/rocm/lib/librocblas.so.4.0.60002 (ROCm 6.0.2) for gfx90a, loaded by no other file" in line


def test_two_copies_in_one_process(system, two_rocms, faults):
    library(system / "site/_extension.so", links=two_rocms, flags=["-Wl,-rpath,/opt/rocm/lib"])
    assert faults(system)[0].startswith("error rocm-copies _extension.so: It loads two copies into one process.")


def test_links_to_one_file_are_one_copy(system, faults):
    real = library(system / "opt/rocm/lib/librocblas.so.4")
    write(system, {"site/librocblas.so": Path("/opt/rocm/lib/librocblas.so.4")})
    (system / "site/librocblas.so.4").hardlink_to(real)
    assert faults(system) == []


def test_a_wheels_copies_in_place_of_links_are_one_copy(tmp_path, faults):
    real = library(tmp_path / "librocblas.so.4")
    assert faults(write(tmp_path, {"librocblas.so": real.read_bytes()})) == []


def bitsandbytes(root, torch, loader, *tags):
    write(root, {"torch/version.py": f"hip = '{torch}.42131'\n", "bitsandbytes/cextension.py": loader})
    for tag in tags:
        library(root / f"bitsandbytes/libbitsandbytes_rocm{tag}.so", [bundle(["gfx90a" if tag == 64 else "gfx900"])])
    return root


def test_the_loader_asks_for_a_name_that_was_not_built(tmp_path, faults):
    (line,) = faults(bitsandbytes(tmp_path, "6.3", "", 64))
    assert (
        "will ask for libbitsandbytes_rocm63.so, since PyTorch is for ROCm 6.3, and it has libbitsandbytes_rocm64"
        in line
    )
    assert "BNB_ROCM_VERSION" not in line
    assert "set BNB_ROCM_VERSION to one of 64" in faults(bitsandbytes(tmp_path, "6.3", "BNB_ROCM_VERSION"))[0]


def test_only_the_build_that_will_load_is_judged(tmp_path, faults):
    assert faults(bitsandbytes(tmp_path, "6.3", "def _find_cuda_libs", 64, 70), "gfx90a") == []
    assert "target-missing libbitsandbytes_rocm70.so" in faults(bitsandbytes(tmp_path, "7.0", ""), "gfx90a")[0]


def test_miopen_needs_a_compiler_and_headers_at_run_time(system, faults):
    library(system / LIB / "libMIOpen.so.1", source='const char *compiler = "/usr/bin/clang++-21";')
    compiler, header = faults(system)
    assert "runtime-compile-missing" in compiler
    assert "/usr/bin/clang++-21" in compiler
    assert "<limits>" in header
    assert faults(write(system, {"usr/bin/clang++-21": "", "usr/include/c++/14/limits": ""})) == []
