"""Takes each wait and barrier out of rocBLAS's kernels in turn. The checker must catch every removal that matters."""

import io
import re
import subprocess
from collections import Counter
from dataclasses import dataclass

import msgpack
import pytest
from elftools.elf.elffile import ELFFile

from support import require_tool
from support.damage import TENSILE, files_of

PROBLEM = "s NN 150 140 75"
NOP, TRAP = r"\000\000\200\277", r"\002\000\222\277"


@dataclass(frozen=True)
class Line:
    address: int
    opcode: str
    operands: str

    def registers(self, first_only=False):
        text = self.operands.split(",")[0] if first_only else self.operands
        ranges = re.findall(r"\b([sv])\[?(\d+)(?::(\d+))?", text)
        return {(file, n) for file, low, high in ranges for n in range(int(low), int(high or low) + 1)}


def listing(path, elf, kernel):
    # Hand-written kernels have no size, and have symbols for their labels.
    symbols = elf.get_section_by_name(".dynsym").iter_symbols()
    starts = {each.name: each["st_value"] for each in symbols if each["st_info"]["type"] == "STT_FUNC"}
    end = min((start for start in starts.values() if start > starts[kernel]), default=1 << 32)
    command = [
        require_tool("llvm-objdump-19"),
        "-d",
        f"--start-address={starts[kernel]}",
        f"--stop-address={end}",
        path,
    ]
    body = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    return [Line(int(at, 16), *words) for *words, at in re.findall(r"^\t(\w+)(.*?)// (\w+):", body, re.MULTILINE)]


def surely_needed(lines, removed):
    """Whether, in the straight code around the wait, a register is then read while its load is under way."""
    jumps = [i for i, line in enumerate(lines) if "branch" in line.opcode or line.opcode == "s_endpgm"]
    start = max((i + 1 for i in jumps if i < removed), default=0)
    loads = {"vmcnt": [], "lgkmcnt": []}
    for index in range(start, min(i for i in jumps if i > removed)):
        line = lines[index]
        if line.opcode == "s_waitcnt":
            for counter, left in re.findall(r"(vmcnt|lgkmcnt)\((\d+)\)", line.operands) * (index != removed):
                del loads[counter][: max(len(loads[counter]) - int(left), 0)]
        elif re.match(r"(ds|buffer|flat)_(read|write|load|store)|s_load", line.opcode):
            filled = line.registers(first_only=True) if re.search("read|load", line.opcode) else set()
            queue = loads["lgkmcnt" if line.opcode.startswith(("ds_", "s_")) else "vmcnt"]
            queue[:] = [*queue, filled][-15:]
        elif any(filled & line.registers() for queue in loads.values() for filled in queue):
            return True
    return False


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["_KLA_", "_KLS_"], ids=["assembly", "source"])
def test_each_removal_that_matters_is_caught(engine, repaired_image, solutions, solutions_script, kind, tmp_path):
    kernel = min(name for _, name in solutions(repaired_image, PROBLEM)[0] if ("_KLA_" in name) == (kind == "_KLA_"))
    files = files_of(engine, repaired_image, f"{TENSILE}/TensileLibrary_Type_SS_*Ailk_Bljk*")
    ((path, code),) = [each for each in files.items() if each[1].startswith(b"\x7fELF") and kernel.encode() in each[1]]
    indexes = [msgpack.unpackb(data) for name, data in files.items() if name.endswith(".dat")]
    number = next(each["index"] + 1 for index in indexes for each in index["solutions"] if each["name"] == kernel)
    (tmp_path / "code").write_bytes(code)
    elf = ELFFile(io.BytesIO(code))
    lines = listing(tmp_path / "code", elf, kernel)
    directory, _, name = path.rpartition("/")

    def outputs(word, places):
        script = f"cp -rs {directory} /tmp/library; export ROCBLAS_TENSILE_LIBPATH=/tmp/library; cd /tmp/library\n"
        for place in places:
            offset = next(elf.address_offsets(lines[place].address))
            script += f"rm {name}; cp {path} .; printf '{word}' | dd of={name} bs=1 seek={offset} conv=notrunc\n"
            script += f"echo changed; /app/program {PROBLEM} {number} 2>&1 || true\n"
        printed = solutions_script(repaired_image, script)["printed"]
        return dict(zip(places, re.split("^changed$", printed, flags=re.MULTILINE)[1:], strict=True))

    places = [index for index, line in enumerate(lines) if line.opcode in ("s_waitcnt", "s_barrier")]
    removed = outputs(NOP, places)
    missed = [place for place in places if not re.search("(missing-wait|lds-race) in kernel", removed[place])]
    reached = [place for place, printed in outputs(TRAP, missed).items() if "solution right" not in printed]
    for place in reached:
        assert "solution right" in removed[place], lines[place]
        assert lines[place].opcode == "s_barrier" or not surely_needed(lines, place), lines[place]

    def outcome(place):
        return "harmless" if place in reached else "never run" if place in missed else "caught"

    counts = Counter((lines[place].opcode, outcome(place)) for place in places)
    print(kernel, sorted(counts.items()))
    assert counts["s_barrier", "caught"] > 0
    assert any(surely_needed(lines, place) for place in places if lines[place].opcode == "s_waitcnt")
