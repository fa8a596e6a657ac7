from gfxforge.evidence.coverage import Coverage, joined


def test_a_kernel_that_two_runs_launch_counts_once():
    (both,) = joined([Coverage.of("rocblas", 4, 0b0011), Coverage.of("rocblas", 4, 0b0110)])
    assert str(both) == "rocblas 3 of 4 (75%)"


def test_only_all_kernels_make_a_hundred_percent():
    assert str(Coverage.of("rocblas", 1000, 2**999 - 1)).endswith("(99%)")
