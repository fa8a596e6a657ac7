"""How far an image is proved on this host, in one line."""

from collections.abc import Sequence

from gfxforge.catalog import Catalog
from gfxforge.engine import Image
from gfxforge.evidence import Results
from gfxforge.host import Gpu, Host
from gfxforge.plan import Cell


def evidence_warning(
    image: Image, cell: Cell | None, gpus: Sequence[Gpu], host: Host, store: Results, catalog: Catalog
) -> str | None:
    """None once it has passed on each kind of card that it is given, under this kernel, and no failure stands here."""
    evidence = store.evidence(image.content_id)
    targets = dict.fromkeys(gpu.arch for gpu in gpus)
    unproved = [arch for arch in targets if not evidence.passed_on(kernel=host.kernel or "", target=arch)]
    failed = [record for record in evidence.failures if not gpus or record.kernel in (None, host.kernel)]
    if not (unproved or failed):
        return None
    state = f"failed `{failed[-1].kind}`" if failed else "not passed `validate` on this host"
    faults = [
        fault.title
        for arch in unproved
        for fault in (cell.known_faults(catalog, arch) if cell else catalog.card_faults(arch))
    ]
    known = f" Known faults of {', '.join(unproved)}: {'; '.join(faults)}." if faults else ""
    return f"This image has {state}, so its numbers may be wrong.{known}"
