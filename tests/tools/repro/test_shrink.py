from hypothesis import given
from hypothesis import strategies as st

from gfxforge.tools.repro.shrink import Gemm, fewest, smallest_gemm

LABEL = "f16>f32 TN 768x512x3072 batch 4 pad 3 alpha 2 beta -1"


def test_a_label_reads_back():
    assert Gemm.of_label(LABEL).label == LABEL
    assert Gemm.of_label("N=1, main thread") is None


@given(st.integers(1, 768), st.integers(1, 3072))
def test_a_product_shrinks_to_the_edge_of_its_fault(m, k):
    small = smallest_gemm(Gemm.of_label(LABEL), lambda gemm: gemm.m >= m and gemm.k >= k and gemm.beta != 0)
    assert small.label == f"f16>f32 TN {m}x1x{k} beta -1"


@given(st.sets(st.sampled_from("abcdefghij"), min_size=1))
def test_only_the_steps_that_a_failure_takes_are_kept(needed):
    assert fewest(list("abcdefghij"), needed.issubset) == sorted(needed)
