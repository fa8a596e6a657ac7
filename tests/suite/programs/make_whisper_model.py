"""Writes whisper-tiny in whisper.cpp's format: python make_whisper_model.py OUT.bin

whisper.cpp's own converter needs PyTorch, which is several gigabytes.
"""

import json
import struct
import sys
from pathlib import Path

import numpy as np
from huggingface_hub import hf_hub_download

MODEL = "openai/whisper-tiny"
# In order: the longer of two overlapping names comes first.
NAMES = {
    "model.": "",
    "layers.": "blocks.",
    "self_attn_layer_norm": "attn_ln",
    "encoder_attn_layer_norm": "cross_attn_ln",
    "final_layer_norm": "mlp_ln",
    "self_attn": "attn",
    "encoder_attn": "cross_attn",
    "q_proj": "query",
    "k_proj": "key",
    "v_proj": "value",
    "out_proj": "out",
    "fc1": "mlp.0",
    "fc2": "mlp.2",
    "encoder.layer_norm": "encoder.ln_post",
    "decoder.layer_norm": "decoder.ln",
    "embed_positions.weight": "positional_embedding",
    "embed_tokens": "token_embedding",
}
SHAPE = (
    *("vocab_size", "max_source_positions", "d_model", "encoder_attention_heads", "encoder_layers"),
    *("max_target_positions", "d_model", "decoder_attention_heads", "decoder_layers", "num_mel_bins"),
)


def fetch(name):
    return Path(hf_hub_download(MODEL, name)).read_bytes()


def integers(*values):
    return struct.pack(f"<{len(values)}i", *values)


def tokens():
    """The vocabulary writes each byte that is not printable as a letter from U+0100 on."""
    printable = [*range(33, 127), *range(161, 173), *range(174, 256)]
    others = [byte for byte in range(256) if byte not in printable]
    byte_of = {chr(byte): byte for byte in printable} | {chr(256 + n): byte for n, byte in enumerate(others)}
    numbers = json.loads(fetch("vocab.json"))
    return [bytes(map(byte_of.get, token)) for token in sorted(numbers, key=numbers.get)]


def tensors():
    raw = fetch("model.safetensors")
    start = 8 + int.from_bytes(raw[:8], "little")
    for name, entry in json.loads(raw[8:start]).items():
        if name.startswith("model."):
            assert entry["dtype"] == "F32"
            first, last = entry["data_offsets"]
            weights = np.frombuffer(raw[start + first : start + last], "<f4").reshape(entry["shape"])
            for theirs, ours in NAMES.items():
                name = name.replace(theirs, ours)
            half = weights.ndim > 1 and "positional" not in name
            weights = weights.reshape(-1, 1) if "conv" in name and name.endswith("bias") else weights
            yield name, weights.astype("<f2" if half else "<f4")


def main(out):
    config = json.loads(fetch("config.json"))
    filters = np.array(json.loads(fetch("preprocessor_config.json"))["mel_filters"], "<f4")
    vocabulary = tokens()
    with Path(out).open("wb") as file:
        file.write(b"lmgg" + integers(*(config[key] for key in SHAPE), 1))
        file.write(integers(*filters.shape) + filters.tobytes() + integers(len(vocabulary)))
        file.writelines(integers(len(token)) + token for token in vocabulary)
        for name, weights in tensors():
            file.write(integers(weights.ndim, len(name), weights.itemsize == 2, *reversed(weights.shape)))
            file.write(name.encode() + weights.tobytes())


if __name__ == "__main__":
    main(sys.argv[1])
