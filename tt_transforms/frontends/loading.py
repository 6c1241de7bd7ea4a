"""Whatever the user holds, to a `Program`."""

import os
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from iree.compiler import ir

from ..errors import PayloadError, UsageError
from ..program import Program
from ..toolchain import call_in_child, stage
from . import from_jax, from_onnx, from_torch, originals, stablehlo, torch_dialect
from .attached import detach
from .dynamic import has_dynamic_ops
from .files import MODULE_MARK, File, as_file, from_bytes
from .legacy import top, tosa
from .locations import carry_jax_tags
from .lowering import Staged, lower, set_aside, stock_iree_imports
from .parsing import BYTECODE_MAGIC, parse, refusing
from .screening import UnsupportedOp, check_ops_are_known, check_size
from .signs import note_flushing
from .sources import scratch_folder
from .tracing.tracer import trace_to_module
from .walking import children, dialect, every_op
from .weights import weights_file

_FILES = ("MLIR text", "MLIR bytecode", "an ONNX model", "a jax.export artifact", "a .pt2 file")
_OBJECTS = ("a NumPy or JAX function", "a jax.export.Exported", "a torch.nn.Module", "an onnx.ModelProto")


def load(source: Any, *examples: Any, weights: Any = None, **keywords: Any) -> Program:
    """Import a program as normalised linalg.

    `source` is a path, "-" for standard input, MLIR text, the bytes of a file, or a model or function of
    NumPy, JAX, PyTorch or ONNX. Functions and PyTorch modules need `examples` of their arguments, and a
    module may take them as `keywords` too. For an ONNX model, examples fix the sizes that it leaves open.
    `weights` is a .safetensors file in which a PyTorch model's weights stay, or that has the parameters
    which MLIR names.
    """
    if weights is not None and not isinstance(weights, str | os.PathLike):  # the module's own keyword
        weights, keywords = None, {**keywords, "weights": weights}
    if isinstance(source, Program):
        return source
    with stage("importing"), scratch_folder() as scratch:
        # In two steps, so that no copy of the weights from the first is left during the second.
        outside = None if weights is None else weights_file(weights)
        return lower(_from_anything(source, examples, keywords, scratch, outside), outside)


def _from_anything(
    source: Any, examples: Sequence[Any], keywords: Mapping[str, Any], scratch: Path, weights: Path | None
) -> Staged:
    kind = type(source).__name__
    name = getattr(source, "__name__", None) or getattr(source, "fun_name", kind)
    if keywords and not from_torch.is_from_torch(source):
        raise UsageError(f"only a PyTorch module takes examples by keyword, such as {min(keywords)}")
    if (file := as_file(source)) and from_torch.is_archive(file):
        if MODULE_MARK in file.head:
            raise PayloadError(
                f"{file.name} is compiled already: tt-schedule run and tt.load_compiled take it"
            )
        return _from_torch(file, (), {}, file.name, scratch, weights)
    if file:
        return _from_file(file, examples, scratch)
    if kind == "ModelProto":
        return _from_onnx(from_bytes(source.SerializeToString(), "<onnx>"), examples, scratch)
    if kind == "Module" and hasattr(source, "operation"):  # from any project's MLIR bindings
        text = source.operation.get_asm(binary=True, enable_debug_info=True)
        return _from_file(from_bytes(text, "<module>"), examples, scratch)
    if from_torch.is_from_torch(source):
        return _from_torch(source, examples, keywords, name, scratch, weights)
    if kind in ("Exported", "Lowered") or (callable(source) and from_jax.mentions_jax(source, examples)):
        return _from_jax(source, examples, name, scratch)
    if callable(source):
        return _from_function(source, examples, name, scratch)
    raise UsageError(f"cannot load a {kind}", choices=("a path", *_FILES, *_OBJECTS))


def _from_function(function: Callable[..., Any], examples: Sequence[Any], name: str, scratch: Path) -> Staged:
    """A function is taken for NumPy until it calls into JAX."""
    try:
        module = trace_to_module(function, examples, name)
    except PayloadError as refusal:
        if not from_jax.raised(refusal.__cause__ or refusal):
            raise
    else:
        return _from_module(module, name, scratch).made_from(originals.of_numpy(function, examples))
    return _from_jax(function, examples, name, scratch)


def _from_jax(source: Any, examples: Sequence[Any], name: str, scratch: Path) -> Staged:
    staged = _from_module(from_jax.to_stablehlo(source, examples, name), name, scratch)
    return (
        staged if type(source).__name__ == "Lowered" else staged.made_from(originals.of_jax(source, examples))
    )


def _from_torch(
    source: Any,
    examples: Sequence[Any],
    keywords: Mapping[str, Any],
    name: str,
    scratch: Path,
    weights: Path | None,
) -> Staged:
    keywords = from_torch.with_defaults(source, examples, keywords)
    staged = _from_module(from_torch.to_linalg(source, examples, keywords, name, weights), name, scratch)
    # With its weights in a file, the model may have none of its own to run on.
    return staged if weights else staged.made_from(originals.of_torch(source, examples, keywords))


def _from_file(file: File, examples: Sequence[Any], scratch: Path) -> Staged:
    is_bytecode = file.head.startswith(BYTECODE_MAGIC)
    if not is_bytecode and from_onnx.is_onnx(file):
        return _from_onnx(file, examples, scratch)
    if not is_bytecode and b"\0" in file.head:
        # `Exported.serialize` writes a flatbuffer with no mark of its own, around StableHLO's bytecode.
        if BYTECODE_MAGIC not in (content := file.read()):
            raise PayloadError(f"{file.name} is in no format that can be imported", choices=_FILES)
        staged = _from_module(from_jax.read_artifact(content, file.name), file.name, scratch)
        return staged.made_from(originals.of_jax(content, ()))
    try:
        module = _parse_any_age(file)
        if any(dialect(op) == "vhlo" for op in children(module.operation)):
            module = from_jax.read_portable_artifact(file.read(), file.name)
        return _from_module(module, file.name, scratch, file)
    except UnsupportedOp as refusal:
        refusal.find_in(file.read(), file.name)
        raise


def _parse_any_age(file: File) -> ir.Module:
    try:
        return parse(file.content, file.name)
    except PayloadError:
        if file.head.startswith(BYTECODE_MAGIC) or not tosa.may_be_old_tosa(text := file.read()):
            raise
    return parse(tosa.respell(text), file.name)


def _from_onnx(file: File, examples: Sequence[Any], scratch: Path) -> Staged:
    shapes = [tuple(np.shape(example)) for example in examples]
    with refusing("cannot read", file.name):
        staged = call_in_child(from_onnx.stage_model, file, shapes, scratch, what="onnx")
    return staged.made_from(originals.of_onnx(file))


def _from_module(module: ir.Module, name: str, scratch: Path, file: File | None = None) -> Staged:
    check_size(module.operation, name)
    carry_jax_tags(module)
    payload, script = detach(module)
    if script and not children(payload):
        raise PayloadError(f"{name} holds only a transform script: give it as the schedule, with a payload")
    ops = {op.name for op in every_op(payload)}
    if any(op.startswith(top.PREFIX) for op in ops):
        weights_folder = file.folder if file else Path()
        return set_aside(top.import_top(payload, weights_folder).operation, scratch, name, script)
    if any(op.startswith(tosa.PREFIX) for op in ops):
        return set_aside(tosa.import_old_tosa(payload).operation, scratch, name, script)
    if any(op.startswith("torch.") for op in ops):
        torch_dialect.inline_weights(payload)
        if linalg := from_onnx.from_dialect(payload) or torch_dialect.through_pytorch(payload):
            return set_aside(linalg.operation, scratch, name, script)
    check_ops_are_known(payload)
    note_flushing(payload)
    # A script must fit the user's own file, wherever stock iree-compile takes that.
    is_worth_trying = file and has_dynamic_ops(payload) and not stablehlo.needs_mending(payload)
    if is_worth_trying and stock_iree_imports(staged := set_aside(payload, scratch, name, script)):
        return staged
    stablehlo.make_importable(payload)
    return set_aside(payload, scratch, name, script)
