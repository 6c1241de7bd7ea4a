"""Random numbers: a hash of a counter that each node keeps from call to call."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import onnx
from iree.compiler import ir

from ....errors import PayloadError
from ...building import tensors
from ...building.scalars import DType, widened
from .. import layout, sizes
from ..arrays import Array, computed, elementwise, iota, tensor_type
from ..elements import FLOAT32, FLOAT64, Element, ufuncs
from ..nodes import LOWERINGS, dtype_of, lowers
from ..scope import current

_UINT64 = np.dtype(np.uint64)
# SplitMix64, by Steele, Lea and Flood.
_STEP, _MIXES = 0x9E3779B97F4A7C15, ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB), (31, 1))


def _advance(count: sizes.Size, seed: float | None) -> Array:
    """A new counter of the module, as it is before `count` more draws."""
    module = current().entry.owner.operation.parent.regions[0].blocks[0]
    number, type_ = len(module.operations), tensor_type((), _UINT64)
    start = np.random.SeedSequence([number] if seed is None else [0, hash(seed) % 2**64]).generate_state(
        1, _UINT64
    )
    name = f"{current().entry.owner.sym_name.value}.draws{number}"
    attributes = {
        "sym_name": ir.StringAttr.get(name),
        "sym_visibility": ir.StringAttr.get("private"),
        "type": ir.TypeAttr.get(type_),
        "is_mutable": ir.UnitAttr.get(),
        "initial_value": tensors.elements(start.reshape(()), type_),
    }
    ir.Operation.create("util.global", attributes=attributes, ip=ir.InsertionPoint.at_block_begin(module))
    which = {"global": ir.FlatSymbolRefAttr.get(name)}
    counter = computed(ir.Operation.create("util.global.load", [type_], attributes=which).result, (), _UINT64)
    ir.Operation.create("util.global.store", operands=[(counter + count).value], attributes=which)
    return counter


def _draw(shape: Sequence[sizes.Size], dtype: DType, seed: float | None, body: Callable[..., Any]) -> Array:
    """`body` takes two independent numbers from [0, 1), with as many bits as the result holds."""
    count, bits = sizes.product(shape), {"bfloat16": 8, "float16": 11, "float32": 24}.get(dtype.name, 32)
    real = FLOAT64 if dtype == FLOAT64 else FLOAT32

    def one(counter: Element, i: Element) -> Element:
        z = (counter + i.astype(_UINT64)) * _STEP
        for shift, factor in _MIXES:
            z = (z ^ (z >> shift)) * factor
        return body(*(((z >> skipped) & (2**bits - 1)).astype(real) / 2**bits for skipped in (0, 32)))

    return layout.reshape(elementwise(one, _advance(count, seed), iota(count), dtype=dtype), shape)


@lowers("RandomUniform")
def uniform(
    *, shape: Sequence[Any], dtype: int = 1, low: float = 0.0, high: float = 1.0, seed: float | None = None
) -> Array:
    return _draw(shape, dtype_of(dtype), seed, lambda u, _: low + (high - low) * u)


@lowers("RandomNormal")
def normal(
    *, shape: Sequence[Any], dtype: int = 1, mean: float = 0.0, scale: float = 1.0, seed: float | None = None
) -> Array:
    def box_muller(u: Element, v: Element) -> Element:
        return mean + scale * ufuncs.sqrt(-2 * ufuncs.log(1 - u)) * ufuncs.cos(2 * math.pi * v)

    return _draw(shape, widened(dtype_of(dtype)), seed, box_muller).astype(dtype_of(dtype))


def _like(draw: Callable[..., Array]) -> Callable[..., Array]:
    def lowering(x: Array, *, dtype: int = 0, **attributes: Any) -> Array:
        return draw(shape=x.shape, dtype=dtype or onnx.helper.np_dtype_to_tensor_dtype(x.dtype), **attributes)

    return lowering


LOWERINGS.update(RandomUniformLike=_like(uniform), RandomNormalLike=_like(normal))


@lowers("Bernoulli")
def bernoulli(x: Array, **attributes: Any) -> Array:
    raise PayloadError("this op is not supported: compare its input with RandomUniformLike instead")
