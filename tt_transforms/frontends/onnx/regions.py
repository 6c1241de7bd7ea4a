"""Loops and branches over arrays."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from iree.compiler import ir
from iree.compiler.dialects import arith, scf, tensor

from ...errors import PayloadError
from ..building.sizes import as_index
from . import layout, scope, sizes
from .arrays import Array, computed, empty, retyped, tensor_type
from .sizes import Size

Step = Callable[[Size, list[Array]], tuple[Sequence[Array], Sequence[Array]]]
"""From a step's number and the state: the next state, and arrays to stack over the steps."""

_RUN = 32
"""IREE copies a whole stack to write one row, so a long loop stacks short runs of steps."""


@contextmanager
def _draft_block(*types: ir.Type) -> Iterator[ir.Block]:
    """A block to write before its op can be made. Move it there before leaving."""
    holder = ir.Operation.create("scf.execute_region", regions=1)
    yield holder.regions[0].blocks.append(*types)
    holder.erase()


def _of_open_shape(value: ir.Value, shape: Sequence[Size | None], like: Array) -> Array:
    found = [sizes.symbol(tensor.dim(value, as_index(i))) if n is None else n for i, n in enumerate(shape)]
    return computed(value, found, like.dtype)


def _outer(shape: Sequence[Size], symbols: set[Size]) -> list[Size | None]:
    """A shape as the outside of a region can know it."""
    return [size if isinstance(size, int) or size.free_symbols <= symbols else None for size in shape]


def branch(condition: Array, *arms: Callable[[], Sequence[Array]]) -> list[Array]:
    holds, symbols = layout.reshape(condition, ()).at().scalar(), set(scope.current().symbols)
    with _draft_block() as first, _draft_block() as second:
        results = []
        for block, arm in zip((first, second), arms):
            with scope.inside(block):
                results.append(arm())
        if len({tuple((x.rank, x.dtype) for x in each) for each in results}) > 1:
            raise PayloadError("its branches must give results of the same ranks and types")
        shapes = [
            [a if a == b else None for a, b in zip(_outer(x.shape, symbols), y.shape)]
            for x, y in zip(*results)
        ]
        types = [tensor_type(shape, x.dtype) for shape, x in zip(shapes, results[0])]
        op = ir.Operation.create("scf.if", types, [holds], regions=2)
        for block, region, arrays in zip((first, second), op.regions, results):
            with ir.InsertionPoint(block):
                scf.yield_([retyped(x.value, shape, x.dtype) for x, shape in zip(arrays, shapes)])
            block.append_to(region)
    return list(map(_of_open_shape, op.results, shapes, results[0]))


def repeat(count: Size, state: Sequence[Array], step: Step) -> list[Array]:
    """The last state, and then the stacked arrays. The state keeps its shapes."""
    if sizes.at_most(count, 2 * _RUN):
        return _loop(count, state, step, count)

    def run(outer: Size, before: list[Array]) -> tuple[list[Array], list[Array]]:
        steps = sizes.minimum(count - outer * _RUN, _RUN)
        results = _loop(steps, before, lambda inner, now: step(outer * _RUN + inner, now), _RUN)
        return results[: len(state)], results[len(state) :]

    runs = sizes.ceil_divide(count, _RUN)
    results = _loop(runs, state, run, runs)
    stacks = (layout.reshape(x, [runs * _RUN, *x.shape[2:]]) for x in results[len(state) :])
    return [*results[: len(state)], *(layout.part(x, 0, 0, count) for x in stacks)]


def repeat_while(count: Size, state: Sequence[Array], step: Step) -> list[Array]:
    """The same, where the first of the state is a boolean that ends the loop early once it is false."""
    return _loop(count, state, step, None)


def _loop(count: Size, state: Sequence[Array], step: Step, room: Size | None) -> list[Array]:
    """The stacks have `room` rows. With none, the loop can end early, and they grow as it goes."""
    stops = room is None
    symbols, index = set(scope.current().symbols), ir.IndexType.get()
    with _draft_block(index, *(tensor_type(x.shape, x.dtype) for x in state)) as body:
        with scope.inside(body):
            number = sizes.symbol(body.arguments[0], "step")
            before = [computed(value, x.shape, x.dtype) for value, x in zip(body.arguments[1:], state)]
            after, rows = step(number, before)
            carried = [_in_place_of(new, old) for new, old in zip(after, state, strict=True)]
            if any(None in _outer(row.shape, symbols) for row in rows):
                raise PayloadError("what it stacks must have the same shape at every step")
            for row in rows:
                shape = [number if stops else room, *row.shape]
                stack = computed(
                    body.add_argument(tensor_type(shape, row.dtype), ir.Location.current), shape, row.dtype
                )
                piece = layout.unsqueeze(row, 0)
                if stops:
                    carried.append(layout.concatenate([stack, piece], 0).value)
                else:
                    carried.append(layout.insert(piece, stack, [number, *[0] * row.rank]).value)
        stacks = [empty([0 if stops else room, *row.shape], row.dtype) for row in rows]
        shapes = [*(x.shape for x in state), *([room, *row.shape] for row in rows)]
        starts = [retyped(x.value, shape, x.dtype) for x, shape in zip((*state, *stacks), shapes)]
        results = (_while if stops else _for)(sizes.index(count), starts, body, carried)
    return list(map(_of_open_shape, results, shapes, (*state, *rows)))


def _in_place_of(new: Array, old: Array) -> ir.Value:
    if new.dtype != old.dtype:
        raise PayloadError(f"its state changes from {old.dtype} to {new.dtype}")
    sizes.unify_shapes(new.shape, old.shape)
    return retyped(new.value, old.shape, old.dtype)


def _for(count: ir.Value, starts: list[ir.Value], body: ir.Block, carried: list[ir.Value]) -> list[ir.Value]:
    operands = [as_index(0), count, as_index(1), *starts]
    op = ir.Operation.create("scf.for", [each.type for each in starts], operands, regions=1)
    scf.YieldOp(carried, ip=ir.InsertionPoint(body))
    body.append_to(op.regions[0])
    return list(op.results)


def _while(
    count: ir.Value, starts: list[ir.Value], body: ir.Block, carried: list[ir.Value]
) -> list[ir.Value]:
    starts = [as_index(0), *starts]
    types = [each.type for each in starts]
    op = ir.Operation.create("scf.while", types, starts, regions=2)
    with ir.InsertionPoint(test := op.regions[0].blocks.append(*types)):
        is_early = arith.cmpi(arith.CmpIPredicate.slt, test.arguments[0], count)
        scf.condition(arith.andi(is_early, tensor.extract(test.arguments[1], [])), list(test.arguments))
    with ir.InsertionPoint(body):
        scf.yield_([arith.addi(body.arguments[0], as_index(1)), *carried])
    body.append_to(op.regions[1])
    return list(op.results)[1:]
