"""Draws one picture with Stable Diffusion: python3 picture.py "a lighthouse at dawn"."""

import argparse

import torch
from diffusers import StableDiffusionPipeline

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("prompt")
parser.add_argument("--model", default="stable-diffusion-v1-5/stable-diffusion-v1-5", help="a name or a folder")
parser.add_argument("--steps", type=int, default=20)
parser.add_argument("--seed", type=int, default=0)
parser.add_argument("--device", default="cuda")
parser.add_argument("--out", default="picture.png")
options = parser.parse_args()

pipeline = StableDiffusionPipeline.from_pretrained(options.model).to(options.device)
# With no fused attention, all heads at once would take over 2 GB more at 512 by 512.
pipeline.enable_attention_slicing()
# On the CPU, so that a seed gives the same picture on every card.
noise = torch.Generator().manual_seed(options.seed)
pipeline(options.prompt, num_inference_steps=options.steps, generator=noise).images[0].save(options.out)
