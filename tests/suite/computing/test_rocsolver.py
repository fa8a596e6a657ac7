"""rocSOLVER's known faults on the emulator: with their mends, and without."""

import pytest

from support import build_image

pytestmark = pytest.mark.slow

# Each check, and the issue that it shows.
FAULTS = {
    "rocsolver-getrf": "rocsolver-lu-race",
    "rocsolver-getri": "rocsolver-inverse-race",
    "rocsolver-potri": "rocsolver-potri-workspace",
    "rocsolver-syevj": "rocsolver-jacobi-race",
    "rocsolver-syevx": "rocsolver-bisection-race",
    "rocsolver-sytrf": "rocsolver-sytrf-race",
}
CHECKS = ",".join(FAULTS)


@pytest.mark.parametrize(
    ("target", "rocm"), [("gfx803", "6.4"), ("gfx1100", "6.4"), ("gfx1201", "7.2"), ("gfx906", "5.7")]
)
def test_the_mended_routines_are_right(emulate, target, rocm):
    run = emulate("--check", CHECKS, image=build_image("--arch", target, "--rocm", rocm, "--only", "rocsolver"))
    assert {check["name"]: check["status"] for check in run["checks"]} == dict.fromkeys(FAULTS, "emulated")


@pytest.mark.parametrize(
    "target", ["gfx90a", "gfx942", "gfx1010", "gfx1030", "gfx1100", "gfx1101", "gfx1102", "gfx1151"]
)
def test_on_rocm_7_2_the_panels_of_getrf_wait_for_their_writes(emulate, target):
    image = build_image("--arch", target, "--rocm", "7.2", "--only", "rocsolver")
    (check,) = emulate("--check", "rocsolver-getrf", image=image)["checks"]
    assert any("getf2_panel_kernel" in kernel for kernel in check["kernels"])


def test_on_rdna_one_wave_divides_and_conquers(emulate):
    (check,) = emulate("--check", "rocsolver-syevd", image=build_image("--arch", "gfx1201", "--only", "rocsolver"))[
        "checks"
    ]
    assert any("stedc_solve_kernel" in kernel for kernel in check["kernels"])


def test_each_check_fails_without_its_mend(emulate, tmp_path):
    issues = "".join(
        f"  - {{id: {issue}, title: Unmended, component: rocsolver, cause: A test, cure: None, mends: []}}\n"
        for issue in FAULTS.values()
    )
    (tmp_path / "issues.yaml").write_text(f"format: 1\nissues:\n{issues}")
    image = build_image("--arch", "gfx1100", "--only", "rocsolver", "--recipes", tmp_path)
    run = emulate("--check", CHECKS, image=image, exit_code=1)
    failures = dict.fromkeys(FAULTS, "hazard") | {"rocsolver-potri": "wrong"}
    assert {check["name"]: check["status"] for check in run["checks"]} == failures
