"""Kernels as IREE executables, and the function that dispatches them."""

import math
from collections.abc import Mapping, Sequence

from iree.compiler import ir
from iree.compiler.dialects import builtin, flow, func, stream, tensor

from .....formula.expr import Expr, Tensor
from .....formula.indices import Affine, Var, affine, strides
from .....program import Value
from ..stage import Kernel
from .code import Code
from .memory import Buffer, stored_as
from .workgroup import Workgroup, task_total

# The kernels are finished loops over vectors: IREE only lowers them.
_AS_WRITTEN = "#iree_codegen.translation_info<pipeline = #iree_codegen.no_pipeline>"


def write_executable(name: str, kernel: Kernel, sizes: Sequence[Var]) -> None:
    executable = stream.ExecutableOp(name, sym_visibility="private")
    with ir.InsertionPoint(executable.body.blocks.append()):
        export = stream.ExecutableExportOp(name, name, sym_visibility="public")
        count = export.workgroup_count.blocks.append(ir.IndexType.get())
        with ir.InsertionPoint(count):
            one = Code().index(1)
            stream.ReturnOp([count.arguments[0], one, one])
        with ir.InsertionPoint(builtin.ModuleOp().body):
            _write_function(name, kernel, sizes)
        stream.ExecutableEndOp()


def _write_function(name: str, kernel: Kernel, sizes: Sequence[Var]) -> None:
    binding, index = ir.Type.parse("!stream.binding"), ir.IndexType.get()
    arrays = [*kernel.inputs, kernel.root.tensor]
    function = func.FuncOp(name, ([index] * len(sizes) + [binding] * len(arrays), []))
    function.attributes["translation_info"] = ir.Attribute.parse(_AS_WRITTEN)
    code = Code()
    with ir.InsertionPoint(function.add_entry_block()):
        code.known.update(zip(sizes, function.arguments))
        buffers = {a: _bound(code, a, b) for a, b in zip(arrays, list(function.arguments)[len(sizes) :])}
        Workgroup(code, kernel, buffers).write(stream.dispatch_workgroup_id(0))
        func.ReturnOp([])


def _bound(code: Code, array: Tensor, binding: ir.Value) -> Buffer:
    dynamic = [size for size in array.shape if not size.is_constant]
    size = (dynamic or [affine(1)])[0] * math.prod(size.const for size in array.shape if size.is_constant)
    length = ir.ShapedType.get_dynamic_size() if dynamic else size.const
    flat = ir.MemRefType.get([length], code.type(stored_as(array.element)))
    view = stream.binding_subspan(flat, binding, code.index(0), [code.index(size)] * len(dynamic))
    return Buffer(view, size, strides(array.shape), affine(0))


def write_dispatches(
    kernels: Mapping[Kernel, str],
    arguments: Mapping[Value, ir.Value],
    inputs: Mapping[Value, Tensor],
    sizes: Mapping[Var, Value],
) -> ir.Value:
    """Dispatch the kernels, each by its executable's name, and return what the last computes."""
    code = Code()
    for var, source in sizes.items():
        given = arguments[source]
        is_index = not source.type.is_tensor
        code.known[var] = given if is_index else tensor.dim(given, code.index(source.type.shape.index(None)))
    arrays = {}
    for value, array in inputs.items():
        if value in arguments:
            given = arguments[value]
            arrays[array] = (
                given if value.type.is_tensor else flow.tensor_splat(_type(code, array), given, [])
            )

    def dynamic_sizes(*of: Tensor) -> list[ir.Value]:
        return [code.index(size) for array in of for size in array.shape if not size.is_constant]

    for kernel, name in kernels.items():
        result = kernel.root.tensor
        arrays[result] = flow.DispatchOp(
            [_type(code, result)],
            [code.index(task_total(kernel))],
            ir.ArrayAttr.get([ir.SymbolRefAttr.get([name, name])]),
            [
                *(code.index(var.index) for var in sizes_in(kernel, sizes)),
                *(arrays[each] for each in kernel.inputs),
            ],
            dynamic_sizes(*kernel.inputs),
            dynamic_sizes(result),
        ).result
    return arrays[result]


def sizes_in(kernel: Kernel, sizes: Mapping[Var, Value]) -> list[Var]:
    """The dynamic sizes that a kernel is told. A kernel on constants needs none, and so can run once."""
    arrays = [*kernel.inputs, *(stage.tensor for stage in kernel.stages)]
    parts: list[Affine | Expr] = [
        *(size for array in arrays for size in array.shape),
        *(stage.value for stage in kernel.stages),
    ]
    return [var for var in sizes if any(var in part.vars for part in parts)]


def _type(code: Code, array: Tensor) -> ir.Type:
    def length(size: Affine) -> int:
        return size.const if size.is_constant else ir.ShapedType.get_dynamic_size()

    return ir.RankedTensorType.get([length(size) for size in array.shape], code.type(array.element))
