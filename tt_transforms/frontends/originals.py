"""Running what the user wrote in its own framework, on the flat arguments that its import takes."""

import functools
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from ..errors import require_extra
from ..program.original import Original
from .files import File

Arrays = Sequence[np.ndarray]


def of_numpy(function: Callable[..., Any], examples: Sequence[Any]) -> Original:
    from .tracing.tracer import leaves

    def call(arrays: Arrays) -> list[Any]:
        with np.errstate(all="ignore"):
            return leaves(function(*_nested_like(tuple(examples), iter(arrays))))

    return Original("the NumPy function", call)


def _nested_like(example: Any, arrays: Iterator[np.ndarray]) -> Any:
    if isinstance(example, dict):
        return {key: _nested_like(each, arrays) for key, each in example.items()}
    if isinstance(example, tuple | list):
        return getattr(example, "_make", type(example))([_nested_like(each, arrays) for each in example])
    return next(arrays)


def of_jax(source: Any, examples: Sequence[Any]) -> Original:
    """From a function, an export, or the bytes of an export."""

    def call(arrays: Arrays) -> list[Any]:
        jax = require_extra("jax", "jax")
        loaded = jax.export.deserialize(bytearray(source)) if isinstance(source, bytes) else source
        if isinstance(loaded, jax.export.Exported):
            function, tree = loaded.call, loaded.in_tree
        else:
            function, tree = jax.jit(loaded), jax.tree.structure((tuple(examples), {}))
        if any(jax.dtypes.canonicalize_dtype(each.dtype) != each.dtype for each in arrays):
            raise ValueError("its 64-bit types are switched off")
        arguments, keywords = jax.tree.unflatten(tree, arrays)
        return jax.tree.leaves(function(*arguments, **keywords))

    return Original("JAX", call)


def of_torch(source: Any, examples: Sequence[Any], keywords: Mapping[str, Any]) -> Original:
    """From a module, an exported program, or a file of one."""

    def call(arrays: Arrays) -> list[Any]:
        torch, trees = require_extra("torch", "torch"), require_extra("torch.utils._pytree", "torch")
        from .torch import constants, exporting

        module, given = source, (tuple(examples), dict(keywords))
        if not isinstance(source, torch.nn.Module):
            exported = exporting.read(source) if isinstance(source, File) else source
            module, given = exported.module(), exported.example_inputs
        tensors = map(constants.to_tensor, arrays)
        positional, named = trees.tree_map_only(np.ndarray | torch.Tensor, lambda _: next(tensors), given)
        if next(tensors, None) is not None:
            raise ValueError("it takes sizes as arguments")
        with torch.no_grad():
            results = trees.tree_leaves(module(*positional, **named))
        return [constants.to_numpy(torch.as_tensor(each)) for each in results if each is not None]

    return Original("PyTorch", call)


def of_onnx(file: File) -> Original:
    @functools.cache
    def session() -> Any:
        runtime = require_extra("onnxruntime", "onnx")
        options = runtime.SessionOptions()
        # Its fused ops only approximate the model's own.
        options.graph_optimization_level = runtime.GraphOptimizationLevel.ORT_DISABLE_ALL
        options.log_severity_level = 4
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        options.add_session_config_entry("session.x64quantprecision", "1")  # or else 8-bit sums may saturate
        options.add_session_config_entry(
            "session.model_external_initializers_file_folder_path", str(file.folder.absolute())
        )
        model = str(file.content) if isinstance(file.content, Path) else file.content
        return runtime.InferenceSession(model, options, ["CPUExecutionProvider"])

    def call(arrays: Arrays) -> list[Any]:
        names = [each.name for each in session().get_inputs()]
        return session().run(None, dict(zip(names, arrays, strict=True)))

    return Original("ONNX Runtime", call)
