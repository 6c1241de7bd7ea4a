"""A function whose signature is known only once its body is written."""

from collections.abc import Sequence

from iree.compiler import ir
from iree.compiler.dialects import func

from ...program.interface import declare_types
from .scalars import DType, kind
from .tensors import Shape, Tensor, tensor_type


class Function:
    """A public function at the end of `module`. Write its ops at `body`."""

    def __init__(self, module: ir.Module, name: str) -> None:
        self._op = func.FuncOp(name, ([], []), ip=ir.InsertionPoint(module.body))
        self._block = self._op.add_entry_block()
        self._arguments: list[Tensor] = []
        self.body = ir.InsertionPoint(self._block)

    def add_argument(self, shape: Shape, dtype: DType) -> Tensor:
        value = self._block.add_argument(tensor_type(shape, dtype), ir.Location.current)
        self._arguments.append(Tensor(value, dtype))
        return self._arguments[-1]

    def finish(self, results: Sequence[Tensor]) -> None:
        func.ReturnOp([result.value for result in results], ip=self.body)
        types = [[each.value.type for each in side] for side in (self._arguments, results)]
        self._op.attributes["function_type"] = ir.TypeAttr.get(ir.FunctionType.get(*types))
        self._op.attributes["arg_attrs"] = _encodings(self._arguments)
        self._op.attributes["res_attrs"] = _encodings(results)
        declare_types(self._op.operation, *([x.dtype for x in side] for side in (self._arguments, results)))


def _encodings(tensors: Sequence[Tensor]) -> ir.Attribute:
    """Tell IREE's runtime which integers are unsigned."""

    def encoding(x: Tensor) -> dict[str, ir.Attribute]:
        unsigned = ir.RankedTensorType.get(x.shape, ir.IntegerType.get_unsigned(8 * x.dtype.itemsize))
        return {"iree.abi.encoding": ir.TypeAttr.get(unsigned)} if kind(x.dtype) == "u" else {}

    return ir.ArrayAttr.get([ir.DictAttr.get(encoding(x)) for x in tensors])
