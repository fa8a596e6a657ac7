"""What `doctor` says of each sample host, from its sysfs and from its rocminfo."""

import os
import shlex
from types import SimpleNamespace

import pytest

from gfxforge.host import EngineKind, read_host
from gfxforge.tools.doctor import diagnose_host, diagnose_rocminfo
from support import gfxforge, gfxforge_json
from support.sample_hosts import NODES, SAMPLES, sample_host

OVERRIDE = "HSA_OVERRIDE_GFX_VERSION"
CARD = "sys/bus/pci/devices/0000:01:00.0"
CWSR = "sys/module/amdgpu/parameters/cwsr_enable"
# Target, CUs, GiB, wavefront, integrated.
GPUS = {
    "cpu-only": [],
    "rx580-no-atomics": [],
    "rx580": [("gfx803", 36, 8, 64, False)],
    "radeon-vii": [("gfx906", 60, 16, 64, False)],
    "radeon-vii-no-atomics": [("gfx906", 60, 16, 64, False)],
    "rx6700xt": [("gfx1031", 40, 12, 32, False)],
    "mi250x-8gcd": [("gfx90a", 110, 64, 64, False)] * 8,
    "ryzen-igpu-rx7900xtx": [("gfx1100", 96, 24, 32, False), ("gfx1036", 2, 31, 32, True)],
}


@pytest.fixture
def doctor(catalog, tmp_path):
    def run(name, *, rocm=None, engine=None, **options):
        host = read_host(catalog, sample_host(name, tmp_path, **options))
        return diagnose_host(host, catalog, rocm=rocm, engine=engine, ask_engine=False).to_json("gfxforge")

    return run


@pytest.fixture
def listing(catalog):
    def run(name, edit=str):
        text = edit((SAMPLES / f"{name}.rocminfo.txt").read_text())
        return diagnose_rocminfo(text, name, catalog).to_json("gfxforge")

    return run


def rules(found):
    return {finding["rule"]: finding["severity"] for finding in found["findings"]}


def said(found, rule):
    (finding,) = (each for each in found["findings"] if each["rule"] == rule)
    return " ".join(finding[key] for key in ("message", "cause", "cure"))


@pytest.mark.parametrize("name", GPUS)
def test_both_sources_name_every_gpu_and_nothing_else(doctor, listing, name):
    for found in (doctor(name), listing(name)):
        facts = [
            (gpu["arch"], gpu["compute_units"], round(gpu["memory_bytes"] / 2**30), gpu["wave_size"], gpu["integrated"])
            for gpu in found["gpus"]
        ]
        assert facts == GPUS[name]
        assert found["ready"] == bool(facts)
        assert found["targets"][:1] == [gpu[0] for gpu in facts[:1]] or not facts


def test_no_card_is_not_blamed_on_atomics(doctor, listing):
    assert rules(doctor("cpu-only")) == {"no-gpu": "error"}
    assert doctor("cpu-only")["targets"] == []
    assert "rehearse" in said(doctor("cpu-only"), "no-gpu")
    assert rules(listing("cpu-only")) == rules(listing("rx580-no-atomics")) == {"no-gpu-listed": "error"}


def test_a_card_that_kfd_declined_is_named_with_the_likely_cause(doctor):
    found = doctor("rx580-no-atomics")
    assert rules(found) == {"kfd-needs-atomics": "error"}
    for words in ("1002:67df", "gfx803", "01:00.0", "PCI rejects atomics", "slot"):
        assert words in said(found, "kfd-needs-atomics")


def test_an_rx580_gets_three_commands_and_its_notes(doctor):
    found = doctor("rx580")
    assert [shlex.split(line)[1:4] for line in found["next"]] == [
        [task, "--arch", "gfx803"] for task in ("build", "validate", "run")
    ]
    assert {"old-doorbell", "unsupported-by-amd", "known-faults", "gfx803-host-kernel"} <= set(rules(found))
    assert (found["gpus"][0]["atomics"], found["gpus"][0]["render_node"]) == (True, "/dev/dri/renderD128")
    assert OVERRIDE not in str(found)


def test_a_healthy_rx580_is_not_warned_of_what_its_image_takes_care_of(doctor, tmp_path):
    assert set(rules(doctor("rx580")).values()) == {"note"}
    before, handled = gfxforge("doctor", "--root", tmp_path / "rx580").stdout.split("takes care of these")
    for words in ("wrong numbers", "ROCm 7"):
        assert (words in before, words in handled) == (False, True)


def test_strix_halo_is_sent_to_its_own_image(doctor):
    found = doctor("rx6700xt", files=node_with("rx6700xt", **STRIX_HALO, cwsr_size=19185664))
    assert found["next"][0] == "gfxforge build --arch gfx1151"
    assert not [word for word in ("relabel", "--compatible", OVERRIDE) if word in str(found)]


def test_rocm_7_refuses_a_card_before_vega(doctor):
    found = doctor("rx580", rocm="7.1.1")
    assert (found["ready"], rules(found)["old-doorbell"]) == (False, "error")
    assert "6.4" in said(found, "old-doorbell")
    assert "old-doorbell" not in rules(doctor("radeon-vii", rocm="7.2"))


def test_missing_atomics_are_a_warning_and_rocminfo_cannot_tell(doctor, listing):
    assert rules(doctor("radeon-vii-no-atomics"))["hostcall-needs-atomics"] == "warning"
    assert "hostcall-needs-atomics" not in rules(doctor("radeon-vii"))
    assert "gfx906-dropped" in rules(doctor("radeon-vii"))
    found = listing("radeon-vii-no-atomics")
    assert (found["gpus"][0]["atomics"], found["gpus"][0]["target_id"]) == (None, "gfx906:sramecc+:xnack-")
    assert "atomics-unknown" in rules(found)
    assert doctor("radeon-vii")["gpus"][0]["target_id"] == "gfx906:sramecc+"


def test_eight_gpus_are_in_order_in_one_hive(doctor):
    found = doctor("mi250x-8gcd")
    assert [gpu["node"] for gpu in found["gpus"]] == list(range(4, 12))
    assert [gpu["render_node"] for gpu in found["gpus"]] == [f"/dev/dri/renderD{128 + n}" for n in range(8)]
    assert len({gpu["hive"] for gpu in found["gpus"]} - {None}) == 1
    assert all(gpu["atomics"] for gpu in found["gpus"])
    assert (found["targets"], "xnack-mode" in rules(found)) == (["gfx90a"], True)


def test_an_rx6700xt_has_two_routes(doctor):
    found = doctor("rx6700xt")
    assert "10.3.0" in said(found, "two-routes")
    assert found["next"][0] == "gfxforge build --arch gfx1031"


def test_the_integrated_gpu_is_kept_out(doctor):
    found = doctor("ryzen-igpu-rx7900xtx", devices=True)
    assert found["targets"] == ["gfx1100"]
    assert "HIP_VISIBLE_DEVICES=0" in said(found, "integrated-gpu")
    assert "renderD128" in str(found["container_flags"])
    assert "renderD129" not in str(found["container_flags"])


def test_an_integrated_gpu_alone_is_the_target(doctor):
    assert doctor("ryzen-igpu-rx7900xtx", files={f"{NODES}/1/properties": "simd_count 0\n"})["targets"] == ["gfx1036"]


def test_groups_go_by_number_and_suit_the_engine(doctor, tmp_path):
    files = {"dev/kfd": "", "dev/dri/renderD128": ""}
    group = (sample_host("rx580", tmp_path, files=files) / "dev/kfd").stat().st_gid
    assert f"--group-add={group}" in doctor("rx580", files=files)["container_flags"]
    flags = doctor("rx580", files=files, engine=EngineKind.ROOTLESS_PODMAN)["container_flags"]
    assert "--group-add=keep-groups" in flags
    assert "privileged" not in str(flags)


def test_a_device_that_is_absent_or_closed(doctor, tmp_path, monkeypatch):
    assert "renderD128" in said(doctor("rx580", files={"dev/kfd": ""}), "device-missing")
    root = sample_host("radeon-vii", tmp_path, files={"dev/kfd": "", "dev/dri/renderD128": ""})
    (root / "dev/kfd").chmod(0o660)
    (root / "dev/dri/renderD128").chmod(0o666)
    monkeypatch.setattr(os, "getuid", lambda: 54321)
    monkeypatch.setattr(os, "getgid", lambda: 54321)
    assert "setfacl" in said(doctor("radeon-vii", engine=EngineKind.ROOTLESS_DOCKER), "device-permission")
    assert doctor("radeon-vii")["ready"]


@pytest.mark.parametrize(
    ("name", "value", "rule", "words"),
    [
        (OVERRIDE, "", "override-malformed", "empty"),
        (OVERRIDE, '"10.3.0"', "override-malformed", "quotes"),
        (OVERRIDE, "gfx1030", "override-malformed", "10.3.0"),
        (OVERRIDE, "9.0.a", "override-malformed", "9.0.10"),
        (OVERRIDE, "10.3.0", "override-in-effect", "gfx1030"),
        (OVERRIDE, "11.0.0", "override-wrong-generation", "gfx1100"),
        (f"{OVERRIDE}_0", "10.3.0", "override-no-gpu", "1"),
        ("HIP_VISIBLE_DEVICES", "1", "gpus-deselected", "HIP_VISIBLE_DEVICES"),
    ],
)
def test_variables_that_change_what_programs_see(doctor, monkeypatch, name, value, rule, words):
    monkeypatch.setenv(name, value)
    found = doctor("rx6700xt")
    assert words in said(found, rule)
    assert found["gpus"][0]["arch"] == "gfx1031"


def test_an_override_for_all_cards_is_narrowed_to_one(doctor, monkeypatch):
    monkeypatch.setenv(OVERRIDE, "10.3.0")
    assert f"{OVERRIDE}_2=10.3.0" in said(doctor("ryzen-igpu-rx7900xtx"), "override-wrong-generation")


def test_rocminfo_under_an_override_gives_the_real_target(listing):
    (gpu,) = listing("rx6700xt", lambda text: text.replace("gfx1031", "gfx1030"))["gpus"]
    assert (gpu["arch"], gpu["effective_arch"]) == ("gfx1031", "gfx1030")


@pytest.mark.parametrize(
    ("kernel", "severity"),
    [
        ("6.8.0-51-generic", "note"),
        ("6.12.20", "warning"),
        ("6.12.43+deb13-amd64", "note"),
        ("6.13.12-arch1-1", "warning"),
        ("6.14.0", "note"),
        ("6.15.0-rc1", "warning"),
        ("6.15.7", "warning"),
        ("6.15.8", "note"),
    ],
)
def test_the_kernels_that_crash_gfx803(doctor, kernel, severity):
    assert rules(doctor("rx580", files={"proc/sys/kernel/osrelease": kernel}))["gfx803-host-kernel"] == severity


def memory_clock(highest):
    return {f"{CARD}/pp_dpm_mclk": f"0: 300Mhz *\n1: 1000Mhz \n2: {highest}Mhz \n"}


def node_with(name, **properties):
    """The files that change the first GPU's properties. A later line wins."""
    text = (SAMPLES / f"{name}.sysfs.txt").read_text().partition(f"==> {NODES}/1/properties\n")[2].partition("==>")[0]
    return {f"{NODES}/1/properties": text + "".join(f"{key} {value}\n" for key, value in properties.items())}


RX_570 = node_with("rx580", simd_count=128)
STRIX_HALO = {"gfx_target_version": 110501, "device_id": 0x1586}


@pytest.mark.parametrize(
    ("name", "files", "expected"),
    [
        ("rx580", {}, {}),
        ("rx580", {CWSR: "1\n", f"{CARD}/link/l1_aspm": "0\n", **memory_clock(2000)}, {}),
        ("rx580", {CWSR: "junk", f"{CARD}/link/l1_aspm": "", **memory_clock("9" * 5000)}, {}),
        ("rx580", {CWSR: "0\n"}, {"cwsr-off": "GPU 0 (gfx803)"}),
        ("rx580", {f"{CARD}/link/l0s_aspm": "0\n", f"{CARD}/link/l1_aspm": "1\n"}, {"aspm-on": "BIOS"}),
        ("rx580", memory_clock(2150), {"memory-overclocked": "2150 MHz, and such cards are rated for 2000"}),
        ("rx580", RX_570 | memory_clock(2000), {"memory-overclocked": "rated for 1750"}),
        ("rx580", RX_570 | memory_clock(1750), {}),
        ("rx6700xt", {CWSR: "0\n"}, {}),
        ("rx6700xt", node_with("rx6700xt", **STRIX_HALO), {"gfx1151-host-kernel": "The kernel lacks a fix"}),
        ("rx6700xt", node_with("rx6700xt", **STRIX_HALO, cwsr_size=19185664), {}),
        ("rx6700xt", node_with("rx6700xt", **STRIX_HALO) | {CWSR: "0\n"}, {}),
    ],
)
def test_settings_under_which_cards_go_wrong(doctor, name, files, expected):
    found = doctor(name, files=files)
    ours = {"cwsr-off", "aspm-on", "memory-overclocked", "gfx1151-host-kernel"}
    assert {rule: rules(found)[rule] for rule in ours & set(rules(found))} == dict.fromkeys(expected, "warning")
    for rule, words in expected.items():
        assert words in said(found, rule)


def test_rocminfo_cannot_tell_whether_the_kernel_serves_gfx1151(listing):
    found = listing("rx580", lambda _: "Name: gfx1151\nDevice Type: GPU\n")
    assert rules(found)["gfx1151-host-kernel"] == "note"
    assert "two-routes" not in rules(found)


def test_a_bc250_is_told_of_its_compute_queue(listing):
    found = listing("rx580", lambda _: "Name: gfx1013\nDevice Type: GPU\n")
    assert "compute queue" in said(found, "known-faults")
    assert "can make a chat or a transcript wrong" in said(found, "known-faults")
    assert rules(found)["known-faults"] == "warning"


def test_a_cpu_without_avx(doctor):
    found = doctor("radeon-vii", files={"proc/cpuinfo": "model name : Xeon X5650\nflags : fpu sse4_2\n"})
    assert "AVX and F16C" in said(found, "old-cpu")


def test_the_task_exits_by_readiness_and_reads_standard_input(tmp_path):
    assert "Ready for gfx803" in gfxforge("doctor", "--root", sample_host("rx580", tmp_path)).stdout
    gfxforge_json("doctor", "--root", sample_host("cpu-only", tmp_path), exit_code=3)
    denied = "Unable to open /dev/kfd read-write: Permission denied\n"
    assert "device-permission" in rules(gfxforge_json("doctor", "--rocminfo", "-", input=denied, exit_code=3))
    assert "rocminfo" in gfxforge_json("doctor", "--rocminfo", "-", input="hello", exit_code=2)["error"]["message"]
    gfxforge_json("doctor", "--root", tmp_path, exit_code=2)


def test_build_with_no_target_takes_the_card_that_is_present(tmp_path, default_image):
    env = {"GFXFORGE_HOST_ROOT": str(sample_host("rx580", tmp_path))}
    assert [cell["image"] for cell in gfxforge_json("build", "--no-check", env=env)["cells"]] == [default_image]
    env = {"GFXFORGE_HOST_ROOT": str(sample_host("cpu-only", tmp_path))}
    assert "--arch" in gfxforge_json("build", env=env, exit_code=2)["error"]["next"]


def test_rocminfo_from_wsl_is_not_ready_and_gets_no_advice_for_kfd(listing):
    found = listing("rx6700xt", lambda text: text.replace(text.splitlines()[0], "WSL environment detected."))
    assert (found["ready"], rules(found)["wsl"]) == (False, "error")
    assert "atomics-unknown" not in rules(found)
    assert [line.split()[1] for line in found["next"]] == ["build"]


def test_a_runtime_that_fails_under_wsl_is_not_blamed_on_the_devices(listing):
    failure = "Call returned HSA_STATUS_ERROR_OUT_OF_RESOURCES: The runtime failed\n"
    assert list(rules(listing("rx580", lambda _: "WSL environment detected.\n" + failure))) == ["wsl-no-gpu"]
    assert "doctor" not in said(listing("rx580", lambda _: failure), "runtime-out-of-resources")


@pytest.mark.parametrize(("gibibytes", "told"), [(30, True), (48, False)])
def test_an_apu_that_could_use_more_memory_is_told_how(listing, gibibytes, told):
    agents = [("AMD RYZEN AI MAX+ 395", "CPU", 64), ("gfx1151", "GPU", gibibytes)]
    text = "".join(
        f"Name: {name}\nDevice Type: {kind}\nSegment: GLOBAL\nSize: {size << 20}(0x0) KB\n"
        for name, kind, size in agents
    )
    found = listing("rx580", lambda _: text)
    assert ("apu-memory-limit" in rules(found)) == told
    assert not told or f"ttm.pages_limit={48 * 2**30 // 4096}, for 48 GiB" in said(found, "apu-memory-limit")


def test_ready_says_when_the_build_must_compile(catalog):
    def shown(*flags):
        return gfxforge("doctor", "--rocminfo", SAMPLES / "rx580.rocminfo.txt", *flags).stdout

    assert "Ready for gfx803." in shown()
    assert "Ready for gfx803, after a long compile." in shown("--rocm", "6.2")


@pytest.mark.parametrize("desktop", [False, True])
def test_docker_desktop_cannot_reach_the_card(catalog, tmp_path, monkeypatch, desktop):
    facts = SimpleNamespace(version="28", in_virtual_machine=desktop)
    engine = SimpleNamespace(kind=EngineKind.DOCKER, facts=facts, builder=None, free_bytes=lambda: None)
    monkeypatch.setattr("gfxforge.engine.engine.Engine.connect", lambda: engine)
    found = diagnose_host(read_host(catalog, sample_host("rx580", tmp_path)), catalog).to_json("gfxforge")
    assert ("engine-in-vm" in rules(found), found["ready"]) == (desktop, not desktop)
