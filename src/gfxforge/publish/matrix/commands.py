"""The lines that the matrix gives its readers to paste."""

from gfxforge.base import checkout
from gfxforge.base.ladder import Status
from gfxforge.publish.matrix.model import Entry, TargetRow

_SERVER = "--publish 8080 -- llama-server -m model.gguf --host 0.0.0.0 --port 8080"


def program() -> str:
    """Not as this run was started, which may be by a path of the publisher's machine."""
    return "gfxforge" if checkout.is_installed() else "./inv"


def for_cell(entry: Entry, selectors: str = "") -> dict[str, str]:
    """By what each is for."""
    if entry.status is Status.UNSUPPORTED:
        return {}
    selectors = selectors or f"--cell {entry.id}"
    build = f"{program()} build {selectors}"
    if source := entry.pull_reference:
        ways = {"Pull this very image": f"docker pull {source}\ndocker tag {source} {entry.image}"}
        ways["Or build your own, to which this evidence may not apply"] = build
    else:
        ways = {"Build it": build}
    return ways | {"Test it on your card": f"{program()} validate {selectors}"}


def for_owner(row: TargetRow, entry: Entry) -> dict[str, str]:
    """From nothing to a running program."""
    selectors = f"--arch {row.arch}" if entry.id == row.default else f"--cell {entry.id}"
    run = f"{program()} run {selectors}"
    if entry.has("llama-cpp"):
        last = {"Serve a GGUF model from this directory at localhost:8080": f"{run} {_SERVER}"}
    else:
        last = {"Open a shell in it": run}
    return _getting() | for_cell(entry, selectors) | last


def _getting() -> dict[str, str]:
    doctor = f"{program()} doctor"
    if not (source := checkout.source()):
        place = "With gfxforge installed" if checkout.is_installed() else "In a checkout of gfxforge"
        return {f"{place}, check your machine": doctor}
    get = f"pipx install git+{source}" if checkout.is_installed() else f"git clone {source} gfxforge\ncd gfxforge"
    return {"Get gfxforge, and check your machine": f"{get}\n{doctor}"}
