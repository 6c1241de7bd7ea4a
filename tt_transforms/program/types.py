"""Value types and constants, as Python and NumPy see them."""

import binascii
import math
from dataclasses import dataclass
from typing import Any

import ml_dtypes
import numpy as np
from iree.compiler import ir
from iree.compiler.dialects import arith, func
from iree.compiler.passmanager import PassManager

from ..errors import PayloadError

DTYPES: dict[str, np.dtype[Any]] = {
    name: np.dtype(dtype)
    for name, dtype in {
        "f16": np.float16,
        "bf16": ml_dtypes.bfloat16,
        "f32": np.float32,
        "f64": np.float64,
        "i1": np.bool_,
        "index": np.int64,
        **{f"{sign}i{bits}": f"int{bits}" for sign in ("", "s") for bits in (8, 16, 32, 64)},
        **{f"ui{bits}": f"uint{bits}" for bits in (8, 16, 32, 64)},
    }.items()
}


@dataclass(frozen=True)
class Type:
    """A tensor (None stands for a dynamic size) or, with `is_tensor` false, any other value."""

    shape: tuple[int | None, ...]
    element: str
    is_tensor: bool = True

    @classmethod
    def of(cls, type_: ir.Type) -> "Type":
        if not isinstance(type_, ir.RankedTensorType):
            return cls((), str(type_), is_tensor=False)
        return cls(tuple(None if size < 0 else size for size in type_.shape), str(type_.element_type))

    @property
    def is_static(self) -> bool:
        return None not in self.shape

    @property
    def size(self) -> int:
        """The number of elements, with each dynamic size counted as 1."""
        return math.prod(1 if size is None else size for size in self.shape)

    @property
    def dtype(self) -> np.dtype[Any]:
        if self.element not in DTYPES:
            raise PayloadError(f"NumPy has no type for {self.element}", choices=DTYPES)
        return DTYPES[self.element]

    @property
    def nbytes(self) -> int:
        return self.size * self.dtype.itemsize

    def __str__(self) -> str:
        return "x".join([*("?" if size is None else str(size) for size in self.shape), self.element])


def constant_value(attribute: ir.Attribute, type_: Type) -> np.ndarray | None:
    """The contents of a constant, if they can be read. A resource blob is copied."""
    if type_.element not in DTYPES:
        return None
    if isinstance(attribute, ir.FloatAttr | ir.IntegerAttr | ir.BoolAttr):
        return np.array(attribute.value).astype(type_.dtype)
    if not isinstance(attribute, ir.DenseElementsAttr):
        return _blob(attribute, type_) if type_.is_tensor else None
    shape = attribute.type.shape
    if attribute.is_splat:
        return np.broadcast_to(np.array(attribute.get_splat_value().value).astype(type_.dtype), shape)
    if type_.element == "i1":
        return np.array([attribute[i] for i in range(len(attribute))], bool).reshape(shape)
    if type_.element == "bf16":
        attribute = _as_i16(attribute)
    return np.asarray(attribute).view(type_.dtype)


def _blob(attribute: ir.Attribute, type_: Type) -> np.ndarray | None:
    """The bindings cannot read a resource blob, but the printer writes it as hex, after 4 other bytes."""
    with attribute.context, ir.Location.unknown():
        module = ir.Module.create()
        arith.ConstantOp(attribute.type, attribute, ip=ir.InsertionPoint(module.body))
    _, found, digits = module.operation.get_asm(binary=True).rpartition(b'"0x')
    if not found:  # elided
        return None
    data = binascii.unhexlify(digits[8 : 8 + 2 * type_.nbytes])
    return np.frombuffer(data, type_.dtype).reshape(attribute.type.shape)


def _as_i16(attribute: ir.DenseElementsAttr) -> ir.Attribute:
    """The bindings cannot read bf16 elements, so let the folder reinterpret them."""
    with attribute.context, ir.Location.unknown():
        module = ir.Module.create()
        bits = ir.RankedTensorType.get(attribute.type.shape, ir.IntegerType.get_signless(16))
        with ir.InsertionPoint(module.body):
            function = func.FuncOp("bits", ([], [bits]))
        with ir.InsertionPoint(function.add_entry_block()):
            func.ReturnOp([arith.bitcast(bits, arith.constant(attribute.type, attribute))])
        PassManager.parse("builtin.module(canonicalize)").run(module.operation)
        return function.entry_block.operations[0].attributes["value"]
