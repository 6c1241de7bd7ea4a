"""Which ops the generator can read, and for the others the reason."""

from collections.abc import Sequence

from ....formula.indices import Affine, affine
from ....program import Op, Scalar, Structured, Type, Value
from ....program.indexing import Index
from ....program.names import FUNCTIONS, RESHAPES
from .idioms import plainly

_ELEMENTS = ("f16", "bf16", "f32", "f64", "i1", "i8", "i16", "i32", "i64")
_VIEWS = (*RESHAPES, "tensor.pad", "tensor.extract_slice", "tensor.insert_slice", "tensor.concat")
_HOSTS = (*FUNCTIONS, "scf.for", "scf.while", "scf.if")
# Borders are computed from whatever lies in memory and then dropped, so nothing may trap.
_DIVISIONS = ("div", "rem", "ceildiv", "floordiv")
_MOST_SCALAR_OPS, _MOST_LOOPS = 2000, 64


def why_unsupported(op: Op) -> str | None:
    """None if the op can be part of a generated kernel."""
    if op.structured is None and op.name not in _VIEWS:
        return f"there is no kernel for {op.name}"
    if op.parent is None or op.parent.name not in _HOSTS:
        return "it is inside a loop that is already scheduled"
    if len(op.results) != 1:
        return "it has several results"
    if op.results[0].type.size == 0:
        return "its result is empty"
    for value in (*op.operands, *op.results):
        if reason := _type_problem(value):
            return reason
    return _loops_problem(plainly(op.structured)) if op.structured else _view_problem(op)


def _type_problem(value: Value) -> str | None:
    type_ = value.type
    if type_.element not in _ELEMENTS and (type_.is_tensor or type_.element != "index"):
        return f"there are no kernels on {type_.element}"
    if type_.is_tensor and value.ir.type.encoding is not None:
        return "an operand has an encoding"
    if None in _inner_sizes(type_):
        return "a size other than the outermost is dynamic"
    return None


def _inner_sizes(type_: Type) -> list[int | None]:
    return [size for size in type_.shape if size != 1][1:]


def _loops_problem(op: Structured) -> str | None:
    written = [-1 if index.dim is None else index.dim for index in op.maps[-1] if index.dims]
    constants = [(i.value, n) for i, n in zip(op.maps[-1], op.inits[0].type.shape) if not i.dims]
    if sorted(written) != list(op.parallel) or set(constants) - {(0, 1)}:
        return "it does not write each element of its result once"
    if op.reductions and not op.accumulation:
        return "its reduction depends on the order of the steps"
    dynamic = {d for d, extent in enumerate(op.extents) if extent is None}
    if dynamic & set(op.reductions):
        return "it reduces over a dynamic size"
    for operand, indices in zip(op.operands, op.maps):
        for index, size in zip(indices, operand.type.shape):
            if (size is None or index.dims & dynamic) and index.dim not in dynamic:
                return "a dynamic size is not the range of one loop"
            if not _is_affine(index):
                return f"the index {index} is not affine"
    nodes = list(op.body[0].walk())
    if len(nodes) > _MOST_SCALAR_OPS:
        return f"its body has over {_MOST_SCALAR_OPS} ops"
    return next(filter(None, map(_scalar_problem, nodes)), None)


def _is_affine(index: Index) -> bool:
    if index.op in ("mod", "floordiv", "ceildiv") and (index.operands[1].dims or index.operands[1](()) < 1):
        return False
    if index.op == "*" and all(operand.dims for operand in index.operands):
        return False
    return all(map(_is_affine, index.operands))


def affine_index(node: Scalar, point: Sequence[Affine]) -> Affine | None:
    """An index that a body computes from its loops alone, by adding and by multiplying with constants."""
    if node.op in ("index", "constant"):
        return point[node.value] if node.op == "index" else affine(int(node.value))
    if node.op not in ("arith.addi", "arith.subi", "arith.muli") or node.element != "index":
        return None
    left, right = (affine_index(arg, point) for arg in node.args)
    if left is None or right is None:
        return None
    if node.op != "arith.muli":
        return left + right if node.op == "arith.addi" else left - right
    constants = [arg.op == "constant" for arg in node.args]
    return left * right.const if constants[1] else right * left.const if constants[0] else None


def _scalar_problem(node: Scalar) -> str | None:
    if node.element not in (*_ELEMENTS, "index"):
        return f"there are no kernels on {node.element}"
    if node.op in ("operand", "index", "constant") or (
        node.op == "outer" and (node.element != "index" or node.value.type.is_tensor)
    ):
        return None
    if node.op == "tensor.extract":
        is_affine = all(affine_index(index, [affine(0)] * _MOST_LOOPS) is not None for index in node.args[1:])
        return _type_problem(node.args[0].value) if is_affine else "it gathers at indices that are data"
    dialect, _, name = node.op.partition(".")
    if dialect not in ("arith", "math") or set(node.attributes) - {"fastmath", "overflowFlags", "predicate"}:
        return f"its body has {node.op if name else 'values that are not plain arithmetic'}"
    if name == "bitcast" and {node.element, node.args[0].element} & {"f16", "bf16"}:
        return "its body reads the bits of a half-width float"
    divides = name.startswith(_DIVISIONS) and name.endswith("i")
    if divides and (node.args[1].op != "constant" or node.args[1].value < 1):
        return "its body divides integers"
    return None


def _view_problem(op: Op) -> str | None:
    attributes = op.attributes
    if op.name == "tensor.pad" and op.pad_value.op not in ("constant", "outer"):
        return "its padding is not one value"
    if op.name == "tensor.concat" and any(v.type.shape[attributes["dim"].value] is None for v in op.operands):
        return "it joins along a dynamic size"
    # A dynamic entry is a large negative number.
    places = ("static_low", "static_high", "static_offsets", "static_strides")
    if any(number < 0 for name in places if name in attributes for number in attributes[name]):
        return "its offsets are dynamic or negative"
    if op.name == "tensor.insert_slice" and set(attributes["static_strides"]) - {1}:
        return "it inserts with a stride"
    return None
