import pytest

from gfxforge.plan import Selection, make_plan
from gfxforge.plan.faults import meaning_for_owners


@pytest.mark.parametrize(
    ("fault", "selectors", "meaning"),
    [
        ("gfx803-assembly-gemm", {}, "It can make a chat or a transcript wrong."),
        ("gfx803-address-reuse", {}, "Chats and transcripts do not use that library."),
        ("gfx803-assembly-gemm", {"only": ["rocblas"]}, ""),
    ],
)
def test_a_fault_touches_a_chat_only_if_llama_cpp_rests_on_its_library(catalog, fault, selectors, meaning):
    (cell,) = make_plan(Selection(arch=["gfx803"], tensile=["full"], **selectors)).cells
    assert meaning_for_owners(catalog.issues[fault], cell) == meaning
