import pytest

from local_github import local_github


@pytest.fixture
def hub():
    with local_github() as server:
        yield server
