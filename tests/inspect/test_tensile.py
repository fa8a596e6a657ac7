"""Indexes in every layout, and each way in which they can disagree with their code."""

import zlib
from pathlib import Path

import msgpack
import pytest
import yaml

from support.device_code import (
    SHARD,
    SOURCE_KERNEL,
    code_object,
    hipblaslt_files,
    lazy_tensile,
    library,
    matching,
    single_file_tensile,
    solution,
    write,
)

TARGETS = ("gfx900", "gfx90a", "gfx1030")


def recoded(files, suffix, encode):
    return {
        name.replace(".dat", suffix): encode(data) if name.endswith(".dat") else data for name, data in files.items()
    }


def as_yaml(data):
    return yaml.safe_dump(msgpack.unpackb(data), default_flow_style=None, explicit_start=True)


def separate(*targets):
    return {
        name.replace("TensileLibrary.dat", f"TensileLibrary_{target}.dat"): data
        for target in targets
        for name, data in single_file_tensile(target).items()
    }


def with_own_fallback(target):
    files = lazy_tensile(target)
    files[f"{SHARD}_fallback_{target}.dat"] = files.pop(f"{SHARD}_fallback.dat")
    master = msgpack.unpackb(files[f"TensileLibrary_lazy_{target}.dat"])
    master["library"]["rows"][1]["library"]["map"]["Contraction"]["value"] += f"_{target}"
    return files | {f"TensileLibrary_lazy_{target}.dat": msgpack.packb(master)}


LAYOUTS = {
    "lazy": lazy_tensile(*TARGETS),
    "single-file": single_file_tensile(*TARGETS),
    "separate": separate(*TARGETS),
    "yaml": recoded(single_file_tensile(*TARGETS), ".yaml", as_yaml),
    "lazy-yaml": recoded(lazy_tensile(*TARGETS), ".yaml", as_yaml),
    "zlib": recoded(lazy_tensile(*TARGETS), ".dat.zlib", zlib.compress),
    "per-target": with_own_fallback("gfx1030")
    | {f"{target}/{name}": data for target in TARGETS[:2] for name, data in with_own_fallback(target).items()},
    "hipblaslt": hipblaslt_files(*TARGETS),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_sound_directory_serves_its_targets_and_no_other(tmp_path, faults, layout):
    write(tmp_path / "library", LAYOUTS[layout])
    for arch in (None, *TARGETS, "gfx90a:xnack+"):
        assert faults(tmp_path, arch) == []
    (line,) = faults(tmp_path, "gfx1031")
    assert line.startswith("error target-missing library: ")
    assert "no Tensile kernels for gfx1031, only for gfx900, gfx90a, gfx1030" in line


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("damage", ["deleted", "emptied", "halved"])
def test_no_file_of_a_target_can_be_lost_unnoticed(tmp_path, inspect, layout, damage):
    files = LAYOUTS[layout]
    own = [name for name in files if "gfx90a" in name or "gfx" not in name]
    if damage == "deleted" and layout == "hipblaslt":
        own.remove("TensileLiteLibrary_lazy_Mapping.dat")  # releases before 7.0 have none
    assert inspect(write(tmp_path, files), "gfx90a:xnack+, gfx90a:xnack-").findings == ()
    for name in own:
        (tmp_path / name).unlink()
        if damage != "deleted":
            write(tmp_path, {name: files[name][: len(files[name]) // 2 if damage == "halved" else 0]})
        found = inspect(tmp_path, "gfx90a:xnack+, gfx90a:xnack-")
        assert found.warnings if (name, damage) == ("hipblasltTransform.hsaco", "deleted") else found.errors, name
        write(tmp_path, {name: files[name]})


def test_a_lost_fallback_index_is_named_with_the_operations_that_need_it(tmp_path, faults):
    files = {name: data for name, data in lazy_tensile(*TARGETS).items() if "gfx90a" in name}
    (line,) = faults(write(tmp_path, files), "gfx90a")
    assert line.startswith(f"error index-file-missing {SHARD}_fallback.dat: ")
    assert "for bf16 GEMM (TN) on gfx90a" in line


def test_a_lost_xnack_variant_matters_only_in_its_mode(tmp_path, faults):
    name = f"{SHARD}_fallback_gfx90a-xnack+.hsaco"
    (write(tmp_path, lazy_tensile("gfx90a")) / name).unlink()
    assert faults(tmp_path, "gfx90a:xnack-") == []
    (line,) = faults(tmp_path, "gfx90a")
    assert line.startswith(f"error index-file-missing {name}")


def test_a_directory_built_for_one_mode(tmp_path, faults):
    write(tmp_path, {name: data for name, data in lazy_tensile("gfx90a").items() if "xnack+" not in name})
    assert faults(tmp_path, "gfx90a") == []
    (line,) = faults(tmp_path, "gfx90a:xnack+")
    assert line.startswith("error target-features")


@pytest.mark.parametrize(
    ("files", "module"),
    [(lazy_tensile("gfx900"), f"{SHARD}_fallback_gfx900.hsaco"), (separate("gfx900"), "Kernels.so-000-gfx900.hsaco")],
)
def test_code_from_another_build_lacks_a_kernel(tmp_path, faults, files, module):
    (line,) = faults(write(tmp_path, files | {module: code_object("gfx900", ["Cijk_other"])}), "gfx900")
    assert line.startswith("error index-kernel-missing")
    assert module in line
    assert SOURCE_KERNEL in line


def test_a_tree_that_names_an_undefined_solution(tmp_path, faults):
    shard = msgpack.packb({"solutions": [solution(1, SOURCE_KERNEL, assembly=False)], "library": matching(1, 7)})
    (line,) = faults(write(tmp_path, lazy_tensile("gfx900") | {f"{SHARD}_fallback.dat": shard}), "gfx900")
    assert "1 solution that it does not define" in line


def test_code_with_no_index(tmp_path, faults):
    (write(tmp_path, lazy_tensile(*TARGETS)) / "TensileLibrary_lazy_gfx900.dat").unlink()
    for arch in (None, "gfx900"):
        (line,) = faults(tmp_path, arch)
        assert line.startswith("error index-missing")


def test_links_to_a_neighbours_files_do_not_count(tmp_path, faults):
    files = lazy_tensile("gfx1030")
    write(tmp_path, files | {name.replace("1030", "1031"): Path(name) for name in files if "1030" in name})
    assert any("target-mislabelled Kernels.so-000-gfx1031.hsaco" in line for line in faults(tmp_path, "gfx1031"))
    assert faults(tmp_path, "gfx1030") == []


@pytest.mark.parametrize("files", [lazy_tensile("gfx803", "gfx900"), single_file_tensile("gfx803", "gfx900")])
def test_known_bad_kernels_are_found_through_the_index(tmp_path, faults, files):
    write(tmp_path, files)
    assert faults(tmp_path, "gfx900") == []
    (line,) = faults(tmp_path, "gfx803")
    assert line.startswith("warning known-bad-kernels TensileLibrary")


def test_an_index_alone_is_judged_by_itself(tmp_path, inspect):
    path = write(tmp_path, lazy_tensile("gfx900")) / "TensileLibrary_lazy_gfx900.dat"
    assert inspect(path, "gfx900").findings == ()
    assert inspect(path).files[0].targets == ("gfx900",)
    for each in (path, tmp_path / f"{SHARD}_gfx900.dat"):
        assert [error.rule for error in inspect(each, "gfx803").errors] == ["target-missing"]


def test_a_yaml_alias_is_followed(tmp_path, faults):
    files = single_file_tensile("gfx900")
    document = msgpack.unpackb(files.pop("TensileLibrary.dat"))
    document["solutions"].append(solution(9, "Cijk_lost", assembly=False))
    document["solutions"][-1]["sizeMapping"] = document["solutions"][0]["sizeMapping"]
    document["library"]["rows"][1]["library"]["map"]["Other"] = matching(9)
    text = yaml.safe_dump(document)
    assert "*id001" in text
    (line,) = faults(write(tmp_path, files | {"TensileLibrary.yaml": text}), "gfx900")
    assert "Cijk_lost" in line


def test_rocblas_needs_the_directory_that_it_names(tmp_path, faults):
    library(tmp_path / "lib/librocblas.so.4", source='const char *path = "/rocblas/4.4.1/library";')
    (line,) = faults(tmp_path, "gfx900")
    assert "index-missing librocblas.so.4: It looks for its Tensile kernels in lib/rocblas/4.4.1/library" in line
    write(tmp_path / "lib/rocblas/4.4.1/library", lazy_tensile("gfx900"))
    assert faults(tmp_path, "gfx900") == []


def test_rocblas_built_without_tensile_needs_none(tmp_path, faults):
    library(tmp_path / "lib/librocblas.so.4", source='const char *text = "no kernels";')
    assert faults(tmp_path, "gfx900") == []


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("hipblasltExtOpLibrary.dat", "error extop-mismatch hipblasltExtOpLibrary.dat: It is from another build"),
        ("TensileLiteLibrary_lazy_Mapping.dat", "error extop-mismatch TensileLiteLibrary_lazy_Mapping.dat"),
        ("hipblasltTransform.hsaco", "warning extop-mismatch hipblasltTransform.hsaco"),
    ],
)
def test_overlaid_hipblaslt_builds(tmp_path, faults, name, expected):
    write(tmp_path, hipblaslt_files("gfx90a") | {name: hipblaslt_files("gfx1100")[name]})
    (line,) = faults(tmp_path, "gfx90a")
    assert line.startswith(expected)


def test_extop_code_from_another_build_or_missing(tmp_path, faults):
    write(tmp_path, hipblaslt_files("gfx90a") | {"extop_gfx90a.co": code_object("gfx90a", ["AMax_H"])})
    assert faults(tmp_path, "gfx90a")[0].startswith("error extop-mismatch extop_gfx90a.co")
    for name in ("extop_gfx90a.co", "hipblasltExtOpLibrary.dat"):
        (tmp_path / name).unlink()
        assert faults(tmp_path, "gfx90a")[0].startswith(f"error extop-missing {name}")


def test_hipblaslt_on_a_target_that_it_can_never_serve(tmp_path, faults):
    (line,) = faults(write(tmp_path, hipblaslt_files("gfx90a")), "gfx803")
    assert "TORCH_BLAS_PREFER_HIPBLASLT=0" in line
