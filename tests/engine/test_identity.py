"""What a content ID follows, and what it does not."""

import io
import os
import tarfile

import pytest

from gfxforge.base import labels, paths
from support.building import build_dockerfile

BY_FILES = f"LABEL {labels.IDENTITY}={labels.BY_FILES}"
SETTINGS = ("ENV PATH=/bin", "ENV A=1", 'CMD ["sh"]')


@pytest.fixture
def imported(engine, made):
    def make(*settings, content=b"code", name="tool", date=0, label=BY_FILES, **attributes):
        layer = io.BytesIO()
        with tarfile.open(fileobj=layer, mode="w") as archive:
            for directory in ("bin", "etc"):
                entry = tarfile.TarInfo(directory)
                entry.type, entry.mode = tarfile.DIRTYPE, 0o755
                archive.addfile(entry)
            entry = tarfile.TarInfo(f"bin/{name}")
            for key, value in ({"size": len(content), "mtime": date} | attributes).items():
                setattr(entry, key, value)
            archive.addfile(entry, io.BytesIO(content))
        tag = os.urandom(8).hex()
        changes = [*(settings or SETTINGS), label]
        engine.client.api.import_image_from_data(layer.getvalue(), "gfxforge-test", tag, changes=changes)
        made.append(f"gfxforge-test:{tag}")
        return engine.require_image(made[-1])

    return make


def test_the_same_files_have_one_id_and_size_on_any_engine_and_any_day(imported):
    first = imported()
    later = imported("ENV A=1", "ENV PATH=/bin", 'CMD ["sh"]', "WORKDIR /", "LABEL other=1", date=2_000_000_000)
    assert first.layers != later.layers
    # Stored records hold such IDs, so the method may never change.
    pinned = "sha256:1b3deeeb406163bec15b29461414d9b2a2b11b3d7cf6e9f83132a444e37c0f13"
    assert {(image.content_id, image.size_bytes) for image in (first, later)} == {(pinned, 4)}


def test_any_change_of_a_file_or_setting_changes_it(imported):
    images = [
        imported(),
        imported(content=b"coda"),
        imported(name="other"),
        imported(mode=0o755),
        imported(mode=0o4755),
        imported(uid=1),
        imported(gid=1),
        *(imported(content=b"", type=tarfile.SYMTYPE, linkname=target) for target in "ab"),
        *(imported(*SETTINGS, change) for change in ("ENV A=2", "ENV B=1", "USER 1", "WORKDIR /bin", 'CMD ["tool"]')),
        imported(*SETTINGS, 'ENTRYPOINT ["tool"]', 'CMD ["sh"]'),
    ]
    assert len({image.content_id for image in images}) == len(images)


def test_an_image_without_the_label_is_still_known_by_its_layers_and_settings(imported):
    plain = "LABEL other=1"
    first, again = imported(label=plain), imported(label=plain)
    others = [imported(label=plain, date=1), imported(*SETTINGS, "ENV A=2", label=plain), imported()]
    assert first.content_id == again.content_id
    assert first.content_id not in {image.content_id for image in others}


def test_an_image_built_on_ours_does_not_inherit_its_id(engine, base, made, tmp_path):
    def build(parent, steps):
        made.append(f"gfxforge-test:{os.urandom(8).hex()}")
        engine.tag(build_dockerfile(engine, tmp_path / str(len(made)), f"FROM {parent}\n{steps}\n"), made[-1])
        return engine.require_image(made[-1])

    ours = build(base, f"{BY_FILES}\nLABEL {labels.INPUTS}=1")
    rebuilt = build(ours.tags[0], f"RUN touch /usr/bin/ls\nLABEL {labels.INPUTS}=2")
    stripped = build(ours.tags[0], "RUN rm /usr/bin/ls")
    assert stripped.labels[labels.INPUTS] == "1"
    assert rebuilt.content_id == ours.content_id != stripped.content_id


def test_files_are_read_once_and_again_if_the_note_is_damaged(engine, imported, monkeypatch):
    image = imported(content=os.urandom(8))
    with monkeypatch.context() as patch:
        patch.setattr(engine, "export", lambda name: pytest.fail("read again"))
        assert engine.require_image(image.id) == image
    max(paths.cache_dir("identities").iterdir(), key=lambda note: note.stat().st_mtime).write_text("{")
    assert engine.require_image(image.id) == image
