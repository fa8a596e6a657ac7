import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gfxforge.base.errors import BadInput
from gfxforge.catalog.chips import chips_of
from gfxforge.catalog.model import Stack
from gfxforge.catalog.spelling import read_component, read_stacks, read_target, read_targets, split_versions
from gfxforge.catalog.spelling.versions import read_version
from gfxforge.host.facts import PciCard
from gfxforge.host.naming import describe_chip
from support import gfxforge, gfxforge_json

READINGS = {
    "gfx803": [
        *("GFX803", "GFX 803", "803", "80003", "8.0.3", " gfx803,", '"gfx803"', "RX 580", "RX580", "rx570", "rx-580"),
        *("Radeon RX 590 Series", "Polaris", "Ellesmere", "Fiji", "MI8", "1002:67df", "polaris10", "RX\u00a0580"),
        "Ellesmere [Radeon RX 470/480/570/570X/580/580X]",
        "RX 470/480/570/570X/580/580X",
        "Sapphire Nitro+ RX 580 8GB",
        "RX 580 (gfx803)",
        "01:00.0 VGA compatible controller: Advanced Micro Devices, Inc. [AMD/ATI] Ellesmere [Radeon RX 470] (rev e7)",
        "01:00.0 VGA [0300]: Advanced Micro Devices, Inc. [AMD/ATI] Device [1002:67df] (rev e7)",
    ],
    "gfx1201": [
        *("AMD Navi48 XTX", "Navi 48 XT (RX9070XT)", "GPU 0: gfx1201, Navi 48: RX 9070 / RX 9070 XT"),
        "03:00.0 VGA compatible controller: Advanced Micro Devices, Inc. [AMD/ATI] Device 7550 (rev c0)",
        "00:02.0 VGA compatible controller: Intel Corporation AlderLake-S GT1 (rev 0c)\n"
        "03:00.0 VGA compatible controller: Advanced Micro Devices, Inc. [AMD/ATI] Navi 48 [Radeon RX 9070/9070 XT] "
        "(rev c0) (prog-if 00 [VGA controller])\n\tSubsystem: Sapphire Device e489\n\tKernel driver in use: amdgpu\n"
        "03:00.1 Audio device: Advanced Micro Devices, Inc. [AMD/ATI] Navi 48 HDMI/DP Audio Controller",
    ],
    "gfx1150": [
        "AMD Ryzen AI 9 HX PRO 375 w/ Radeon 890M",
        "Ryzen AI 9 HX 370",
        "AMD Ryzen AI 9 HX 470 w/ Radeon 890M",
    ],
    "gfx1151": ["AMD RYZEN AI MAX+ PRO 395 w/ Radeon 8060S", "Ryzen AI Max 385", "Ryzen AI Max+ 395"],
    "gfx1036": ["  Marketing Name:   AMD Ryzen 9 7950X3D 16-Core Processor", "AMD Ryzen 9 7945HX with Radeon Graphics"],
    "gfx1033": [
        *("AMD Custom GPU 0932", "AMD Custom APU 0405"),
        "04:00.0 VGA: Advanced Micro Devices, Inc. [AMD/ATI] VanGogh [AMD Custom GPU 0405] (rev ae)",
    ],
    "gfx900": ["Vega 56", "Vega 64", "MI25", "RX Vega 56", "vega10", "900", "Vega 10 XL/XT [Radeon RX Vega 56/64]"],
    "gfx906": [
        *("906", "9.0.6", "gfx906_60", "Radeon VII", "Radeon\u2122 Pro VII", "Mi50", "MI50/60", "Vega 20"),
        *("AMD Instinct MI60 / MI50", "MI50 32GB", "Graphics IP 9.4.0", "gfx906_60.kdb"),
    ],
    "gfx908": ["MI100", "gfx90878", "CDNA1"],
    "gfx90a": [
        *("gfx90A", "90a", "90010", "9.0.10", "MI-250x", "MI250X", "MI-210", "aldebaran", "CDNA2", "gfx90a6e"),
        *("AMD Instinct MI250X/MI250", "GC 9.4.2"),
    ],
    "gfx90c": ["9.0.12", "Ryzen 7 5700G", "model name\t: AMD Ryzen 7 PRO 4750U with Radeon Graphics", "Ryzen 5600G"],
    "gfx942": ["HSA_OVERRIDE_GFX_VERSION=9.4.2", "gfx942130"],
    "gfx1010": ["RX 5600M", "RX 5700"],
    "gfx1011": ["Radeon Pro 5600M"],
    "gfx1030": ["1030", "10.3.0", '"10.3.0"', "gfx1030_40", "RX 6800", "RX 6800 XT"],
    "gfx1031": [
        *("100301", "6700XT", "RX 6750 XT", "navi22", "navy_flounder", "RX 6800M", "Graphics IP 10.3.2"),
        *("gfx1031 -gfx90a -gfx908", "Navi 22 [Radeon RX 6700/6700 XT/6750 XT / 6800M/6850M XT]"),
    ],
    "gfx1032": ["RX 6800S"],
    "gfx1035": ["680M", "AMD Ryzen 7 7735HS with Radeon Graphics"],
    "gfx1100": ["110000", "11.0.0", "PRO W7800", "7900XTX", "RX 7900 GRE", "navi31", "W7900"],
    "gfx1101": ["RX 7800 XT", "Graphics IP 11.0.3"],
    "gfx1103": ["780M", "AMD Radeon(TM) 780M Graphics", "AMD Ryzen 7 7840HS w/ Radeon 780M Graphics"],
    "gfx90a:xnack-": ["gfx90a:xnack-", "gfx90a-xnack-"],
    "gfx906:xnack-": ["gfx906_xnack_off"],
    "gfx90a:sramecc+:xnack-": [
        "gfx90a:xnack-:sramecc+",
        "amdgcn-amd-amdhsa--gfx90a:sramecc+:xnack-",
        "hipv4-amdgcn-amd-amdhsa--gfx90a:sramecc+:xnack-",
        "gfx90a-sramecc+-xnack-",
    ],
    "gfx900 gfx906": [
        *("gfx900;gfx906", "gfx900 gfx906", "gfx900,gfx906", " gfx900 ;, gfx906; ", "[gfx900, gfx906]", "900 906"),
        *('-DAMDGPU_TARGETS="gfx900;gfx906"', "gfx900\ngfx906\ngfx900", "Vega 64 and Radeon VII"),
    ],
    "gfx1030 gfx1032": ["gfx1030_gfx1032"],
    "gfx90a:xnack+ gfx90a:xnack-": ["gfx90a:xnack+;gfx90a:xnack-"],
    "gfx803 gfx906": ["RX 580, Radeon VII", "RX 580 Radeon VII", "gfx803 Radeon VII", "RX 580 gfx906"],
    "gfx1010 gfx1011 gfx1012 gfx1013": ["gfx101x"],
    "gfx902": ["Radeon Vega 10 Graphics", "AMD Ryzen 5 3400G with Radeon Vega Graphics"],
    "gfx1152": ["AMD Ryzen AI 5 340"],
    "gfx1100 gfx1101 gfx1102": ["gfx110X-dgpu", "gfx110X-all -gfx1103"],
    "gfx1030 gfx1031 gfx1032 gfx1033 gfx1034 gfx1035 gfx1036": ["gfx103X-all"],
}

# As build scripts set them, as packages are named, and rare cards.
MORE_READINGS = {
    "gfx950": ["gfx950-dcgpu", "--amdgpu-families gfx950-dcgpu", "therock-dist-linux-gfx950-dcgpu-7.9.0.tar.gz"],
    "gfx942": ["amd-torch-device-gfx942", "rocm_sdk_device_gfx942-7.14.0-py3-none-any.whl", "-mcpu=gfx942"],
    "gfx1100 gfx1101 gfx1102": ["-DTHEROCK_AMDGPU_FAMILIES=gfx110X-dgpu", "rocm_sdk_libraries_gfx110X_dgpu"],
    "gfx803 gfx906:xnack-": [
        *('ROCM_GPUS="gfx803;gfx906:xnack-"', "export GPU_ARCHS='gfx803;gfx906:xnack-'"),
        *("-D CMAKE_HIP_ARCHITECTURES:STRING=gfx803;gfx906:xnack-", "ROCM_TARGETS ?= gfx803 gfx906:xnack-"),
        *("--amdgpu-target=gfx803 --amdgpu-target=gfx906:xnack-", "--architecture=gfx803_gfx906:xnack-"),
    ],
    "gfx900 gfx1030": ["amdgpu_targets_gfx900 amdgpu_targets_gfx1030", "ARG ROCM_DOCKER_ARCH=gfx900,gfx1030"],
    "gfx1151": ["amdrocm-core-sdk7.14-gfx1151", "https://rocm.example/v2/gfx1151/", "AI Max+ 395"],
    "gfx90a:xnack+": ["Kernels.so-000-gfx90a-xnack+.hsaco"],
    "gfx906": ["AMD Radeon Pro V420", "Radeon Pro Vega II Duo", "TensileLibrary_lazy_gfx906.dat"],
    "gfx1201": ["R9700", "Radeon Pro R9700", "AMD Radeon AI PRO R9700"],
    "gfx1103": ["Z1 Extreme", "AMD Ryzen Z1 Extreme", "ASUS ROG Ally X", "7840U"],
    "gfx1150": ["Z2 Extreme", "AMD Ryzen AI Z2 Extreme"],
    "gfx1035": ["Ryzen Z2 Go"],
}

REFUSALS = {
    "FirePro S9150": ["no recipe for gfx701"],
    "Amethyst XT [Radeon R9 M295X]": ["no recipe for gfx802"],
    "Radeon Pro Vega 20": ["no recipe for gfx904"],
    "gfx1250-dcgpu": ["no recipe for gfx1250"],
    "dgpu-all": ["gfx110X-dgpu"],
    "MAX_JOBS=900": ["not a known target"],
    "no-gfx803": ["not a known target"],
    "GFX 702": ["no recipe for gfx702"],
    "R9 380": ["no recipe for gfx802"],
    "gfx1011:xnack": ["lacks the sign", "gfx1011:xnack+", "gfx1011:xnack-"],
    "gfx1100:xnack+": ["gfx1100 has no xnack"],
    "gfx90a:xnack+:xnack-": ["both on and off"],
    "gfx90a:xnak+": ["not a mode"],
    "gfx9010": ["Did you mean gfx90a?"],
    "gfx9012": ["Did you mean gfx90c?"],
    "gfx11002": ["Did you mean gfx1102?"],
    "gxf1031": ["Did you mean gfx1031?"],
    "gfx000": ["no GPU"],
    "0": ["CPU"],
    "gfx11-generic": ["gfx1100", "gfx1153"],
    "gfx10-3-generic": ["gfx1030", "gfx1036"],
    "gfx9-4-generic": ["gfx942, gfx950"],
    "gfx9-generic": ["gfx900, gfx902, gfx904, gfx906, gfx909, gfx90c,"],
    "gfx8": ["ambiguous", "gfx802", "gfx803"],
    "gfx9": ["ambiguous", "gfx900", "gfx942"],
    "RDNA2": ["ambiguous", "gfx1030", "gfx1036"],
    "RDNA 3": ["gfx1100, gfx1101, gfx1102 or gfx1103."],
    "CDNA": ["ambiguous", "gfx908", "gfx950"],
    "all": ["--matrix"],
    "native": ["Leave out --arch"],
    "9.0.a": ["Did you mean 9.0.10, which is gfx90a?"],
    "10.3": ["Did you mean 10.3.0"],
    "9.4.2": ["ambiguous", "gfx90a or gfx942"],
    "10.3.2": ["ambiguous", "gfx1031 or gfx1032"],
    "11.0.3": ["ambiguous", "gfx1101 or gfx1103"],
    "6.4.4": ["--rocm"],
    "Vega": ["ambiguous", "gfx900, gfx902, gfx904, gfx906 or gfx90c"],
    "Radeon Vega Graphics": ["ambiguous", "gfx902", "gfx90c"],
    "Radeon 610M": ["ambiguous", "CPU's model"],
    "AMD Radeon Graphics": ["names no model"],
    "ip discovery": ["names no model"],
    "RX 6800 XTX": ["'RX 6800 XTX' is not", "Did you mean RX 6800 XT?"],
    "RX 6800/6700": ["ambiguous"],
    "1002:aaf0": ["not the PCI ID of a GPU"],
    "AMD Ryzen 7 5800X 8-Core Processor": ["Many have none"],
    "Nvai 21": ["Did you mean Navi 21?"],
    "RTX 3090": ["not a known target"],
    "-gfx803": ["only takes targets out"],
    " , ": ["empty"],
}


def said(error):
    return f"{error.value.message} {error.value.detail} {error.value.next_step}"


@pytest.mark.parametrize(
    ("text", "meant"), [(text, meant) for meant, texts in (*READINGS.items(), *MORE_READINGS.items()) for text in texts]
)
def test_a_spelling_is_read_as_meant(catalog, text, meant):
    assert " ".join(map(str, read_targets(text, catalog))) == meant


@pytest.mark.parametrize("text", REFUSALS)
def test_a_doubtful_spelling_is_refused_with_its_readings(catalog, text):
    with pytest.raises(BadInput) as error:
        read_targets(text, catalog)
    assert [words for words in REFUSALS[text] if words not in said(error)] == [], said(error)


@pytest.mark.parametrize("text", ["HD 7700", "GTX 580", "RX 5800", "RX 8800 XT", "Ryzen 5 7500F", "gfx1250", "MI400"])
def test_no_other_generation_is_suggested(catalog, text):
    with pytest.raises(BadInput) as error:
        read_targets(text, catalog)
    assert "Did you mean" not in said(error)


def test_what_doctor_calls_a_card_can_be_given_back(catalog):
    for chip in (chip for chip in chips_of(catalog) if chip.target in catalog.targets):
        name = describe_chip(chip, None, catalog)
        on_bus = PciCard("0000:03:00.0", int(chip.pci_ids[0], 16), name, chip.target).label
        assert {read_target(text, catalog).processor for text in (name, on_bus)} == {chip.target}, name


def test_every_card_reads_as_its_own_target(catalog):
    for target in catalog.targets.values():
        assert {read_target(card.name, catalog).processor for card in target.cards} == {target.name}


def test_chips_cover_the_targets_and_share_no_pci_id(catalog):
    assert {chip.target for chip in chips_of(catalog)} >= set(catalog.targets)
    ids = [number for chip in chips_of(catalog) for number in chip.pci_ids]
    assert len(ids) == len(set(ids))


PIECES = [
    "gfx",
    "803",
    "90a",
    "1030",
    "RX",
    " ",
    ":",
    "xnack",
    "+",
    "-",
    "_",
    ".",
    "/",
    "x",
    "1002",
    "[",
    "]",
    "\u0663",
]


@settings(max_examples=200, derandomize=True, deadline=None, database=None)
@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=7).map("".join))
def test_any_text_is_read_or_refused(catalog, text):
    for read in (lambda: read_targets(text, catalog), lambda: read_stacks(text, list(catalog.stacks.values()))):
        try:
            assert read()
        except BadInput as error:
            assert error.next_step


@pytest.mark.parametrize(
    ("texts", "version"),
    [
        (["6.3.0", "rocm-6.3.0", "ROCm 6.3.0", "v6.3.0", "rocm-rel-6.3.0.2"], (6, 3, 0)),
        (["6.3", "v6.3", "rocm6.3", "6.3.x"], (6, 3)),
        (["7.10"], (7, 10)),
        (["10.0.0", "rocm/dev-ubuntu-24.04:10.0.0-full"], (10, 0, 0)),
        (["60403", "librocsolver.so.0.4.60403"], (6, 4, 3)),
        (["2.0.1+rocm5.4.2"], (5, 4, 2)),
        (["2.12.0a0+rocm7.12.0a20260304"], (7, 12, 0)),
        (["5.6-complete"], (5, 6)),
        (["6.0.32830-d62f6a171"], (6, 0)),
        (["therock-7.14"], (7, 14)),
    ],
)
def test_a_version_is_read_as_numbers(texts, version):
    assert {read_version(text) for text in texts} == {version}


STACKS = [
    Stack.model_construct(name=name, vendor="amd", rocm=rocm, releases=releases)
    for name, rocm, releases in [
        ("a", "3.10", ()),
        ("b", "6.4.4", ()),
        ("c", "6.4", ("6.4.3",)),
        ("d", "7.1.1", ()),
        ("e", "7.2.4", ()),
    ]
]


@pytest.mark.parametrize(
    ("text", "names"), [("6.4", "cb"), ("6.4.4", "b"), ("60403", "c"), ("3.10.0", "a"), ("7.1", "d"), ("E", "e")]
)
def test_a_version_selects_stacks_with_exact_matches_first(text, names):
    assert "".join(stack.name for stack in read_stacks(text, STACKS)) == names


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("7.10", "No stack has ROCm 7.10."),
        ("3.1", "No stack has ROCm 3.1."),
        ("7", "7.1 or 7.2"),
        ("6.4.0", "--rocm 6.4 takes another"),
        ("5.40", "Did you mean 5.4.0?"),
        ("ROCm: 6.10.5", "kernel module"),
        ("Runtime Version: 1.14", "Runtime Version"),
        ("7.16.26332-abc123", "version of HIP"),
        ("newest", "not a ROCm version"),
    ],
)
def test_a_doubtful_version_is_refused(text, words):
    with pytest.raises(BadInput) as error:
        read_stacks(text, STACKS)
    assert words in said(error)


def test_versions_split_at_spaces_but_not_after_rocm():
    assert [read_version(word) for word in split_versions("ROCm 6.4 7.2; v5.7,")] == [(6, 4), (7, 2), (5, 7)]


def test_components_go_by_their_own_spelling(catalog):
    assert [read_component(word, catalog) for word in ("rocBLAS", "llama_cpp")] == ["rocblas", "llama-cpp"]


def test_yaml_takes_the_same_spellings_and_keeps_numbers_as_written(tmp_path):
    matrix = tmp_path / "matrix.yaml"
    matrix.write_text("arch: [803, Radeon VII, 90010]\nrocm: ROCm 6.4\n")
    assert [cell["arch"] for cell in gfxforge_json("plan", "--matrix", matrix)["cells"]] == [
        "gfx803",
        "gfx906",
        "gfx90a",
    ]
    matrix.write_text("arch: gfx906\nrocm: 7.20\n")
    refused = gfxforge("plan", "--matrix", matrix)
    assert refused.returncode == 2
    assert "matrix.yaml:2: No stack has ROCm 7.20" in refused.stderr
