import pytest

from gfxforge.base.textfile import read_text


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    "text", ["", "a: b\n", "█████▌ 50%|\r" * 40, "\x1b[31merror\x1b[0m: café\n" * 9, "错误: hip\n"]
)
def test_text_comes_back_as_it_was_written(tmp_path, text, encoding):
    (tmp_path / "file").write_bytes(text.encode(encoding))
    assert read_text(tmp_path / "file") == text


@pytest.mark.parametrize(("text", "encoding"), [("# café\narch: gfx803\n", "cp1252"), ("arch: gfx803\n", "utf-16-le")])
def test_files_of_windows_without_a_mark(tmp_path, text, encoding):
    (tmp_path / "file").write_bytes(text.encode(encoding))
    assert read_text(tmp_path / "file") == text


@pytest.mark.parametrize("start", [(1 << 20) - 1, 2 << 20])
def test_a_long_file_that_is_ascii_at_first(tmp_path, start):
    text = ("a plain line\n" * 200_000)[:start] + "é\n"
    (tmp_path / "file").write_bytes(text.encode())
    assert read_text(tmp_path / "file", 4 << 20)[-9:] == text[-9:]
