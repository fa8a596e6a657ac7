"""What a known fault means for somebody who runs an image's programs, and calls no library."""

from gfxforge.catalog.issues import KnownIssue
from gfxforge.plan.cell import Cell

_CHAT = "llama-cpp"


def meaning_for_owners(fault: KnownIssue, cell: Cell) -> str:
    """Empty for a cell without llama.cpp, on whose backend Whisper runs too."""
    needs = {part.name: part.needs for part in cell.included}

    def rests_on(name: str) -> bool:
        return name == fault.component or any(map(rests_on, needs.get(name, ())))

    if _CHAT not in needs:
        return ""
    if fault.component is None or rests_on(_CHAT):
        return "It can make a chat or a transcript wrong."
    # rocBLAS may hand a product to hipBLASLt, which is no need of its.
    if fault.component == "hipblaslt":
        return "It can make a chat or a transcript wrong, where rocBLAS calls that library."
    return "Chats and transcripts do not use that library."
