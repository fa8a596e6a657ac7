"""The repair of gfx803's workgroup mapping, on kernels that LLVM assembles and on Debian's own."""

import json

import pytest
from elftools.elf.elffile import ELFFile

from gfxforge.inspect import inspect_image, inspect_path
from support import build_image
from support.building import shell
from support.device_code import code_object, write

KERNEL = "Cijk_Alik_Bljk_SB_KLA_WGM8"
FILE = "library/TensileLibrary_gfx803.co"
LIST = "usr/share/gfxforge/mends/library.json"


def kernel(before="", after="", *, scratch=(0, 1), reader="v_mul_lo_u32 v4, s42, v0"):
    a, b = scratch
    multiply = f"""
        v_mov_b32 v{a}, s67
        v_mul_hi_u32 v{b}, v{a}, s3
        v_readfirstlane_b32 s65, v{b}
        v_mul_lo_u32 v{b}, v{a}, s3
        v_readfirstlane_b32 s64, v{b}
    """
    add = "s_add_u32 s65, s65, s2\n"
    return (
        f"1: v_and_b32 v3, 7, v0\n{before}\n{multiply}\n2: {add * 8}{multiply}{add * 5}{reader}\n{after}\n3: s_endpgm"
    )


def long_jump(distance):
    return f"""
        s_getpc_b64 s[8:9]
        s_add_i32 s10, {distance}, 4
        s_add_u32 s8, s8, s10
        s_addc_u32 s9, s9, 0
        s_setpc_b64 s[8:9]
    """


ON_ONE_PATH = "s_cbranch_vccz 4f\nflat_load_dwordx2 v[4:5], v[0:1]\n4:"
LOOP = "4: v_mov_b32 v6, 0\ns_cbranch_scc0 4b"
# Each kernel, and the registers that it must get.
MENDED = {
    "plain": ({}, (4, 5)),
    "copied": ({"reader": "v_mov_b32 v4, v1"}, (4, 5)),
    "apart": ({"before": "v_mov_b32 v5, 0"}, (4, 6)),
    "in-a-range-on-one-path": ({"before": ON_ONE_PATH}, (6, 7)),
    "with-a-later-loop": ({"after": LOOP}, (4, 5)),
    "with-a-long-jump": ({"after": long_jump(16) + "s_branch 1b"}, (4, 5)),
}
REFUSED = {
    "full": ({"before": "flat_load_dwordx3 v[4:6], v[0:1]"}, "no two registers are free"),
    "loop": ({"after": "s_cbranch_scc0 1b"}, "a branch leads back"),
    "loop-behind-a-long-jump": ({"after": long_jump(16) + "s_endpgm\ns_branch 2b"}, "a branch leads back"),
    "into-the-middle": ({"before": "s_cbranch_scc0 2f"}, "a branch leads past the mapping"),
    "computed-jump": ({"after": "s_setpc_b64 s[8:9]"}, "`s_setpc_b64 s[8:9]` at byte 120 cannot be followed"),
    "indexed-register": ({"before": "v_movreld_b32 v3, v0"}, "v_movreld_b32"),
    "no-instruction": ({"before": ".long 0xffffffff"}, "LLVM cannot decode byte 4"),
    "other-mapping": ({"scratch": (4, 5)}, "its workgroup mapping is not the one that is known"),
}


@pytest.fixture(scope="module")
def cases(in_sdk, shipped_mends, tmp_path_factory):
    """Each case's tree in `from`, its cut in `to`, and what the cutter said. `wanted` has the mended as assembled."""
    work = tmp_path_factory.mktemp("repair")
    sources = {f"from/{name}": kernel(**options) for name, (options, _) in (MENDED | REFUSED).items()}
    sources |= {f"wanted/{name}": kernel(**options, scratch=free) for name, (options, free) in MENDED.items()}
    text = "".join(f'.section "{name}","ax"\n{source}\n' for name, source in sources.items())
    assemble = "$(hipconfig --hipclangpath)/clang -c -target amdgcn-amd-amdhsa -mcpu=gfx803 /work/all.s -o /work/all.o"
    done = in_sdk(write(work, {"all.s": text}), assemble)
    assert done.exit_code == 0, done.stderr
    with (work / "all.o").open("rb") as file:
        section = ELFFile(file).get_section_by_name
        write(work, {f"{name}/{FILE}": code_object("gfx803", {KERNEL: section(name).data()}) for name in sources})
    write(work, {"mends.json": json.dumps(shipped_mends("gfx803", "gfx803-workgroup-mapping"))})
    mend = "python3 -m binaries mend to/$name mends.json >$name.log 2>&1"
    in_sdk(work, f"cd /work; cp -r from to; for name in $(ls from); do {mend} || echo failed >>$name.log; done")
    return work


def overwritten(inspection):
    return [each for each in inspection.findings if each.rule == "register-overwritten"]


@pytest.mark.parametrize("name", MENDED)
def test_the_mended_code_is_what_the_assembler_makes_of_free_registers(cases, catalog, name):
    assert (cases / "to" / name / FILE).read_bytes() == (cases / "wanted" / name / FILE).read_bytes()
    (listed,) = json.loads((cases / "to" / name / LIST).read_text())["mends"][0]["changes"]
    assert (listed["file"], listed["kernel"], listed["registers"]) == (f"/{FILE}", KERNEL, list(MENDED[name][1]))
    (before,) = overwritten(inspect_path(catalog, cases / "from" / name / FILE))
    assert (before.severity, "1 Tensile kernel whose results are wrong" in before.message) == ("warning", True)
    assert not overwritten(inspect_path(catalog, cases / "to" / name / FILE))


@pytest.mark.parametrize("name", REFUSED)
def test_what_cannot_be_proved_is_refused(cases, name):
    log = (cases / f"{name}.log").read_text()
    assert REFUSED[name][1] in log
    assert log.endswith("\nfailed\n")
    assert (cases / "to" / name / FILE).read_bytes() == (cases / "from" / name / FILE).read_bytes()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("rocm", "tensile", "overwriting", "stale"),
    [("6.4", "full", 74, 219), ("6.4", "repaired", 0, 0), ("5.7", "full", 0, 219), ("5.7", "repaired", 0, 0)],
)
def test_debians_kernels(engine, catalog, rocm, tensile, overwriting, stale):
    image = build_image("--arch", "gfx803", "--rocm", rocm, "--tensile", tensile)
    found = inspect_image(engine, catalog, image)
    assert found.ok
    for rule, count in (("register-overwritten", overwriting), ("stale-descriptor", stale)):
        assert sum(int(each.message.split()[2]) for each in found.findings if each.rule == rule) == count
    assert any(each.rule == "known-bad-kernels" for each in found.findings) == (tensile == "full")
    if tensile == "repaired":
        listed = json.loads(shell(engine, image, "cat /usr/share/gfxforge/mends/librocblas*.json"))["mends"]
        assert [len(mend["changes"]) for mend in listed] == {"6.4": [74, 219], "5.7": [219]}[rocm]
