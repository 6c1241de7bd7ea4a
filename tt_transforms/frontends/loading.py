"""Whatever the user holds, to a `Program`."""

import os
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from iree.compiler import ir

from ..errors import PayloadError, UsageError
from ..program import Program
from ..toolchain import call_in_child, stage
from . import from_jax, from_onnx, from_torch
from .attached import detach
from .legacy import top, tosa
from .locations import carry_jax_tags
from .lowering import lower_file, to_program
from .parsing import BYTECODE_MAGIC, parse, refusing, without_byte_order_mark
from .screening import UnsupportedOp, check_ops_are_known, check_size
from .sources import scratch_folder
from .tracing import trace
from .walking import children, every_op

_SOURCES = (
    "a path",
    "MLIR text",
    "bytes",
    "a NumPy or JAX function",
    "a jax.export.Exported",
    "a torch.nn.Module",
    "an onnx.ModelProto",
)


def load(source: Any, *examples: Any) -> Program:
    """Import a program as normalised linalg.

    `source` is a path, "-" for standard input, MLIR text, the bytes of a file, or a model or function of
    NumPy, JAX, PyTorch or ONNX. Functions and PyTorch modules need `examples` of their arguments. For an
    ONNX model, examples fix the sizes that it leaves open.
    """
    if isinstance(source, Program):
        return source
    with stage("importing"):
        if isinstance(source, bytes | bytearray | memoryview):
            return _from_bytes(bytes(source), "<bytes>", examples)
        if isinstance(source, str) and source == "-":
            return _from_bytes(sys.stdin.buffer.read(), "<stdin>", examples)
        if isinstance(source, str) and ("{" in source or "\n" in source) and not os.path.exists(source):
            return _from_bytes(source.encode(errors="surrogateescape"), "<text>", examples)
        if isinstance(source, str | os.PathLike):
            return _from_file(Path(source), examples)
        return _from_object(source, examples)


def _from_object(source: Any, examples: Sequence[Any]) -> Program:
    kind = type(source).__name__
    name = getattr(source, "__name__", None) or getattr(source, "fun_name", kind)
    if kind == "ModelProto":
        return _from_onnx(source.SerializeToString(), "<onnx>", examples)
    if kind == "Module" and hasattr(source, "operation"):  # from any project's MLIR bindings
        return _from_bytes(
            source.operation.get_asm(binary=True, enable_debug_info=True), "<module>", examples
        )
    if from_torch.is_from_torch(source):
        return _from_module(from_torch.to_torch_dialect(source, examples, name), name)
    if kind in ("Exported", "Lowered") or (callable(source) and from_jax.mentions_jax(source, examples)):
        return _from_module(from_jax.to_stablehlo(source, examples, name), name)
    if callable(source):
        return _from_function(source, examples, name)
    raise UsageError(f"cannot load a {kind}", choices=_SOURCES)


def _from_function(function: Callable[..., Any], examples: Sequence[Any], name: str) -> Program:
    try:
        return trace(function, *examples)
    except PayloadError as refusal:
        if not from_jax.raised(refusal.__cause__ or refusal):
            raise
    return _from_module(from_jax.to_stablehlo(function, examples, name), name)


def _from_file(path: Path, examples: Sequence[Any]) -> Program:
    name = os.fsencode(path).decode(errors="replace")
    try:
        with path.open("rb") as file:
            head = file.peek(len(BYTECODE_MAGIC))
            # These may hold weights, so the tools read them where they are.
            if path.is_file() and from_onnx.is_onnx(head, name) and not head.startswith(BYTECODE_MAGIC):
                return _from_onnx(path, name, examples)
            content = file.read()
    except (OSError, ValueError) as problem:
        raise PayloadError(f"cannot read {name}: {getattr(problem, 'strerror', problem)}") from None
    return _from_bytes(content, name, examples, path.parent)


def _from_bytes(content: bytes, name: str, examples: Sequence[Any], folder: Path = Path()) -> Program:
    if not content.strip():
        raise PayloadError(f"{name} is empty")
    if from_onnx.is_onnx(content, ""):
        return _from_onnx(content, name, examples)
    content = without_byte_order_mark(content, name)
    if from_jax.is_artifact(content):
        return _from_module(from_jax.read_artifact(content, name), name)
    try:
        return _from_module(_parse_any_age(content, name), name, folder)
    except UnsupportedOp as refusal:
        refusal.find_in(content, name)
        raise


def _parse_any_age(content: bytes, name: str) -> ir.Module:
    try:
        return parse(content, name)
    except PayloadError:
        if content.startswith(BYTECODE_MAGIC) or not tosa.may_be_old_tosa(content):
            raise
    return parse(tosa.respell(content), name)


def _from_onnx(source: bytes | Path, name: str, examples: Sequence[Any]) -> Program:
    with scratch_folder() as folder:
        file, shapes = folder / "payload.mlirbc", [tuple(np.shape(example)) for example in examples]
        with refusing(f"cannot read {name} as an ONNX model"):
            call_in_child(from_onnx.write_torch_dialect, source, shapes, name, file, what="onnx")
        return lower_file(file, name)


def _from_module(module: ir.Module, name: str, folder: Path = Path()) -> Program:
    check_size(module.operation, name)
    carry_jax_tags(module)
    payload, script = detach(module)
    if script and not children(payload):
        raise PayloadError(f"{name} holds only a transform script: give it as the schedule, with a payload")
    names = {op.name for op in every_op(payload)}
    if any(each.startswith(top.PREFIX) for each in names):
        translated = top.import_top(payload, folder)
        payload = translated.operation
    elif any(each.startswith(tosa.PREFIX) for each in names):
        translated = tosa.import_old_tosa(payload)
        payload = translated.operation
    elif any(each.startswith("torch.") for each in names):
        from_torch.inline_weights(payload)
    check_ops_are_known(payload)
    return to_program(payload, name, script)
