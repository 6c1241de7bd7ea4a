"""PyTorch modules to the Torch dialect, through iree-turbine."""

import sys
import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np
from iree.compiler import ir
from iree.compiler.dialects import arith

from ..errors import UsageError, require_extra
from .blame import blaming
from .locations import named, paths_to
from .walking import children, every_op

_NODE = "<node>"


def is_from_torch(source: Any) -> bool:
    torch = sys.modules.get("torch")
    return torch is not None and isinstance(source, torch.nn.Module | torch.export.ExportedProgram)


def to_torch_dialect(source: Any, examples: Sequence[Any], name: str) -> ir.Module:
    """From a module and its example arguments, or from what `torch.export.export` gave."""
    torch, aot = require_extra("torch", "torch"), require_extra("iree.turbine.aot", "torch")
    # PyTorch warns of its own use of deprecated calls.
    with (
        blaming(f"PyTorch cannot export {name}"),
        warnings.catch_warnings(action="ignore", category=FutureWarning),
    ):
        if isinstance(source, torch.nn.Module):
            _check_is_for_inference(source, torch)
            tensors = tuple(torch.tensor(x) if isinstance(x, np.ndarray) else x for x in examples)
            source = torch.export.export(source, tensors, strict=False)
        ours = {
            torch.ops.aten.scaled_dot_product_attention.default: _masked_attention,
            torch.ops.aten.adaptive_avg_pool2d.default: _dynamic_average,
        }
        # This gives a copy, whose nodes we may write on.
        program = source.run_decompositions(aot.decompositions.current_aot_decompositions() | ours)
        nodes = list(program.graph.nodes)
        origins = [_origin(node) for node in nodes]
        # The importer takes nothing from a node but its stack trace, so that carries the node's number.
        for number, node in enumerate(nodes):
            node.meta["stack_trace"] = f'File "{_NODE}", line {number},'
        exported = aot.export(program).mlir_module
        module = ir.Module.create(exported.location)
        for op in children(exported):
            module.body.append(op)
    for op in every_op(module.operation):
        if isinstance(op.location, ir.FileLineColLoc) and op.location.filename == _NODE:
            with module.context:
                op.location = _location(*origins[op.location.start_line])
    return module


def _check_is_for_inference(model: Any, torch: Any) -> None:
    changes_in_training = torch.nn.modules.batchnorm._BatchNorm | torch.nn.modules.dropout._DropoutNd
    for path, part in model.named_modules():
        if part.training and isinstance(part, changes_in_training) and getattr(part, "p", 1):
            raise UsageError(
                f"{path or 'the model'} is a {type(part).__name__} in training mode: call .eval() first"
            )


def _masked_attention(
    query: Any,
    key: Any,
    value: Any,
    attn_mask: Any = None,
    dropout_p: float = 0,
    is_causal: bool = False,
    *,
    scale: float | None = None,
    enable_gqa: bool = False,
) -> Any:
    """IREE's attention fails on masks of low rank, and gives NaN for a row masked whole, where 0 is due."""
    if attn_mask is None or dropout_p:
        return NotImplemented
    if enable_gqa:
        key, value = (x.repeat_interleave(query.shape[-3] // x.shape[-3], -3) for x in (key, value))
    scores = query.float() @ key.float().mT * (query.shape[-1] ** -0.5 if scale is None else scale)
    scores = scores + attn_mask if attn_mask.is_floating_point() else scores.where(attn_mask, -np.inf)
    powers = (scores - scores.amax(-1, keepdim=True).clamp_min(float(np.finfo(np.float32).min))).exp()
    # The largest power is 1, unless the whole row is masked.
    return (powers / powers.sum(-1, keepdim=True).clamp_min(1) @ value.float()).to(query.dtype)


def _dynamic_average(x: Any, size: Sequence[int]) -> Any:
    """With any dynamic size, IREE lowers adaptive pooling as if the windows were uneven: to a gather."""
    if all(isinstance(each, int) for each in x.shape) or list(size) != [1, 1]:
        return NotImplemented
    return x.mean((-2, -1), keepdim=True)


def _origin(node: Any) -> tuple[str, str]:
    stack = list((node.meta.get("nn_module_stack") or {}).values())
    return stack[-1][0] if stack else "", node.meta.get("stack_trace") or ""


def _location(path: str, stack_trace: str) -> ir.Location:
    frames = [line.strip().removeprefix('File "').split('", line ') for line in stack_trace.splitlines()]
    users = [frame for frame in frames if len(frame) == 2 and "/torch/" not in frame[0].replace("\\", "/")]
    place = (
        ir.Location.file(users[-1][0], int(users[-1][1].partition(",")[0]), 0)
        if users
        else ir.Location.unknown()
    )
    return named(paths_to(path), place)


def inline_weights(payload: ir.Operation) -> None:
    """Turbine keeps parameters in globals. As constants, a schedule sees that they never change."""
    weights = {
        op.attributes["sym_name"].value: op.attributes["initial_value"]
        for op in children(payload)
        if op.name == "util.global" and "initial_value" in op.attributes and "is_mutable" not in op.attributes
    }
    for load in [op for op in every_op(payload) if op.name == "util.global.load"]:
        value = weights.get(load.attributes["global"].value)
        if value is not None and _holds_data(value) and value.type == load.result.type:
            with ir.InsertionPoint(load), load.location:
                load.result.replace_all_uses_with(arith.constant(value.type, value))
            load.erase()


def _holds_data(value: ir.Attribute) -> bool:
    """As opposed to naming a parameter in another file. The bindings give resource blobs no class."""
    return isinstance(value, ir.DenseElementsAttr) or str(value).startswith("dense_resource")
