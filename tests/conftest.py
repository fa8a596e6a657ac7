import gc

import pytest

from gfxforge.base.errors import MachineLacks
from gfxforge.catalog import load_catalog
from gfxforge.engine import Engine
from support import build_image, unavailable
from support.fork_server import ForkServer

# A test's time includes the fixtures that it is the first to ask for, and those may build an image.
TIME_LIMITS = {"quick": 5 * 60, "default": 60 * 60, "slow": 12 * 60 * 60}


def pytest_addoption(parser):
    parser.addoption("--quick", action="store_true", help="run only the tests that need no engine and little time")
    parser.addoption("--slow", action="store_true", help="also run other stacks, source builds and long tests")


def pytest_configure():
    # The default collects so often that it takes a good part of the quick tests' time.
    gc.set_threshold(50_000)


def tier_of(item):
    if item.get_closest_marker("slow"):
        return "slow"
    if "engine" in item.fixturenames or item.get_closest_marker("heavy"):
        return "default"
    return "quick"


def pytest_collection_modifyitems(config, items):
    wanted = {"quick"}
    if not config.getoption("--quick"):
        wanted.add("default")
    if config.getoption("--slow"):
        wanted.add("slow")
    config.hook.pytest_deselected(items=[item for item in items if tier_of(item) not in wanted])
    items[:] = [item for item in items if tier_of(item) in wanted]
    for item in items:
        if not item.get_closest_marker("timeout"):
            item.add_marker(pytest.mark.timeout(TIME_LIMITS[tier_of(item)]))


@pytest.fixture(scope="session", autouse=True)
def private_home(tmp_path_factory):
    """Keeps the tests' logs and records apart from the user's."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("GFXFORGE_HOME", str(tmp_path_factory.mktemp("home")))
        # A clone from GitHub would ask that project's registry.
        patch.setenv("GFXFORGE_PARTS", "none")
        patch.delenv("GFXFORGE_PROGRAM", raising=False)
        yield


@pytest.fixture(scope="session", autouse=True)
def quick_run(pytestconfig, tmp_path_factory):
    directory = tmp_path_factory.mktemp("quick")
    server = ForkServer(directory)
    with pytest.MonkeyPatch.context() as patch:
        if pytestconfig.getoption("--quick"):
            # So that a test which needs an engine, and does not ask for the fixture, fails on every machine.
            patch.setenv("DOCKER_HOST", f"unix://{directory}/none.sock")
            patch.setattr("support.run_gfxforge", server.run)
        yield
    server.stop()


@pytest.fixture(scope="session")
def catalog():
    return load_catalog()


@pytest.fixture(scope="session")
def engine():
    try:
        connected = Engine.connect()
        assert connected.builder
    except MachineLacks as lack:
        unavailable(f"{lack.message} {lack.next_step}")
    return connected


@pytest.fixture(scope="session")
def default_image(engine):
    """The name of the real default gfx803 image."""
    return build_image("--arch", "gfx803")
