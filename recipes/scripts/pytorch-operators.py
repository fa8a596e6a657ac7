"""Runs PyTorch's own database of operators on the GPU, forward and backward, and compares each with the CPU.

The argument holds shell patterns, with commas between, for names such as add:float16.
"""

from __future__ import annotations

import sys
import unittest
import warnings
from collections import Counter
from collections.abc import Iterator
from fnmatch import fnmatchcase
from itertools import islice
from types import SimpleNamespace
from typing import Any

import torch
from torch.utils._pytree import tree_leaves, tree_map

PATTERNS = sys.argv.pop().split(",")
# Of this package, the database needs only a base class.
sys.modules.setdefault("expecttest", SimpleNamespace(TestCase=unittest.TestCase))
from torch.testing._internal.common_methods_invocations import op_db  # noqa: E402

# As a share of a result's largest element, since sums cancel.
TOLERANCES = {torch.float32: 1e-4, torch.float16: 1e-2}
# Its sample holds 10,000, where fp32 has steps of 0.001, and the gradient takes differences of such values.
TEN_TIMES_LOOSER = ("logcumsumexp",)
# The first samples are often empty or scalars. The largest of so many is taken.
CANDIDATES = 6
# What PyTorch says of a library that it was built without.
REFUSALS = (
    "requires compiling PyTorch with",
    "built without",
    "not enabled for build",
    "from the 'SparseCsrCUDA' backend",
)
# Random, though the database does not mark them so.
RANDOM = ("randn", "randint")
# Which of two equal elements comes first is not defined, unless the sort is stable.
UNSTABLE = ("sort", "argsort", "msort", "topk")


def tensors(tree: Any) -> list[torch.Tensor]:
    return [leaf for leaf in tree_leaves(tree) if isinstance(leaf, torch.Tensor)]


def on_cpu(tree: Any, dtype: torch.dtype, wide: torch.dtype) -> Any:
    def move(leaf: Any) -> Any:
        if isinstance(leaf, torch.Tensor):
            moved = leaf.detach().cpu()
            return (moved.to(wide) if leaf.dtype == dtype else moved).requires_grad_(leaf.requires_grad)
        if isinstance(leaf, (str, torch.device)) and str(leaf).startswith("cuda"):
            return "cpu"
        return leaf

    return tree_map(move, tree)


def results(op: Any, sample: Any, arguments: Any) -> dict[str, list[Any]]:
    """Its outputs, and the gradients of a weighted sum of them."""
    positional, named = arguments
    # This takes the choice of signs out of decompositions.
    outputs = tree_leaves(sample.output_process_fn_grad(op(*positional, **named)))
    inputs = [each for each in tensors(arguments) if each.requires_grad]
    sums = [each for each in tensors(outputs) if each.requires_grad and each.layout == torch.strided]
    if not (inputs and sums):
        return {"forward": outputs}
    weights = [((1 + torch.arange(each.numel()) % 3) / 4).reshape(each.shape).to(each) for each in sums]
    return {"forward": outputs, "backward": list(torch.autograd.grad(sums, inputs, weights, allow_unused=True))}


def difference(got: Any, wanted: Any, tolerance: float) -> str:
    if not isinstance(got, torch.Tensor):
        near = isinstance(got, float) and abs(got - wanted) <= tolerance * abs(wanted)
        return "" if near or got == wanted else f"{got} for {wanted}"
    got, wanted = got.detach().cpu().to_dense(), wanted.detach().to_dense()
    inexact = got.is_floating_point() or got.is_complex()
    if inexact:
        got, wanted = got.to(torch.complex128), wanted.to(got.dtype).to(torch.complex128)
    sizes = wanted[wanted.isfinite()].abs() if inexact else torch.empty(0)
    allowed = tolerance * max(float(sizes.max()), 0.01) if sizes.numel() else 0
    try:
        torch.testing.assert_close(got, wanted, rtol=0, atol=allowed, equal_nan=True)
    except AssertionError as error:
        return " ".join(str(error).split())
    return ""


def references(op: Any, sample: Any, arguments: dict[torch.dtype, Any]) -> Iterator[dict[str, list[Any]]]:
    """In fp64, and else in the type itself, for an operator whose result depends on its type."""
    # Those are compiled at run time, for GPUs alone.
    function = op.ref if op.name.startswith("jiterator") else op
    for each in arguments.values():
        try:
            yield results(function, sample, each)
        except (RuntimeError, NotImplementedError):
            continue


def is_comparable(op: Any) -> bool:
    """PyTorch itself marks those whose results are random, or uninitialised, or one of several right ones."""
    marks = (*op.skips, *op.decorators)
    return op.name not in RANDOM and not any(getattr(mark, "test_name", None) == "test_compare_cpu" for mark in marks)


def has_one_result(op: Any, sample: Any) -> bool:
    if op.name in UNSTABLE:
        values = sample.input.detach().cpu()
        return sample.kwargs.get("stable") or values.unique().numel() == values.numel()
    # With a place named twice, either value may be the one that stays.
    if "max_unpool" in op.name:
        places = sample.args[0].cpu().flatten(-int(op.name[-2]))
        return bool(places.sort().values.diff().all())
    return True


def judge(op: Any, dtype: torch.dtype) -> tuple[str, str]:
    """A verdict, and its reason."""
    torch.manual_seed(0)
    learns = op.supports_autograd and dtype in op.supported_backward_dtypes("cuda")
    samples = op.sample_inputs("cuda", dtype, requires_grad=learns)
    samples = list(islice((each for each in samples if has_one_result(op, each)), CANDIDATES))
    if not samples:
        return "skipped", "it has no sample"
    sample = max(samples, key=lambda each: sum(map(torch.numel, tensors((each.input, each.args)))))
    arguments = (sample.input, *sample.args), sample.kwargs
    # Before the operator, which may change them.
    copies = {wide: on_cpu(arguments, dtype, wide) for wide in (torch.float64, dtype)}
    got = results(op, sample, arguments)
    torch.cuda.synchronize()
    fault, tolerance = "", TOLERANCES[dtype] * (10 if op.name in TEN_TIMES_LOOSER else 1)
    for wanted in references(op, sample, copies):
        pairs = ((way, pair) for way in got for pair in zip(got[way], wanted[way]))  # noqa: B905 - for Python 3.8
        faults = [f"{way}: {found}" for way, pair in pairs if (found := difference(*pair, tolerance))]
        if not faults:
            return "passed", " and ".join(got)
        fault = fault or faults[0]
    if fault and is_comparable(op):
        return "failed", fault
    return "skipped", "it ran, and the CPU has no result to compare"


def main() -> None:
    warnings.simplefilter("ignore")
    counts: Counter[str] = Counter()
    for op in op_db:
        for dtype in TOLERANCES:
            name = f"{op.full_name}:{str(dtype).split('.')[1]}"
            if dtype not in op.supported_dtypes("cuda") or not any(fnmatchcase(name, each) for each in PATTERNS):
                continue
            # First, so that a crash follows its operator's name.
            print(name, end=" ", flush=True)
            try:
                verdict, reason = judge(op, dtype)
            except Exception as error:
                reason = f"{type(error).__name__}: {' '.join(str(error).split())[:300]}"
                verdict = "skipped" if any(words in reason for words in REFUSALS) else "failed"
            counts[verdict] += 1
            print(f"{verdict}: {reason}", flush=True)
    print(f"In all: {counts['passed']} passed, {counts['failed']} failed, {counts['skipped']} skipped")


main()
