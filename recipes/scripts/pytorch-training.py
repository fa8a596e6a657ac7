"""The training loop of ROCm/Tensile#1287: with weights 1 and bias 10, every output for inputs of 1 must stay 12."""

from __future__ import annotations

import sys

import torch

EPOCHS, SAMPLES, BATCH = int(sys.argv[1]), 800, 32


def train(*, backward: bool) -> str | None:
    """Says where it first went wrong."""
    layer = torch.nn.Linear(2, 1)
    torch.nn.init.ones_(layer.weight)
    torch.nn.init.constant_(layer.bias, 10)
    layer.cuda()
    optimizer = torch.optim.SGD(layer.parameters(), lr=0.01)
    inputs, wanted = torch.ones(SAMPLES, 2), torch.full((SAMPLES, 1), 12.0)
    for epoch in range(1, EPOCHS + 1):
        for step, batch in enumerate(zip(inputs.split(BATCH), wanted.split(BATCH)), 1):  # noqa: B905 - for Python 3.8
            # Each tensor lives until the next step's is made, so addresses change roles. The fault needs that.
            x, y = batch[0].cuda(), batch[1].cuda()
            outputs = layer(x)
            if backward:
                optimizer.zero_grad()
                loss = torch.nn.functional.mse_loss(outputs, y)
                loss.backward()
                optimizer.step()
            if wrong := [value for value in outputs.cpu().flatten().tolist() if value != 12]:
                return f"at step {step} of epoch {epoch}, {len(wrong)} of {BATCH} outputs are wrong, such as {wrong[0]}"
    return None


print(train(backward=True) or train(backward=False) or "every output is 12")
