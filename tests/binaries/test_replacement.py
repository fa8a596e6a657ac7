"""Kernels of our own in the place of rocSOLVER's. tests/suite/computing/test_rocsolver.py judges what they compute."""

import json

import pytest
from elftools.elf.elffile import ELFFile

from support.device_code import write

# Debian's 6.4.3 and 5.5.1 name them so.
SYTRF = "_ZN9rocsolver6v32802L18sytrf_kernel_upperI19rocblas_complex_numIdEPKPS3_EEviT0_iilPilS8_PT_"
LASYF = "_ZL18lasyf_kernel_lowerIfPfEviiPiT0_iilS1_lS1_PT_"
COPY = "_ZL8copy_matIdPKPd7no_maskEv17copymat_directioniiT0_iilPT_T1_13rocblas_fill_17rocblas_diagonal_"
# A target, a kernel, and its size in words.
REPLACED = {
    "gcn": ("gfx803", SYTRF, 2000),
    "rdna": ("gfx1100", LASYF, 2000),
    "generic": ("gfx12-generic", COPY, 150),
}
REFUSED = {
    "wider-offset": ("gfx803", SYTRF.replace("T0_iil", "T0_lil"), 2000, "the arguments are not those of ldl.cl"),
    "no-room": ("gfx803", COPY, 20, "the replacement takes"),
    "other-waves": ("gfx1100 -mwavefrontsize64", COPY, 150, "the waves have 64 lanes, and the compiler's have 32"),
}


def kernel(name, words):
    return f"""
        .text
        .globl {name}
        .type {name}, @function
        .p2align 8
        {name}: .fill {words - 1}, 4, 0xbf800007
        s_endpgm
        .size {name}, . - {name}
        .rodata
        .p2align 6
        .amdhsa_kernel {name}
        .amdhsa_group_segment_fixed_size 1024
        .amdhsa_next_free_vgpr 1
        .amdhsa_next_free_sgpr 1
        .end_amdhsa_kernel
    """


@pytest.fixture(scope="module")
def cases(in_sdk, shipped_mends, tmp_path_factory):
    shipped, files = shipped_mends("gfx803", "rocsolver-sytrf-race", "rocsolver-potri-workspace"), {}
    for case, (target, name, words, *_) in (REPLACED | REFUSED).items():
        own = [mend for mend in shipped["mends"] if (mend["source"] == "ldl") != (name == COPY)]
        files[f"from/{case}/a.s"] = kernel(name, words) + kernel("neighbour", 4)
        files[f"from/{case}/mends.json"] = json.dumps(shipped | {"mends": own})
        files[f"from/{case}/target"] = target
    work = write(tmp_path_factory.mktemp("replacement"), files)
    script = """cd /work; set -e
        clang=$(hipconfig --hipclangpath)/clang
        for tree in from/*; do
            $clang -target amdgcn-amd-amdhsa -mcpu=$(cat $tree/target) $tree/a.s -o $tree/librocsolver.so
        done
        cp -r from to
        for tree in to/*; do
            python3 -m binaries mend $tree $tree/mends.json >$tree/log 2>&1 || echo failed >>$tree/log
        done"""
    done = in_sdk(work, script)
    assert done.exit_code == 0, done.stderr
    return work


def contents(path):
    """Each symbol's bytes."""
    with path.open("rb") as file:
        parsed, data = ELFFile(file), path.read_bytes()
        symbols = [each for each in parsed.get_section_by_name(".dynsym").iter_symbols() if each.name]
        starts = {each.name: next(parsed.address_offsets(each["st_value"])) for each in symbols}
        return {each.name: data[starts[each.name] :][: each["st_size"]] for each in symbols}


@pytest.mark.parametrize("case", REPLACED)
def test_only_the_kernels_code_and_the_start_of_its_waves_change(cases, case):
    name = REPLACED[case][1]
    before, after = (contents(cases / side / case / "librocsolver.so") for side in ("from", "to"))
    changed = {symbol for symbol in before if before[symbol] != after[symbol]}
    assert changed == {name, f"{name}.kd"}, (cases / "to" / case / "log").read_text()
    assert b"\x07\x00\x80\xbf" * 2 not in after[name]
    # The sizes that the runtime reserves, and the way to the code.
    assert before[f"{name}.kd"][:44] == after[f"{name}.kd"][:44]


@pytest.mark.parametrize("case", REFUSED)
def test_a_kernel_that_it_does_not_suit_is_refused_and_left_as_it_is(cases, case):
    log = (cases / "to" / case / "log").read_text()
    assert (REFUSED[case][-1] in log, log.endswith("\nfailed\n")) == (True, True), log
    before, after = (cases / side / case / "librocsolver.so" for side in ("from", "to"))
    assert before.read_bytes() == after.read_bytes()
