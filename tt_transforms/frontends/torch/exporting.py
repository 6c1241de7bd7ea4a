"""Modules, exported programs and their files, as graphs."""

import io
import logging
import warnings
from collections.abc import Mapping, Sequence
from contextlib import redirect_stderr
from typing import Any

import numpy as np
import torch
from torch.export.graph_signature import InputKind, OutputKind
from torch.utils._pytree import tree_map_only

from ...errors import PayloadError, UsageError
from ..blame import blaming
from ..files import File
from .constants import to_tensor
from .graphs import Graph, Input

_WEIGHTS = (InputKind.PARAMETER, InputKind.BUFFER, InputKind.CONSTANT_TENSOR)
_RESULTS = (OutputKind.USER_OUTPUT, OutputKind.LOSS_OUTPUT)


def export(model: Any, examples: Sequence[Any], keywords: Mapping[str, Any], name: str) -> Any:
    _check_is_for_inference(model)
    # PyTorch warns of its own use of deprecated calls, and prints the whole graph when it fails.
    with (
        blaming(f"PyTorch cannot export {name}"),
        warnings.catch_warnings(action="ignore", category=FutureWarning),
        redirect_stderr(io.StringIO()),
    ):
        args, kwargs = tree_map_only(
            np.ndarray | torch.Tensor, _own_tensor, (tuple(examples), dict(keywords))
        )
        with torch.no_grad():
            return torch.export.export(model, args, kwargs, strict=False)


def _own_tensor(example: Any) -> Any:
    """PyTorch would take one tensor that is given twice for one argument."""
    return (to_tensor(example) if isinstance(example, np.ndarray) else example.detach()).clone()


def _check_is_for_inference(model: Any) -> None:
    changes_in_training = torch.nn.modules.batchnorm._BatchNorm | torch.nn.modules.dropout._DropoutNd
    for path, part in model.named_modules():
        if part.training and isinstance(part, changes_in_training) and getattr(part, "p", 1):
            raise UsageError(
                f"{path or 'the model'} is a {type(part).__name__} in training mode: call .eval() first"
            )


def read(file: File) -> Any:
    """What `torch.export.save` wrote."""
    logger = logging.getLogger("torch.export")
    level, content = logger.level, file.content
    logger.setLevel(logging.ERROR)  # it would print a traceback for a damaged file
    try:
        with (
            blaming(f"PyTorch cannot read {file.name}"),
            warnings.catch_warnings(action="ignore"),
            io.BytesIO(content) if isinstance(content, bytes) else content.open("rb") as stream,
        ):
            return torch.export.load(stream)
    finally:
        logger.setLevel(level)


def graph_of(program: Any) -> Graph:
    signature, tensors = program.graph_signature, {**program.constants, **program.state_dict}
    inputs = []
    for spec, node in zip(signature.input_specs, program.graph.find_nodes(op="placeholder")):
        if spec.kind not in (*_WEIGHTS, InputKind.USER_INPUT):
            raise PayloadError(f"the input {node.name} is a {spec.kind.name.lower()}, which is not supported")
        value = tensors[spec.target] if spec.kind in _WEIGHTS else None
        inputs.append(Input(spec.target or node.name, node.meta.get("val"), value))
    names = [each.name for each in inputs]
    changes = (each for each in enumerate(signature.output_specs) if each[1].kind not in _RESULTS)
    writes = [(number, names.index(spec.target)) for number, spec in changes if "MUTATION" in spec.kind.name]
    return Graph(program.graph_module, inputs, writes)
