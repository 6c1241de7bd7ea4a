"""Kernels as IREE executables, and the function that dispatches them."""

from collections.abc import Mapping, Sequence

from iree.compiler import ir
from iree.compiler.dialects import arith, builtin, flow, func, stream, tensor

from .....formula.expr import Array
from .....formula.indices import Affine, Size, Var, affine, product, strides
from .....scheduling.model import Tensor
from .....scheduling.primitives.replacement import mlir_type
from ..kernel import Kernel
from .code import Code
from .memory import Buffer, stored_as
from .task import Task, task_total

Call = tuple[str, Kernel, Sequence[Var], Mapping[Array, Tensor], Mapping[Array, Sequence[Affine]]]
"""An executable's name, its kernel, the dynamic sizes that it is told, and the tensors that it is bound to.
"""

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
    arrays = [*kernel.inputs, *kernel.results]
    function = func.FuncOp(name, ([index] * len(sizes) + [binding] * len(arrays), []))
    function.attributes["translation_info"] = ir.Attribute.parse(_AS_WRITTEN)
    code = Code()
    with ir.InsertionPoint(function.add_entry_block()):
        code.known.update(zip(sizes, function.arguments))
        buffers = {a: _bound(code, a, b) for a, b in zip(arrays, list(function.arguments)[len(sizes) :])}
        Task(code, kernel, buffers).write(stream.dispatch_workgroup_id(0))
        func.ReturnOp([])


def _bound(code: Code, array: Array, binding: ir.Value) -> Buffer:
    size, element = product(array.shape), stored_as(array.element)
    length = size.const if size.is_constant else ir.ShapedType.get_dynamic_size()
    flat = ir.MemRefType.get([length], code.type(element))
    view = stream.binding_subspan(
        flat, binding, code.index(0), [] if size.is_constant else [code.index(size)]
    )
    return Buffer(view, element, size, strides(array.shape), affine(0))


def write_dispatches(
    calls: Sequence[Call], values: dict[Tensor, ir.Value], sizes: Mapping[Var, tuple[Tensor, int | None]]
) -> None:
    """Dispatch the kernels. `values` starts with the function's arguments, and gains each result."""
    code = Code()
    for size, (source, dimension) in sizes.items():
        given = values[source]
        code.known[size] = given if dimension is None else tensor.dim(given, code.index(dimension))

    def bound(source: Tensor) -> ir.Value:
        if source.type.is_tensor:
            return values[source]
        scalar = (
            arith.index_cast(code.type("i64"), values[source])
            if source.type.element == "index"
            else values[source]
        )
        return flow.tensor_splat(ir.RankedTensorType.get([], scalar.type), scalar, [])

    def dynamic_sizes(
        arrays: Sequence[Array], tensors: Mapping[Array, Tensor], shapes: Mapping[Array, Sequence[Affine]]
    ) -> list[ir.Value]:
        pairs = (pair for array in arrays for pair in zip(shapes[array], tensors[array].type.shape))
        return [code.index(size) for size, static in pairs if static is None]

    for name, kernel, told, tensors, shapes in calls:
        dispatch = flow.DispatchOp(
            [mlir_type(tensors[array].type) for array in kernel.results],
            [code.index(task_total(kernel))],
            ir.ArrayAttr.get([ir.SymbolRefAttr.get([name, name])]),
            [*(code.index(size.index) for size in told), *(bound(tensors[array]) for array in kernel.inputs)],
            dynamic_sizes(kernel.inputs, tensors, shapes),
            dynamic_sizes(kernel.results, tensors, shapes),
        )
        values.update(zip((tensors[array] for array in kernel.results), dispatch.results))


def sizes_in(kernel: Kernel) -> list[Var]:
    """The dynamic sizes that a kernel is told. A kernel on constants needs none, and so can run once."""
    definitions = [each.definition for each in kernel.computations]
    found = [var for each in definitions for var in each.value.vars]
    for each in definitions:
        shapes = (size for array in (each.array, *each.sources) for size in array.shape)
        found += [
            var
            for part in (*shapes, *each.at, *each.valid, *(v.extent for v in each.axes))
            for var in part.vars
        ]
    return sorted({var for var in found if isinstance(var, Size)}, key=lambda var: var.serial)
