"""Sends the launches of a faulty kernel to a sound one of the same template, which takes the same arguments.

A library registers each kernel with HIP by its name, so only that name in the host's code changes.
"""

import re
from pathlib import Path

from ..errors import Refusal
from ..formats import elf
from ..formats.region import Region
from .code import Change, Mend


def mend(path: Path, mend: Mend) -> list[Change]:
    kernels, put = re.compile(mend["kernels"].encode()), mend["put"].encode()
    with path.open("r+b") as file:
        parsed = elf.Elf(Region.of_file(file))
        if not (section := parsed.section(".rodata")):
            return []
        constants = parsed.data(section)
        texts = constants.read().split(b"\0")
        twins = {name: kernels.sub(put, name) for name in texts if name.startswith(b"_Z") and kernels.search(name)}
        known = set(texts) - twins.keys()
        for name, twin in twins.items():
            if twin not in known or len(twin) != len(name):
                raise Refusal(f"{name.decode():.60} has no such twin")
        file.seek(constants.start)
        file.write(b"\0".join(twins.get(text, text) for text in texts))
    return [{"kernel": name.decode()} for name in twins]
