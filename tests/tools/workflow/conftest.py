import pytest

from support.local_github import local_github


@pytest.fixture
def hub():
    with local_github() as server:
        yield server
