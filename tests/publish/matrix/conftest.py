import pytest

from gfxforge.plan import Selection, make_plan
from support.sample_records import MATRIX_FILE


@pytest.fixture(scope="session")
def matrix_file(tmp_path_factory):
    path = tmp_path_factory.mktemp("plan") / "matrix.yaml"
    path.write_text(MATRIX_FILE)
    return path


@pytest.fixture(scope="session")
def plan(matrix_file):
    return make_plan(Selection(matrix=matrix_file))
