"""Wider totals for the sums and scans that IREE compiles, since it adds one term after another."""

import math
from collections.abc import Callable, Iterable, Sequence

from iree.compiler import ir
from iree.compiler.dialects import linalg, tensor

from ....errors import Location, ScheduleError
from ....frontends.building import dialect
from ....frontends.building.sizes import shape_of
from ....frontends.walking import children
from ....program import Kind, Op, Structured, Value
from ....scheduling.emission import Script
from ....scheduling.model import Node
from ....scheduling.substitution import Substitution
from .conversions import narrowed
from .numbers import Number

MOST_F32_TERMS = 512
"""A running f32 sum of so many equal terms is off by up to 1e-5."""
MOST_F32_PRODUCTS = 16384
"""In f64 a matmul runs at half its speed, and BLAS libraries keep its totals in f32 too."""

MOST_TILED_TERMS = {"bf16": 2**7, "f16": 2**10, "f32": 2**17}
SCAN = "iree_linalg_ext.scan"
_ROUNDING_COMBINERS = ("arith.addf", "arith.mulf")


def widen_accumulators(script: Script, ops: Iterable[Op]) -> None:
    widths = {op: width for op in ops if (width := width_needed(op))}
    for op, width in widths.items():
        script.listing.comment(f"Op #{op.position} keeps its totals in f{width}.")
        with dialect.each(script.op(op)):  # it is gone if nothing needs it any more
            Substitution((op,), _Widened(op, width)).emit(script)
    if widths:
        dialect.create("apply_dce", [script.module])


def width_needed(op: Op) -> int | None:
    terms = _scan_terms(op) if op.name == SCAN else _sum_terms(op.structured) if op.structured else 0
    element = op.results[0].type.element if terms else None
    if element in ("f16", "bf16") and terms > 1:
        return 32
    if op.kind in (Kind.CONTRACTION, Kind.CONVOLUTION) and set(op.results[0].type.shape) - {1}:
        return 64 if element == "f32" and MOST_F32_PRODUCTS < terms < math.inf else None
    return 64 if element == "f32" and terms > MOST_F32_TERMS else None


def require_short_sum(node: Node, at: Location | None) -> None:
    """The stock ops of a schedule carry a total in its own type, through loops that nothing can widen."""
    element = node.results[0].type.element if node.results else None
    if not (node.space and node.space.combiner == "arith.addf" and element in MOST_TILED_TERMS):
        return
    extents = [node.space.extents[loop] for loop in node.space.reductions]
    is_open = None in extents and element != "f32"
    if is_open or math.prod(extent or 1 for extent in extents) > MOST_TILED_TERMS[element]:
        raise ScheduleError(
            f"stock ops would keep this sum in {element}, which drifts beyond "
            f"{MOST_TILED_TERMS[element]:,} terms",
            at=at,
            op=node,
            choices=["a generated kernel", "leave the op unscheduled", "split_reduction", "a wider result"],
        )


def _scan_terms(op: Op) -> float:
    *body, end = children(op.ir)
    is_plain = len(body) == 1 and body[0].name in _ROUNDING_COMBINERS and end.operands[0] == body[0].result
    if (
        not is_plain
        or op.results[1].users
        or set(body[0].operands) != set(op.ir.regions[0].blocks[0].arguments)
    ):
        return 0
    length = op.operands[0].type.shape[op.attributes["dimension"].value]
    return math.inf if length is None else length


def _sum_terms(loops: Structured) -> float:
    if not (loops.reductions and loops.accumulation and loops.accumulation[0] in _ROUNDING_COMBINERS):
        return 0
    if any(node.op == "opaque" for node in loops.body[0].walk()):
        return 0
    extents = [loops.extents[loop] for loop in loops.reductions]
    return math.inf if None in extents else math.prod(extent or 0 for extent in extents)


class _Widened:
    """The same op, with its totals in a wider float until the end."""

    has_constant_work = False

    def __init__(self, op: Op, width: int) -> None:
        self._op, self._width = op, width
        self.output: Value = op.results[0]
        nodes = op.structured.body[0].walk() if op.structured else ()
        self.inputs = tuple(
            dict.fromkeys([*op.operands, *(node.value for node in nodes if node.op == "outer")])
        )

    def symbols(self) -> dict[str, Callable[[], None]]:
        return {}

    def write_body(self, arguments: Sequence[ir.Value]) -> ir.Value:
        given = {value.ir: argument for value, argument in zip(self.inputs, arguments)}
        total = self._sum(self._op.structured, given) if self._op.structured else self._scan(given)
        element = self.output.ir.type.element_type
        return _each(total, element, lambda x: narrowed(x, element))

    def _widened(self, x: ir.Value) -> ir.Value:
        return _each(x, self._element, lambda each: each.to_float(self._width))

    @property
    def _element(self) -> ir.Type:
        return ir.Type.parse(f"f{self._width}")

    def _scan(self, given: dict[ir.Value, ir.Value]) -> ir.Value:
        source, _, start = (given[operand] for operand in self._op.ir.operands)
        operands = [
            self._widened(source),
            tensor.empty(shape_of(source), self._element),
            self._widened(start),
        ]
        scan = ir.Operation.create(
            SCAN, [x.type for x in operands[1:]], operands, self._op.attributes, regions=1
        )
        body = scan.regions[0].blocks.append(self._element, self._element)
        with ir.InsertionPoint(body):
            a, b = map(Number, body.arguments)
            ir.Operation.create("iree_linalg_ext.yield", [], [a.op(children(self._op.ir)[0].name, b).value])
        return scan.results[0]

    def _start(self, init: Value, argument: ir.Value) -> ir.Value:
        """IREE starts a sum in registers only from a fill."""
        fill = init.producer if init.producer and init.producer.name == "linalg.fill" else None
        if fill is None or fill.operands[0].constant is None:
            return self._widened(argument)
        number = Number(fill.ir.operands[0].owner.clone().result).to_float(self._width)
        return linalg.fill(number.value, outs=[tensor.empty(shape_of(argument), self._element)])

    def _sum(self, loops: Structured, given: dict[ir.Value, ir.Value]) -> ir.Value:
        old = self._op.ir
        inputs = [given[value.ir] for value in loops.inputs]
        start = self._start(loops.inits[0], given[loops.inits[0].ir])
        if old.name not in ("linalg.generic", "linalg.reduce"):
            named = ir.Operation.create(
                old.name, [start.type], [*inputs, start], self._op.attributes, regions=1
            )
            linalg.fill_builtin_region(named)
            return named.result
        maps = [each.value for each in linalg.get_indexing_maps(old)]
        new = linalg.GenericOp_(
            inputs, [start], maps, [linalg.IteratorType[name] for name in loops.iterators]
        )
        body = new.regions[0].blocks[0]
        with ir.InsertionPoint(body):
            self._write_step(old.regions[0].blocks[0], body, given)
        return new.results[0]

    def _write_step(self, old: ir.Block, new: ir.Block, given: dict[ir.Value, ir.Value]) -> None:
        copies = given | dict(zip(old.arguments, new.arguments))

        def copy(op: ir.Operation) -> None:
            for operand in op.operands:
                if operand not in copies:  # a constant from outside
                    copy(operand.owner.operation)
            clone = op.clone().operation
            for number, operand in enumerate(op.operands):
                clone.operands[number] = copies[operand]
            copies.update(zip(op.results, clone.results))

        *ops, end = (view.operation for view in old.operations)
        combiner, total = end.operands[0].owner.operation, old.arguments[len(old.arguments) - 1]
        term = next(operand for operand in combiner.operands if operand != total)
        is_product = self._width == 32 and isinstance(term, ir.OpResult) and term.owner.name == "arith.mulf"
        for op in ops:
            if op != combiner:
                copy(op)
        if term not in copies:
            copy(term.owner.operation)
        first, *second = (
            Number(copies[x]).to_float(self._width) for x in (term.owner.operands if is_product else [term])
        )
        wide = first * second[0] if second else first
        linalg.yield_([Number(copies[total]).op(combiner.name, wide).value])


def _each(x: ir.Value, element: ir.Type, convert: Callable[[Number], Number]) -> ir.Value:
    rank, result = x.type.rank, tensor.empty(shape_of(x), element)
    op = linalg.GenericOp_(
        [x], [result], [ir.AffineMap.get_identity(rank)] * 2, [linalg.IteratorType.parallel] * rank
    )
    body = op.regions[0].blocks[0]
    with ir.InsertionPoint(body):
        linalg.yield_([convert(Number(body.arguments[0])).value])
    return op.results[0]
