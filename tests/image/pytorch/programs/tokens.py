"""Generates with the model in a folder, on the GPU and on the CPU."""

import sys

import torch
from transformers import AutoModelForCausalLM, AutoTokenizer

tokenizer = AutoTokenizer.from_pretrained(sys.argv[1])
model = AutoModelForCausalLM.from_pretrained(sys.argv[1], dtype=torch.float32)
prompt = tokenizer("The capital of France", return_tensors="pt")
settings = {"max_new_tokens": 3, "do_sample": False, "output_logits": True, "return_dict_in_generate": True}
wanted, got = (model.to(device).generate(**prompt.to(device), **settings) for device in ("cpu", "cuda"))
torch.testing.assert_close(got.logits, wanted.logits, atol=1e-3, rtol=0, check_device=False)
assert got.sequences.tolist() == wanted.sequences.tolist()
print(tokenizer.decode(got.sequences[0]))
