import pytest

from gfxforge.inspect import inspect_path


@pytest.fixture
def inspect(catalog):
    return lambda path, arch=None: inspect_path(catalog, path, arch)


@pytest.fixture
def faults(inspect):
    """The errors and warnings, each as "severity rule file-name: message cure"."""

    def find(path, arch=None):
        return [
            f"{each.severity} {each.rule} {each.path.rpartition('/')[2]}: {each.message} {each.cure}"
            for each in inspect(path, arch).findings
            if each.severity != "note"
        ]

    return find
