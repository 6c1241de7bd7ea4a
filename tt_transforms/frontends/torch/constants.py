"""Tensors that are known at import: weights, and what is computed from constants alone."""

from collections.abc import Hashable
from typing import Any

import numpy as np
import torch
from iree.compiler import ir
from iree.compiler.dialects import arith, util

from ...program.parameters import named_parameter
from ..building import scalars, tensors
from .arrays import BOOL, Array, Spec, elementwise, empty, full, numpy_type, torch_type
from .scope import current

OUTSIDE = "weights."
"""What the name of a global starts with, if its values are in a file."""
_BYTES = np.dtype(np.uint8)
_SAMPLE = 64


def to_numpy(tensor: Any) -> np.ndarray:
    """The same memory, if it is contiguous. NumPy has no bfloat16 of its own, so it goes as bytes."""
    flat = tensor.detach().cpu().contiguous().as_strided([tensor.numel()], [1])
    return flat.view(torch.uint8).numpy().view(numpy_type(tensor.dtype)).reshape(tuple(tensor.shape))


def to_tensor(array: np.ndarray) -> Any:
    """The same memory, if it is contiguous and can be written to."""
    flat = np.require(array, requirements=["C", "W"]).reshape(-1)
    dtype = torch_type(array.dtype)
    return (
        torch.from_numpy(flat.view(np.uint8)).view(dtype).view(array.shape)
        if flat.size
        else torch.empty(array.shape, dtype=dtype)
    )


class Constants:
    """Writes each block of memory once, however many views of it are used."""

    def __init__(self, module: ir.Module) -> None:
        self._module = module
        self._written: dict[Hashable, tuple[Any, Array]] = {}
        self._outside: dict[str, Array] = {}

    def array(self, tensor: Any) -> Array:
        spec = Spec.of(tensor)
        with current().prologue:
            if not tensor.numel():
                return empty(spec.shape, spec.dtype)
            held = [axis for axis in range(spec.rank) if spec.shape[axis] > 1 and tensor.stride(axis)]
            if tensor.nbytes > tensors.LARGEST_INLINE_BYTES:  # a transposed weight is not copied
                held.sort(key=tensor.stride, reverse=True)
            core = tensor.as_strided([spec.shape[axis] for axis in held], list(map(tensor.stride, held)))
            if tensor.is_contiguous() and spec.rank > 2 and len(held) > 1:  # a filter keeps its unit axes
                core, held = tensor, list(range(spec.rank))
            key = core.data_ptr(), core.dtype, core.shape, core.stride()
            if key not in self._written:
                self._written[key] = core, self._write(to_numpy(core))
            return self._written[key][1].placed(held, spec.shape)

    def _write(self, values: np.ndarray) -> Array:
        if _is_uniform(values):
            return full((), values.flat[0], values.dtype).broadcast(values.shape)
        if values.dtype == BOOL:  # IREE packs constants of i1 in some places and not in others
            stored = self._write(values.view(_BYTES))
            return elementwise(lambda x: scalars.cast(x, _BYTES, BOOL), [stored], Spec(values.shape, BOOL))
        type_ = tensors.tensor_type(values.shape, values.dtype)
        return Array.dense(arith.constant(type_, tensors.elements(values, type_)), values.shape, values.dtype)

    def variable(self, name: str, tensor: Any) -> Array:
        """Declare state that starts as `tensor` and lasts from call to call, and read it."""
        spec, values = Spec.of(tensor), to_numpy(tensor)
        if values.size and _is_uniform(values):
            with current().prologue:
                first = scalars.number(values.flat[0], spec.dtype).owner.attributes["value"]
            start = ir.DenseElementsAttr.get_splat(spec.type, first)
        else:
            start = tensors.elements(values, spec.type)
        return self._global(name, spec, start, is_mutable=True)

    def outside(self, key: str, spec: Spec) -> Array:
        """A weight that the module reads from a file as it loads."""
        if key not in self._outside:
            self._outside[key] = self._global(OUTSIDE + key, spec, named_parameter(key, spec.type))
        return self._outside[key]

    def _global(self, name: str, spec: Spec, start: ir.Attribute, is_mutable: bool = False) -> Array:
        with ir.InsertionPoint.at_block_begin(self._module.body):
            util.GlobalOp(
                name, spec.type, sym_visibility="private", is_mutable=is_mutable, initial_value=start
            )
        load = util.GlobalLoadOp(spec.type, name, is_immutable=not is_mutable)
        return Array.dense(load.result, spec.shape, spec.dtype)

    def store(self, name: str, x: Array) -> None:
        util.GlobalStoreOp(x.value, name)


def _is_uniform(values: np.ndarray) -> bool:
    bits = values.reshape(-1).view(f"u{values.itemsize}")
    return bool((bits[:_SAMPLE] == bits[0]).all() and (bits == bits[0]).all())
