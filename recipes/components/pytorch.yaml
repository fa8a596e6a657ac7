# PyTorch's own wheel, with its own copies of ROCm's libraries, or else a compile that uses the image's.
format: 1
name: pytorch
title: PyTorch
licenses: [BSD-3-Clause]
aliases: [torch, torchvision, torchaudio]
needs: [hip]
environment:
  - name: TORCH_BLAS_PREFER_HIPBLASLT
    targets: [gfx900, gfx906, gfx1030]
    value: "0"
    reason: hipBLASLt has no kernels for this target
checks:
  - name: pytorch-linear
    summary: A PyTorch linear layer with weights 1 and bias 10 gives the right outputs and gradients.
    runs: quick
    deadline: 600
    command:
      - python3
      - -c
      - >-
        import torch;
        layer = torch.nn.Linear(2, 1, device="cuda");
        torch.nn.init.ones_(layer.weight); torch.nn.init.constant_(layer.bias, 10);
        y = layer(torch.arange(64.0).reshape(32, 2).to(layer.bias.device)); y.sum().backward();
        print("outputs", y.flatten().tolist() == [4 * row + 11 for row in range(32)],
        "gradients", layer.weight.grad.tolist(), layer.bias.grad.tolist())
    expect: '^outputs True gradients \[\[992.0, 1024.0\]\] \[32.0\]$'
  - name: pytorch-training
    summary: The training loop that lost its bias on an RX 580 keeps it.
    deadline: 600
    script: pytorch-training.py
    command: [python3, -c, "{script}", "8"]
    expect: "^every output is 12$"
  - name: pytorch-operators
    summary: One sample of each operator in PyTorch's own database agrees with the CPU, forward and backward, in fp32 and fp16.
    runs: upstream
    judges_numbers: true
    deadline: 14400
    script: pytorch-operators.py
    command: [python3, -c, "{script}", "{steps}"]
    counts: {passed: '^In all: (\d+) passed', failed: '^In all: .* (\d+) failed', skipped: '^In all: .* (\d+) skipped'}
    expect: "^In all: "
