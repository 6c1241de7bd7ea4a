"""PyTorch: eager, and for networks also frozen, which makes the weights constants and packs them."""

import warnings
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
import torch
from torch.utils._pytree import tree_leaves

from benchmarks.peers.peer import Runner
from benchmarks.peers.pytorch_programs import INFERENCE, TRAINING
from benchmarks.suite import Case, Family
from tt_transforms.frontends.torch.constants import to_numpy, to_tensor


def settings(case: Case, quick: bool = False) -> list[str]:
    if case.name in INFERENCE and case.family == Family.NETWORKS:
        return ["eager", "frozen"]
    return ["eager"] if case.name in INFERENCE | TRAINING else []


def load(case: Case, setting: str, inputs: Sequence[np.ndarray], threads: int) -> Runner:
    torch.set_num_threads(threads)
    program = (INFERENCE | TRAINING)[case.name]
    x, *others = map(to_tensor, [*inputs, *case.constants()])
    if case.family == Family.NETWORKS:
        others = list(map(_as_pytorch_keeps_it, others))
    call = partial(_frozen(program, x, others), x) if setting == "frozen" else partial(program, x, *others)
    for _ in range(2):  # a frozen module optimises itself in its first calls
        call()
    return Runner(call, lambda: [to_numpy(each) for each in tree_leaves(call())])


def _as_pytorch_keeps_it(weight: Any) -> Any:
    """An HWIO filter, laid out in memory as the channels-last one that it is permuted to."""
    is_hwio = weight.ndim == 4 and weight.shape[0] < weight.shape[3]
    return weight.permute(3, 0, 1, 2).contiguous().permute(1, 2, 3, 0) if is_hwio else weight


def _frozen(program: Callable[..., Any], x: Any, weights: Sequence[Any]) -> Callable[[Any], Any]:
    module = type("Network", (torch.nn.Module,), {"forward": lambda _, x: program(x, *weights)})().eval()
    with warnings.catch_warnings(action="ignore"), torch.no_grad():
        return torch.jit.optimize_for_inference(torch.jit.trace(module, x))
