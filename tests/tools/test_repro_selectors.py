import shlex

import pytest

from gfxforge.tools.repro.folder import selectors_with_compiler
from support.planning import cell_of, one_line_patch, write_files


@pytest.mark.parametrize(
    "selectors",
    [
        {"arch": "gfx803", "rocm": "5.7", "only": "rocblas", "source": "rocblas"},
        {"arch": "gfx906", "with_": "rocsolver", "without": "llama-cpp"},
        {"arch": "gfx1031", "compatible": True},
        {"arch": "gfx906", "stack": "amd", "rocm": "6.4.4"},
    ],
)
def test_a_report_names_the_same_cell_with_a_compiler(catalog, selectors):
    _, name = shlex.split(selectors_with_compiler(cell_of(**selectors), catalog))
    added = ",".join(filter(None, (selectors.get("with_"), "toolchain")))
    assert cell_of(cell=name) == cell_of(**selectors | {"with_": added})


def test_it_names_the_changes_but_not_where_they_lie(catalog, tmp_path):
    write_files(tmp_path, {"fix.patch": one_line_patch("a", "1", "2")})
    words = selectors_with_compiler(cell_of(arch="gfx906", patch=f"hip={tmp_path}/fix.patch"), catalog)
    assert words == "--cell gfx906-rocm6.4-debian-full_with-toolchain_source-hip --patch hip=.../fix.patch"
