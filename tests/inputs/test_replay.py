"""Logs of a user's own calls. Each line is taken, or counted and named."""

import pytest

from gfxforge.base.errors import BadInput
from gfxforge.inputs.miopen_calls import read_miopen_calls
from gfxforge.inputs.products import read_products
from gfxforge.inputs.replay import MOST_CALLS

GEMM = (
    "./rocblas-bench -f gemm -r f32_r --transposeA T --transposeB N -m 1 -n 32 -k 2 --alpha 1 --lda 2 --ldb 2 --beta 1"
)
ROW = "f32 f32 f32 TN 1 32 2 1 1 1 2 2 1"
MIXED = (
    "./rocblas-bench -f gemm_strided_batched_ex --transposeA N --transposeB T -m 9 -n 8 -k 7 --alpha 0.125 "
    "--a_type f16_r --lda 16 --b_type f16_r --ldb 8 --beta 0 --c_type f16_r --ldc 9 --batch_count 3 --compute_type s"
)
NORM = "MIOpen(HIP): Command [LogCmdBNorm] ./bin/MIOpenDriver bnorm -n 2 -c 3 -H 9 -W 7 -m 1 --forw 1 -b 0 -s 1"


@pytest.fixture
def log(tmp_path):
    def write(*lines, end="\n", encoding="utf-8"):
        (tmp_path / "log").write_bytes(end.join(lines).encode(encoding))
        return tmp_path / "log"

    return write


def test_each_product_is_made_once(log):
    replay = read_products(log(GEMM, "epoch 1: loss 0.3", MIXED, GEMM))
    assert (replay.rows, replay.lack) == (["f16 f16 f32 NT 9 8 7 3 2 0 16 8 9", ROW], "")


@pytest.mark.parametrize(("end", "encoding"), [("\r\n", "utf-8-sig"), ("\r", "utf-8"), ("\r\n", "utf-16")])
def test_a_log_may_be_saved_in_other_ways(log, end, encoding):
    assert read_products(log(GEMM, f"\x1b[32m{GEMM}\x1b[0m", end=end, encoding=encoding)).rows == [ROW]


@pytest.mark.parametrize(
    ("line", "kind"),
    [
        ("./rocblas-bench -f axpy -r f32_r -n 5", "axpy"),
        (GEMM.replace("-m 1", "-m 0"), "gemm with a size of 0"),
        (GEMM.replace("-m 1", "-m 99999999999"), "gemm with a bad -m"),
        (GEMM.replace("--lda 2", "--lda 1"), "gemm with a leading dimension that is too small"),
        (GEMM.replace("--alpha 1", "--alpha x"), "gemm with a bad --alpha"),
        (GEMM.replace("f32_r", "f8_r"), "gemm with the types f8_r f8_r f8_r f8_r"),
    ],
)
def test_another_call_is_counted_and_named(log, line, kind):
    replay = read_products(log(line, GEMM, line))
    assert (replay.rows, replay.lack) == ([ROW], f"lines not taken: 2 of {kind}")


def test_the_counts_of_many_kinds_still_add_up(log):
    others = [f"rocblas-bench -f call{number}" for number in range(11)]
    assert read_products(log(GEMM, *others)).lack.endswith("1 of call7, 3 of other kinds")


def test_a_log_with_nothing_to_replay_says_how_to_make_one(log):
    with pytest.raises(BadInput, match="holds no call") as caught:
        read_products(log("./rocblas-bench -f axpy"))
    assert "ROCBLAS_LAYER=2" in caught.value.next_step


def test_too_many_calls_are_refused(log):
    with pytest.raises(BadInput, match="the limit is"):
        read_products(log(*(GEMM.replace("-n 32", f"-n {n + 1}") for n in range(MOST_CALLS + 1))))


def test_miopens_log_gives_convolutions_and_batch_norms(log):
    backward = "MIOpenDriver bnormfp16 -n 4 -c 3 -D 3 -H 9 -W 7 -m 1 --forw 0 -b 1 -s 1"
    replay = read_miopen_calls(
        log("MIOpenDriver conv -n 2", NORM, backward, "MIOpenDriver pool -n 2", NORM + " -L NHWC")
    )
    assert replay.rows[1:] == ["bnorm f16 backward 1 4 3 3 9 7", "bnorm f32 training 1 2 3 9 7"]
    assert replay.untaken == {"pool": 1, "bnorm with channels last": 1}


LSTM = "MIOpenDriver rnn -n 3,3,1 -W 5 -H 7 -l 2 -b 1 -m lstm -p 0 -r 1 -q 0 -k 3"


def test_a_recurrent_layers_two_backward_calls_are_one_replay(log):
    replay = read_miopen_calls(log(*(f"{LSTM} {rest} -t 1 -w 1" for rest in ("-c 1 -F 1", "-F 2", "-F 4"))))
    assert replay.rows == [f"rnn f32 lstm {last} 1 2 5 7 2 3 3 3 1" for last in ("backward", "inference")]


@pytest.mark.parametrize(
    ("more", "kind"),
    [
        ("-U 1 -P 0.5", "dropout"),
        ("-m relu", "ReLU going backward"),
        ("-n 1,3", "a batch that grows"),
        ("-n 3,", "a bad -n"),
    ],
)
def test_a_recurrent_layer_that_cannot_be_judged_is_named(log, more, kind):
    assert read_miopen_calls(log(LSTM, f"{LSTM} {more}")).untaken == {f"rnn with {kind}": 1}
