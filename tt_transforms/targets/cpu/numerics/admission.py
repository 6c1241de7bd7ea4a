"""The checks with which a script refuses a payload that IREE would get wrong, and that it cannot mend."""

from functools import partial
from typing import Any

from iree.compiler import ir
from iree.compiler.dialects import transform
from iree.compiler.dialects.transform import structured

from ....frontends.building import dialect
from ....frontends.control_flow import JOINS
from ....frontends.walking import every_op
from ....program import Program
from ....scheduling.emission import Script
from ....scheduling.emission.forms import OTHER_PAYLOAD
from ....scheduling.emission.queries import NEEDS_PAYLOAD, ask, match_structured
from .accumulators import MOST_TILED_TERMS, SCAN
from .corrections import CARRIED
from .functions import FUNCTIONS

_BARRIER = "util.optimization_barrier"
_MISPLACED = (
    "IREE misplaces some tensors of loops and branches: "
    "give it the output of `tt-schedule import` as the payload"
)
_SCATTER = "iree_linalg_ext.scatter"
_WRITERS = ("tensor.insert_slice", _SCATTER, "iree_linalg_ext.sort")
_MOST_LOOPS, _MOST_AXES = 9, 6
_ANY_SIZE = 2**31


def admit(script: Script, program: Program | None) -> None:
    if program is None:
        purpose = "Fails on the sums, slices and loops that IREE would get wrong."
        script.aside("admit", purpose, partial(_admit_any, script), script.module)
        return
    names = {op.name for op in every_op(program.module.operation)}
    if _BARRIER in names:
        dialect.require(dialect.count(dialect.match(script.module, _BARRIER)), 0, _MISPLACED, "gt")
    if absent := [name for name in CARRIED if name not in names]:
        message = f"{OTHER_PAYLOAD}, which lacked a function that IREE gets wrong"
        purpose = "Fails on a function for which this script has no replacement."
        script.aside(
            "admit",
            purpose,
            lambda module: _require_none(dialect.match(module, *absent), message),
            script.module,
        )


def _admit_any(script: Script, module: ir.Value) -> None:
    for element, most in MOST_TILED_TERMS.items():
        _admit_sums(script, module, element, most)
    with dialect.each(dialect.match(module, "tensor.insert_slice")) as insert:
        message = f"IREE overwrites a slice while it inserts that into the same tensor: {NEEDS_PAYLOAD}"
        _require_none(dialect.if_possible(insert, _inserts_own_slice), message)
    structured_ops = dialect.match(module, interface=structured.MatchInterfaceEnum.LinalgOp)
    with dialect.each(dialect.merge([structured_ops, dialect.match(module, _SCATTER)])) as op:
        message = (
            f"IREE overwrites an input of a sum or a scatter that is also its destination: {NEEDS_PAYLOAD}"
        )
        _require_none(dialect.if_possible(op, _reads_own_destination), message)
    with dialect.each(dialect.match(module, "util.func")) as function:
        joins = dialect.if_possible(function, _joins_if_never_stored)
        _require_none(_longer_than(script, module, dialect.operands(joins), _ANY_SIZE), _MISPLACED)
    _require_none(dialect.gather(dialect.match(module, *_WRITERS), _joins_written_over), _MISPLACED)


def _joins_written_over(writer: ir.Value) -> ir.Value:
    """The loops and branches whose results the op takes, unless as what it inserts."""
    inserted = dialect.select(writer, "tensor.insert_slice")
    others = dialect.merge([dialect.select(writer, name) for name in _WRITERS[1:]])
    makers = dialect.merge(
        [
            dialect.gather(inserted, lambda op: dialect.producer_if_any(op, 1)),
            dialect.gather(others, dialect.producers),
        ]
    )
    return dialect.merge([dialect.select(makers, name) for name in ("scf.for", "scf.while", "scf.if")])


def _inserts_own_slice(insert: ir.Value) -> ir.Value:
    (source,) = dialect.split(dialect.select(dialect.producer_if_any(insert, 0), "tensor.extract_slice"), 1)
    dialect.require(dialect.count(dialect.merge([dialect.operand(source, 0), dialect.operand(insert, 1)])), 1)
    return insert


def _reads_own_destination(op: ir.Value) -> ir.Value:
    """An elementwise op may, since it reads each element just before it writes it."""
    inputs = transform.get_operand(dialect.value_type(), op, [-1], is_inverted=True)
    dialect.require(
        dialect.count(dialect.merge([dialect.operands(op)])), dialect.count(dialect.merge([inputs]))
    )
    dialect.require(dialect.count(dialect.results(op)), 1)
    reduces = dialect.if_possible(op, _has_reduction)
    return dialect.merge([dialect.select(op, _SCATTER), reduces])


def _has_reduction(op: ir.Value) -> ir.Value:
    sizes = transform.merge_handles([_reduction_size(op, loop) for loop in (-1, 0)])
    dialect.require(dialect.count(sizes), 0, predicate="gt")
    return op


def _joins_if_never_stored(function: ir.Value) -> ir.Value:
    dialect.require(dialect.count(dialect.match(function, _BARRIER)), 0)
    return dialect.match(function, *JOINS)


def _require_none(ops: ir.Value, message: str | None = None) -> None:
    dialect.require(dialect.count(ops), 0, message)


def admit_functions(module: ir.Value) -> None:
    """For a script with no payload, once its own replacements are made."""
    for element in ("f16", "bf16", "f64"):
        names = sorted({*CARRIED, *(FUNCTIONS if element == "f64" else ())})
        types = ir.ArrayAttr.get([ir.TypeAttr.get(ir.Type.parse(element))])
        _require_none(
            dialect.match(module, *names, filter_operand_types=types),
            f"IREE gets one of {', '.join(names)} wrong on {element}: {NEEDS_PAYLOAD}",
        )
    with dialect.each(dialect.match(module, "math.fpowi")) as power:
        exponent = dialect.select(dialect.producer_if_any(power, 1), "arith.constant")
        message = f"IREE gets math.fpowi wrong unless its exponent is a constant: {NEEDS_PAYLOAD}"
        dialect.require(dialect.count(exponent), 1, message)


def _admit_sums(script: Script, module: ir.Value, element: str, most: int) -> None:
    message = f"a sum in {element} drifts beyond {most:,} terms, and one may have more: {NEEDS_PAYLOAD}"
    additions = dialect.match(module, "arith.addf", filter_result_type=ir.Type.parse(element))
    ends = dialect.gather(additions, dialect.consumers)
    scans = dialect.select(dialect.parent(dialect.select(ends, "iree_linalg_ext.yield")), SCAN)
    if element == "f32":
        _require_none(_longer_than(script, module, dialect.operands(scans), most), message)
    else:
        _require_none(scans, f"IREE keeps the totals of a scan in {element}: {NEEDS_PAYLOAD}")
    with dialect.each(dialect.parent(dialect.select(ends, "linalg.yield"))) as op:
        purpose = "The op, once for each doubling that its reductions' sizes take, and for each open size."
        doublings, open_sizes = script.aside("doublings", purpose, _doublings, op)
        dialect.require(dialect.count(doublings), most.bit_length(), message, "lt")
        if element != "f32":
            _require_none(open_sizes, message)


def _doublings(op: ir.Value) -> list[ir.Value]:
    """A script cannot multiply sizes, but it can count the powers of two below each."""
    sizes = transform.merge_handles([_reduction_size(op, loop) for loop in range(_MOST_LOOPS)])
    powers = transform.merge_handles(
        [_number(2**power) for power in range(max(MOST_TILED_TERMS.values()).bit_length())]
    )

    def if_true(size: ir.Value, predicate: str, bound: ir.Value | int) -> ir.Value:
        def test(same: ir.Value) -> ir.Value:
            dialect.require(size, bound, predicate=predicate)
            return same

        return dialect.if_possible(op, test)

    return [
        dialect.gather(sizes, lambda size: dialect.gather(powers, partial(if_true, size, "gt"))),
        dialect.gather(sizes, lambda size: if_true(size, "lt", 0)),
    ]


def _number(value: int) -> ir.Value:
    return transform.param_constant(dialect.count_type(), dialect.attribute(value))


def _reduction_size(op: ir.Value, loop: int) -> ir.Value:
    """Empty unless the op has such a loop, and that is a reduction."""
    with ir.InsertionPoint(body := match_structured(op, dialect.count_type(), failures=dialect.SUPPRESS)):
        size = ask(body.arguments[0], "dim", raw_dim_list=ir.DenseI64ArrayAttr.get([loop]), reduction=None)
        dialect.create("match.structured.yield", size)
    return body.owner.results[0]


def _longer_than(script: Script, root: ir.Value, values: ir.Value, most: int) -> ir.Value:
    """`root`, once for each axis of the tensors among `values` that is longer than `most`, or open."""

    def has_axis(value: ir.Value, axis: int, same: ir.Value, **bounds: Any) -> ir.Value:
        dialect.create("iree.match.dim_bounds", [value], dim=axis, **bounds)
        return same

    def is_long(value: ir.Value, axis: int, same: ir.Value) -> ir.Value:
        _require_none(dialect.if_possible(same, partial(has_axis, value, axis, upper_bound=most)))
        return has_axis(value, axis, same)

    def find(root: ir.Value, values: ir.Value) -> list[ir.Value]:
        def axes(value: ir.Value) -> ir.Value:
            tests = (partial(is_long, value, axis) for axis in range(_MOST_AXES))
            return transform.merge_handles([dialect.if_possible(root, test) for test in tests])

        return [dialect.gather(values, axes)]

    purpose = f"An op for each axis of the tensors that may be longer than {most:,}."
    return script.aside("long_axes", purpose, find, root, values, variant=most)[0]
