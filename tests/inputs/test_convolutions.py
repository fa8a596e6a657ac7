import pytest
from hypothesis import given
from hypothesis import strategies as st

from gfxforge.base.errors import BadInput
from gfxforge.inputs.convolutions import OPTIONS, Convolution, ConvolutionList, parse_convolutions, read_convolutions

LINE = "MIOpenDriver convfp16 -n 2 -c 8 -H 14 -W 12 -k 16 -y 3 -x 5 -p 1 -q 2 -u 2 -v 1 -l 1 -j 1 -m conv -g 4 -F 1"
MEANT = Convolution("fp16", 2, 8, 16, 4, (14, 12), (3, 5), (1, 2), (2, 1), (1, 1), (0, 0), False, False, 1)


def parse(text):
    return parse_convolutions(text, "list.txt")


@pytest.mark.parametrize(
    "text",
    [
        LINE,
        LINE.removeprefix("MIOpenDriver "),
        f"MIOpen(HIP): Command [LogCmdConvolution] ./bin/{LINE}",
        f"[rank0] 12:00:01 MIOpen(HIP): Command [LogCmdFindConvolution] ./bin/{LINE} -t 1 -S 85",
        f"\x1b[32mMIOpen(HIP):\x1b[0m Command ./bin/\x1b[01;31m\x1b[K{LINE}\x1b[m\x1b[K",
        f"     53 /opt/rocm/bin/{LINE}",
        f"#!/bin/sh\n\n{LINE}  # the first layer\n",
        f"MIOpen(HIP): Warning [SQLiteBase] Missing system database file\nMIOpenDriver bnorm -n 2 -c 8\n{LINE}",
        LINE.replace(" -k", " \\\r\n    -k"),
        LINE.replace("-n 2", "--batchsize\t2"),
        LINE.replace(" -c", "\u00a0\u2013c"),
        f'"./bin/{LINE}"',
        f"    '{LINE}',",
        f"| 3 | `{LINE}` |",
        f"```\n{LINE}\n```",
        f'os.system("{LINE}")',
        f"\u201c{LINE.removeprefix('MIOpenDriver ')}\u201d",
        LINE.replace("MIOpenDriver", '"/opt/my rocm/MIOpenDriver"').replace("-n 2", "-n '2'"),
    ],
)
def test_a_line_means_the_same_however_it_was_written_down(text):
    assert parse(text) == (MEANT,)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_encodings(tmp_path, encoding):
    (tmp_path / "list").write_text(f"{LINE}\r\n# café\r\n", encoding=encoding)
    assert read_convolutions(tmp_path / "list") == (MEANT,)


def test_what_is_left_out_has_the_drivers_default():
    (found,) = parse("MIOpenDriver conv")
    assert found.as_row() == "fp32 7 0 0 1 100 3 32 2 32 32 3 3 0 0 1 1 1 1 0 0"


def test_three_dimensions_and_the_option_that_looks_like_a_comment():
    (found,) = parse("conv -_ 3 -! 9 -H 8 -W 7 -# 2 -I NDHWC -f NDHWC -O NDHWC # note")
    assert (found.size, found.stride, found.channels_last) == ((9, 8, 7), (2, 1, 1), True)
    assert found.output_size == (4, 6, 5)


def test_a_transposed_convolution_grows():
    (found,) = parse("conv -m trans -H 14 -W 14 -u 2 -v 2 -p 1 -q 1 -Y 1")
    assert found.output_size == (28, 27)


def test_repeats_merge_and_order_does_not_count():
    lines = ["conv -n 1 -F 1", "conv -n 2 -F 2", "conv -n 1 -F 4", "conv -n 1 -F 1"]
    assert parse("\n".join(lines)) == parse("\n".join(reversed(lines)))
    assert [(found.batch, found.directions) for found in parse("\n".join(lines))] == [(1, 5), (2, 2)]


@pytest.mark.parametrize(
    ("line", "told"),
    [
        ("conv -n", "-n has no value"),
        ("conv -n -c 3", "-n has no value"),
        ("conv -n 0", "--batchsize (-n) is '0'"),
        ("conv -n 1,024", "not a whole number"),
        ("conv -n 4294967296", "not a whole number"),
        ("conv -n 1 --batchsize 2", "given twice"),
        ("conv --batch_size 1", "did you mean --batchsize?"),
        ("conv -n 1; rm -rf /", "unknown option 'rm'"),
        ("conv -F 8", "from 0 to 7"),
        ("conv -c 8 -k 6 -g 4", "4 groups do not divide"),
        ("conv -H 2", "the output would be empty"),
        ("conv -I NHWC", "differ"),
        ("conv -z same", "--pad_mode"),
        ("MIOpenDriver convint8 -n 1", "'convint8' is not one of conv, convfp16, convbfp16"),
        ("MIOpenDriver cnov -n 1", "'cnov' is not one of"),
        ("MIOpenDriver conv -n 1 MIOpenDriver conv -n 2", "two commands"),
        ("My convolutions", "not an MIOpenDriver command"),
    ],
)
def test_a_bad_line_is_named(line, told):
    with pytest.raises(BadInput) as caught:
        parse(f"{LINE}\n\n{line}\n")
    assert caught.value.detail.startswith("list.txt:3: ")
    assert told in caught.value.detail


def test_many_bad_lines_are_summed_up():
    with pytest.raises(BadInput) as caught:
        parse("conv -n x\n" * 25)
    assert caught.value.detail.endswith("... and 15 more")


@pytest.mark.parametrize("text", ["", "# nothing\n", "MIOpenDriver pool -n 1\n"])
def test_a_file_without_convolutions_is_refused(text):
    with pytest.raises(BadInput, match="holds no convolution"):
        parse(text)


def test_a_missing_file_is_refused(tmp_path):
    with pytest.raises(BadInput, match="Cannot read"):
        read_convolutions(tmp_path / "missing")


@pytest.mark.parametrize(
    "line",
    [
        LINE,
        "conv",
        "convbfp16 -_ 3 -! 9 -@ 2 -$ 1 -# 2 -^ 2 -I NDHWC -f NDHWC -O NDHWC -F 6",
        "conv -m trans -H 14 -u 2 -v 3 -Y 1 -X 2 -l 2",
    ],
)
def test_the_canonical_line_reads_back(line):
    (found,) = parse(line)
    assert parse(found.as_line()) == (found,)


def test_the_digest_follows_the_problems_and_not_the_text(tmp_path):
    def digest(text):
        (tmp_path / "list").write_text(text)
        return ConvolutionList.read(tmp_path / "list").digest

    first = digest("conv -n 1 -F 3\nconv -n 2\n")
    assert digest("# again\nconv --batchsize 2 -t 1\nconv -n 1 -F 2\nconv -F 1 -n 1\n") == first
    assert digest("conv -n 1 -F 1\nconv -n 2\n") != first


@given(st.lists(st.tuples(st.sampled_from(list(OPTIONS)), st.text(max_size=4) | st.integers(0, 9).map(str))))
def test_only_numbers_reach_a_row(options):
    try:
        found = parse("conv " + " ".join(f"--{name} {value}" for name, value in options))
    except BadInput:
        return
    assert all(word.isascii() and word.isdigit() for each in found for word in each.as_row().split()[1:])
