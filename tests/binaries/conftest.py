import json
import os
import shutil
from pathlib import Path

import elftools
import pytest

from gfxforge.base import paths
from gfxforge.engine import Container, Mount
from gfxforge.image.build.sdk import ensure_sdk
from gfxforge.image.render.mends import Mends
from support.device_code import write


@pytest.fixture(scope="session")
def in_sdk(engine, catalog, tmp_path_factory):
    sdk = ensure_sdk(engine, catalog, catalog.stacks["sid"], print)
    # `verify` shares no parser with the cutter, so empty modules can stand for the cutter's libraries.
    modules = write(tmp_path_factory.mktemp("modules"), {"msgpack.py": "", "zstandard.py": ""})
    shutil.copytree(paths.PACKAGE / "binaries", modules / "binaries")
    shutil.copytree(Path(elftools.__file__).parent, modules / "elftools")

    def run(directory, script):
        mounts = [Mount(directory, "/work", writable=True), Mount(modules, "/modules")]
        user = f"{os.getuid()}:{os.getgid()}"
        return engine.run(Container(sdk, ["sh", "-ec", script], {"PYTHONPATH": "/modules"}, mounts, user=user))

    return run


@pytest.fixture(scope="session")
def shipped_mends(catalog):
    """What a build stage is given for these issues' mends, on Debian's 6.4."""

    def mends(arch, *issues):
        stack = catalog.stacks["sid"]
        entries = [(id, mend) for id in issues for mend in catalog.issues[id].mends_for(arch, stack, "repaired")]
        (text,) = Mends("library", tuple(entries)).files.values()
        return json.loads(text)

    return mends
