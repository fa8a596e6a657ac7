"""census.py TARGET CODE_OBJECT...

Prints as JSON how often each opcode is used, and which uses the emulator lacks. Run it in the image, whose
own LLVM then decodes.
"""

import json
import sys
from collections import Counter
from pathlib import Path

from gfxemu import Device

target, *files = sys.argv[1:]
uses, lacked, examples = Counter(), Counter(), {}
for file in files:
    with Device(target, Path(file).read_bytes()) as device:
        for opcode, count, lacking, example in device.census():
            uses[opcode] += count
            if lacking:
                lacked[opcode] += lacking
                examples[opcode] = example
json.dump({"uses": uses, "lacked": lacked, "examples": examples}, sys.stdout)
