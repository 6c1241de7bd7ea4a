"""Which ops can be read as formulas, and for the others the reason."""

from dataclasses import replace

from ..program import Index, Op, Scalar, Structured, Value
from ..program.names import FUNCTIONS, RESHAPES

_ELEMENTS = ("f16", "bf16", "f32", "f64", "i1", "i8", "i16", "i32", "i64")
_VIEWS = (*RESHAPES, "tensor.pad", "tensor.extract_slice", "tensor.insert_slice", "tensor.concat")
_HOSTS = (*FUNCTIONS, "scf.for", "scf.while", "scf.if")
_MOST_SCALAR_OPS = 2000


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
    return _loops_problem(as_sum(op.structured)) if op.structured else _view_problem(op)


def is_cheap(op: Op) -> bool:
    """Whether it only moves or converts data, so that each op which reads it may do that for itself."""
    if op.structured is None:
        return op.name != "tensor.insert_slice"
    plain = ("operand", "constant", "outer", "arith.extf", "arith.sitofp", "arith.uitofp")
    return not op.structured.reductions and all(node.op in plain for node in op.structured.body[0].walk())


def only_moves_data(op: Op) -> bool:
    """Whether it is cheap, or a part of a concatenation."""
    return op.structured is None or is_cheap(op)


def as_sum(op: Structured) -> Structured:
    """The op with `total - x` as a sum."""
    top = op.body[0]
    if top.op != "arith.subf" or (top.args[0].op, top.args[0].value) != ("operand", len(op.inputs)):
        return op
    negated = Scalar("arith.negf", top.element, top.args[1:])
    return (
        replace(op, body=(Scalar("arith.addf", top.element, (top.args[0], negated)),))
        if op.reductions
        else op
    )


def _type_problem(value: Value) -> str | None:
    type_ = value.type
    if type_.element not in _ELEMENTS and (type_.is_tensor or type_.element != "index"):
        return f"there are no kernels on {type_.element}"
    if type_.is_tensor and value.ir.type.encoding is not None:
        return "an operand has an encoding"
    return None


def _loops_problem(op: Structured) -> str | None:
    written = [-1 if index.dim is None else index.dim for index in op.maps[-1] if index.dims]
    constants = [(i.value, n) for i, n in zip(op.maps[-1], op.inits[0].type.shape) if not i.dims]
    if sorted(written) != list(op.parallel) or set(constants) - {(0, 1)}:
        return "it does not write each element of its result once"
    if op.reductions and not op.accumulation:
        return "its reduction depends on the order of the steps"
    for index in (index for each in op.maps for index in each):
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


def _scalar_problem(node: Scalar) -> str | None:
    if node.element not in (*_ELEMENTS, "index"):
        return f"there are no kernels on {node.element}"
    if node.op in ("operand", "index", "constant", "outer"):
        return None
    if node.op == "tensor.extract":
        source = node.args[0]
        return _type_problem(source.value) if source.op == "outer" else "it indexes a tensor made in its body"
    dialect, _, name = node.op.partition(".")
    if dialect not in ("arith", "math") or set(node.attributes) - {"fastmath", "overflowFlags", "predicate"}:
        return f"its body has {node.op if name else 'values that are not plain arithmetic'}"
    if name == "bitcast" and {node.element, node.args[0].element} & {"f16", "bf16"}:
        return "its body reads the bits of a half-width float"
    return None


def _view_problem(op: Op) -> str | None:
    attributes = op.attributes
    if op.name == "tensor.pad":
        if op.pad_value.op not in ("constant", "outer"):
            return "its padding is not one value"
        if any(-(1 << 62) < n < 0 for name in ("static_low", "static_high") for n in attributes[name]):
            return "its padding is negative"
    # A dynamic entry is a large negative number.
    if "static_strides" in attributes and any(n < 0 for n in attributes["static_strides"]):
        return "its strides are dynamic or negative"
    if op.name == "tensor.insert_slice":
        if any(n < 0 for name in ("static_offsets", "static_sizes") for n in attributes[name]):
            return "it inserts at a dynamic place, which IREE does without a copy"
        if set(attributes["static_strides"]) - {1}:
            return "it inserts with a stride"
    return None
